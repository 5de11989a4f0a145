"""From the bytes of a text file to its cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rankgap.core.arrays import IntArray
from rankgap.errors import InputError
from rankgap.io import numerals
from rankgap.io.grid import NUMBER, WORD, Grid

# What spreadsheets and statistics programs write. Among all encodings, a table's few letters
# are too little to choose by, and trying each on a large file takes many seconds.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_END = "\x1e"  # ASCII's record separator
_HEAD_LINES, _HEAD_BYTES = 12, 2**17  # the least that the decimal mark is judged by
_PART_BYTES = 2**20
_QUOTE_BYTES = 2**22  # how far to look for a closing quotation mark
_REGULAR_WIDTH = 500  # beyond this, Arrow's cost per column outweighs the shortcut
_COMMENT = re.compile(rb"\n#+(?: (.*))?(?=\n)")
_VALUE = re.compile(
    r"(?i)\W{0,3}\d+([.,'\s]\d{3})*([.,]\d*)?([de][-+]?\d+)?\W{0,2}|yes|no|true|false|[tfyn]"
)


def text_grid(raw: bytes, decimal: str | None) -> tuple[Grid, list[str], list[str]]:
    """The cells, the names in a `# ` line just above them (NumPy's header), and notes."""
    data, comments, above = _without_comments(_utf8(raw))
    separator = _separator(data, decimal)
    notes = [f"Skipped {comments:,} comment line(s) starting with #."] if comments else []
    start = 0
    for _ in range(_HEAD_LINES):
        start = data.find(b"\n", start) + 1 or len(data)
    cells, lengths, lines, start = _cells(data, 0, max(start, _HEAD_BYTES), separator, 1)
    if decimal is None:
        decimal, said = numerals.decimal_mark(cells, separator)
        notes += said
    head = Grid.parse(cells, lengths, lines[:-1], decimal, "line")
    parts = _parts(head, data, start, int(lines[-1]), separator)
    return Grid.stack(parts, data.count(b"\n")), _fields(above, separator), notes


def _parts(part: Grid, data: bytes, start: int, line: int, separator: str) -> Iterator[Grid]:
    """The first part and all that follow. Small parts reuse memory, which is what makes it fast."""
    yield part
    while start < len(data):
        below = part.kinds[len(part.kinds) // 2 :]  # clear of the header
        end = _line_end(data, start + _PART_BYTES)
        if regular := _regular(data[start:end], below, separator, part.decimal, line):
            part, start, line = regular, end, line + len(regular.lines)
        else:
            cells, lengths, lines, start = _cells(data, start, end, separator, line)
            wordy = np.flatnonzero((below == WORD).any(axis=0)).tolist()
            part = Grid.parse(cells, lengths, lines[:-1], part.decimal, "line", wordy)
            line = int(lines[-1])
        yield part


def _regular(text: bytes, above: IntArray, separator: str, decimal: str, line: int) -> Grid | None:
    """A shortcut for lines like those above them: Arrow converts the all-number columns itself."""
    width = above.shape[1]
    odd = (above != NUMBER).any(axis=0)
    odd[0] = True
    if len(separator) > 1 or width > _REGULAR_WIDTH or odd.sum() > max(width // 2, 1):
        return None
    types = {str(j): numerals.TEXT if odd[j] else pa.float64() for j in range(width)}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(
                column_names=list(types), block_size=len(text), use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[], decimal_point=decimal),
        )
    except pa.ArrowInvalid:
        return None
    n, places = table.num_rows, np.flatnonzero(odd)
    numbers = np.zeros((width, n))
    for j in np.flatnonzero(~odd):
        numbers[j] = table[str(j)].to_numpy()
    cells = pa.concat_arrays([chunk for j in places for chunk in table[str(j)].chunks])
    cells = pc.utf8_trim_whitespace(cells.take(np.arange(len(cells)).reshape(-1, n).T.ravel()))
    # Empty lines, quoted line ends, stray quotes and runs of spaces need the general reading.
    unusual = pc.any(pc.match_substring_regex(cells, '^$|[\n"]' if separator == " " else '[\n"]'))
    if n != text.count(b"\n") or unusual.as_py() or not np.isfinite(numbers).all():
        return None
    wordy = np.flatnonzero((above[:, places] == WORD).any(axis=0)).tolist()
    grid = Grid.parse(cells, np.full(n, len(places)), line + np.arange(n), decimal, "line", wordy)
    return grid.placed(numbers.T, places)


def _line_end(data: bytes, position: int) -> int:
    return data.find(b"\n", position - 1) + 1 or len(data)


def _utf8(raw: bytes) -> bytes:
    """The text in UTF-8, with every line ended by a line feed."""
    match = charset_normalizer.from_bytes(raw, cp_isolation=_ENCODINGS).best()
    data = raw if match and match.encoding in ("ascii", "utf_8") else str(match or "").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if match is None or any(control in data for control in b"\0\x1e\x1f"):
        raise InputError(
            "The file is not text, Excel, Parquet, .npy or Matrix Market; save it as CSV in UTF-8."
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def _without_comments(data: bytes) -> tuple[bytes, int, str]:
    """The text with comment lines emptied, their number, and the last one before other text."""
    if b"#" not in data:
        return data, 0, ""
    data = b"\n" + data
    kept, count = _COMMENT.subn(b"\n", data)
    blank_lines = len(kept) - len(kept.lstrip(b"\n"))
    above = b"".join(data.split(b"\n", blank_lines)[blank_lines - 1 : blank_lines])
    return kept[1:], count, above.lstrip(b"#").decode()


def _fields(line: str, separator: str) -> list[str]:
    if separator == "  ":
        return re.split(r"\s{2,}", line.strip())
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return [f.strip() for f in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _separator(data: bytes, decimal: str | None) -> str:
    """The separator that leaves the sampled lines' digits in cells that look like values."""
    lines = [line for line in data[: 2**20].split(b"\n", 200)[:200] if line.strip()]
    sample = [line[:400].decode(errors="ignore") for line in lines[:10] + lines[10:][-20:]]
    score, widths = {}, {}
    for separator in ("\t", ";", "|", ",", "  ", " "):
        rows = [_fields(line, separator) for line in sample]
        values = [f for row in rows if len(row) > 1 for f in row if _VALUE.fullmatch(f)]
        score[separator] = sum(map(str.isalnum, "".join(values)))
        widths[separator] = Counter(map(len, rows)).most_common(1) or [(0, 0)]
    best = max(score.values())
    if decimal == "," and not re.search(r'"\S*\d,\d', "".join(sample)):
        score[","] = 0
    # Commas and spaces also occur inside numbers and names, so they need the stronger case.
    for separator, share in (("\t", 0.4), (";", 0.4), ("|", 0.4), (",", 0.8)):
        if score[separator] > share * best:
            return separator
    # Aligned names may hold single spaces, provided that no two numbers are as close as that.
    (wide, wide_lines), (narrow, narrow_lines) = widths["  "][0], widths[" "][0]
    phrases = [f.split() for line in sample for f in _fields(line, "  ") if " " in f]
    apart = not any(all(map(_VALUE.fullmatch, phrase)) for phrase in phrases)
    if apart and score["  "] > 0.5 * best and (wide_lines, -wide) > (narrow_lines, -narrow):
        return "  "
    return " " if score[" "] > 0.4 * best else "\t"


def _cells(
    data: bytes, start: int, end: int, separator: str, line: int
) -> tuple[pa.Array, IntArray, IntArray, int]:
    """Cut whole rows into cells, from `start` (on `line`) to at least `end`.

    Returns the cells in order, their number in each row, the line on which each row starts
    (and the next one would), and the position reached.
    """
    while True:
        end = _line_end(data, end)
        text = data[start:end]
        cells = _split(text, separator)
        ends = numerals.mask(pc.equal(cells, _END))
        if ends[-1] or end == len(data) or len(text) > _QUOTE_BYTES:
            break
        end += len(text)  # the cut fell inside quotation marks
    bounds = np.concatenate([[0], np.flatnonzero(ends) - np.arange(ends.sum())])
    cells, lengths, lines = cells.filter(~ends), np.diff(bounds), line + np.arange(len(bounds))
    if b'"' in text:
        if len(lengths) < text.count(b"\n"):
            breaks = pc.count_substring(cells, _END).to_numpy()
            lines += np.concatenate([[0], np.cumsum(breaks)])[bounds]
            # A cell that holds whole rows was opened by a stray quotation mark.
            marks = pc.count_substring(cells, "\n").to_numpy() - 2 * breaks
            runaway = (breaks > 0) & (marks >= max(lengths.max(initial=0) - 1, 2))
            runaway[-1] |= not ends[-1]
            if runaway.any():
                line = lines[np.searchsorted(bounds, runaway.argmax(), side="right") - 1]
                raise InputError(f"A quotation mark on line {line} is not closed; remove it.")
            cells = pc.replace_substring(cells, f"\n{_END}\n", " ")
        cells = numerals.translated(cells, b"\n", separator[0].encode())
    if b" " in text or b"\t" in text or not text.isascii():
        cells = pc.utf8_trim_whitespace(cells)
    return cells, lengths, lines, end


def _split(text: bytes, separator: str) -> pa.Array:
    """The cells, with a marker after each row.

    Arrow's parser wants rows of one length and is slow on thousands of columns. So each cell is
    put on a line of its own, and the whole is parsed as a single column.
    """
    mark, aligned = separator.encode(), separator[0] == " "
    if aligned:
        text = text.replace(b"\t", mark)
    elif b' "' in text:
        text = re.sub(re.escape(mark) + b' +"', mark + b'"', text)
    text = text.replace(b"\n", f"\n{_END}\n".encode()).replace(mark, b"\n")
    if separator == "  ":
        text = text.replace(b'\n "', b'\n"')
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text),
        pyarrow.csv.ReadOptions(
            column_names=["cell"], block_size=min(len(text), 2**30), use_threads=False
        ),
        pyarrow.csv.ParseOptions(
            delimiter="\x1f", newlines_in_values=True, ignore_empty_lines=aligned
        ),
        pyarrow.csv.ConvertOptions(column_types={"cell": numerals.TEXT}, check_utf8=False),
    )
    return table["cell"].combine_chunks()
