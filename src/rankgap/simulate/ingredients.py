"""What several generators are made from."""

import numpy as np
from scipy.linalg import eigvalsh
from scipy.special import ndtri

from rankgap.core.arrays import Array, IntArray
from rankgap.core.rows import Rows

Rng = np.random.Generator


def autoregress(z: Array, rho: float) -> Array:
    """A stationary AR(1) process of unit variance down each column, from innovations z."""
    for i in range(1, len(z) if rho else 0):
        z[i] = rho * z[i - 1] + np.sqrt(1 - rho**2) * z[i]
    return z


def moving_sum(rng: Rng, n: int, p: int, kernel: Array) -> Array:
    """Normal noise of unit variance, in which each column mixes its neighbours by `kernel`."""
    length = p + len(kernel) - 1
    white = np.fft.rfft(rng.standard_normal((n, length)))
    mixed = np.fft.irfft(white * np.fft.rfft(kernel, length), length)
    return mixed[:, len(kernel) - 1 :] / np.linalg.norm(kernel)


def band(weight: float, neighbours: int) -> Array:
    """The kernel that adds that many columns on each side, with that weight."""
    return np.where(np.arange(-neighbours, neighbours + 1) == 0, 1, weight)


def bell(width: float) -> Array:
    """A Gaussian kernel whose standard deviation is `width` columns."""
    reach = int(3 * width) + 1
    return np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2)


def sample_eigenvalues(rows: Array) -> Array:
    """The eigenvalues of X'X / n that can differ from zero, in descending order."""
    return eigvalsh(Rows(rows).gram(), check_finite=False)[::-1] / len(rows)


def falling(rng: Rng, count: int, decay: float) -> Array:
    """The variances of minor components: about a power law, which starts at 1."""
    variances = np.arange(1, count + 1.0) ** -decay * rng.lognormal(0, 0.2, count)
    return variances / variances.max()


def memberships(rng: Rng, count: int, groups: int, uneven: float, fewest: int = 1) -> IntArray:
    """The group of each of `count` members, in order. Sizes have log spread `uneven`."""
    shares = rng.lognormal(0, uneven, groups)
    spare = max(count - fewest * groups, 0)
    ends = np.rint(np.cumsum(shares / shares.sum() * spare + (count - spare) / groups))
    return np.searchsorted(ends, np.arange(count), side="right")


def answers(latent: Array, categories: int) -> Array:
    """Standard normal values cut into equally likely categories, numbered from 1."""
    return 1.0 + np.searchsorted(ndtri(np.arange(1, categories) / categories), latent)
