"""White noise: its Marchenko-Pastur bulk, its Tracy-Widom edge, and its Wishart matrix."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv

from rankgap.core.arrays import Array, BoolArray


def bulk_quantiles(upper: ArrayLike, ratio: ArrayLike) -> Array:
    """The Marchenko-Pastur value that a share `upper` of the law exceeds, for 0 < ratio <= 1.

    With x = 1 + ratio + 2 sqrt(ratio) cos(t), the share above x has a closed form in t.
    """
    upper, ratio = np.asarray(upper, dtype=float), np.asarray(ratio, dtype=float)
    s = np.sqrt(ratio)
    t = np.pi / (1 + np.cbrt(1 / upper - 1))  # near either end, the share is cubic in t
    for _ in range(7):
        sin, cos = np.sin(t), np.cos(t)
        share = (t - sin / s + (1 / ratio - 1) * np.arctan2(s * sin, 1 + s * cos)) / np.pi
        slope = 2 / np.pi * sin**2 / (1 + ratio + 2 * s * cos)
        t = np.clip(t - (share - upper) / slope, t / 2, (t + np.pi) / 2)
    return 1 + ratio + 2 * s * np.cos(t)


def tracy_widom_quantile(level: float) -> float:
    """The value that TW1 exceeds with probability `level`, by Chiani's (2014) shifted gamma."""
    return float(0.186054 * gammaincinv(46.446, 1 - level) - 9.84801)


def largest_eigenvalue_law(n: ArrayLike, p: ArrayLike) -> tuple[Array, Array]:
    """Centre and scale that take the top eigenvalue of Z'Z to TW1, for standard normal n x p Z."""
    a, b = np.sqrt(np.asarray(n) - 0.5), np.sqrt(np.asarray(p) - 0.5)
    return (a + b) ** 2, (a + b) * np.cbrt(1 / a + 1 / b)


def wishart_factor(rng: np.random.Generator, df: int, p: int, dtype: Any = np.float64) -> Array:
    """Bartlett's upper triangular min(df, p) x p factor R: R'R has the law of Z'Z, Z of df rows."""
    m = min(df, p)
    factor = np.zeros((m, p), dtype)
    factor[_above_diagonal(m, p)] = rng.standard_normal(m * p - m * (m + 1) // 2, dtype)
    np.fill_diagonal(factor, np.sqrt(rng.chisquare(df - np.arange(m))))
    return factor


@lru_cache(maxsize=1)
def _above_diagonal(m: int, p: int) -> BoolArray:
    return ~np.tri(m, p, dtype=bool)
