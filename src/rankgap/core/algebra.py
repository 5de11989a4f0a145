"""Matrix routines that stay within SciPy's BLAS and skip its input checks.

NumPy and SciPy each ship a BLAS with its own threads, and alternating between them is slow.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from scipy.linalg.blas import dgemm, sgemm

from rankgap.core.arrays import Array


def dot(a: Array, b: Array) -> Array:
    """The matrix product a b, with no copy of a contiguous operand."""
    return _product(dgemm, a, b)


def single_dot(a: Array, b: Array) -> Array:
    """The same in single precision."""
    if not (a.size and b.size):
        return np.zeros((len(a), b.shape[1]), np.float32)
    return _product(sgemm, a, b)


def _product(gemm: Callable[..., Array], a: Array, b: Array) -> Array:
    flip_a, flip_b = not a.flags.f_contiguous, not b.flags.f_contiguous
    return gemm(1.0, a.T if flip_a else a, b.T if flip_b else b, trans_a=flip_a, trans_b=flip_b)


def cholesky(matrix: Array) -> Array | None:
    """The lower Cholesky factor, or None if the matrix is not positive definite."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True)
    return None if failed or not np.isfinite(factor[-1, -1]) else factor


def log_determinant(factor: Array) -> float:
    """log|A|, from A's Cholesky factor."""
    return 2 * float(np.log(factor.diagonal()).sum())


def inverse_diagonal(factor: Array) -> Array:
    """The diagonal of A's inverse, from A's Cholesky factor."""
    inverse = lapack.dtrtri(factor, lower=True)[0]
    return np.einsum("ij,ij->j", inverse, inverse)


def reduction_work(matrix: Array) -> int:
    """The workspace for a reduction to tridiagonal form, which sets the width of its panels.

    Narrower ones than LAPACK's 32 are faster. In single precision they would round differently
    enough to change a study's ranks.
    """
    return len(matrix) * (16 if len(matrix) <= 1500 and matrix.dtype == np.float64 else 32)


def all_eigenvalues(matrix: Array, *, overwrite: bool = False) -> Array:
    """Of the symmetric matrix in the lower triangle: ascending, and in its own precision."""
    if len(matrix) == 1:
        return matrix[0].copy()
    reduce, solve = lapack.get_lapack_funcs(("sytrd", "sterf"), (matrix,))
    values, failed = solve(*reduce(matrix, True, reduction_work(matrix), overwrite)[1:3])
    if failed:
        raise np.linalg.LinAlgError("the eigenvalues did not converge")
    return values


def eigenpairs(matrix: Array, count: int | None = None) -> tuple[Array, Array]:
    """The `count` largest eigenvalues (default: all), ascending, and their vectors as columns."""
    p = len(matrix)
    if count is not None:
        values, vectors, found, _, failed = lapack.dsyevr(matrix.T, range="I", il=p - count + 1)
        if found == count and not failed:  # ties at the cut can make it return too few
            return values[:count], vectors
    values, vectors, failed = lapack.dsyevd(matrix.T)
    if failed:
        raise np.linalg.LinAlgError("the eigenvalues did not converge")
    first = 0 if count is None else p - count
    return values[first:], vectors[:, first:]


def orthonormal(columns: Array) -> Array:
    """An orthonormal basis of the columns' span."""
    packed, reflectors, _, _ = lapack.dgeqrf(columns)
    return lapack.dorgqr(packed, reflectors, overwrite_a=True)[0]
