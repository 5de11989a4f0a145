"""From the bytes of a text file to its cells.

The `csv` module can cut any line into cells. Arrow is far faster on the lines that make up
most of a large file: those with plain numbers in the same columns as the lines at its head.
"""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from rankgap.core.notes import Note
from rankgap.errors import InputError
from rankgap.io import numerals
from rankgap.io.grid import Grid, Rows
from rankgap.io.limits import MAX_BYTES
from rankgap.io.notes import MarkedTable, SkippedComments
from rankgap.io.separator import ALIGNED, find_separator

# What spreadsheets and statistics programs write. Among all encodings, a table's few letters
# are too little to choose by, and trying each on a large file takes many seconds.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_HEAD_BYTES, _HEAD_LINES = 2**17, 4  # the rest is judged by this much, and so many lines more
_PART_BYTES, _PART_LINES = 2**20, 100  # the least that is worth a call to Arrow
_TAIL_BYTES = 2**13  # that may be footnotes
_THREADS = 2
_COMMENT = re.compile(rb"\n#+(?: .*)?(?=\r?\n)")
_GEO = re.compile(rb"\n(!\w+_table_begin).*")


def text_grid(
    raw: bytes, decimal: str | None, sep: str | None
) -> tuple[Grid, list[str], list[Note]]:
    """The cells, the names in a `# ` line just above them (NumPy's header), and notes."""
    data, above, notes = _table_lines(_utf8(raw))
    sep = sep or find_separator(data, decimal)
    text = _Text(data, sep)
    head = text.rows(text.line_end(_HEAD_BYTES, _HEAD_LINES))
    if decimal is None:
        decimal, said = numerals.decimal_mark(list(head.values()), sep)
        notes += said
    grid = Grid.stack(_parts(text, head, decimal), data.count(b"\n") + 1)
    names = [] if above.count(b'"') % 2 else _Text(above, sep).rows(len(above)).get(1, [])
    return grid, [name.strip() for name in names], notes


def _utf8(raw: bytes) -> bytes:
    """The text in UTF-8, without NUL padding or DOS's end of file, and with line feeds."""
    # The detector can prefer a code page to valid UTF-8.
    if b"\0" in raw or not (raw.isascii() or raw.decode(errors="ignore").encode() == raw):
        from charset_normalizer import from_bytes

        raw = str(from_bytes(raw, cp_isolation=_ENCODINGS).best() or "").encode()
        if 100 * raw.count(b"\0") >= len(raw):
            raise InputError(
                "The file is not text, or any other known format; save it as CSV in UTF-8."
            )
    data = raw.replace(b"\0", b"").removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    return re.sub(rb"\r(?!\n)", b"\n", data) if b"\r" in data else data


def _table_lines(data: bytes) -> tuple[bytes, bytes, list[Note]]:
    """The text with comments and GEO's metadata emptied, the comment above the rest, and notes."""
    if b"!" in data and (mark := _GEO.search(data)):
        table = data[mark.end() :].partition(b"\n!")[0]
        above = b"\n" * data.count(b"\n", 0, mark.end())
        return above + table, b"", [MarkedTable(mark[1].decode())]
    if b"#" not in data:
        return data, b"", []
    data = b"\n" + data + b"\n"
    kept, count = _COMMENT.subn(b"\n", data)
    blank_lines = kept.count(b"\n", 0, len(kept) - len(kept.lstrip(b"\r\n")))
    above = data.split(b"\n", blank_lines)[blank_lines - 1]
    return kept[1:], above.lstrip(b"#"), [SkippedComments(count)] if count else []


class _Text:
    """Lines of text that are cut into rows from the top down, so far up to `line`."""

    def __init__(self, data: bytes, sep: str) -> None:
        # Parsers know only separators of one character.
        if sep == ALIGNED:
            lines = (re.sub(rb"\s{2,}", b"\t", line.strip()) for line in io.BytesIO(data))
            data, sep = b"\n".join(lines), "\t"
        elif sep == " " and not _single_spaced(data):
            data = b"\n".join(b" ".join(line.split()) for line in io.BytesIO(data))
        self.data, self.sep, self.file = data, sep, io.BytesIO(data)
        self.line = self.width = 0

    def line_end(self, place: int, lines: int) -> int:
        """Where the last of so many lines from `place` on ends."""
        for _ in range(lines):
            place = self.data.find(b"\n", place) + 1 or len(self.data)
        return place

    def rows(self, stop: int) -> Rows:
        """The further rows that begin before the byte at `stop`."""
        csv.field_size_limit(MAX_BYTES)
        lines = chain(map(bytes.decode, self.file), "\0")  # which no cell holds unless it is open
        reader = csv.reader(lines, delimiter=self.sep, skipinitialspace=True)
        rows, before, held = Rows(), self.line, dict[int, float]()
        while self.file.tell() < min(stop, len(self.data)):
            row, first, self.line = next(reader), self.line + 1, before + reader.line_num
            if self.line > first:
                marks = max(cell.count(self.sep) * ("\n" in cell) for cell in row)
                held[first] = math.inf if "\0" in row[-1] else marks
                row = [" ".join(cell.splitlines()) for cell in row]
            rows[first] = row
        self.width = max([self.width, *map(len, rows.values())])
        # A cell that holds whole rows, or the rest of the file, was opened by a stray mark.
        if stray := [line for line, marks in held.items() if marks >= max(self.width - 1, 2)]:
            raise InputError(f"A quotation mark on line {stray[0]} is not closed; remove it.")
        return rows


def _single_spaced(data: bytes) -> bool:
    """Whether there are no tabs, and no runs of spaces and line ends, as when NumPy wrote it."""
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    return not (b"\t" in data or blank[:1].any() or (blank[1:] & blank[:-1]).any())


def _parts(text: _Text, head: Rows, decimal: str) -> Iterator[Grid]:
    """The head, the middle a block at a time, and the tail."""
    cuts, tail = [text.file.tell()], len(text.data) - _TAIL_BYTES
    last = text.data.rfind(b"\n", 0, max(tail, 0)) + 1
    while cuts[-1] < last:
        cuts.append(min(text.line_end(cuts[-1] + _PART_BYTES, _PART_LINES), last))
    with ThreadPoolExecutor(_THREADS) as pool:
        parts: Iterable[Grid | None] = ()
        if spans := list(pairwise(cuts)):
            from rankgap.io.regular import Columns

            read, data = Columns.under(head, text.sep, decimal).read, memoryview(text.data)
            parts = pool.map(read, (data[start:stop] for start, stop in spans))
        yield Grid.of(head, decimal, "line")
        for (start, stop), part in zip(spans, parts, strict=True):
            # A block that starts inside quotation marks may look regular by chance.
            if part is None or start != text.file.tell():
                yield Grid.of(text.rows(stop), decimal, "line")
                continue
            yield replace(part, lines=text.line + part.lines)
            text.line += len(part.lines)
            text.file.seek(stop)
    yield Grid.of(text.rows(len(text.data)), decimal, "line")
