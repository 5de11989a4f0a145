"""Regressing out covariates: numbers, and categories with one mean each."""

from collections.abc import Mapping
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
from rankgap.io.read import read_columns
from rankgap.io.table import Table
from rankgap.prepare.cells import Cells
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


class RowNames(Note):
    """A column of the covariates that names the rows, and whether the data have those names."""

    name: str
    matched: bool

    def __str__(self) -> str:
        if self.matched:
            return f"Matched the covariates to the rows by {quoted(self.name)}."
        return (
            f"Took {quoted(self.name)} for names of the covariates' rows, and took those rows to "
            "be in the data's order."
        )


@dataclass(frozen=True)
class Covariates:
    """Columns of floats or of strings, with one entry for each row of the input."""

    columns: Mapping[str, np.ndarray]
    notes: tuple[Note, ...] = ()


def find_covariates(given: Any, table: Table) -> tuple[Covariates, BoolArray]:
    """The covariates, and which of the table's own columns are among them.

    `given` is a frame, an array, a file, or names of the table's columns.
    """
    names = table.names or ()
    if isinstance(given, str | PathLike):
        given = [given]
    if not (isinstance(given, list | tuple) and _are_names(given, table.values.shape[0])):
        found = _aligned(given, table)
    else:
        found = Covariates({})
        for name in _split(given, (*names, *table.others)):
            more = _named(name, table)
            found = Covariates({**found.columns, **more.columns}, found.notes + more.notes)
    own = np.zeros(table.values.shape[1], bool)
    for name in found.columns.keys() & names:
        j, column = names.index(name), found.columns[name]
        own[j] = column.dtype.kind == "f" and np.allclose(_column(table, j), column, equal_nan=True)
    return found, own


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


def _column(table: Table, j: int) -> Array:
    values = table.values.tocsc() if hasattr(table.values, "tocsc") else table.values
    return Rows(values)[:, j : j + 1][:, 0]


def _named(name: str, table: Table) -> Covariates:
    if name in table.others:
        return Covariates({name: table.others[name]})
    if table.names and name in table.names:
        return Covariates({name: _column(table, table.names.index(name))})
    if Path(name).is_file():
        return _aligned(Path(name), table)
    known = listing([quoted(other) for other in (*table.others, *(table.names or ()))])
    raise InputError(
        f"The covariate {quoted(name)} is neither a column nor a file; "
        + (f"the columns are {known}." if known else "give the covariates' values instead.")
    )


def _aligned(source: Any, table: Table) -> Covariates:
    """Separate covariates in the order of the table's rows: by their names, if both have some."""
    import pandas as pd

    if not isinstance(source, Path):
        try:
            source = pd.DataFrame(source)
        except (TypeError, ValueError):
            raise InputError(
                "The covariates are not a table; give a frame, an array, a file or column names."
            ) from None
        source = source.rename(columns=lambda j: f"covariate {j + 1}" if type(j) is int else j)
        categories = source.select_dtypes("category").columns
        source = source.astype(dict.fromkeys(categories, "string"))
    columns, n = read_columns(source), table.values.shape[0]
    keys: dict[str | None, Any] = {k: x for k, x in columns.items() if len(set(x)) == len(x)}
    labels, notes = _as_keys([] if table.labels is None else table.labels), []
    numbered = labels.equals(_as_keys(range(n)))
    keys_to_try = keys
    if numbered or not len(labels):  # then a count of the rows may be a trend, unless it is unnamed
        keys_to_try = {k: x for k, x in keys.items() if k in ("", "column 1", "Unnamed: 0")}
    if not isinstance(source, Path):
        _check_same_order(_as_keys(source.index), labels, n)
        if len(source) != n or not source.index.equals(pd.RangeIndex(n)):
            keys_to_try = {None: source.index} | keys_to_try
    for name, key in keys_to_try.items():
        held = labels.isin(index := _as_keys(key))
        if not index.is_unique or held.sum() <= len(labels) / 2:
            continue
        if not held.all():
            raise InputError(
                f"The covariates have no row named {quoted(labels[~held][0])}; add it."
            )
        order = index.get_indexer(labels)
        columns = {other: x[order] for other, x in columns.items() if other != name}
        notes += [RowNames(name, True)] if name else []
        break
    if wrong := {len(x) for x in columns.values()} - {n}:
        raise InputError(
            f"The covariates have {counted(wrong.pop(), 'row')} and the data have {n:,}; "
            "give one row for each observation."
        )
    for name in [k for k in columns if k in keys and columns[k].dtype.kind != "f"]:
        if len(labels) and labels.isin(_as_keys(columns[name])).any():
            absent = labels[~labels.isin(_as_keys(columns[name]))][0]
            raise InputError(f"The covariates have no row named {quoted(absent)}; add it.")
        notes.append(RowNames(name, False))
        del columns[name]
    if not columns:
        raise InputError("The covariates only name the rows; give numbers or categories.")
    return Covariates(columns, tuple(notes))


def _check_same_order(index: Any, labels: Any, n: int) -> None:
    """Rows numbered in order on one side and shuffled on the other may go by number or by place."""
    numbers = _as_keys(range(n))
    sides = (index, labels if len(labels) else numbers)
    alike = all(len(side) == n and numbers.isin(side).all() for side in sides)
    if alike and sum(side.equals(numbers) for side in sides) == 1:
        raise InputError(
            "The data and the covariates number their rows in different orders; sort both by "
            "their index, or give the covariates as an array to match them by position."
        )


def _as_keys(labels: Any) -> Any:
    import pandas as pd

    return pd.Index([str(label).removesuffix(".0") for label in labels], dtype=object)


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
