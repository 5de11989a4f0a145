"""Adjusted correlation thresholding."""

import numpy as np

from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.methods.registry import method


@method(
    "act",
    needs=Needs.CORRELATION,
    assumes="factors spread over many columns; uncorrelated noise",
    good_for="mixed units and heavy tails",
    white_noise=True,
    batched=True,
    default=True,
)
def adjusted_correlation_thresholding(spectrum: Spectrum, max_rank: int) -> Selection:
    """The last de-biased correlation eigenvalue above 1 + sqrt(p/n) (Fan, Guo and Zheng, 2022).

    The de-biased l_j is -1 / m(l_j), where m is the companion Stieltjes transform of the
    eigenvalues below l_j and of one more at (3 l_j + l_(j+1)) / 4.
    """
    values, n, p = spectrum.correlation.values, spectrum.n, spectrum.p
    zeros = p - values.shape[-1]
    adjusted = np.empty((*values.shape[:-1], max_rank))
    with np.errstate(divide="ignore"):  # a tie gives an infinite sum, and so the value 0
        for j in range(1, max_rank + 1):
            z, gaps = values[..., j - 1], values[..., j - 1, None] - values[..., j:]
            total = (1 / gaps).sum(axis=-1) + zeros / z + 4 / gaps[..., 0]
            adjusted[..., j - 1] = 1 / ((1 - (p - j) / (n - 1)) / z + total / (n - 1))
    return Selection.last_above(adjusted, 1 + np.sqrt(p / n))
