"""AIC, BIC and GIC: penalised likelihoods of the model with r spikes over white noise."""

from functools import partial

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.methods.registry import method

criterion = partial(method, question="criterion", equal_noise=True, batched=True, default=True)


def _noise_variance(spectrum: Spectrum, max_rank: int) -> Array:
    """sigma_r^2 for r = 0..max_rank. When p > n, the zero eigenvalues count in the mean."""
    return spectrum.tails(max_rank) / (spectrum.p - np.arange(max_rank + 1))


def _log_determinant(spectrum: Spectrum, max_rank: int) -> Array:
    """ln |Sigma_r| for r = 0..max_rank."""
    total: Array = np.log(_noise_variance(spectrum, max_rank)) * (
        spectrum.p - np.arange(max_rank + 1)
    )
    total[..., 1:] += np.cumsum(np.log(spectrum.leading(max_rank)), axis=-1)
    return total


def _penalised(spectrum: Spectrum, max_rank: int, price: float) -> Selection:
    r, p = np.arange(max_rank + 1), spectrum.p
    parameters = p * r - r * (r + 1) / 2 + r + 1 + p  # the paper misprints r(r+2)/2
    return Selection.argmin(_log_determinant(spectrum, max_rank) + price / spectrum.n * parameters)


@criterion("aic", white_noise=True, assumes="nearly equal noise", good_for="weak factors")
def aic(spectrum: Spectrum, max_rank: int) -> Selection:
    """Akaike's criterion, ln |Sigma_r| + 2 b_r / n (Bai, Choi and Fujikoshi, 2018)."""
    return _penalised(spectrum, max_rank, 2.0)


@criterion("bic", assumes="strong factors", good_for="wide or heavy-tailed noise")
def bic(spectrum: Spectrum, max_rank: int) -> Selection:
    """Schwarz's criterion, ln |Sigma_r| + ln(n) b_r / n (Bai, Choi and Fujikoshi, 2018)."""
    return _penalised(spectrum, max_rank, np.log(spectrum.n))


@criterion("gic", assumes="light tails", good_for="moderate factors in unequal noise")
def gic(spectrum: Spectrum, max_rank: int) -> Selection:
    """The generalised criterion, whose penalty adapts to the noise (Hung, Huang and Ing, 2022).

    Its parameter count is r(r+1)/2 + mean(l_k^2) / sigma_r^4, over k > r, plus the sum over
    j <= r < k of l_k (l_j - sigma_r^2) / (sigma_r^2 (l_j - l_k)). A rank that splits a tie has an
    infinite penalty.
    """
    r, values = np.arange(max_rank + 1), spectrum.values
    noise = _noise_variance(spectrum, max_rank)
    count = r * (r + 1) / 2 + spectrum.tails(max_rank, 2) / (spectrum.p - r) / noise**2
    with np.errstate(divide="ignore", invalid="ignore"):
        for j in range(1, max_rank + 1):
            spike, rest = values[..., j - 1, None], values[..., j:]
            terms = rest / (spike - rest)
            near, far = terms[..., : max_rank + 1 - j], terms[..., max_rank + 1 - j :]
            beyond = np.cumsum(near[..., ::-1], axis=-1)[..., ::-1] + far.sum(-1, keepdims=True)
            count[..., j:] += beyond * (spike / noise[..., j:] - 1)
    count[np.isnan(count)] = np.inf
    return Selection.argmin(_log_determinant(spectrum, max_rank) + 2 / spectrum.n * count)
