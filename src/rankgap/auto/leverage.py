"""Ridge leverages, which measure the noise in each row and column without knowing the rank.

The odds h / (1 - h) of a line's leverage are proportional to its noise variance, whatever low-rank
signal lies on top (Landa and Kluger, 2023).
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from rankgap.core.algebra import eigenpairs
from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import CannotAnswer

LEVERAGE_FLOOR = 1e-12  # keeps the weight of a row or column without noise finite
PANELS, NARROWEST_PANEL = 8, 48


def odds(leverage: Array) -> Array:
    h = np.clip(leverage, LEVERAGE_FLOOR, 1 - LEVERAGE_FLOOR)
    return h / (1 - h)


def whitener(gram: Array, ridge: float) -> Array:
    """The inverse of the lower Cholesky factor of gram + ridge I."""
    ridged = gram.T.copy(order="F")
    ridged[np.diag_indices_from(ridged)] += ridge
    factor, failed = dpotrf(ridged, lower=True, overwrite_a=True)
    if failed or ridge == 0:
        raise CannotAnswer("needs noise to measure, and over half of the eigenvalues are zero")
    return dtrtri(factor, lower=True, overwrite_c=True)[0]


def short_leverages(inverse: Array, ridge: float) -> Array:
    """The leverages of the lines that index the Gram matrix, given its `whitener`."""
    return 1 - ridge * np.einsum("ij,ij->j", inverse, inverse)


def long_leverages(rows: Rows, inverse: Array) -> Array:
    """The leverages along the other side. The Gram matrix must be `rows.gram()` over n - 1."""
    long, inverse = np.zeros(max(rows.shape)), inverse.astype(rows.dtype, order="C")
    rows.visit(
        lambda block, i, j: whitened_squares(block.T if rows.tall else block, inverse),
        lambda got, i, j: np.copyto(long[i if rows.tall else j], got),
        spanning=True,
    )
    return long / (rows.n - 1)


def whitened_squares(lines: Array, inverse: Array) -> Array:
    """The sum of squares of each column of `inverse @ lines`, in panels that skip its zeros."""
    squares, width = np.zeros(lines.shape[1]), max(len(inverse) // PANELS, NARROWEST_PANEL)
    for top in range(0, len(inverse), width):
        whitened = inverse[top : top + width, : top + width] @ lines[: top + width]
        squares += np.einsum("ij,ij->j", whitened, whitened)
    return squares


def rough_leverages(spectrum: RowsSpectrum, ridge: float, count: int) -> Array:
    """The leverages of wide data's columns, if all but `count` eigenvalues were equal."""
    values, vectors = eigenpairs(spectrum.gram, count)
    bulk = (spectrum.gram.trace() - values.sum()) / (spectrum.n - 1 - count)
    lower = vectors * np.sqrt((values - bulk) / (values + ridge))
    lower = lower.astype(spectrum.rows.dtype)

    def task(block: Array, i: slice, j: slice) -> Array:
        along = lower.T @ block
        return np.einsum("ij,ij->j", block, block) - np.einsum("ij,ij->j", along, along)

    return spectrum.rows.column_sums(task) / ((bulk + ridge) * (spectrum.n - 1))


def divided(rows: Rows, x: Array, y: Array) -> Rows:
    """Centre the columns with weights 1 / x_i, and divide cell (i, j) by sqrt(x_i y_j).

    A plain mean carries the noise of the noisiest rows into all others, and the scaling would turn
    that into a component.
    """
    centre = rows.transposed_times(1 / x[:, None])[:, 0] / np.sum(1 / x)
    return rows.rescaled(centre=centre, scale=np.sqrt(y), row_scale=np.sqrt(x))
