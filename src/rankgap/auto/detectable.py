"""Counting every component that stands above the noise, minor ones included."""

import numpy as np

from rankgap.auto.edge_test import fitted_edge, heights, sampling_unit
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.theory.white import largest_eigenvalue_law

LOOSE = 3.0  # a bulk's eigenvalues lie closer together than this many times those of white noise
BENEFIT = 2.5  # keeps false factors in small samples of noise under 2%
DEPENDENCE = 10  # rows that are worth one independent row, at an autocorrelation of 0.9
PLAIN = 3.0  # Tracy-Widom units above the edge of independent columns


def above_noise(counted: Spectrum, plain: Spectrum | None, rank: int) -> tuple[int, bool]:
    """The detectable components, which are at least `rank`, and whether there is a noise floor.

    The edge test is blind where eigenvalues fall away smoothly, since it takes their slope for that
    of the noise. Such ones count too, if they exceed what independent columns would give.
    """
    found = max(rank, heights(counted).rank)
    unit = fitted_edge(counted).unit
    loose = unit > LOOSE * sampling_unit(counted, len(unit))
    bulk = found + int(np.cumprod(loose[found:]).sum())
    floor = bulk < len(loose) or not loose[found:].any()
    if plain is not None:
        above = Selection.leading_run(plain.values, _independent_edge(plain, 0)).rank
        found = max(found, min(bulk, int(above)))
    return found, floor


def plainly_correlated(plain: Spectrum) -> bool:
    """Whether a correlation matrix's first eigenvalue is far beyond that of independent columns."""
    return bool(plain.values[0] > _independent_edge(plain, PLAIN))


def weight_of_no_factor(counted: Spectrum, plain: Spectrum | None) -> float:
    """What the network's odds of rank 0 are multiplied by.

    Data that could be independent columns get the benefit of the doubt. Data whose correlations
    even strongly dependent rows could not make, and which end in a gap, have some factor.
    """
    if plain is None:
        return 1.0
    if not plainly_correlated(plain):
        return BENEFIT
    beyond = plain.values[0] > (1 + np.sqrt(DEPENDENCE * plain.c)) ** 2
    return 1e-6 if beyond and heights(counted).rank else 1.0


def _independent_edge(plain: Spectrum, units: float) -> float:
    centre, scale = largest_eigenvalue_law(plain.n - 1, plain.p)
    return float(centre + units * scale) / (plain.n - 1)
