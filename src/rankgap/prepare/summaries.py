"""Input that is already a summary: a covariance or correlation matrix, or eigenvalues."""

from typing import Any

import numpy as np
from scipy.linalg import eigvalsh

from rankgap.core.algebra import dot, eigenpairs
from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.rows import Rows
from rankgap.core.spectrum import CovarianceSpectrum, Spectrum, descending, to_correlation
from rankgap.errors import InputError, option
from rankgap.io.objects import as_table
from rankgap.io.table import Table
from rankgap.prepare.polychoric import LOWEST_EIGENVALUE, Smoothed
from rankgap.prepare.prepared import MIN_COLUMNS, Dropped, Lines, Prepared, resolution_of

MIN_LEADING = 6
MAX_PROJECTIONS = 30
LARGEST_REPAIR = 0.15  # of any one correlation


class FromTriangle(Note):
    """The matrix was given as one triangle."""

    def __str__(self) -> str:
        return "Completed the matrix from one triangle."


class Ridge(Note):
    """The share of each variance that was added to it."""

    share: float

    def __str__(self) -> str:
        return f"Added {self.share:.2g} of each variance, as rounding made an eigenvalue negative."


class SpreadTies(Note):
    digit: float

    def __str__(self) -> str:
        return f"Spread tied eigenvalues over the {self.digit:g} that rounding may have hidden."


class OnlyLeading(Note):
    """How many eigenvalues were given, of how many."""

    given: int
    whole: int

    def __str__(self) -> str:
        return (
            f"These are only the leading {self.given} of {self.whole} eigenvalues, so methods "
            "that need all of them cannot answer."
        )


def looks_like_covariance(table: Table) -> bool:
    """Whether a table is symmetric, or one triangle, with a diagonal that could be variances."""
    values = table.values
    if values.shape[0] != values.shape[1]:
        return False
    corner = Rows(values.tocsr() if hasattr(values, "tocsr") else values)[:200, :200]
    matrix = _completed(corner.copy())
    live = np.flatnonzero(~_dead(matrix))
    matrix = matrix[np.ix_(live, live)]
    if (
        len(live) < max(3, len(corner) / 2)
        or not np.isfinite(matrix).all()
        or matrix.diagonal().min() < 0
    ):
        return False
    correlation = to_correlation(matrix)
    return bool(
        np.abs(correlation - correlation.T).max() <= 0.011 and np.abs(correlation).max() <= 1.01
    )


def _completed(given: Array) -> Array:
    """The whole matrix. Correlations may come without their diagonal."""
    matrix = _mirrored(given)
    if not np.nan_to_num(matrix.diagonal()).any() and 0 < np.abs(np.nan_to_num(matrix)).max() <= 1:
        np.fill_diagonal(matrix, 1.0)
    return matrix


def _dead(matrix: Array) -> np.ndarray:
    """Constant columns have variance 0 in a covariance matrix, and only NaN in correlations."""
    return (matrix.diagonal() == 0) | (np.isnan(matrix).sum(axis=0) >= max(len(matrix) - 1, 2))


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
            f"for observations leave out n, and for a list of eigenvalues add {option('p')}."
        )
    given = np.asarray(values if isinstance(values, np.ndarray) else values.toarray(), dtype=float)
    matrix = _completed(given)
    if not np.array_equal(matrix, given, equal_nan=True):
        notes.append(FromTriangle())
    if np.any(matrix.diagonal() < 0):
        where = Lines.of(np.flatnonzero(matrix.diagonal() < 0), table.names)
        raise InputError(f"The variance of {where} is negative; check the matrix's diagonal.")
    dead = _dead(matrix)
    if dead.any():
        notes.append(Dropped("constant", Lines.of(np.flatnonzero(dead), table.names)))
    kept = np.flatnonzero(~dead)
    matrix = matrix[np.ix_(kept, kept)]
    if len(kept) < MIN_COLUMNS:
        raise InputError(f"The matrix has fewer than {MIN_COLUMNS} variables that vary; add more.")

    def cell(faulty: np.ndarray) -> str:
        return f"The entry for {Lines.of(kept[np.argwhere(faulty)[0]], table.names)}"

    if not np.isfinite(matrix).all():
        raise InputError(f"{cell(~np.isfinite(matrix))} is missing or infinite; fill it in.")
    correlation = to_correlation(matrix)
    precision = resolution_of(values.dtype)
    rounding = max(_last_digit(matrix, precision) / 2 / matrix.diagonal().min(), 1e-7)
    if (uneven := np.abs(correlation - correlation.T) > 1e-6 + min(2 * rounding, 0.011)).any():
        raise InputError(
            f"{cell(uneven)} differs between the two triangles; correct it or, "
            "if these are observations, leave out n."
        )
    spectrum = CovarianceSpectrum((matrix + matrix.T) / 2, n, precision=precision)
    roots = eigvalsh(spectrum.correlation.covariance)
    zero = max(2 * spectrum.precision * np.sqrt(len(kept)), 1e-12 * roots[-1])
    if roots[0] < -max(2 * min(rounding, 0.005) * np.sqrt(len(kept)), zero):
        valid = _nearest_valid(spectrum.correlation.covariance)
        change = float(np.abs(valid - spectrum.correlation.covariance).max())
        if change > LARGEST_REPAIR:
            raise InputError(
                f"The matrix has a negative eigenvalue ({roots[0]:.3g} as a correlation matrix), "
                f"and mending it would move a correlation by {change:.2g}; look for a typing "
                "error, or give the rows instead."
            )
        notes.append(Smoothed(float(roots[0]), change))
        deviations = np.sqrt(spectrum.variances)
        spectrum = CovarianceSpectrum(valid * np.outer(deviations, deviations), n)
    elif roots[0] < -zero:
        # Rounding is noise whose eigenvalues lie on both sides of zero; a ridge lifts them all.
        ridge = -2 * roots[0]
        _check_rank(roots - 2 * ridge, n)
        notes.append(Ridge(float(ridge)))
        spectrum = CovarianceSpectrum(spectrum.covariance + np.diag(ridge * spectrum.variances), n)
    else:
        _check_rank(roots, n)
        spectrum.correlation.values = descending(roots, n - 1, zero)
    return Prepared(spectrum, kept, table.names, tuple(notes))


