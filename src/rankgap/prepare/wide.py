"""Standardising very wide data in one pass.

In tall data the correlations follow from the covariances. In wide data each scaling of the columns
is a new pass, but a block holds whole columns, so it can be standardised while it is at hand.
"""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.rows import BLOCK_CELLS, HELD_CELLS, Rows
from rankgap.core.spectrum import SINGLE_RANGE, SINGLE_SPREAD, RowsSpectrum
from rankgap.core.threads import NARROW


def is_very_wide(rows: Rows) -> bool:
    """Whether these are few rows of a dense array, which fill several blocks."""
    few = rows.n <= NARROW and rows.n * rows.p >= 4 * BLOCK_CELLS
    return few and not rows.tall and isinstance(rows.source, np.ndarray)


def standardise(spectrum: RowsSpectrum, *, rough: bool) -> None:
    """Work out `variances`, and the `gram` and `single` of `correlation`, together.

    With `rough`, the covariance's eigenvalues may then come from those cells, to about 7 digits.
    """
    rows, n = spectrum.rows, spectrum.n
    variances, gram = np.empty(rows.p), np.zeros((n, n))
    single = np.empty(rows.shape, np.float32) if n * rows.p <= HELD_CELLS else None

    def task(block: Array, i: slice, j: slice) -> Array:
        variances[j] = np.einsum("ij,ij->j", block, block) / (n - 1)
        scaled = np.multiply(
            block, 1 / np.sqrt(variances[j]), out=block if block.flags.writeable else None
        )
        if single is not None:
            single[:, j] = scaled
        return scaled @ scaled.T

    rows.visit(task, lambda part, i, j: np.add(gram, part, out=gram), spanning=True)
    spectrum.variances = variances
    scaled = spectrum.correlation
    scaled.gram = gram / (n - 1)
    if single is not None:
        scaled.single = Rows(single, dtype=np.float32)
        low, high = variances.min(), variances.max()
        fits = low > 1 / SINGLE_RANGE and high < min(SINGLE_RANGE, SINGLE_SPREAD * low)
        if rough and fits and scaled.suits_single:
            spectrum.rough = scaled.single.rescaled(scale=variances**-0.5)
