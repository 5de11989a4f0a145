"""From the bytes of a text file to its cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rankgap.core.arrays import IntArray
from rankgap.core.notes import Note
from rankgap.errors import InputError
from rankgap.io import numerals
from rankgap.io.arrow import TEXT, matches, pick, strings
from rankgap.io.grid import BLANK, NUMBER, Grid
from rankgap.io.notes import MarkedTable, SkippedComments
from rankgap.io.separator import ALIGNED, find_separator, split
from rankgap.io.table import as_slice

# What spreadsheets and statistics programs write. Among all encodings, a table's few letters
# are too little to choose by, and trying each on a large file takes many seconds.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_HEAD_LINES, _HEAD_BYTES = 12, 2**17  # the least that the decimal mark is judged by
_PART_BYTES, _BLOCK_BYTES = 2**22, 2**19  # Arrow's threads take a block each
_ARROW_WIDTH = 1000  # beyond this, Arrow's cost per column outweighs its speed
_COMMENT = re.compile(rb"\n#+(?: (.*))?(?=\n)")
_GEO = re.compile(rb"\n(!\w+_table_begin)[^\n]*")


def text_grid(
    raw: bytes, decimal: str | None, sep: str | None
) -> tuple[Grid, list[str], list[Note]]:
    """The cells, the names in a `# ` line just above them (NumPy's header), and notes."""
    data, above, notes = _table_lines(_utf8(raw))
    sep = sep or find_separator(data, decimal)
    file, end = io.BytesIO(data), 0
    for _ in range(_HEAD_LINES):
        end = data.find(b"\n", end) + 1 or len(data)
    cells, lengths, lines = _cells(file, max(end, _HEAD_BYTES), sep, 1)
    if decimal is None:
        decimal, said = numerals.decimal_mark(cells, sep, lengths)
        notes += said
    head = Grid.parse(cells, lengths, lines[:-1], decimal, "line")
    grid = Grid.stack(_parts(head, file, sep, lines[-1]), data.count(b"\n"))
    return grid, [name.strip() for name in next(split([above], sep))], notes


def _parts(part: Grid, file: io.BytesIO, sep: str, line: int) -> Iterator[Grid]:
    """The first part and all that follow. Small parts reuse memory, which is what makes it fast."""
    data = file.getvalue()
    yield part
    while (start := file.tell()) < len(data):
        # The end of the file is a part of its own, so that a footnote slows down little else.
        end = max(min(start + _PART_BYTES, len(data) - _HEAD_BYTES), start)
        end = data.find(b"\n", end if end > start else -1) + 1
        if regular := _regular(memoryview(data)[start:end], part, sep, line):
            part, line = regular, line + len(regular.lines)
            file.seek(end)
        else:
            cells, lengths, lines = _cells(file, end, sep, line)
            part, line = Grid.parse(cells, lengths, lines[:-1], part.decimal, "line"), lines[-1]
        yield part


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


def _table_lines(data: bytes) -> tuple[bytes, str, list[Note]]:
    """The text with comments and GEO's metadata emptied, the comment above the rest, and notes."""
    if b"!" in data and (mark := _GEO.search(data)):
        table = data[mark.end() :].partition(b"\n!")[0] + b"\n"
        return b"\n" * data.count(b"\n", 0, mark.end()) + table, "", [MarkedTable(mark[1].decode())]
    if b"#" not in data:
        return data, "", []
    data = b"\n" + data
    kept, count = _COMMENT.subn(b"\n", data)
    blank_lines = len(kept) - len(kept.lstrip(b"\n"))
    above = b"".join(data.split(b"\n", blank_lines)[blank_lines - 1 : blank_lines])
    return kept[1:], above.lstrip(b"#").decode(), [SkippedComments(count)] if count else []


def _cells(file: io.BytesIO, end: int, sep: str, line: int) -> tuple[pa.Array, IntArray, IntArray]:
    """Read whole rows, from the file's position (on `line`) to at least `end`.

    Returns the cells in order, their number in each row, and the line on which each row starts
    (and the next one would).
    """
    rows: list[list[str]] = []
    lines, exhausted = [line], []

    def source() -> Iterator[str]:
        yield from map(bytes.decode, iter(file.readline, b""))
        exhausted.append(True)

    reader, widest = split(source(), sep), 3
    try:
        for row in reader:
            if exhausted or line + reader.line_num > lines[-1] + 1:
                # A cell that holds whole rows was opened by a stray quotation mark.
                marks = max(cell.count(sep[0]) for cell in row if "\n" in cell or exhausted)
                if exhausted or marks >= max(widest, len(row)) - 1:
                    raise csv.Error
                row = [cell.replace("\n", " ") for cell in row]
            rows.append(row)
            lines.append(line + reader.line_num)
            widest = max(widest, len(row))
            if file.tell() >= end:
                break
    except csv.Error:
        raise InputError(
            f"A quotation mark on line {lines[-1]} is not closed; remove it."
        ) from None
    cells = strings(list(chain.from_iterable(rows)))
    return cells, np.array([len(row) for row in rows]), np.array(lines)


def _regular(text: memoryview, above: Grid, sep: str, line: int) -> Grid | None:
    """Lines like those above them, whose columns of numbers Arrow can convert by itself."""
    below = slice(len(above.lines) // 2, None)  # clear of the header
    kinds = above.kinds[below, : above.lengths[-1]].max(axis=0)
    width = len(kinds)
    if sep == ALIGNED or not sep.isascii() or not 1 < width <= _ARROW_WIDTH:
        return None
    plain = kinds == NUMBER
    plain[0] &= (np.modf(above.numbers[below, 0])[0] > 0).any()  # or they may be names: 0107
    types = {str(j): pa.float64() if plain[j] else TEXT for j in range(width)}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(column_names=list(types), block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=sep),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=[] if sep == " " else ["", "NA"],
                decimal_point=above.decimal,
            ),
        )
    except pa.ArrowInvalid:
        return None
    n, places = table.num_rows, np.flatnonzero(~plain)
    cells = pa.concat_arrays([strings([]), *(c for j in places for c in table[str(j)].chunks)])
    cells = pick(cells, np.arange(len(cells)).reshape(len(places), n).T.ravel())
    part = Grid.parse(cells, np.full(n, len(places)), line + np.arange(n), above.decimal, "line")
    # Empty lines, quoted line ends, stray quotes and runs of spaces need the general reading.
    stray = matches(cells, '[\n"]').any()
    ends = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    if stray or n != ends or (sep == " " and BLANK in part.kinds[:, : len(places)]):
        return None
    grid, top = part.spread(places, width), 0
    where = as_slice(np.flatnonzero(plain))
    for batch in table.select(np.flatnonzero(plain).tolist()).to_batches() if plain.any() else ():
        numbers, rows = batch.to_tensor(null_to_nan=True).to_numpy(), slice(top, top + len(batch))
        grid.numbers[rows, where], top = numbers, rows.stop
        grid.kinds[rows, where] = ~np.isnan(numbers) * np.int8(NUMBER)
    return grid if grid.kinds[:, 1:].any(axis=1).all() else None
