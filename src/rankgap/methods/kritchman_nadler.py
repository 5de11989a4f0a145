"""Sequential tests against the Tracy-Widom law of the largest white-noise eigenvalue."""

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.checks import check_share
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.methods.registry import method
from rankgap.theory.white import largest_eigenvalue_law, tracy_widom_quantile

RANKS_AT_ONCE = 24  # the test stops at its first failure, so later ranks are seldom needed


@method(
    "kn",
    searches=False,
    white_noise=True,
    default=True,
    assumes="white noise with light tails",
    good_for="weak factors in white noise, with a set rate of false alarms",
)
def kritchman_nadler(spectrum: Spectrum, max_rank: int, *, alpha: float = 0.005) -> Selection:
    """Leading run that passes a Tracy-Widom test at level alpha (Kritchman and Nadler, 2008).

    l_k is compared with the largest eigenvalue of white noise in p - k columns, whose variance is
    estimated as though there were k factors. Centred data count as n - 1 observations.
    """
    check_share("alpha", alpha)
    df = spectrum.n - 1
    thresholds = np.empty(0)
    for start in range(1, max_rank + 1, RANKS_AT_ONCE):
        k = np.arange(start, min(start + RANKS_AT_ONCE, max_rank + 1))
        centre, scale = largest_eigenvalue_law(df, spectrum.p - k)
        limit = _noise_variance(spectrum, k) * (centre + tracy_widom_quantile(alpha) * scale) / df
        thresholds = np.append(thresholds, limit)
        if np.any(spectrum.values[k - 1] <= limit):
            break
    return Selection.leading_run(spectrum.leading(len(thresholds)), thresholds)


def _noise_variance(spectrum: Spectrum, k: IntArray) -> Array:
    """For each rank k, the s that solves (p - k) s = trace - (rho_1 + ... + rho_k).

    rho_j, the population spike behind l_j, is the larger root of
    rho^2 - rho (l_j + s - s (p - k) / (n - 1)) + l_j s. As in the authors' code, the iteration
    stops where some l_j is too small to have a root.
    """
    df, columns = spectrum.n - 1, spectrum.p - k
    top, tail, ratio = spectrum.leading(k[-1]), spectrum.tails(k[-1])[k], columns / df
    is_spike = np.arange(k[-1]) < k[:, None]
    noise = tail / columns / (1 - k / df)
    for _ in range(30):
        moving = top[k - 1] > noise * (1 + np.sqrt(ratio)) ** 2
        share = noise[:, None] / top
        middle = (1 + share * (1 - ratio[:, None])) / 2
        root = middle + np.sqrt(np.maximum(middle**2 - share, 0))  # rho_j / l_j
        # l_j - rho_j = s (l_j / rho_j - 1 + ratio), which does not cancel when l_j is huge.
        inflation = np.divide(1, root, out=np.zeros_like(root), where=is_spike & moving[:, None])
        update = (tail + noise * (inflation.sum(axis=1) + k * (ratio - 1))) / columns
        moving &= np.abs(update - noise) >= 1e-5 * noise
        if not moving.any():
            break
        noise = np.where(moving, update, noise)
    return noise
