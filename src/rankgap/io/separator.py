"""What separates the cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rankgap.errors import InputError, option

ALIGNED = "  "
"""Two or more spaces, so that a name may hold single ones."""

_NAMED = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "  ": ALIGNED}
_SAMPLE_LINES, _SAMPLE_CHARS = 30, 2**16
_QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*)"(?![^\s,;|])')
_SIGN = r"[^\w\s,;|]"
_NUMBER = re.compile(
    rf"{_SIGN}{{0,3}}\d+([.,' \xa0\u202f]\d{{3}})*([.,]\d*)?([dDeE][-+]?\d+)?"
    rf"( ?{_SIGN}){{0,2}}( [a-z])?"
)
_TWO_NUMBERS = re.compile(r"(?:^|  )[-+\d.,]+(?: [-+\d.,]+)+(?:$|  )", re.MULTILINE)


def named_separator(sep: str) -> str:
    """The separator that the user means."""
    if (len(sep) != 1 and sep not in _NAMED) or sep in '"\r\n':
        raise InputError(
            f"{sep!r} is not a separator; give {option('sep')} one character, tab or space."
        )
    return _NAMED.get(sep, sep)


def split(lines: Iterable[str], sep: str) -> Any:
    """A `csv.reader` of the lines. A run of spaces and tabs counts as one space."""
    if sep == ALIGNED:
        lines, sep = (re.sub(r"[ \t]{2,}", "\t", line.strip()) + "\n" for line in lines), "\t"
    elif sep == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def find_separator(data: bytes, decimal: str | None) -> str:
    """The mark that sets off the numbers, in the most regular rows."""
    text = b"\n".join(data[: 2**21].split(b"\n", 200)[:200]).decode(errors="ignore")
    bare = _QUOTED.sub(lambda cell: "1" * len(cell[1]) if _NUMBER.fullmatch(cell[1]) else "q", text)
    lines = [line for line in bare.replace('"', "").split("\n") if line.strip(" \t,;|")]
    count = min(max(_SAMPLE_CHARS // len(max(lines, key=len, default="q")), 4), _SAMPLE_LINES)
    lines = lines[: count // 2] + lines[count // 2 :][-count // 2 :]
    # Spaces beside another mark only pad it.
    tight = [re.sub(r" *([,;|]) +| +([,;|])", r"\1\2", line) for line in lines]
    sample = "".join(tight)
    marks = "\t;| " if decimal == "," and not re.search(r'"\S*\d,\d', text) else "\t;|, "
    rows = {mark: list(split(tight, mark)) for mark in marks if mark in sample}
    if len(rows) == 1 and " " not in rows:
        return next(iter(rows))
    numbers = {
        mark: "".join(c for row in found if row[1:] for c in row if _NUMBER.fullmatch(c.strip()))
        for mark, found in rows.items()
    }
    digits = {mark: _digits(found) for mark, found in numbers.items()}
    rivals = [mark for mark in rows if 5 * digits[mark] >= max(digits.values())]
    best = next(iter(rivals), "\t")
    if len(rivals) > 1:
        # Nobody types a tab into a cell, so it counts double.
        best = max(rivals, key=lambda m: _regularity(rows[m]) * (digits[m] + 1) * (1 + (m == "\t")))
    # Numbers inside cells (12;40;7, or 1 - Never) may outweigh the data, but make uneven rows.
    worded = best == " " and 2 * digits[best] < _digits(sample)
    others = [
        mark
        for mark in rows
        if (worded or (best in ";|" and digits[mark] >= len(lines)))
        and mark not in (" ", best)
        and 2 * numbers[best].count(mark) < sample.count(mark)
    ]
    if others:
        other = max(others, key=lambda mark: _regularity(rows[mark]))
        ratio = _regularity(rows[other]) / _regularity(rows[best])
        if ratio > 1.2:
            return other
        if ratio > 0.9 and not worded and digits[other] >= 2 * len(lines):
            raise InputError(
                f"Both {best!r} and {other!r} set off numbers; "
                f"name the one that separates the cells with {option('sep')}."
            )
    return ALIGNED if best == " " and _aligned(lines) else best


def _digits(text: str) -> int:
    return sum(map(text.count, "0123456789"))


def _regularity(rows: list[list[str]]) -> float:
    """CleverCSV's pattern score, which is high for long rows of few different lengths."""
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    outline = "\n".join(",".join("c" * len(row)) for row in rows)
    return pattern_score(outline, SimpleDialect(",", "", ""))


def _aligned(lines: list[str]) -> bool:
    """Whether single spaces fall inside names, because no two numbers are as close as that."""
    (wide, wide_lines), (narrow, narrow_lines) = (
        Counter(len(re.split(gap, line.strip())) for line in lines).most_common(1)[0]
        for gap in (r"\s{2,}|\t", r"\s+")
    )
    fits_better = (wide_lines, -wide) > (narrow_lines, -narrow)
    return wide > 1 and fits_better and not _TWO_NUMBERS.search("\n".join(lines))
