"""Ridge leverages, which measure the noise in each row and column without knowing the rank.

The odds h / (1 - h) of a line's leverage are proportional to its noise variance, whatever low-rank
signal lies on top (Landa and Kluger, 2023).
"""

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpotrf, dtrtri

from rankgap.arrays import Array
from rankgap.errors import CannotAnswer
from rankgap.rows import Columns, Rows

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


def leverages(rows: Rows, gram: Array, ridge: float) -> tuple[Array, Array]:
    """The leverages of the rows and of the columns. `gram` is `rows.gram()` over n - 1."""
    inverse = whitener(gram, ridge)
    short, long = short_leverages(inverse, ridge), np.empty(max(rows.n, rows.p))
    for block, i, j in rows.blocks():
        whitened = dtrmm(1.0, inverse, block.T if rows.tall else block, lower=True)
        long[i if rows.tall else j] = np.einsum("ij,ij->j", whitened, whitened) / (rows.n - 1)
    return (long, short) if rows.tall else (short, long)


def divided(rows: Rows, x: Array, y: Array) -> Rows:
    """Centre the columns with weights 1 / x_i, and divide cell (i, j) by sqrt(x_i y_j).

    A plain mean carries the noise of the noisiest rows into all others, and the scaling would turn
    that into a component.
    """
    total = np.zeros(rows.p)
    for block, i, j in rows.blocks():
        total[j] += np.einsum("i,ij->j", 1 / x[i], block)
    centre, by_row, by_column = total / np.sum(1 / x), 1 / np.sqrt(x[:, None]), 1 / np.sqrt(y)

    def step(block: Array, i: slice, j: Columns) -> Array:
        block = block - centre[j]
        block *= by_column[j]
        block *= by_row[i]
        return block

    return rows.then(step)
