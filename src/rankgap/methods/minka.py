"""The Bayesian evidence for the rank of probabilistic PCA."""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln

from rankgap.core.arrays import Array
from rankgap.core.selection import TIE, Selection
from rankgap.core.spectrum import Spectrum
from rankgap.methods.registry import method

BAND = 64  # rows of a triangle that are worked on at once, so that they stay in the cache


@method(
    "minka",
    searches=False,
    white_noise=True,
    default=True,
    assumes="Gaussian data in white noise",
    good_for="weak factors, when all columns are equally noisy",
)
def minka(spectrum: Spectrum, max_rank: int) -> Selection:
    """Rank with the largest Laplace evidence for probabilistic PCA (Minka, 2000).

    With v the mean of the p - k smallest eigenvalues and d = p k - k (k + 1) / 2, the evidence is
    p(U) (l_1 ... l_k)^(-n/2) v^(-n (p - k)/2) (2 pi)^((d + k)/2) |A|^(-1/2) n^(-k/2).
    Rank 0 is a candidate. A rank that splits a tie is not, because |A| vanishes there.
    """
    n, p = spectrum.n, spectrum.p
    top = spectrum.leading(max_rank + 1)
    k = np.arange(max_rank + 1)
    v = spectrum.tails(max_rank) / (p - k)
    d = p * k - k * (k + 1) / 2
    half = (p - k[:-1]) / 2
    prior = _running_sum(gammaln(half) - half * np.log(np.pi) - np.log(2))
    fit = -n / 2 * (_running_sum(np.log(top[:-1])) + (p - k) * np.log(v))
    hessian = d * np.log(n) + _log_curvature(spectrum.values, v, p)
    evidence = prior + fit + ((d + k) * np.log(2 * np.pi) - hessian - k * np.log(n)) / 2
    evidence[1:][top[1:] >= top[:-1] * (1 - TIE)] = -np.inf
    return Selection.argmax(evidence)


def _log_curvature(values: Array, v: Array, p: int) -> Array:
    """The sum of ln((l_i - l_j) (1/L_j - 1/L_i)) over i <= k and j > i, for each rank k.

    L_j is l_j up to k and v[k] beyond. Running sums give all ranks in O(m^2), where the double
    sum for each rank would take O(m^3).
    """
    k = np.arange(len(v))
    head = values[: len(v) - 1]
    logs = _running_sum(np.log(head))
    to_later = (p - len(values)) * np.log(head)  # the gaps to the zeros that p > n - 1 forces
    to_earlier = np.zeros(len(values))
    for rows, gaps in _log_gaps(head, values):
        to_later[: gaps.shape[1]] += gaps.sum(axis=0)
        to_earlier[rows] = gaps.sum(axis=1)
    to_noise = np.concatenate([gaps.sum(axis=1) for _, gaps in _log_gaps(head, v)])
    within_signal = _running_sum(to_earlier[: len(head)]) - (k - 1) * logs
    signal_to_noise = (p - k) * (to_noise - logs - k * np.log(v))
    return _running_sum(to_later) + within_signal + signal_to_noise


def _log_gaps(upper: Array, lower: Array) -> Iterator[tuple[slice, Array]]:
    """Bands of the triangle ln(upper[i] - lower[j]), i < j, with a row for each j."""
    for start in range(0, len(lower), BAND):
        rows = slice(start, start + BAND)
        gaps = upper[: rows.stop] - lower[rows, None]
        np.log(np.maximum(gaps, TIE * upper[: rows.stop], out=gaps), out=gaps)
        gaps[:, start:] = np.tril(gaps[:, start:], -1)
        yield rows, gaps


def _running_sum(terms: Array) -> Array:
    """The sums of the first 0, 1, 2, ... terms."""
    return np.concatenate([[0.0], np.cumsum(terms)])
