"""The cells of a text file, a worksheet or a DataFrame's text columns, each known by its kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.words import listing, quoted
from rankgap.io import numerals
from rankgap.io.limits import check_cells

BLANK, MISSING, NUMBER, WORD = range(4)
_ROW = 2**32  # a cell's key is its row times this, plus its column
_VERBATIM = 20  # rows at the top whose numbers keep their spelling, since they may be names


@dataclass(frozen=True)
class Grid:
    """Rows of cells, padded with blanks to one width.

    Row i has `lengths[i]` cells, and the user knows it as `unit` number `lines[i]`. `numbers` is
    NaN wherever `kinds` is not NUMBER. To save memory, few numbers keep their text: that of cell
    (i, j) is `spellings[k]` if `keys[k] == starts[i] + j`.
    """

    numbers: Array
    kinds: NDArray[np.int8]
    lengths: IntArray
    lines: IntArray
    starts: IntArray
    keys: IntArray
    spellings: pa.Array
    decimal: str
    unit: str

    @classmethod
    def parse(
        cls,
        cells: pa.Array,
        lengths: IntArray,
        lines: IntArray,
        decimal: str,
        unit: str,
        wordy: Sequence[int] = (),
    ) -> "Grid":
        """Read `cells`, which hold the rows one after another. `wordy` columns are a hint."""
        n, width = len(lengths), int(lengths.max(initial=1))
        check_cells(n * width)
        place = np.arange(width)
        held = place < lengths[:, None]
        top = (lines <= _VERBATIM)[:, None]
        values, words = numerals.parse(cells, decimal, (held & np.isin(place, wordy))[held])
        filled = pc.binary_length(cells).to_numpy() > 0
        numbers, kinds = np.full((n, width), np.nan), np.zeros((n, width), np.int8)
        numbers[held] = values
        kinds[held] = filled.view(np.int8) + ~np.isnan(values) + np.int8(2) * words
        kept = (kinds != BLANK) & (~np.isfinite(numbers) | top | (place == 0))
        i, j = np.divmod(np.flatnonzero(kept), width)
        starts, spellings = np.arange(n) * _ROW, cells.filter(kept[held])
        return cls(numbers, kinds, lengths, lines, starts, starts[i] + j, spellings, decimal, unit)

    @classmethod
    def stack(cls, parts: Iterable["Grid"], most: int) -> "Grid":
        """One grid from parts that have at most `most` rows in all, each dropped once copied."""
        numbers, kinds = np.empty((most, 0)), np.empty((most, 0), np.int8)
        n, lengths, lines, keys, spellings = 0, [], [], [], []
        for part in parts:
            depth, width = part.kinds.shape
            if width > kinds.shape[1]:
                check_cells(most * width)
                before = numbers[:n], kinds[:n]
                numbers, kinds = np.empty((most, width)), np.zeros((most, width), np.int8)
                numbers[:n], known = np.nan, np.s_[:n, : before[0].shape[1]]
                numbers[known], kinds[known] = before
            here = np.s_[n : n + depth, :width]
            numbers[here], kinds[here] = part.numbers, part.kinds
            numbers[n : n + depth, width:] = np.nan
            lengths.append(part.lengths)
            lines.append(part.lines)
            keys.append(part.keys + n * _ROW)
            spellings.append(part.spellings)
            n += depth
        return replace(
            part,
            numbers=numbers[:n],
            kinds=kinds[:n],
            lengths=np.concatenate(lengths),
            lines=np.concatenate(lines),
            starts=np.arange(n) * _ROW,
            keys=np.concatenate(keys),
            spellings=pa.concat_arrays(spellings),
        )

    def placed(self, numbers: Array, places: IntArray) -> "Grid":
        """These columns put at `places` in an array whose other columns are all finite."""
        kinds = np.full(numbers.shape, NUMBER, np.int8)
        numbers[:, places], kinds[:, places] = self.numbers, self.kinds
        j = self.keys % _ROW
        lengths, keys = np.full(len(numbers), numbers.shape[-1]), self.keys - j + places[j]
        return replace(self, numbers=numbers, kinds=kinds, lengths=lengths, keys=keys)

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
        rows = np.flatnonzero(filled)
        adjacent = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        return grid.rows(slice(rows[0], rows[-1] + 1) if adjacent else rows)

    def extents(self) -> IntArray:
        """The length of each row up to its last filled cell."""
        return extents(self.kinds != BLANK)

    def texts(self, i: Any, j: Any) -> pa.Array:
        """The cells in rows `i` and columns `j`, which broadcast against each other."""
        i, j = np.broadcast_arrays(np.atleast_1d(i), j)
        wanted = self.starts[i] + j
        at = np.searchsorted(self.keys, wanted)
        lost = wanted != self.keys.take(at, mode="clip") if len(self.keys) else at == 0
        numbers = pa.array(np.where(lost, self.numbers[i, j], np.nan), from_pandas=True)
        spelled = self.spellings.take(pa.array(at, mask=lost))
        return pc.coalesce(spelled, numbers.cast(numerals.TEXT)).fill_null("")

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
        start = self.texts(i, np.flatnonzero(self.kinds[i])[:25]).to_pylist()
        return f"{self.place(i)} ({quoted(' '.join(start))})"

    def skipped(self, rows: Any, reason: str) -> list[str]:
        """The note for rows that are left out, if there are any."""
        shown = [self.show(i) if k < 3 else "" for k, i in enumerate(rows)]
        return [f"Skipped {listing(shown, 3)}: {reason}."] if shown else []


def extents(marks: BoolArray) -> IntArray:
    """One more than the column of the last mark in each row, or 0 for a row with none."""
    return np.where(marks.any(axis=1), marks.shape[1] - marks[:, ::-1].argmax(axis=1), 0)
