"""This project's own estimators. docs/auto.md states both."""

from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from rankgap.auto.edge_test import SMALLEST_WINDOW, heights
from rankgap.auto.large import tame_large
from rankgap.auto.network import SHIPPED
from rankgap.auto.recommend import Recommendation, recommend
from rankgap.auto.tame import Units, tame
from rankgap.core.checks import one_of
from rankgap.core.selection import Selection
from rankgap.core.spectrum import MatrixSpectrum, Needs, Spectrum
from rankgap.core.threads import threads_for
from rankgap.errors import CannotAnswer
from rankgap.methods.registry import method
from rankgap.prepare.large.spectrum import LargeSpectrum

own_method = partial(method, needs=Needs.LEADING, prefers=Needs.ROWS, spare=0)


@own_method(
    "auto",
    question="recommended",
    assumes="data like some kind in its prior; factors that end in a gap",
    good_for="any data",
    default=True,
)
def auto(
    spectrum: Spectrum, max_rank: int, *, units: Units = "judge", weights: str | Path = SHIPPED
) -> Recommendation:
    """The likeliest number of major factors, under a prior over the ways that data arise.

    It sets its own bound, so `max_rank` has no effect. `units` says whether to "keep" the columns'
    units, to "ignore" them, or to "judge" from the data. `weights` is a file that training wrote.
    """
    _check(spectrum, units)
    with threads_for(spectrum.m):
        return recommend(spectrum, units, weights)


@own_method(
    "edge",
    searches=False,
    assumes="a regular noise edge; more noise eigenvalues than components",
    good_for="every component above the noise, by a rule that can be checked by hand",
)
def edge(spectrum: Spectrum, max_rank: int, *, units: Units = "judge") -> Selection:
    """The last eigenvalue above the noise edge, after cleaning and equalising as `auto` does.

    The curve holds each eigenvalue's height over the edge of those below it, in Tracy-Widom units.
    """
    _check(spectrum, units)
    if isinstance(spectrum, LargeSpectrum):
        spectrum = tame_large(spectrum, units).spectrum
    if spectrum.noiseless:
        return Selection(np.asarray(min(spectrum.nonzero, max_rank)), bound=len(spectrum.values))
    if isinstance(spectrum, MatrixSpectrum):
        spectrum = tame(spectrum, units).counted.spectrum
    test = heights(spectrum)
    return Selection.last_above(test.height[:max_rank], test.threshold[:max_rank])


def _check(spectrum: Spectrum, units: Units) -> None:
    one_of("units", units, get_args(Units))
    if isinstance(spectrum, LargeSpectrum):
        return
    fewest = 2 if Needs.EIGENVALUES in spectrum.offers else SMALLEST_WINDOW + 2
    if len(spectrum.values) < fewest and not spectrum.noiseless:
        raise CannotAnswer("needs more eigenvalues to locate the noise edge")
