"""A table of observations on its way to a spectrum, with what one pass over it shows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.notes import Note
from rankgap.core.progress import tracked
from rankgap.core.rows import BLOCK_CELLS, Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import InputError
from rankgap.io.table import Table
from rankgap.prepare.large.spectrum import LargeSpectrum
from rankgap.prepare.prepared import Lines, Prepared, check_size, resolution_of
from rankgap.prepare.size import is_large, is_sparse


@dataclass(frozen=True)
class Cells:
    """Uncentred rows with NaN for missing cells. Each step of the preparation returns new ones.

    Attributes
    ----------
    columns, lines
        The positions that the columns and rows have in `table`.
    count, total, low, high
        Each column's number of cells that are present, their sum and their range.
    resolution
        The rounding error in each column's cells.
    recorded
        Whether the cells are still the values that were recorded.
    """

    table: Table
    rows: Rows
    columns: IntArray
    lines: IntArray
    count: Array
    total: Array
    low: Array
    high: Array
    resolution: Array
    notes: tuple[Note, ...]
    recorded: bool = True

    @classmethod
    def of(cls, table: Table) -> "Cells":
        data = table.values
        n, p = data.shape
        check_size(n, p)
        if hasattr(data, "tocsr"):
            data = data.tocsr() if n > p or is_large(Rows(data)) else data.tocsc()
            if _has_duplicates(data):
                data = data.copy()  # the input is not ours to change
                data.sum_duplicates()
        count, total, low, high = _scan(Rows(data), table.names)
        resolution = resolution_of(data.dtype) * np.maximum(np.abs(low), np.abs(high))
        places = np.arange(p), np.arange(n)
        return cls(table, Rows(data), *places, count, total, low, high, resolution, table.notes)

    @property
    def holes(self) -> int:
        return int(np.sum(self.rows.n - self.count))

    @property
    def sparse(self) -> bool:
        return Rows(self.table.values).compressed

    def describe(self, which: Any) -> Lines:
        return Lines.of(self.columns[which], self.table.names)

    def noting(self, *notes: Note) -> "Cells":
        return replace(self, notes=(*self.notes, *notes))

    def holding(self, rows: Rows, **changes: Any) -> "Cells":
        """With other values in the cells."""
        rows = rows.held()
        count, total, low, high = _scan(rows, None)
        return replace(self, rows=rows, count=count, total=total, low=low, high=high, **changes)

    def keeping_rows(self, which: IntArray) -> "Cells":
        return self.holding(Rows(self.rows, lines=which), lines=self.lines[which])

    def keeping_columns(self, which: IntArray) -> "Cells":
        if len(which) == self.rows.p:
            return self
        each = ("columns", "count", "total", "low", "high", "resolution")
        parts = {name: getattr(self, name)[which] for name in each}
        return replace(self, rows=self.rows.subset(which), **parts)

    def centred(self, *, held: bool = True) -> RowsSpectrum:
        """The spectrum after subtracting the means of the cells that are present."""
        means = self.total / self.count
        rows = self.rows.rescaled(centre=means)
        return RowsSpectrum(
            rows.held() if held else rows,
            resolution=self.resolution,
            means=means if self.recorded and not self.holes else None,
        )

    def large(self, taken: Array | None) -> LargeSpectrum:
        """The same for large data without holes, less any covariates whose basis is `taken`."""
        means, plain = self.total / self.count, self.rows.by_row is self.rows.centre is None
        return LargeSpectrum(
            self.rows.rescaled(centre=means),
            resolution=self.resolution,
            means=means if self.recorded else None,
            taken=taken,
            extent=(self.low, self.high) if plain and self.rows.by_column is None else None,
            sparse=is_sparse(self.rows),
        )

    def prepared(self, spectrum: RowsSpectrum) -> Prepared:
        names, labels = self.table.names, self.table.labels
        return Prepared(
            spectrum, self.columns, names, self.notes, self.holes, self.rows, self.lines, labels
        )


def _has_duplicates(data: Any) -> bool:
    """Whether a sparse matrix stores some cell in several entries. Most are merely unsorted."""
    if data.has_canonical_format:
        return False
    lines = data if data.format == "csr" else data.T
    depth = max(BLOCK_CELLS * lines.shape[0] // data.nnz, 1)
    for start in range(0, lines.shape[0], depth):
        part = lines[start : start + depth].copy()
        entries = part.nnz
        part.sum_duplicates()
        if part.nnz < entries:
            return True
    return False


def _scan(rows: Rows, names: tuple[str, ...] | None) -> tuple[Array, Array, Array, Array]:
    if rows.compressed and rows.columns is None and (found := _scan_entries(rows.data)):
        return found
    count, total = np.zeros((2, rows.p))
    lowest, highest = np.full(rows.p, np.inf), np.full(rows.p, -np.inf)

    def task(block: Array, i: slice, j: slice) -> tuple[Array, Array, Array | int, Array]:
        low, high = np.fmin.reduce(block), np.fmax.reduce(block)
        if np.isinf(low).any() or np.isinf(high).any():
            row, column = np.argwhere(np.isinf(block))[0] + (i.start or 0, j.start or 0)
            raise InputError(
                f"Row {row + 1} of {Lines.of([column], names)} is infinite; "
                "correct the cell, or leave it empty."
            )
        if not np.isnan(sums := block.sum(axis=0)).any():
            return low, high, len(block), sums
        present = ~np.isnan(block)
        return low, high, present.sum(axis=0), block.sum(axis=0, where=present)

    def take(found: tuple[Array, Array, Array | int, Array], i: slice, j: slice) -> None:
        lowest[j], highest[j] = np.fmin(lowest[j], found[0]), np.fmax(highest[j], found[1])
        count[j] += found[2]
        total[j] += found[3]

    with np.errstate(over="ignore", invalid="ignore"):  # such sizes are refused later
        rows.visit(task, take)
    return count, total, np.where(count, lowest, 0), np.where(count, highest, 0)


def _scan_entries(data: Any) -> tuple[Array, Array, Array, Array] | None:
    """The same from a sparse matrix's stored entries, unless one of them is missing or infinite."""
    (n, p), stored = data.shape, not hasattr(data, "nnz")
    entries, total = np.zeros((2, p))
    low, high = np.full(p, np.inf), np.full(p, -np.inf)
    for start in tracked(range(0, n, data.depth)) if stored else [0]:
        run = (data.read(slice(start, start + data.depth)) if stored else data).tocsr()
        for first in range(0, run.nnz, BLOCK_CELLS):
            part = slice(first, min(first + BLOCK_CELLS, run.nnz))
            cells, j = run.data[part].astype(float), run.indices[part].astype(np.intp)
            if j.min() < 0 or j.max() >= p:  # which would crash compiled code
                raise InputError("The sparse matrix has entries outside its shape; save it anew.")
            if not np.isfinite(cells).all():
                return None
            entries += np.bincount(j, minlength=p)
            total += np.bincount(j, cells, p)
            np.minimum.at(low, j, cells)
            np.maximum.at(high, j, cells)
    zeros = entries < n
    low[zeros], high[zeros] = np.minimum(low[zeros], 0), np.maximum(high[zeros], 0)
    return np.full(p, float(n)), total, low, high
