"""From the bytes of a text file to its cells."""

import csv
import re
from collections import Counter

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rankgap.arrays import IntArray
from rankgap.data import numerals
from rankgap.data.grid import Grid
from rankgap.errors import InputError

# What spreadsheets and statistics programs write. Among all encodings, a table's few letters
# are too little to choose by, and trying each on a large file takes many seconds.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_END = "\x1e"  # ASCII's record separator
_COMMENT = re.compile(rb"\n#+(?: (.*))?(?=\n)")
_VALUE = re.compile(r"(?i)\W{0,3}\d[\d.,' \xa0]*(e[-+]?\d+)?\W{0,2}|yes|no|true|false|[tfyn]")


def text_grid(raw: bytes, decimal: str | None) -> tuple[Grid, list[str], list[str]]:
    """The cells, the names in a `# ` line just above them (NumPy's header), and notes."""
    data, comments, above = _without_comments(_utf8(raw))
    separator = _separator(data, decimal)
    cells, lengths, lines = _split(data, separator)
    notes: list[str] = []
    if decimal is None:
        decimal, notes = numerals.decimal_mark(cells, separator)
    if comments:
        notes.append(f"Skipped {comments:,} comment line(s) starting with #.")
    return Grid.parse(cells, lengths, lines, decimal, "line"), _fields(above, separator), notes


def _utf8(raw: bytes) -> bytes:
    """The text in UTF-8, with every line ended by a line feed."""
    match = charset_normalizer.from_bytes(raw, cp_isolation=_ENCODINGS).best()
    data = str(match or "").lstrip("\ufeff").encode()
    if match is None or b"\0" in data or _END.encode() in data:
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
    score, even = {}, {}
    for separator in ("\t", ";", "|", ",", "  ", " "):
        rows = [_fields(line, separator) for line in sample]
        values = [f for row in rows if len(row) > 1 for f in row if _VALUE.fullmatch(f)]
        score[separator] = sum(map(str.isalnum, "".join(values)))
        even[separator] = max(Counter(map(len, rows)).values(), default=0)
    best = max(score.values())
    if decimal == "," and not re.search(r'"\S*\d,\d', "".join(sample)):
        score[","] = 0
    # Commas and spaces also occur inside numbers and names, so they need the stronger case.
    for separator, share in (("\t", 0.4), (";", 0.4), ("|", 0.4), (",", 0.8)):
        if score[separator] > share * best:
            return separator
    if score["  "] > 0.5 * best and even["  "] > even[" "]:
        return "  "
    return " " if score[" "] > 0.4 * best else "\t"


def _split(data: bytes, separator: str) -> tuple[pa.Array, IntArray, IntArray]:
    """All cells in order, the number of them in each row, and the line on which each row starts.

    Arrow's parser wants rows of one length and is slow on thousands of columns. So each cell is
    put on a line of its own, a marker ends each row, and the whole is parsed as a single column.
    """
    mark, aligned, quotes = (
        separator.encode(),
        separator.isspace() and separator != "\t",
        b'"' in data,
    )
    if aligned:
        data = data.replace(b"\t", mark)
    padded = b" " in data
    if quotes and padded and not aligned:
        data = re.sub(re.escape(mark) + b' +"', mark + b'"', data)
    data = data.replace(b"\n", f"\n{_END}\n".encode()).replace(mark, b"\n")
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=["cell"], block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter="\x1f", newlines_in_values=quotes, ignore_empty_lines=aligned
            ),
            pyarrow.csv.ConvertOptions(column_types={"cell": numerals.TEXT}, check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise InputError(
            "The text cannot be cut into cells; close any open quotation mark, or save it as CSV."
        ) from None
    cells = table["cell"].combine_chunks()
    del data, table
    ends = numerals.mask(pc.equal(cells, _END))
    lengths = np.diff(np.flatnonzero(ends), prepend=-1) - 1
    lines = np.arange(1, len(lengths) + 1)
    cells = cells.filter(~ends)
    if quotes:
        cells, lines = _mend_quoted(cells, lengths, lines, mark[:1], closed=ends[-1])
    if padded or not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.utf8_trim_whitespace(cells)
    return cells, lengths, lines


def _mend_quoted(
    cells: pa.Array, lengths: IntArray, lines: IntArray, mark: bytes, *, closed: bool
) -> tuple[pa.Array, IntArray]:
    """Restore the separators and count the line ends that were inside quotation marks."""
    if _END.encode() in cells.buffers()[2].to_pybytes():
        breaks = pc.count_substring(cells, _END).to_numpy()
        marks = pc.count_substring(cells, "\n").to_numpy() - 2 * breaks
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        lines = np.arange(1, len(bounds) + 1) + np.concatenate([[0], np.cumsum(breaks)])[bounds]
        # A cell that holds whole rows was opened by a stray quotation mark.
        runaway = (breaks > 0) & (marks >= max(lengths.max(initial=0) - 1, 2))
        runaway[-1] |= not closed
        if runaway.any():
            line = lines[np.searchsorted(bounds, runaway.argmax(), side="right") - 1]
            raise InputError(f"A quotation mark on line {line} is not closed; close or remove it.")
        cells, lines = pc.replace_substring(cells, f"\n{_END}\n", " "), lines[:-1]
    return numerals.translated(cells, b"\n", mark), lines
