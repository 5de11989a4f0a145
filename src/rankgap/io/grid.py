"""The cells of a text file, a worksheet or a DataFrame, each known by its kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.io import numerals
from rankgap.io.arrow import matches, pick, strings, to_numpy
from rankgap.io.limits import check_cells
from rankgap.io.notes import Line, SkippedRows
from rankgap.io.numerals import BLANK, WORD, Kinds
from rankgap.io.table import as_slice

_PLANES = ("numbers", "kinds", "spelled")
_VERBATIM = 20  # lines


@dataclass(frozen=True)
class Grid:
    """Rows of cells, padded with blanks to one width.

    Row i has `lengths[i]` cells, and the user knows it as `unit` number `lines[i]`. `numbers` is
    NaN wherever `kinds` is not NUMBER. A cell's text is `spellings[spelled[i, j]]`, which is
    empty for most numbers, to save memory.
    """

    numbers: Array
    kinds: Kinds
    spelled: NDArray[np.int32]
    spellings: pa.Array
    lengths: IntArray
    lines: IntArray
    decimal: str
    unit: str

    @classmethod
    def parse(
        cls, cells: pa.Array, lengths: IntArray, lines: IntArray, decimal: str, unit: str
    ) -> "Grid":
        """Read `cells`, which hold the rows one after another, and have no spaces around them."""
        shape = len(lines), int(lengths.max(initial=1))
        check_cells(shape[0] * shape[1])
        numbers, kinds = numerals.parse(cells, decimal, shape[1])
        # Numbers at the top and on the left keep their spelling, since they may be names.
        kept = ~np.isfinite(numbers)
        kept[: lengths[lines <= _VERBATIM].sum()] = kept[lengths.cumsum() - lengths] = True
        places, spelled = np.flatnonzero(kept), np.zeros(len(cells), np.int32)
        coded = pick(cells, places).dictionary_encode()
        spelled[places] = to_numpy(coded.indices) + 1

        def padded(flat: np.ndarray, blank: float) -> np.ndarray:
            if len(flat) == shape[0] * shape[1]:
                return flat.reshape(shape)
            plane = np.full(shape, blank, flat.dtype)
            plane[np.arange(shape[1]) < lengths[:, None]] = flat
            return plane

        planes = padded(numbers, np.nan), padded(kinds, BLANK), padded(spelled, 0)
        spellings = pa.concat_arrays([strings([""]), coded.dictionary])
        return cls(*planes, spellings, lengths, lines, decimal, unit)

    @classmethod
    def stack(cls, parts: Iterator["Grid"], most: int) -> "Grid":
        """One grid from parts that have at most `most` rows in all, each dropped once copied."""
        numbers, kinds, spelled = (np.zeros((most, 0), t) for t in (float, np.int8, np.int32))
        lengths, lines = np.zeros((2, most), int)
        top, known, spellings = 0, 0, []
        for part in parts:
            if part.width > kinds.shape[1]:
                check_cells(most * part.width)
                numbers = _widened(numbers, part.width, np.nan)
                kinds, spelled = (_widened(plane, part.width, 0) for plane in (kinds, spelled))
            rows = slice(top, top + len(part.lines))
            here = rows, slice(part.width)
            numbers[here], kinds[here] = part.numbers, part.kinds
            np.add(part.spelled, known, out=spelled[here])
            lengths[rows], lines[rows] = part.lengths, part.lines
            spellings.append(part.spellings)
            top, known = rows.stop, known + len(part.spellings)
        texts = pa.concat_arrays(spellings)
        grid = cls(numbers, kinds, spelled, texts, lengths, lines, part.decimal, part.unit)
        return grid.rows(slice(top))

    @property
    def width(self) -> int:
        return int(self.kinds.shape[1])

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

    def worded(self) -> list[int]:
        """The columns that hold a word."""
        if len(self.spellings) == 1:  # a frame of numbers, which need not be searched
            return []
        return np.flatnonzero(self.kinds.max(axis=0) == WORD).tolist()

    def find(self, pattern: str) -> tuple[IntArray, IntArray]:
        """The rows and columns of the words that match a regular expression."""
        hits = matches(self.spellings, pattern)
        if not hits.any():
            return np.arange(0), np.arange(0)
        i, j = np.nonzero(hits[self.spelled] & (self.kinds == WORD))
        return i, j

    def put(self, i: Any, j: Any, values: Any) -> None:
        """Give cells a value, or make them missing with NaN. They keep their text."""
        self.numbers[i, j], self.kinds[i, j] = values, numerals.kinds_of(values)

    def texts(self, i: Any, j: Any) -> list[str]:
        """The cells in rows `i` and columns `j`, which index as they would an array."""
        spelled, numbers = np.atleast_1d(self.spelled[i, j], self.numbers[i, j])
        texts: list[str] = pick(self.spellings, spelled).to_pylist()
        for k in np.flatnonzero(~np.isnan(numbers)).tolist():
            texts[k] = texts[k] or repr(numbers[k].item()).removesuffix(".0")
        return texts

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


def _widened(plane: np.ndarray, width: int, blank: float) -> np.ndarray:
    return np.pad(plane, ((0, 0), (0, width - plane.shape[1])), constant_values=blank)


def extents(marks: BoolArray) -> IntArray:
    """One more than the column of the last mark in each row, or 0 for a row with none."""
    return np.where(marks.any(axis=1), marks.shape[1] - marks[:, ::-1].argmax(axis=1), 0)
