"""From a table of observations to a centred matrix without holes or dead columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankgap.arrays import Array, BoolArray
from rankgap.data.dependence import exact_dependents
from rankgap.data.missing import fill_missing, missing_in_rows
from rankgap.data.table import Table, counted, listing, quoted
from rankgap.errors import InputError
from rankgap.rows import Rows
from rankgap.spectrum import EPS, MatrixSpectrum, RowsSpectrum, Spectrum

MIN_ROWS, MIN_COLUMNS = 3, 2
LARGEST = 1e60  # fourth powers of the data must stay inside double precision


@dataclass(frozen=True)
class Prepared:
    """Data ready for the estimators, in their own units, with what was done to them.

    `columns` holds the positions that the remaining columns had in the input.
    """

    spectrum: Spectrum
    columns: np.ndarray
    names: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    filled: int = 0

    def describe(self, which: Any) -> str:
        return describe_columns(self.columns[which], self.names)

    def describe_lines(self, which: BoolArray) -> str:
        """Some of the lines of the Gram matrix: columns, or in wide data rows."""
        if len(which) == self.spectrum.p and self.spectrum.p < self.spectrum.n:
            return self.describe(which)
        return describe_columns(np.flatnonzero(which), None).replace("column", "row")

    def noting(self, note: str) -> "Prepared":
        return replace(self, notes=(*self.notes, note))


def describe_columns(columns: Any, names: tuple[str, ...] | None) -> str:
    """Columns for a message: by name, or by their position from 1."""
    labels = [quoted(names[j]) if names else str(j + 1) for j in columns]
    return f"column{'s' * (len(labels) > 1)} {listing(labels, 20)}"


def resolution_of(dtype: np.dtype) -> float:
    """The relative rounding error of numbers stored in that type."""
    return max(float(np.finfo(dtype).eps), EPS) if dtype.kind == "f" else EPS


def prepare(table: Table, count_factors: Callable[[Spectrum], int] | None) -> Prepared:
    """Drop empty and constant columns, centre the rest, and deal with missing cells.

    With `count_factors` they are filled from a factor model; without it their rows are dropped.
    """
    data, notes = table.values, list(table.notes)
    _check_size(*data.shape)
    if not isinstance(data, np.ndarray):
        data = data.tocsr() if data.shape[0] > data.shape[1] else data.tocsc()
    scan = _Scan(Rows(data), table.names)

    precision = resolution_of(data.dtype)
    rounding = max(2 * precision, 8 * EPS) * scan.size
    empty = scan.count == 0
    sparse = (scan.count < MIN_ROWS) & ~empty
    constant = ~empty & ~sparse & (scan.high - scan.low <= rounding)
    for which, kind in ((empty, "empty"), (sparse, "almost empty"), (constant, "constant")):
        if which.any():
            notes.append(f"Dropped {kind} {describe_columns(np.flatnonzero(which), table.names)}.")
    kept = np.flatnonzero(~(empty | sparse | constant))
    _check_size(data.shape[0], len(kept), " that vary")
    if scan.size[kept].max() > LARGEST or scan.size[kept].min() < 1 / LARGEST:
        raise InputError("The values are beyond 1e60 or below 1e-60 in size; rescale the columns.")

    rows = Rows(data, None if len(kept) == data.shape[1] else kept)
    means = scan.total[kept] / scan.count[kept]
    spectrum = RowsSpectrum(
        rows.rescaled(centre=means).held(), resolution=precision * scan.size[kept]
    )
    prepared = Prepared(spectrum, kept, table.names, tuple(notes))
    if scan.count[kept].min() < rows.n:
        prepared = _without_holes(prepared, count_factors)
    kept = prepared.columns
    if _like_counts(
        scan.low[kept], scan.high[kept], scan.total[kept] / scan.count[kept], prepared.spectrum
    ):
        return prepared.noting(
            "These look like counts: the variance grows with the mean. auto and dyson allow for "
            "that; the other methods do not, and tend to overcount."
        )
    return prepared


def _without_holes(prepared: Prepared, count_factors: Callable[[Spectrum], int] | None) -> Prepared:
    assert isinstance(prepared.spectrum, RowsSpectrum)
    rows, resolution = prepared.spectrum.rows, prepared.spectrum.resolution
    missing = missing_in_rows(rows)
    whole = Rows(rows, lines=np.flatnonzero(missing == 0))
    complete = RowsSpectrum(
        whole.rescaled(centre=whole.means()) if whole.n else whole, resolution=resolution
    )
    flat = complete.variances <= (8 * resolution) ** 2 if whole.n > 1 else np.ones(rows.p, bool)
    if count_factors is None:
        _check_size(whole.n, whole.p, " without missing cells")
        if flat.any():
            raise InputError(
                f"The complete rows do not vary in {prepared.describe(flat)}; "
                "drop the columns with the most missing cells."
            )
        note = f"Dropped {counted(rows.n - whole.n, 'incomplete row')}."
        return replace(prepared, spectrum=complete).noting(note)

    if empty := int(np.sum(missing == rows.p)):
        rows = Rows(rows, lines=np.flatnonzero(missing < rows.p)).held()
        prepared = prepared.noting(f"Dropped {counted(empty, 'empty row')}.")
    if whole.n < rows.n and whole.n > rows.p + 10 and not flat.any():
        # Filling would blur an exact relation, so look for it where the rows are complete.
        prepared, kept = _without_dependents(replace(prepared, spectrum=complete))
        if len(kept) < rows.p:
            rows, resolution = rows.subset(kept).held(), resolution[kept]
    if filled := int(missing_in_rows(rows).sum()):
        rows, factors = fill_missing(rows, count_factors)
        source = f"a {factors}-factor model" if factors else "the column means"
        share = filled / (rows.n * rows.p)
        prepared = prepared.noting(
            f"Filled {counted(filled, 'missing cell')} ({share:.2%}) from {source}."
        )
    return replace(prepared, spectrum=RowsSpectrum(rows, resolution=resolution), filled=filled)


def without_dependents(prepared: Prepared) -> Prepared:
    """The data without the columns, or in wide data the rows, that others determine exactly."""
    return _without_dependents(prepared)[0]


def _without_dependents(prepared: Prepared) -> tuple[Prepared, np.ndarray]:
    spectrum = prepared.spectrum
    assert isinstance(spectrum, MatrixSpectrum)
    copies, combined = exact_dependents(spectrum)
    kept = np.flatnonzero(~copies & ~combined)
    if len(kept) in (len(copies), 0, 1) or (not spectrum.by_columns and len(kept) < MIN_ROWS):
        return prepared, np.arange(len(copies))
    for which, kind in ((copies, "duplicate"), (combined, "collinear")):
        if which.any():
            lines = prepared.describe_lines(which)
            prepared = prepared.noting(f"Dropped {kind} {lines}, which others determine exactly.")
    columns = prepared.columns[kept] if spectrum.by_columns else prepared.columns
    return replace(prepared, spectrum=spectrum.subset(kept), columns=columns), kept


def _check_size(n: int, p: int, which: str = "") -> None:
    if n < MIN_ROWS or p < MIN_COLUMNS:
        rows, columns = (which, "") if n < MIN_ROWS else ("", which)
        raise InputError(
            f"The data have {n} row{'s' * (n != 1)}{rows} and {p} column{'s' * (p != 1)}{columns}; "
            f"at least {MIN_ROWS} observations of {MIN_COLUMNS} variables are needed."
        )


class _Scan:
    """Each column's count, sum and range, over the cells that are present."""

    def __init__(self, rows: Rows, names: tuple[str, ...] | None) -> None:
        self.count, self.total = np.zeros((2, rows.p))
        self.low, self.high = np.full(rows.p, np.inf), np.full(rows.p, -np.inf)
        for block, i, j in rows.blocks():
            low, high = np.fmin.reduce(block), np.fmax.reduce(block)
            if np.isinf(low).any() or np.isinf(high).any():
                row, column = np.argwhere(np.isinf(block))[0] + (i.start or 0, j.start or 0)
                raise InputError(
                    f"Row {row + 1} of {describe_columns([column], names)} is infinite; "
                    "correct the cell, or leave it empty."
                )
            self.low[j], self.high[j] = np.fmin(self.low[j], low), np.fmax(self.high[j], high)
            with np.errstate(over="ignore", invalid="ignore"):  # such sizes are refused later
                total = block.sum(axis=0)
            missing: BoolArray | None = np.isnan(block) if np.isnan(total).any() else None
            self.count[j] += len(block) - (0 if missing is None else missing.sum(axis=0))
            self.total[j] += total if missing is None else block.sum(axis=0, where=~missing)
        self.low, self.high = (np.where(self.count, end, 0) for end in (self.low, self.high))
        self.size = np.maximum(np.abs(self.low), np.abs(self.high))


def _like_counts(low: Array, high: Array, means: Array, spectrum: Spectrum) -> bool:
    if len(low) < 10 or low.min() < 0 or high.max() < 12 or np.any(high != np.round(high)):
        return False
    x, y = np.log(means), np.log(spectrum.variances)
    return bool(x.std() > 0.05 and y.std() > 0 and np.corrcoef(x, y)[0, 1] > 0.7)
