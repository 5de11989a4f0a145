"""Ridge leverages, which measure the noise in each row and column without knowing the rank.

The odds h / (1 - h) of a line's leverage are proportional to its noise variance, whatever low-rank
signal lies on top (Landa and Kluger, 2023).
"""

import numpy as np
from scipy.linalg.blas import get_blas_funcs
from scipy.linalg.lapack import get_lapack_funcs

from rankgap.core.algebra import eigenpairs
from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import SINGLE_RANGE, RowsSpectrum
from rankgap.core.threads import NARROW
from rankgap.errors import CannotAnswer

LEVERAGE_FLOOR = 1e-12  # keeps the weight of a row or column without noise finite
PANEL = 48
WORST_CONDITION = 1e4


def odds(leverage: Array) -> Array:
    h = np.clip(leverage, LEVERAGE_FLOOR, 1 - LEVERAGE_FLOOR)
    return h / (1 - h)


def whitener(gram: Array, ridge: float) -> Array:
    """The inverse of the lower Cholesky factor of gram + ridge I.

    Leverages need three digits, so a broad one is in single precision where that leaves as many.
    """
    fits = 1 / SINGLE_RANGE < ridge < SINGLE_RANGE and gram.trace() < WORST_CONDITION * ridge
    ridged = gram.T.astype(np.float32 if fits and len(gram) > NARROW else float, order="F")
    ridged[np.diag_indices_from(ridged)] += ridge
    potrf, trtri = get_lapack_funcs(("potrf", "trtri"), (ridged,))
    factor, failed = potrf(ridged, lower=True, overwrite_a=True)
    if failed or ridge == 0:
        raise CannotAnswer("needs noise to measure, and over half of the eigenvalues are zero")
    return trtri(factor, lower=True, overwrite_c=True)[0]


def short_leverages(inverse: Array, ridge: float) -> Array:
    """The leverages of the lines that index the Gram matrix, given its `whitener`."""
    return 1 - ridge * np.einsum("ij,ij->j", inverse, inverse).astype(float)


def long_leverages(rows: Rows, inverse: Array) -> Array:
    """The leverages along the other side. The Gram matrix must be `rows.gram()` over n - 1."""
    long = np.zeros(max(rows.shape))

    def task(block: Array, i: slice, j: slice) -> Array:
        return whitened_squares(block.T if rows.tall else block, inverse)

    def take(squares: Array, i: slice, j: slice) -> None:
        long[i if rows.tall else j] = squares / (rows.n - 1)

    if len(inverse) <= NARROW:
        rows.visit(task, take, spanning=True)
    else:
        for block, i, j in rows.blocks(spanning=True):
            take(task(block, i, j), i, j)
    return long


def whitened_squares(lines: Array, inverse: Array) -> Array:
    """The sum of squares of each column of `inverse @ lines`."""
    if np.float32 in (lines.dtype, inverse.dtype):
        lines, inverse = (x.astype(np.float32, copy=False) for x in (lines, inverse))
    trmm = get_blas_funcs("trmm", (inverse,))
    if len(inverse) <= NARROW:  # in panels that skip the zeros, since NumPy has no such product
        ends = range(PANEL, len(inverse) + PANEL, PANEL)
        parts = [inverse[end - PANEL : end, :end] @ lines[:end] for end in ends]
    elif lines.flags.f_contiguous:
        parts = [trmm(1.0, inverse, lines, lower=True)]
    else:  # BLAS would otherwise transpose a copy
        parts = [trmm(1.0, inverse, lines.T, side=True, lower=True, trans_a=True).T]
    return np.sum([np.einsum("ij,ij->j", part, part) for part in parts], axis=0, dtype=float)


def rough_leverages(spectrum: RowsSpectrum, ridge: float, count: int) -> Array:
    """The leverages of wide, standardised columns, if all but `count` eigenvalues were equal."""
    values, vectors = eigenpairs(spectrum.gram, count)
    bulk = (spectrum.gram.trace() - values.sum()) / (spectrum.n - 1 - count)
    lower = vectors * np.sqrt((values - bulk) / (values + ridge))
    lower = lower.astype(spectrum.rows.dtype)

    def task(block: Array, i: slice, j: slice) -> Array:
        along = lower.T @ block
        return spectrum.n - 1 - np.einsum("ij,ij->j", along, along)

    return spectrum.rows.column_sums(task) / ((bulk + ridge) * (spectrum.n - 1))


def divided(rows: Rows, x: Array, y: Array) -> Rows:
    """Centre the columns with weights 1 / x_i, and divide cell (i, j) by sqrt(x_i y_j).

    A plain mean carries the noise of the noisiest rows into all others, and the scaling would turn
    that into a component.
    """
    centre = rows.transposed_times(1 / x[:, None])[:, 0] / np.sum(1 / x)
    return rows.rescaled(centre=centre, scale=np.sqrt(y), row_scale=np.sqrt(x))
