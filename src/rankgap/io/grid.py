"""The cells of a text file, a worksheet or a DataFrame, each known by its kind."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.io import numerals
from rankgap.io.limits import check_cells
from rankgap.io.notes import Line, SkippedRows
from rankgap.io.numerals import BLANK, NUMBER, WORD, Kinds
from rankgap.io.table import as_slice

Rows = dict[int, list[str]]
"""The cells of each row, by the number that the user knows it by."""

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
    spellings: list[str]
    lengths: IntArray
    lines: IntArray
    decimal: str
    unit: str

    @classmethod
    def of(cls, rows: Rows, decimal: str, unit: str) -> "Grid":
        lengths, lines = np.array([len(row) for row in rows.values()], int), np.array([*rows], int)
        return cls.parse(chain.from_iterable(rows.values()), lengths, lines, decimal, unit)

    @classmethod
    def parse(
        cls, cells: Iterable[str], lengths: IntArray, lines: IntArray, decimal: str, unit: str
    ) -> "Grid":
        """Read `cells`, which hold the rows one after another. Each spelling is read only once."""
        width = int(lengths.max(initial=0))
        check_cells(len(lines) * width)
        known, codes = {"": 0}, np.zeros((len(lines), width), int)
        codes[np.arange(width) < lengths[:, None]] = [
            known.setdefault(c, len(known)) for c in cells
        ]
        texts = [text.strip() for text in known]
        numbers, kinds = numerals.parse(texts, decimal)
        # Numbers at the top and on the left keep their spelling, since they may be names.
        kept = kinds != NUMBER
        kept[codes[lines <= _VERBATIM]] = kept[codes[:, :1]] = True
        spelled = np.where(kept, kept.cumsum() - 1, 0).astype(np.int32)
        planes = numbers[codes], kinds[codes], spelled[codes]
        return cls(*planes, list(compress(texts, kept)), lengths, lines, decimal, unit)

    @classmethod
    def stack(cls, parts: Iterator["Grid"], most: int) -> "Grid":
        """One grid from parts that have at most `most` rows in all, each dropped once copied."""
        numbers, kinds, spelled = (np.zeros((most, 0), t) for t in (float, np.int8, np.int32))
        lengths, lines = np.zeros((2, most), int)
        top, spellings = 0, list[str]()
        for part in map(cls.filled, parts):
            if part.width > kinds.shape[1]:
                check_cells(most * part.width)
                numbers = _widened(numbers, top, part.width, np.nan)
                kinds, spelled = (_widened(plane, top, part.width, 0) for plane in (kinds, spelled))
            rows = slice(top, top + len(part.lines))
            here = rows, slice(part.width)
            numbers[here], kinds[here] = part.numbers, part.kinds
            np.add(part.spelled, len(spellings), out=spelled[here], where=part.spelled > 0)
            lengths[rows], lines[rows] = part.lengths, part.lines
            top = rows.stop
            spellings += part.spellings
        grid = cls(numbers, kinds, spelled, spellings, lengths, lines, part.decimal, part.unit)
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

    def filled(self) -> "Grid":
        """Without empty rows."""
        return self.rows(as_slice(np.flatnonzero(self.kinds.any(axis=1))))

    def trimmed(self) -> "Grid":
        """Without empty rows, and without the empty columns on either side."""
        used = np.flatnonzero(self.kinds.any(axis=0))
        grid = self.columns(used[0], used[-1] + 1) if len(used) else self
        return grid.filled()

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
        i, j = np.divmod(np.flatnonzero(self.kinds == WORD), self.width)
        codes, matches = self.spelled[i, j], re.compile(pattern).fullmatch
        used = np.flatnonzero(np.bincount(codes)).tolist()
        hits = np.isin(codes, [k for k in used if matches(self.spellings[k])])
        return i[hits], j[hits]

    def put(self, i: Any, j: Any, values: Any) -> None:
        """Give cells a value, or make them missing with NaN. They keep their text."""
        self.numbers[i, j], self.kinds[i, j] = values, numerals.kinds_of(values)

    def texts(self, i: Any, j: Any) -> list[str]:
        """The cells in rows `i` and columns `j`, which index as they would an array."""
        spelled, numbers = np.atleast_1d(self.spelled[i, j], self.numbers[i, j])
        texts = [self.spellings[k] for k in spelled.tolist()]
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


def _widened(plane: np.ndarray, rows: int, width: int, blank: float) -> np.ndarray:
    """A wider plane with the same first `rows`. Zeros take no memory until they are written to."""
    shape = len(plane), width
    wider = np.full(shape, blank) if blank else np.zeros(shape, plane.dtype)
    wider[:rows, : plane.shape[1]] = plane[:rows]
    return wider


def tally(marks: BoolArray, axis: int) -> Array:
    return marks.sum(axis=axis, dtype=np.int32)  # twice as fast as the default type


def extents(marks: BoolArray) -> IntArray:
    """One more than the column of the last mark in each row, or 0 for a row with none."""
    return np.where(marks.any(axis=1), marks.shape[1] - marks[:, ::-1].argmax(axis=1), 0)
