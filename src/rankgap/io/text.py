"""From the bytes of a text file to its cells."""

import codecs
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rankgap.core.arrays import IntArray
from rankgap.core.notes import Note
from rankgap.errors import InputError
from rankgap.io import numerals
from rankgap.io.arrow import TEXT, to_numpy, without_nulls
from rankgap.io.grid import Grid
from rankgap.io.notes import MarkedTable, SkippedComments
from rankgap.io.separator import ALIGNED, find_separator

# What spreadsheets and statistics programs write. Among all encodings, a table's few letters
# are too little to choose by, and trying each on a large file takes many seconds.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_HEAD_LINES, _HEAD_BYTES = 12, 2**17  # the least that the decimal mark is judged by
_PART_BYTES = 2**20  # small parts reuse memory, which is what makes them fast
_QUOTE_BYTES = 2**22  # how far to look for a closing quotation mark
_ROW_END = b"\n\0\n"  # a cell that no text holds
_COMMENT = re.compile(rb"\n#+(?: (.*))?(?=\n)")
_PADDED_QUOTE = re.compile(rb'\n +(?="(?!"\w))')
_GEO = re.compile(rb"\n(!\w+_table_begin)[^\n]*")

Part = tuple[pa.Array, IntArray, IntArray]
"""The cells of whole rows in order, how many each row has, and the line on which it starts.

Each row ends in an extra, empty cell, because taking those out would copy all the others.
"""


def text_grid(
    raw: bytes, decimal: str | None, sep: str | None
) -> tuple[Grid, list[str], list[Note]]:
    """The cells, the names in a `# ` line just above them (NumPy's header), and notes."""
    data, above, notes = _table_lines(_utf8(raw))
    sep = sep or find_separator(data, decimal)
    parts = _parts(data, sep)
    head = cells, lengths, _ = next(parts)
    if decimal is None:
        decimal, said = numerals.decimal_mark(cells, sep, lengths)
        notes += said
    grids = (Grid.parse(*part, decimal, "line") for part in chain([head], _ahead(parts)))
    grids = (replace(grid.columns(0, -1), lengths=grid.lengths - 1) for grid in grids)
    names = _split(above + b"\n", sep).drop_null().to_pylist() if above else []
    return Grid.stack(grids, data.count(b"\n")), [name.strip() for name in names], notes


def _utf8(raw: bytes) -> bytes:
    """The text in UTF-8, with every line ended by a line feed."""
    if b"\0" in raw and 100 * raw.count(b"\0") < len(raw) and _is_utf8(raw):
        raw = raw.replace(b"\0", b"")  # the padding of fixed-width exports
    # The detector can prefer a code page to valid UTF-8, and takes long over a large file.
    if b"\0" in raw or not _is_utf8(raw):
        import charset_normalizer

        raw = str(
            charset_normalizer.from_bytes(raw, cp_isolation=_ENCODINGS).best() or "\0"
        ).encode()
    data = raw.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS's end of file
    if b"\0" in data:
        raise InputError(
            "The file is not text, or any other known format; save it as CSV in UTF-8."
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def _is_utf8(raw: bytes) -> bool:
    return raw.isascii() or raw.decode(errors="ignore").encode() == raw


def _table_lines(data: bytes) -> tuple[bytes, bytes, list[Note]]:
    """The text with comments and GEO's metadata emptied, the comment above the rest, and notes."""
    if b"!" in data and (mark := _GEO.search(data)):
        table = data[mark.end() :].partition(b"\n!")[0] + b"\n"
        above = b"\n" * data.count(b"\n", 0, mark.end())
        return above + table, b"", [MarkedTable(mark[1].decode())]
    if b"#" not in data:
        return data, b"", []
    data = b"\n" + data
    kept, count = _COMMENT.subn(b"\n", data)
    blank_lines = len(kept) - len(kept.lstrip(b"\n"))
    above = b"".join(data.split(b"\n", blank_lines)[blank_lines - 1 : blank_lines])
    return kept[1:], above.lstrip(b"#"), [SkippedComments(count)] if count else []


def _parts(data: bytes, sep: str) -> Iterator[Part]:
    """The text, a part at a time."""
    start, end, line = 0, 0, 1
    for _ in range(_HEAD_LINES):
        end = data.find(b"\n", end) + 1 or len(data)
    end = max(end, _HEAD_BYTES)
    while start < len(data):
        end = data.find(b"\n", end - 1) + 1 or len(data)
        text = data[start:end]
        cells = _split(text, sep)
        ends = to_numpy(cells.is_null())
        if not ends[-1] and end < len(data) and len(text) < _QUOTE_BYTES:
            end += len(text)  # the cut fell inside quotation marks
            continue
        lengths = np.diff(np.flatnonzero(ends), prepend=-1)
        cells = without_nulls(cells)
        lines: IntArray = line + np.arange(len(lengths) + 1)
        if b'"' in text:
            if len(lengths) < text.count(b"\n"):
                lines = _lines(cells, lengths, lines)
                cells = pc.replace_substring(cells, _ROW_END, " ")
            cells = pc.replace_substring(cells, "\n", sep)
        if not text.isascii() or (sep != " " and b" " in text) or (sep != "\t" and b"\t" in text):
            cells = pc.utf8_trim_whitespace(cells)
        yield cells, lengths, lines[:-1]
        start, end, line = end, end + _PART_BYTES, lines[-1]


def _ahead(parts: Iterator[Part]) -> Iterator[Part]:
    """The same parts, each cut in another thread while the one before it becomes numbers."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, parts, None)
        while part := coming.result():
            coming = pool.submit(next, parts, None)
            yield part


def _split(text: bytes, sep: str) -> pa.Array:
    """The cells, with a null after each row. A separator inside quotes becomes a line end.

    Arrow's parser wants rows of one length, and is slow on thousands of columns. So it is given
    each cell on a line of its own, as a single column.
    """
    mark, spaced = sep.encode(), sep in (" ", ALIGNED)
    text = text.replace(b"\n", _ROW_END).replace(mark, b"\n")
    if spaced:
        text = text.replace(b"\t", b"\n")
    if sep == ALIGNED:
        text = text.replace(b"\n ", b"\n")  # what is left of an odd number of spaces
    if b'"' in text:
        text = _PADDED_QUOTE.sub(b"\n", text.lstrip(b" "))  # or it would not open its cell
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text.replace(b"\x1f", b" ")),
        pyarrow.csv.ReadOptions(column_names=["cell"], block_size=len(text), use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter="\x1f", newlines_in_values=True, ignore_empty_lines=spaced
        ),
        pyarrow.csv.ConvertOptions(
            column_types={"cell": TEXT},
            null_values=["\0"],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return table.combine_chunks()["cell"].chunk(0)


def _lines(cells: pa.Array, lengths: IntArray, lines: IntArray) -> IntArray:
    """The line on which each row starts, and the next would, when quoted cells hold line ends."""
    breaks = to_numpy(pc.count_substring(cells, "\0"))
    bounds = np.cumsum([0, *lengths])
    lines = lines + np.cumsum(np.append(0, breaks))[bounds]
    # A cell that holds whole rows, or the rest of the file, was opened by a stray quotation mark.
    marks = to_numpy(pc.count_substring(cells, "\n")) - 2 * breaks
    stray = (breaks > 0) & (marks >= lengths.max(initial=4) - 2)
    stray[bounds[-1] :] = True
    if stray.any():
        line = lines[np.searchsorted(bounds, stray.argmax(), side="right") - 1]
        raise InputError(f"A quotation mark on line {line} is not closed; remove it.")
    return lines
