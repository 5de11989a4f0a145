"""Exact samplers of the eigenvalues of Gaussian data, which never form the rows.

With N = n - 1, N times the sample eigenvalues are those of the N x N matrix Z Lambda Z', whatever
the rotation. Its noise part is rotation invariant, so each spike is a rank-one update of the noise
spectrum by a fresh normal vector.
"""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal
from scipy.linalg.blas import ssyrk
from scipy.linalg.lapack import slauum

from rankgap.core.algebra import all_eigenvalues
from rankgap.core.arrays import Array
from rankgap.core.streams import stream
from rankgap.io.limits import check_decomposition
from rankgap.simulate.setting import Setting
from rankgap.theory.white import wishart_factor


def draw_noise(setting: Setting, seed: int, replicate: int) -> Array:
    """The non-zero eigenvalues of Z D Z', ascending, where D holds the p - r0 noise eigenvalues."""
    rng = stream(seed, setting.noise_key, replicate)
    big_n = setting.n - 1
    if setting.noise.white:
        short, long = sorted((big_n, setting.p - setting.r0))
        return setting.noise.top * _white(short, long, rng)
    check_decomposition(setting.n, setting.p)
    variances = setting.noise.sample(setting.p - setting.r0, rng)
    values, unit = np.zeros(min(big_n, len(variances))), variances.max()
    if unit > 0:
        found = _coloured(np.sqrt(variances[variances > 0] / unit, dtype=np.float32), big_n, rng)
        values[-len(found) :] = unit * found.astype(float)
    return values


def _coloured(root: Array, big_n: int, rng: np.random.Generator) -> Array:
    """The eigenvalues of Z diag(root^2) Z', through a Bartlett factor.

    Single precision nearly halves the cost. Its error, about 1e-6 of the largest eigenvalue, is
    thousands of times smaller than that eigenvalue's own sampling error.
    """
    factor = wishart_factor(rng, big_n, len(root), np.float32)
    factor *= root
    if len(root) <= big_n:
        gram, _ = slauum(factor.T, lower=True, overwrite_c=True)
    else:
        gram = ssyrk(1.0, factor.T, trans=True, lower=True)
    return np.sort(np.abs(all_eigenvalues(gram, overwrite=True)))


def _white(short: int, long: int, rng: np.random.Generator) -> Array:
    """Eigenvalues of a white Wishart matrix, by Dumitriu and Edelman's bidiagonal model."""
    diagonal = rng.chisquare(long - np.arange(short))
    below = rng.chisquare(short - np.arange(1, short))
    values = eigvalsh_tridiagonal(
        diagonal + np.append(0, below), np.sqrt(diagonal[:-1] * below), lapack_driver="sterf"
    )
    return np.maximum(values, 0)


def add_spikes(setting: Setting, noise: Array, seed: int, replicate: int) -> Array:
    """The min(n - 1, p) sample eigenvalues, descending, given `draw_noise`'s result."""
    from rankgap.theory.secular import rank_one_update  # Numba is slow to import

    rng = stream(seed, setting.key, replicate)
    big_n = setting.n - 1
    poles = noise[noise > 0]
    for spike in setting.strengths.draw(rng)[::-1]:
        weights = rng.standard_normal(len(poles)) ** 2
        if len(poles) < big_n:  # all the zero eigenvalues act as one pole
            weights = np.append(rng.chisquare(big_n - len(poles)), weights)
            poles = np.append(0, poles)
        poles = rank_one_update(poles, spike * weights)
    values = np.zeros(min(big_n, setting.p))
    values[: len(poles)] = poles[::-1] / big_n
    return values


def draw_spectra(setting: Setting, noises: Iterable[Array], seed: int, replicates: range) -> Array:
    """`add_spikes` for each replicate, with their axis first."""
    pairs = zip(noises, replicates, strict=True)
    return np.array([add_spikes(setting, noise, seed, replicate) for noise, replicate in pairs])