def _nearest_valid(correlation: Array) -> Array:
    """The nearest positive definite correlation matrix, by Higham's (2002) projections."""
    matrix, correction = correlation, np.zeros_like(correlation)
    for _ in range(MAX_PROJECTIONS):
        values, vectors = eigenpairs(matrix - correction)
        definite = dot(vectors * np.maximum(values, LOWEST_EIGENVALUE), vectors.T)
        correction = definite - (matrix - correction)
        matrix = definite + np.diag(1 - definite.diagonal())
        if np.abs(definite.diagonal() - 1).max() < 1e-4:
            break
    return to_correlation((definite + definite.T) / 2)


def _last_digit(values: Array, precision: float) -> float:
    """The unit of the last decimal, if the values were printed with 1 to 8 decimals; else 0."""
    for decimals in range(1, 9):
        if np.allclose(values, values.round(decimals), rtol=4 * precision, atol=0):
            return 10.0**-decimals
    return 0.0


def _check_rank(values: Array, n: int) -> None:
    if (rank := np.count_nonzero(values > 1e-6 * np.abs(values).mean())) > n:
        raise InputError(f"n = {n} observations cannot give {rank} non-zero eigenvalues; check n.")


def _unrounded(values: Array, digit: float) -> Array:
    """Descending values, with each run that rounding has tied spread over its interval.

    Ties would look like gaps between them. Zeros stay zeros when all others are far from them.
    """
    levels, first, counts = np.unique(-values, return_index=True, return_counts=True)
    spread = values.copy()
    for level, start, count in zip(-levels, first, counts, strict=True):
        if level > 0 or values[start - 1] < 30 * digit:
            high, low = level + digit / 2, max(level - digit / 2, 0)
            spread[start : start + count] = high - (high - low) * (np.arange(count) + 0.5) / count
    return spread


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
    if len(values) < min(m, MIN_LEADING):
        raise InputError(
            f"These are only {len(values)} of {m} eigenvalues, too few to show the noise; "
            f"give at least {MIN_LEADING}, and several times the number of factors."
        )
    if len(values) < m:
        notes.append(OnlyLeading(len(values), m))
    values = values[: max(m, np.count_nonzero(values[:n] > 1e-6 * values.mean()))]
    if digit := _last_digit(values, precision):
        if values[values > 0].min() < 30 * digit and np.median(values) < 5 * digit:
            raise InputError(
                f"Rounded to {digit:g}, the eigenvalues do not show the noise; give more digits."
            )
        notes += [SpreadTies(digit)] * bool(np.any(np.diff(values[values > 0]) == 0))
        values = _unrounded(values, digit)
    return Prepared(Spectrum(values, n, p), np.arange(0), notes=tuple(notes))


def aligned_covariance(sigma: Any, prepared: Prepared) -> Any:
    """A known covariance of the columns in use; by name, if both it and the data have names."""
    names = list(getattr(sigma, "columns", ()))
    if (
        prepared.names
        and np.shape(sigma) == (len(names),) * 2
        and all(isinstance(name, str) for name in names)
    ):
        wanted = [prepared.names[j] for j in prepared.columns]
        if absent := [j for j, name in enumerate(wanted) if name not in names]:
            raise InputError(f"sigma has no {prepared.describe(absent)}; name it like the data.")
        labelled = sigma if set(names) == set(sigma.index) else sigma.set_axis(names)
        return labelled.loc[wanted, wanted]
    dropped = any(isinstance(note, Dropped) and note.why == "constant" for note in prepared.notes)
    if dropped and np.shape(sigma)[:1] > (prepared.spectrum.p,):
        raise InputError("A constant column cannot have the covariance sigma; drop it from both.")
    return sigma
