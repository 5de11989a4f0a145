"""Hard thresholds that minimise the squared error of a truncated SVD."""

from dataclasses import replace
from functools import partial

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.registry import method
from rankgap.theory.white import bulk_quantiles

denoising_method = partial(
    method, question="denoising", equal_noise=True, spare=0, batched=True, default=True
)


def _padded(spectrum: Spectrum) -> Array:
    """All min(n, p) eigenvalues, as an SVD gives them: with the zero that centring forces."""
    values = np.zeros((*spectrum.values.shape[:-1], spectrum.m))
    values[..., : spectrum.values.shape[-1]] = spectrum.values
    return values


def median_eigenvalue(spectrum: Spectrum) -> Array:
    """The eigenvalue that belongs to the median singular value, on an axis of length 1."""
    return np.median(np.sqrt(_padded(spectrum)), axis=-1, keepdims=True) ** 2


@denoising_method(
    "gavish_donoho",
    searches=False,
    white_noise=True,
    assumes="white noise; a rank well below min(n, p) / 2",
    good_for="denoising by truncated SVD; it leaves out weak factors on purpose",
)
def gavish_donoho(spectrum: Spectrum, max_rank: int) -> Selection:
    """Count above the optimal hard threshold for white noise (Gavish and Donoho, 2014).

    With b = min(n, p) / max(n, p), the threshold is the noise level times
    2 (b + 1) + 8 b / (b + 1 + sqrt(b^2 + 14 b + 1)). The noise level is the median eigenvalue
    over the Marchenko-Pastur median.
    """
    b = spectrum.m / max(spectrum.n, spectrum.p)
    noise = median_eigenvalue(spectrum) / bulk_quantiles(0.5, b)
    factor = 2 * (b + 1) + 8 * b / (b + 1 + np.sqrt(b**2 + 14 * b + 1))
    return Selection.leading_run(spectrum.leading(max_rank), factor * noise)


@denoising_method(
    "screenot",
    assumes="a rank of at most max_rank; noise whose spectrum has a sharp edge",
    good_for="denoising by truncated SVD in correlated noise",
)
def screenot(spectrum: Spectrum, max_rank: int) -> Selection:
    """Count above the optimal hard threshold for any noise (Donoho, Gavish and Romanov, 2023).

    The top k = max_rank singular values are replaced by what the next k suggest for noise. The
    threshold y solves y D'(y) / D(y) = -4, where D is the D-transform of that noise spectrum.
    The replacement needs 2 k + 1 < min(n, p), so k is lowered where necessary.
    """
    k = min(max_rank, spectrum.m // 2 - 1)
    if k < 1:
        raise CannotAnswer("needs at least 4 observations and 4 variables")
    noise = np.sqrt(_padded(spectrum))
    rise = (1 - (np.arange(k) / k) ** (2 / 3)) / (2 ** (2 / 3) - 1)
    noise[..., :k] = noise[..., [k]] + rise * (noise[..., [k]] - noise[..., [2 * k]])
    threshold = _optimal_threshold(noise**2, spectrum.m / max(spectrum.n, spectrum.p))
    return replace(Selection.leading_run(spectrum.leading(k), threshold), bound=k)


def _optimal_threshold(noise: Array, ratio: float) -> Array:
    """The x = y^2 at which y D'(y) / D(y) = -4, for noise eigenvalues z in descending order.

    With a and b the means of x / (x - z) and its square, the equation reads
    b / a + ratio (b - a) / (ratio a + 1 - ratio) = 2. Its root is 1 to 3 times the largest z.
    """
    edge = noise[..., :1]
    z = noise / np.where(edge > 0, edge, 1)
    x = np.full_like(edge, 2)
    for step in 0.5 ** np.arange(1, 33):
        u = x / (x - z)
        a, b = u.sum(axis=-1, keepdims=True), (u * u).sum(axis=-1, keepdims=True)
        slope = b / a + ratio * (b - a) / (ratio * a + (1 - ratio) * z.shape[-1])
        x += np.copysign(step, slope - 2)
    return x * edge
