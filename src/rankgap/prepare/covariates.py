"""Regressing out covariates: numbers, and categories with one mean each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import lstsq, svd

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.rows import Rows
from rankgap.core.words import counted, listing, quoted
from rankgap.errors import InputError, option
from rankgap.io.selection import Codes
from rankgap.io.table import Table
from rankgap.prepare.cells import Cells
from rankgap.prepare.codes import KEEP
from rankgap.prepare.covariate_rows import Given, aligned, column_named
from rankgap.prepare.covariate_values import (
    are_groups,
    as_levels,
    as_slope_or_batches,
    without_guessed_codes,
)
from rankgap.prepare.prepared import MIN_ROWS, Dropped, check_size

MAX_CELLS = 10**8  # of the design matrix


class Regressed(Note):
    """The covariates, each with its number of categories or None, and their degrees of freedom."""

    terms: tuple[tuple[str, int | None], ...]
    freedom: int
    rows: int

    def __str__(self) -> str:
        terms = [
            f"{quoted(name)} ({'a number' if levels is None else f'{levels} categories'})"
            for name, levels in self.terms
        ]
        return (
            f"Regressed out {listing(terms)}. That took {counted(self.freedom, 'degree')} of "
            f"freedom, so the {self.rows:,} rows count as {self.rows - self.freedom:,}."
        )


class WithoutCovariates(Note):
    """The number of rows that were dropped because a covariate is missing there."""

    count: int

    def __str__(self) -> str:
        return f"Dropped {counted(self.count, 'row')} in which a covariate is missing."


@dataclass(frozen=True)
class Covariates:
    """Columns of floats or of strings, with one entry for each row of the input."""

    columns: Mapping[str, np.ndarray]
    notes: tuple[Note, ...] = ()


def find_covariates(
    given: Any, table: Table, missing: Sequence[Any] = ()
) -> tuple[Covariates, BoolArray]:
    """The covariates, and which of the table's own columns are among them.

    `given` is a frame, an array, a file, or names of the table's columns. `missing` is as in
    `estimate`, and its codes have been applied to the table.
    """
    names, declared = table.names or (), [code for code in missing if code != KEEP]
    if isinstance(given, str | PathLike):
        given = [given]
    if isinstance(given, list | tuple) and _are_names(given, table.values.shape[0]):
        parts = [_named(name, table, declared) for name in _split(given, (*names, *table.others))]
    else:
        parts = [aligned(given, table, declared)]
    columns, notes = {}, [note for part in parts for note in part.notes]
    own = np.zeros(table.values.shape[1], bool)
    for part in parts:
        for name, column in part.columns.items():
            ours = column_named(table, name) if name in names else None
            if ours is not None and ours.dtype.kind == column.dtype.kind == "f":
                own[names.index(name)] = np.allclose(ours, column, equal_nan=True)
            levels = name in part.categorical or are_groups(name, column)
            if KEEP not in missing:
                column, said = without_guessed_codes(name, column, levels, refuse=not declared)
                notes += said
            columns[name] = as_levels(column) if levels else as_slope_or_batches(column)
    return Covariates(columns, tuple(notes)), own


def _are_names(given: Any, rows: int) -> bool:
    """One string for each row, with some repeated, is a category."""
    text = all(isinstance(item, str | PathLike) for item in given)
    return text and not (len(given) == rows and len(set(given)) < rows)


def _split(given: Any, known: tuple[str, ...]) -> list[str]:
    names = []
    for text in map(str, given):
        whole = text in known or Path(text).is_file()
        names += [text] if whole else [part.strip() for part in text.split(",")]
    return names


def _named(name: str, table: Table, missing: Codes) -> Given:
    if (column := column_named(table, name)) is not None:
        return Given({name: column}, table.categorical & {name})
    if Path(name).is_file():
        return aligned(Path(name), table, missing)
    known = listing([quoted(other) for other in (*table.others, *(table.names or ()))])
    raise InputError(
        f"The covariate {quoted(name)} is neither a column nor a file; "
        + (f"the columns are {known}." if known else "give the covariates' values instead.")
    )


def covariate_basis(cells: Cells, covariates: Covariates, *, changes: bool) -> tuple[Cells, Array]:
    """The rows that have all covariates, and an orthonormal basis of those and the constant.

    With `changes` the cells are differences that nobody asked for. A covariate may then bear on
    the levels or on their changes, so its value in the row before is taken out too.
    """
    lags = (0, 1) if changes else (0,)
    absent = np.any([_is_absent(x) for x in covariates.columns.values()], axis=0)
    absent = np.any([absent[cells.lines - lag] for lag in lags], axis=0)
    cells = cells.noting(*covariates.notes)
    if absent.any():
        check_size(int(np.sum(~absent)), cells.rows.p, " with all covariates")
        cells = cells.noting(WithoutCovariates(int(absent.sum())))
        cells = cells.keeping_rows(np.flatnonzero(~absent))
    n, parts, terms = cells.rows.n, [], []
    for name, column in covariates.columns.items():
        parts += [_design(name, column[cells.lines - lag]) for lag in lags]
        terms.append((name, None if column.dtype.kind == "f" else parts[-1].shape[1]))
    basis = _basis(np.hstack(parts))
    if n - basis.shape[1] + 1 < MIN_ROWS:
        raise InputError(
            f"The covariates take {basis.shape[1] - 1:,} of the {n - 1:,} degrees of freedom; "
            f"give fewer in {option('covariates')}, or merge categories."
        )
    return cells.noting(Regressed(tuple(terms), basis.shape[1] - 1, n)), basis


def regressed(cells: Cells, basis: Array) -> Cells:
    """The residuals on that basis, in the columns that it does not determine."""
    n, centred = cells.rows.n, cells.centred().rows
    slopes = _slopes(centred, basis, np.flatnonzero(cells.count < n))
    rows = centred.then(lambda x, i, j: x - dot(basis[i], slopes[j].T))
    residuals = cells.holding(rows, recorded=False)
    explained = residuals.high - residuals.low <= 1e-9 * (cells.high - cells.low) + cells.resolution
    if explained.any():
        check_size(n, int(np.sum(~explained)), " that the covariates do not determine")
        residuals = residuals.noting(Dropped("collinear", cells.describe(explained)))
    return residuals.keeping_columns(np.flatnonzero(~explained))


def _is_absent(column: np.ndarray) -> BoolArray:
    return np.isnan(column) if column.dtype.kind == "f" else np.array([x is None for x in column])


def _design(name: str, column: np.ndarray) -> Array:
    if column.dtype.kind == "f":
        if np.isinf(column).any():
            raise InputError(f"The covariate {quoted(name)} has an infinite value; correct it.")
        return column[:, None]
    levels, codes = np.unique(column.astype(str), return_inverse=True)
    if len(levels) * len(column) > MAX_CELLS:
        raise InputError(
            f"The covariate {quoted(name)} has {len(levels):,} categories, too many for "
            f"{len(column):,} rows; merge some, or subtract their means first."
        )
    return (codes[:, None] == np.arange(len(levels))).astype(float)


def _basis(design: Array) -> Array:
    varied = design[:, np.ptp(design, axis=0) > 0]
    varied = varied - varied.mean(axis=0)
    varied = np.column_stack([np.ones(len(design)), varied / varied.std(axis=0)])
    vectors, sizes, _ = svd(varied, full_matrices=False, check_finite=False)
    return vectors[:, sizes > 1e-9 * sizes[0]]


def _slopes(rows: Rows, basis: Array, holed: IntArray) -> Array:
    """Each column's least-squares coefficients, from the cells that it has."""
    slopes = rows.then(lambda x, i, j: np.nan_to_num(x)).transposed_times(basis)
    for part in np.array_split(holed, len(holed) // 256 + 1):
        for j, missing in zip(part, np.isnan(rows[:, part]).T, strict=True):
            moments = np.eye(basis.shape[1]) - dot(basis[missing].T, basis[missing])
            slopes[j] = lstsq(moments, slopes[j], cond=1e-10, check_finite=False)[0]
    return slopes
