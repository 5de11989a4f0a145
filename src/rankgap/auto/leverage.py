"""Ridge leverages, which measure the noise in each row and column without knowing the rank.

The odds h / (1 - h) of a line's leverage are proportional to its noise variance, whatever low-rank
signal lies on top (Landa and Kluger, 2023).
"""

import numpy as np
from scipy.linalg.blas import get_blas_funcs
from scipy.linalg.lapack import dpotrf, dtrtri

from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.errors import CannotAnswer

LEVERAGE_FLOOR = 1e-12  # keeps the weight of a row or column without noise finite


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
    long, trmm = np.empty(max(rows.shape)), get_blas_funcs("trmm", dtype=rows.dtype)
    inverse = inverse.astype(rows.dtype, copy=False)
    for block, i, j in rows.spanning_blocks():
        lines = block if rows.tall else block.T
        if lines.flags.f_contiguous:  # BLAS would otherwise transpose a copy
            whitened = trmm(1.0, inverse, lines, side=True, lower=True, trans_a=True).T
        else:
            whitened = trmm(1.0, inverse, lines.T, lower=True)
        long[i if rows.tall else j] = np.einsum("ij,ij->j", whitened, whitened) / (rows.n - 1)
    return long


def divided(rows: Rows, x: Array, y: Array) -> Rows:
    """Centre the columns with weights 1 / x_i, and divide cell (i, j) by sqrt(x_i y_j).

    A plain mean carries the noise of the noisiest rows into all others, and the scaling would turn
    that into a component.
    """
    centre = rows.transposed_times(1 / x[:, None])[:, 0] / np.sum(1 / x)
    return rows.rescaled(centre=centre, scale=np.sqrt(y), row_scale=np.sqrt(x))
