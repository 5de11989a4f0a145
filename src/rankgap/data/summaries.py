"""Input that is already a summary: a covariance or correlation matrix, or eigenvalues."""

from typing import Any

import numpy as np
from scipy.linalg import eigvalsh

from rankgap.arrays import Array
from rankgap.data.limits import check_decomposition
from rankgap.data.prepare import MIN_COLUMNS, Prepared, describe_columns, resolution_of
from rankgap.data.table import Table, as_table
from rankgap.errors import InputError
from rankgap.spectrum import CovarianceSpectrum, Spectrum, descending, to_correlation


def looks_like_covariance(table: Table) -> bool:
    """Whether a table is symmetric, or one triangle, with a diagonal that could be variances."""
    values = table.values
    p = values.shape[1]
    if not isinstance(values, np.ndarray) or values.shape != (p, p) or p < 3:
        return False
    corner = np.asarray(values[:200, :200], dtype=float)
    matrix = _mirrored(corner)
    variances = np.nan_to_num(matrix.diagonal(), nan=1.0)
    if variances.min() < 0 or not np.isfinite(matrix[~np.eye(len(matrix), dtype=bool)]).all():
        return False
    scale = np.sqrt(np.outer(variances, variances))
    return not np.any((np.abs(matrix - matrix.T) > 0.011 * scale) | (np.abs(matrix) > 1.01 * scale))


def _mirrored(matrix: Array) -> Array:
    """One triangle, whose other half is empty or all zero, as a whole matrix."""
    off = np.nan_to_num(matrix, posinf=1, neginf=1) != 0
    if np.triu(off, 1).any() != np.tril(off, -1).any():
        lower = matrix if np.tril(off, -1).any() else matrix.T
        return np.where(np.tri(len(matrix), dtype=bool), lower, lower.T)
    return np.where(np.isnan(matrix), matrix.T, matrix)


def prepare_covariance(table: Table, n: int) -> Prepared:
    """Check a covariance or correlation matrix from n observations."""
    values, notes = table.values, list(table.notes)
    p = values.shape[1]
    if values.shape[0] != p:
        raise InputError(
            f"A covariance matrix must be square, but this is {values.shape[0]} x {p}; "
            "if these are observations, leave out n."
        )
    check_decomposition(p, p)
    given = np.asarray(values if isinstance(values, np.ndarray) else values.toarray(), dtype=float)
    matrix = _mirrored(given)
    if not np.array_equal(matrix, given, equal_nan=True):
        notes.append("Completed the matrix from one triangle.")
    if np.isnan(matrix.diagonal()).all() and not np.any(np.abs(matrix) > 1):
        np.fill_diagonal(matrix, 1.0)
    if np.any(matrix.diagonal() < 0):
        where = describe_columns(np.flatnonzero(matrix.diagonal() < 0), table.names)
        raise InputError(f"The variance of {where} is negative; check the matrix's diagonal.")
    # A constant column has variance 0 in a covariance matrix, and only NaN in a correlation matrix.
    dead = (matrix.diagonal() == 0) | (np.isnan(matrix).sum(axis=0) >= max(p - 1, 2))
    if dead.any():
        notes.append(f"Dropped constant {describe_columns(np.flatnonzero(dead), table.names)}.")
    kept = np.flatnonzero(~dead)
    matrix = matrix[np.ix_(kept, kept)]
    if len(kept) < MIN_COLUMNS:
        raise InputError(f"The matrix has fewer than {MIN_COLUMNS} variables that vary; add more.")

    def cell(faulty: np.ndarray) -> str:
        return "The entry for " + describe_columns(kept[np.argwhere(faulty)[0]], table.names)

    if not np.isfinite(matrix).all():
        raise InputError(f"{cell(~np.isfinite(matrix))} is missing or infinite; fill it in.")
    correlation = to_correlation(matrix)
    rounding = _rounding(matrix, resolution_of(values.dtype))
    if (uneven := np.abs(correlation - correlation.T) > 1e-6 + min(2 * rounding, 0.011)).any():
        raise InputError(
            f"{cell(uneven)} differs between the two triangles; correct it or, "
            "if these are observations, leave out n."
        )
    spectrum = CovarianceSpectrum((matrix + matrix.T) / 2, n, precision=resolution_of(values.dtype))
    roots = eigvalsh(spectrum.correlation.covariance)
    if roots[0] < -max(2 * min(rounding, 0.005) * np.sqrt(len(kept)), 1e-12 * roots[-1]):
        raise InputError(
            f"The matrix has a negative eigenvalue ({roots[0]:.3g} as a correlation matrix), so it "
            "is no covariance matrix; look for a typing error, or give the rows instead."
        )
    # Rounding that pushed one eigenvalue this far below zero pushed others as far above it.
    spectrum.precision = max(spectrum.precision, -roots[0] / np.sqrt(len(kept)))
    roots = descending(roots, len(kept), 2 * spectrum.precision * np.sqrt(len(kept)))
    _check_rank(roots, n)
    spectrum.correlation.values = roots[: n - 1]
    return Prepared(spectrum, kept, table.names, tuple(notes))


def _rounding(matrix: Array, precision: float) -> float:
    """The error in a correlation that printing the matrix to a few decimals explains."""
    for decimals in range(1, 9):
        if np.allclose(matrix, matrix.round(decimals), rtol=4 * precision, atol=0):
            return float(0.5 * 10**-decimals / matrix.diagonal().min())
    return max(precision, 1e-7)


def _check_rank(values: Array, n: int) -> None:
    if np.count_nonzero(values > 1e-6 * values.mean()) > n:
        raise InputError(
            f"n = {n} observations cannot give {np.count_nonzero(values)} non-zero eigenvalues; "
            "check n."
        )


def prepare_eigenvalues(given: Any, n: int, p: int) -> Prepared:
    """Check the eigenvalues of a sample covariance or correlation matrix, or its leading ones."""
    if not isinstance(given, Table):
        given = as_table(np.reshape(given, (1, -1)) if np.ndim(given) == 1 else given)
    if min(given.values.shape) != 1:
        raise InputError("The eigenvalues must be one list; for a matrix, leave out p.")
    values = np.ravel(given.values)
    if not np.isfinite(values).all() or values.max() <= 0:
        raise InputError("The eigenvalues must be finite and not all zero; check the list.")
    precision = resolution_of(values.dtype)
    if values.min() < -max(1e-8, 100 * precision) * values.max():
        raise InputError(f"The eigenvalue {values.min():.3g} is negative; check the list.")
    if len(values) > p:
        raise InputError(f"There are {len(values)} eigenvalues but p = {p}; check p.")
    rounding = max(-2 * float(values.min()), precision * float(values.max()))
    values = descending(values.astype(float), p, rounding)
    _check_rank(values, n)
    m, notes = min(n - 1, p), list(given.notes)
    if values[-1] == 0:  # then so are all that follow
        values = np.pad(values, (0, max(m - len(values), 0)))
    if len(values) < m:
        notes.append(
            f"These are only the leading {len(values)} of {m} eigenvalues, so methods that need "
            "all of them cannot answer."
        )
    values = values[: max(m, np.count_nonzero(values[:n] > 1e-6 * values.mean()))]
    return Prepared(Spectrum(values, n, p), np.arange(0), notes=tuple(notes))
