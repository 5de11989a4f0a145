"""Lines with plain numbers in the same columns as the head of their file, read by Arrow."""

import re
from dataclasses import dataclass
from itertools import chain, filterfalse
from statistics import mode

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from rankgap.io.grid import Grid, Rows
from rankgap.io.numerals import BLANK, MISSING, NUMBER, PLAIN, is_word
from rankgap.io.table import as_slice

_CODE = re.compile(r"0\d|\d{16}")  # a row label that a float would spell differently
_USUAL_GAPS = ("", "NA", "nan")


@dataclass(frozen=True)
class Columns:
    """Which columns hold plain numbers, and the marks for a gap in those that are worth trying."""

    plain: list[bool]
    gaps: list[str]
    sep: str
    decimal: str

    @classmethod
    def under(cls, head: Rows, sep: str, decimal: str) -> "Columns":
        """Judged by the lower half of the head, which is clear of the header."""
        rows = list(head.values())[len(head) // 2 :]
        width, plain, gaps = mode(map(len, rows)), list[bool](), set[str]()
        for column in zip(*(row for row in rows if len(row) == width), strict=True):
            cells = set(map(str.strip, column))
            rest = set(filterfalse(PLAIN[decimal].fullmatch, cells))
            coded = not plain and any(map(_CODE.match, cells))
            plain.append(rest < cells and not coded and not any(map(is_word, rest)))
            if plain[-1]:
                gaps |= rest
        return cls(plain, list(dict.fromkeys([*gaps, *_USUAL_GAPS])), sep, decimal)

    def read(self, block: memoryview) -> Grid | None:
        """The grid of some whole lines, or None unless each of them is such a row."""
        for gap in self.gaps if any(self.plain) else ():
            try:
                return self._grid(self._batch(block, gap), gap)
            except ValueError:
                continue
        return None

    def _batch(self, block: memoryview, gap: str) -> pa.RecordBatch:
        types = {str(j): pa.float64() if own else pa.string() for j, own in enumerate(self.plain)}
        (batch,) = read_csv(
            pa.py_buffer(block),
            ReadOptions(column_names=list(types), block_size=len(block), use_threads=False),
            ParseOptions(delimiter=self.sep, ignore_empty_lines=False),
            ConvertOptions(
                column_types=types, null_values=[gap, f" {gap}"], decimal_point=self.decimal
            ),
        ).to_batches()
        return batch

    def _grid(self, batch: pa.RecordBatch, gap: str) -> Grid:
        plain, other = np.flatnonzero(self.plain), np.flatnonzero(np.logical_not(self.plain))
        cells = list(chain(*zip(*(batch[j].to_pylist() for j in other.tolist()), strict=True)))
        # Arrow does not see a quotation mark after a space, or mind one that is not closed.
        if re.search(r'\0 +"|\n', "\0".join(["", *cells])):
            raise ValueError("the lines are not the rows")
        values = batch.select(plain.tolist()).to_tensor(null_to_nan=True).to_numpy()
        unread = np.count_nonzero(np.isnan(values))
        if unread and unread > sum(column.null_count for column in batch.columns):
            raise ValueError("nan is not the mark for a gap")

        (n, p), lines = batch.shape, np.arange(len(batch)) + 1
        text = Grid.parse(cells, np.full(n, len(other)), lines, self.decimal, "line")
        numbers = np.empty((n, p))
        numbers[:, as_slice(plain)], numbers[:, other] = values, text.numbers
        gaps = np.isnan(numbers)
        kinds = np.where(gaps, np.int8(MISSING if gap else BLANK), np.int8(NUMBER))
        spelled, spellings = gaps * np.int32(len(text.spellings)), [*text.spellings, gap]
        kinds[:, other], spelled[:, other] = text.kinds, text.spelled
        return Grid(numbers, kinds, spelled, spellings, np.full(n, p), lines, self.decimal, "line")
