"""The four cases in which the plain count misleads `auto`."""

import numpy as np
from scipy.linalg import eigvalsh

from rankgap.auto.edge_test import heights
from rankgap.auto.equalise import beyond_chance
from rankgap.core.arrays import Array
from rankgap.core.selection import last_true
from rankgap.core.spectrum import MatrixSpectrum, Needs, Spectrum
from rankgap.factor.maximum_likelihood import FactorProblem, max_factors
from rankgap.theory.white import largest_eigenvalue_law

FEW_COLUMNS = 40
SHOULDER = 5  # eigenvalues
FITS = 1.0  # Tracy-Widom units; the 5% point


def in_shared_units(equalised: MatrixSpectrum, noise: Array) -> MatrixSpectrum | None:
    """The data back in their own units, if those reveal factors that sit on a few columns.

    Equalising takes such factors for noisy columns. The units are trusted when the noise is white
    in them, and each column that stands out shares its components with another column. One that
    is merely in other units has a component to itself.
    """
    excess = beyond_chance(noise, equalised.n // 2)
    large = np.flatnonzero(excess > 1)
    if not len(large) or np.mean(excess != 1) > 0.25:
        return None
    shared = equalised.divided(np.median(noise) / noise)
    if shared.nonzero < equalised.nonzero:
        return None
    test = heights(shared)
    if not 0 < test.rank < len(test.white) or not test.white[test.rank]:
        return None
    components = shared.components(test.rank)
    for column in large:
        overlap = np.delete(components @ components[column], column) ** 2
        if overlap.max() <= (2 * np.log(shared.p) + 5) * overlap.mean():  # as chance would have it
            return None
    return shared


def fewest_that_fit(spectrum: MatrixSpectrum, rank: int) -> int:
    """`rank`, less any last factors that a maximum-likelihood factor model does as well without.

    With few columns the edge rests on a handful of eigenvalues, but the model can be fitted.
    """
    n, p = spectrum.n, spectrum.p
    if p > FEW_COLUMNS or spectrum.nonzero < p or not rank:
        return rank
    problem = FactorProblem(spectrum.correlation.covariance)
    for k in reversed(range(rank)):
        if k <= max_factors(p):
            scale = problem.fit(k).uniquenesses ** -0.5
            rest = eigvalsh(problem.correlation * np.outer(scale, scale))[: p - k]
            # The fitted uniquenesses use up this share of the residual's freedom to vary.
            used = 2 * p / ((p - k) * (p - k + 1))
            top = 1 + (rest[-1] / rest.mean() - 1) / np.sqrt(1 - used)
            centre, unit = largest_eigenvalue_law(n - 1 - k, p - k)
            if (top * (n - 1 - k) - centre) / unit > FITS:
                return k + 1
    return 0


def before_shoulder(values: Array, rank: int) -> int:
    """The count up to the last wide gap, if all that was counted after it is a smooth shoulder.

    Noise that is correlated among many neighbouring columns rises out of the bulk in a long slope
    with no gap in it. Factors end in a gap.
    """
    gaps = np.log(values[:rank] / values[1 : rank + 1])
    k = int(last_true(gaps > np.log(3)))
    if not 0 < k <= rank - SHOULDER or values[k] < 2 * values[rank]:
        return rank
    return k if gaps[k:].max() < min(6 * np.median(gaps[k:]), gaps[k - 1] / 2) else rank


def up_to_cliff(spectrum: Spectrum, rank: int) -> int:
    """`rank`, or the position of a later gap that is too wide for any noise.

    The edge test misses a gap that has too few eigenvalues after it to fit an edge to.
    """
    values, whole = spectrum.values[: spectrum.nonzero], Needs.EIGENVALUES in spectrum.offers
    short, long = sorted((spectrum.n - 1, spectrum.p))
    last = min(2 * (len(values) if whole else short) // 3, len(values) - (3 if whole else 1))
    k = np.arange(1, last + 1)
    centre, unit = largest_eigenvalue_law(short - k, long - k)
    gaps = np.log(values[k - 1] / values[k])
    next_two = np.log(values[k] / values[np.minimum(k + 2, len(values) - 1)])
    wide = gaps > np.maximum(np.maximum(8 * unit / centre, np.log(2)), 1.5 * next_two)
    return max(rank, int(last_true(wide)))
