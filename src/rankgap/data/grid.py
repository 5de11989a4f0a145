"""The cells of a text file, a worksheet or a DataFrame's text columns, each known by its kind."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rankgap.arrays import Array, BoolArray, IntArray
from rankgap.data import numerals
from rankgap.data.limits import check_cells
from rankgap.data.table import listing, quoted

BLANK, MISSING, NUMBER, WORD = range(4)
_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Grid:
    """Rows of cells, padded with blanks to one width.

    Row i is `cells[starts[i] : starts[i] + lengths[i]]`, and the user knows it as `unit` number
    `lines[i]`. `numbers` is NaN wherever `kinds` is not NUMBER.
    """

    cells: pa.Array
    starts: IntArray
    lengths: IntArray
    lines: IntArray
    numbers: Array
    kinds: NDArray[np.int8]
    decimal: str
    unit: str

    @classmethod
    def parse(
        cls, cells: pa.Array, lengths: IntArray, lines: IntArray, decimal: str, unit: str
    ) -> "Grid":
        """Read `cells`, which hold the rows one after another."""
        n, width = len(lengths), int(lengths.max(initial=1))
        check_cells(n * width)
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        numbers, kinds = np.full((n, width), np.nan), np.zeros((n, width), np.int8)
        wordy = np.zeros(width, bool)
        depth = max(_BLOCK_CELLS // width, 1)
        # The first row is a block of its own, since a header would slow down the rows beside it.
        for top, end in zip([0, *range(1, n, depth)], [*range(1, n, depth), n], strict=True):
            block = cells[bounds[top] : bounds[end]]
            held = np.arange(width) < lengths[top:end, None]
            values, words = numerals.parse(block, decimal, np.broadcast_to(wordy, held.shape)[held])
            filled = pc.binary_length(block).to_numpy() > 0
            numbers[top:end][held] = values
            kinds[top:end][held] = filled.view(np.int8) + ~np.isnan(values) + np.int8(2) * words
            wordy = (kinds[top:end] == WORD).any(axis=0) & (top > 0)
        return cls(cells, bounds[:-1], lengths, lines, numbers, kinds, decimal, unit)

    def rows(self, chosen: Any) -> "Grid":
        fields = ("starts", "lengths", "lines", "numbers", "kinds")
        return replace(self, **{name: getattr(self, name)[chosen] for name in fields})

    def trimmed(self) -> "Grid":
        """Without empty rows, and without the empty columns on either side."""
        used, filled = np.flatnonzero(self.kinds.any(axis=0)), self.kinds.any(axis=1)
        left, right = (used[0], used[-1] + 1) if len(used) else (0, 0)
        grid = replace(
            self,
            starts=self.starts + left,
            lengths=self.lengths - left,
            numbers=self.numbers[:, left:right],
            kinds=self.kinds[:, left:right],
        )
        return grid if filled.all() else grid.rows(filled)

    def extents(self) -> IntArray:
        """The length of each row up to its last filled cell."""
        return extents(self.kinds != BLANK)

    def texts(self, i: Any, j: Any) -> pa.Array:
        """The cells in rows `i` and columns `j`, which broadcast against each other."""
        i, j = np.broadcast_arrays(np.atleast_1d(i), j)
        found = self.cells.take(pa.array(self.starts[i] + j, mask=j >= self.lengths[i]))
        return found.fill_null("")

    def row(self, i: int) -> list[str]:
        return list(self.texts(i, np.arange(self.kinds.shape[1])).to_pylist())

    def column(self, j: int) -> list[str]:
        return list(self.texts(np.arange(len(self.lines)), j).to_pylist())

    def cell(self, i: int, j: int) -> str:
        return str(self.texts(i, j)[0].as_py())

    def first(self, i: int) -> str:
        """The first filled cell of a row."""
        return self.cell(i, int(np.argmax(self.kinds[i] != BLANK)))

    def place(self, i: int) -> str:
        return f"{self.unit} {self.lines[i]}"

    def show(self, i: int) -> str:
        """Where a row is and how it begins."""
        return f"{self.place(i)} ({quoted(' '.join(filter(None, self.row(i))))})"

    def skipped(self, rows: Any, reason: str) -> list[str]:
        """The note for rows that are left out, if there are any."""
        shown = [self.show(i) if k < 3 else "" for k, i in enumerate(rows)]
        return [f"Skipped {listing(shown, 3)}: {reason}."] if shown else []


def extents(marks: BoolArray) -> IntArray:
    """One more than the column of the last mark in each row, or 0 for a row with none."""
    return np.where(marks.any(axis=1), marks.shape[1] - marks[:, ::-1].argmax(axis=1), 0)
