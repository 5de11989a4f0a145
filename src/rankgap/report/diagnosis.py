"""Why the methods disagree on a given data set."""

from collections.abc import Iterator, Mapping

import numpy as np

from rankgap.auto.edge_test import heights
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.methods.auto import Recommendation
from rankgap.methods.registry import find
from rankgap.theory.gaps import CRITERIA, Component, Verdict

DOMINANT = 3.0  # the first eigenvalue over the second


def gap_verdicts(spectrum: Spectrum, rank: int) -> dict[str, Verdict]:
    """Both gap conditions of each criterion, with the sample's own signal, edge and noise level.

    `spectrum` is the one that the criteria read. Empty if it does not show the noise.
    """
    values, n, p = spectrum.values, spectrum.n, spectrum.p
    if Needs.EIGENVALUES not in spectrum.offers or spectrum.nonzero < rank + 2:
        return {}
    mean = values[rank:].sum() / (p - rank)

    def component(value: float, first_below: int) -> Component:
        below = values[first_below:]
        with np.errstate(divide="ignore", invalid="ignore"):  # a tie makes GIC's price infinite
            kappa = (value / mean - 1) * np.sum(below / (value - below)) / n
        return Component(max(value / mean, 1.0), np.nan_to_num(kappa, nan=np.inf, posinf=np.inf))

    fitted = heights(spectrum).edge[rank : rank + 1]
    edge = component(fitted.max(initial=values[rank]), rank + 1)
    signal = component(values[rank - 1], rank) if rank else None
    return {name: Verdict.of(name, n, p, signal, edge) for name in CRITERIA}


def dominance(best: Recommendation) -> float | None:
    """The first eigenvalue over the second, if there are two factors and the first dominates."""
    ratio = best.values[0] / best.values[1] if best.rank > 1 else 0
    return float(ratio) if ratio > DOMINANT else None


def failed_assumptions(
    selections: Mapping[str, Selection],
    spectrum: Spectrum,
    best: Recommendation,
    verdicts: Mapping[str, Verdict],
) -> Iterator[tuple[str, str]]:
    """(method, what goes wrong) where these data break a method's assumptions.

    For a criterion, that is only what its gap conditions do not already explain.
    """
    rank, white = int(best.rank), True
    if Needs.EIGENVALUES in spectrum.offers and spectrum.nonzero >= rank + 2:
        white = bool(heights(spectrum).white[rank : rank + 1].all())
    for name, selection in selections.items():
        method = find(name)
        if selection.bound is not None and selection.bound < rank:
            yield name, f"could not search past {selection.bound}"
        elif name in verdicts:
            # The conditions are limits, for a known noise level and a bound far below min(n, p).
            if selection.rank > rank and verdicts[name].outcome != "overcount":
                level = name.startswith("pc") and selection.rank != selection.bound
                cause = "it underrates the noise" if level else "its search bound is too high"
                yield name, f"overcounts here: {cause}"
        elif not rank and not method.returns_zero:
            yield name, "cannot return 0"
        elif selection.rank == rank:
            continue
        elif method.even_factors and dominance(best):
            yield name, "assumes no dominant factor, but there is one"
        elif method.even_factors and method.question == "gap" and selection.rank < rank:
            yield name, "stops at the widest gap, before the last factor"
        elif method.white_noise and not white:
            yield name, "assumes white noise, but it is not"
