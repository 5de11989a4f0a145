"""The cells of a text file, a worksheet or a DataFrame, each known by its kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import isnan
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.io import numerals
from rankgap.io.arrow import matches, pick, strings, to_numpy
from rankgap.io.limits import check_cells
from rankgap.io.notes import Line, SkippedRows
from rankgap.io.table import as_slice

BLANK, MISSING, NUMBER, WORD = range(4)
_PLANES = ("numbers", "kinds", "spelled")
_VERBATIM = 20  # lines at the top whose numbers keep their spelling, since they may be names


@dataclass(frozen=True)
class Grid:
    """Rows of cells, padded with blanks to one width.

    Row i has `lengths[i]` cells, and the user knows it as `unit` number `lines[i]`. `numbers` is
    NaN wherever `kinds` is not NUMBER. A cell's text is `spellings[spelled[i, j]]`, which is
    empty for most numbers, to save memory.
    """

    numbers: Array
    kinds: NDArray[np.int8]
    spelled: NDArray[np.int32]
    spellings: pa.Array
    lengths: IntArray
    lines: IntArray
    decimal: str
    unit: str

    @classmethod
    def blank(
        cls, width: int, lengths: IntArray, lines: IntArray, decimal: str, unit: str
    ) -> "Grid":
        shape = len(lines), width
        check_cells(len(lines) * width)
        planes = np.full(shape, np.nan), np.zeros(shape, np.int8), np.zeros(shape, np.int32)
        return cls(*planes, strings([""]), lengths, lines, decimal, unit)

    @classmethod
    def parse(
        cls, cells: pa.Array, lengths: IntArray, lines: IntArray, decimal: str, unit: str
    ) -> "Grid":
        """Read `cells`, which hold the rows one after another."""
        grid = cls.blank(int(lengths.max(initial=1)), lengths, lines, decimal, unit)
        place = np.arange(grid.width)
        held, cells = place < lengths[:, None], pc.utf8_trim_whitespace(cells)
        values, words = numerals.parse(cells, decimal)
        filled = to_numpy(pc.binary_length(cells)) > 0
        grid.numbers[held] = values
        grid.kinds[held] = filled.view(np.int8) + ~np.isnan(values) + np.int8(2) * words
        verbatim = (lines <= _VERBATIM)[:, None] | (place == 0)
        kept = (grid.kinds != BLANK) & (~np.isfinite(grid.numbers) | verbatim)
        coded = pick(cells, kept[held]).dictionary_encode()
        grid.spelled[kept] = to_numpy(coded.indices) + 1
        return replace(grid, spellings=pa.concat_arrays([grid.spellings, coded.dictionary]))

    @classmethod
    def stack(cls, parts: Iterator["Grid"], most: int) -> "Grid":
        """One grid from parts that have at most `most` rows in all, each dropped once copied."""
        first = next(parts)
        lengths, lines = np.zeros((2, most), int)
        grid = cls.blank(first.width, lengths, lines, first.decimal, first.unit)
        top, known, spellings = 0, 0, []
        for part in chain([first], parts):
            if part.width > grid.width:
                grid = grid.spread(slice(grid.width), part.width)
            rows = slice(top, top + len(part.lines))
            here = rows, slice(part.width)
            grid.numbers[here], grid.kinds[here] = part.numbers, part.kinds
            np.add(part.spelled, known, out=grid.spelled[here], where=part.spelled > 0)
            lengths[rows], lines[rows] = part.lengths, part.lines
            spellings.append(part.spellings)
            top, known = rows.stop, known + len(part.spellings)
        return replace(grid, lengths=lengths, spellings=pa.concat_arrays(spellings)).rows(
            slice(top)
        )

    @property
    def width(self) -> int:
        return int(self.kinds.shape[1])

    def spread(self, places: Any, width: int) -> "Grid":
        """These columns at `places` in a wider grid, whose other cells are blank."""
        lengths = np.full(len(self.lines), width)
        grid = Grid.blank(width, lengths, self.lines, self.decimal, self.unit)
        for name in _PLANES:
            getattr(grid, name)[:, places] = getattr(self, name)
        return replace(grid, spellings=self.spellings)

    def rows(self, chosen: Any) -> "Grid":
        fields = (*_PLANES, "lengths", "lines")
        return replace(self, **{name: getattr(self, name)[chosen] for name in fields})

    def columns(self, left: int, right: int) -> "Grid":
        planes = {name: getattr(self, name)[:, left:right] for name in _PLANES}
        return replace(self, lengths=self.lengths - left, **planes)

    def trimmed(self) -> "Grid":
        """Without empty rows, and without the empty columns on either side."""
        used = np.flatnonzero(self.kinds.any(axis=0))
        grid = self.columns(used[0], used[-1] + 1) if len(used) else self
        return grid.rows(as_slice(np.flatnonzero(self.kinds.any(axis=1))))

    def extents(self) -> IntArray:
        """The length of each row up to its last filled cell."""
        return extents(self.kinds != BLANK)

    def find(self, pattern: str) -> tuple[IntArray, IntArray]:
        """The rows and columns of the words that match a regular expression."""
        hits = matches(self.spellings, pattern)
        if not hits.any():
            return np.arange(0), np.arange(0)
        i, j = np.nonzero(hits[self.spelled] & (self.kinds == WORD))
        return i, j

    def put(self, i: Any, j: Any, values: Any) -> None:
        """Give cells a value, or make them missing with NaN. They keep their text."""
        self.numbers[i, j], self.kinds[i, j] = (
            values,
            np.int8(NUMBER) - np.isnan(values),
        )  # or MISSING

    def texts(self, i: Any, j: Any) -> list[str]:
        """The cells in rows `i` and columns `j`, which index as they would an array."""
        spelled, numbers = np.atleast_1d(self.spelled[i, j], self.numbers[i, j])
        return [
            text or ("" if isnan(number) else repr(number).removesuffix(".0"))
            for text, number in zip(
                pick(self.spellings, spelled).to_pylist(), numbers.tolist(), strict=True
            )
        ]

    def row(self, i: int) -> list[str]:
        return self.texts(i, slice(None))

    def column(self, j: int) -> list[str]:
        return self.texts(slice(None), j)

    def first(self, i: int) -> str:
        """The first filled cell of a row."""
        return self.texts(i, np.argmax(self.kinds[i] != BLANK))[0]

    def place(self, i: int) -> str:
        return f"{self.unit} {self.lines[i]}"

    def show(self, i: int) -> str:
        """Where a row is and how it begins."""
        start = self.texts(i, np.flatnonzero(self.kinds[i])[:25])
        return f"{self.place(i)} ({quoted(' '.join(start))})"

    def skipped(self, rows: Sequence[int], reason: Line) -> list[Note]:
        """The note for rows that are left out, if there are any."""
        return [SkippedRows(tuple(map(self.show, rows[:3])), len(rows), reason)] if rows else []


def extents(marks: BoolArray) -> IntArray:
    """One more than the column of the last mark in each row, or 0 for a row with none."""
    return np.where(marks.any(axis=1), marks.shape[1] - marks[:, ::-1].argmax(axis=1), 0)
