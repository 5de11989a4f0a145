"""What separates the cells of a text file.

A detector of dialects always gives an answer, and takes decimal commas or lists such as 12;40;7
for cells. So the numbers decide where there are any, and a doubt is an error.
"""

import re
from collections import Counter
from statistics import mode

import numpy as np

from rankgap.errors import InputError, option

ALIGNED = "  "
"""Two or more spaces, so that a name may hold single ones."""

_NAMED = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "  ": ALIGNED}
_SAMPLE_LINES, _SAMPLE_CHARS = 30, 2**16
_QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*)"(?![^\s,;|])')
_SIGN = r"[^\w\s,;|]"
_NUMBER = re.compile(
    rf" *{_SIGN}{{0,3}}\d+([.,' \xa0\u202f]\d{{3}})*([.,]\d*)?([dDeE][-+]?\d+)?"
    rf"( ?{_SIGN}){{0,2}}( [a-z])? *"
)
_TWO_NUMBERS = re.compile(r"(?:^|  )[-+\d.,]+(?: [-+\d.,]+)+(?:$|  )", re.MULTILINE)


def named_separator(sep: str) -> str:
    """The separator that the user means."""
    if (len(sep) != 1 and sep not in _NAMED) or sep in '"\r\n':
        raise InputError(
            f"{sep!r} is not a separator; give {option('sep')} one character, tab or space."
        )
    return _NAMED.get(sep, sep)


def find_separator(data: bytes, decimal: str | None) -> str:
    """The only mark that sets off numbers, unless another lines up the header and the rows."""
    text = b"\n".join(data[: 2**21].split(b"\n", 200)[:200]).decode(errors="ignore")
    lines = _sample(text)
    spaces = ALIGNED if _aligned(lines) else " "
    # Spaces beside another mark only pad it.
    lines = [re.sub(r"[ \t]+(?=[,;|])|(?<=[,;|])[ \t]+", "", line) for line in lines]
    marks = [mark for mark in "\t;| ," if any(mark in line.strip(" ") for line in lines)]
    if "," in marks and decimal == "," and not re.search(r'"\S*\d,\d', text):
        marks.remove(",")
    if len(marks) > 1:
        marks = _possible(lines, marks, spaces)
    if len(marks) > 1:
        raise InputError(
            f"Both {marks[0]!r} and {marks[1]!r} could separate the cells; "
            f"name the one that does with {option('sep')}."
        )
    return spaces if marks == [" "] else next(iter(marks), "\t")


def _sample(text: str) -> list[str]:
    """Lines from both ends of the text, without titles that stand apart or marks inside quotes."""
    bare = _QUOTED.sub(lambda cell: "1" if _NUMBER.fullmatch(cell[1]) else "q", text)
    # A title can have as many marks as a row by chance, and would pass for its header.
    blocks = [block for block in bare.split("\n\n") if not _title(block.strip())] or [bare]
    lines = [line for line in "\n".join(blocks).split("\n") if line.strip(" \t,;|")]
    half = min(max(_SAMPLE_CHARS // len(max(lines, key=len, default="q")), 4), _SAMPLE_LINES) // 2
    return lines[:half] + lines[half:][-half:]


def _title(block: str) -> bool:
    return block.count("\n") < 2 and sum(map(str.isalpha, block)) > 2 * sum(map(str.isdigit, block))


def _possible(lines: list[str], marks: list[str], spaces: str) -> list[str]:
    """The marks that nothing rules out."""
    numeric = _numeric(lines, marks)
    if "\t" in numeric:  # nobody types a tab into a cell
        marks = [mark for mark in marks if mark.isspace()]
    if numeric and " " not in numeric:
        marks = [mark for mark in marks if mark != " "]
    even = {mark: _even(lines, spaces if mark == " " else mark) for mark in marks}
    # Numbers inside cells (12;40;7, or 1 - Never) make uneven rows, or do not fit the header.
    tables = [rows for rows in even.values() if 2 * len(rows) > len(lines)]
    marks = [mark for mark in marks if not any(even[mark] < rows for rows in tables)]
    if found := [mark for mark in marks if mark in numeric]:
        return found
    if len(marks) > 1:
        import clevercsv

        dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=marks)
        return [dialect.delimiter] if dialect and dialect.delimiter in marks else marks
    return marks


def _numeric(lines: list[str], marks: list[str]) -> list[str]:
    """The mark that sets off most numbers, and any with half as many, or some on the same lines.

    A mark inside what an earlier one reads as a number does not count, so the comma comes last.
    Names often hold a number, so spaces must set off two.
    """
    counts = np.zeros((len(marks), len(lines)), int)
    for i, line in enumerate(lines):
        for k, mark in enumerate(marks):
            if mark in line:
                cells = ["\0" if _NUMBER.fullmatch(cell) else cell for cell in line.split(mark)]
                found, line = cells.count("\0"), mark.join(cells).replace("\0", "q")
                counts[k, i] = 0 if mark == " " and found == 1 else found
    best = max(counts, key=sum)
    return [
        mark
        for mark, own in zip(marks, counts, strict=True)
        if 2 * own.sum() > best.sum() or 2 * np.count_nonzero(own * best) > np.count_nonzero(best)
    ]


def _even(lines: list[str], sep: str) -> set[int]:
    """The lines that have the usual number of cells. Their header may have one more or fewer."""
    lengths = [_length(line, sep) for line in lines]
    usual = mode([length for length in lengths if length > 1] or lengths)
    above = lengths.index(usual) - 1
    return {i for i, n in enumerate(lengths) if n > 1 and abs(n - usual) <= (i == above)}


def _length(line: str, sep: str) -> int:
    if sep == ALIGNED:
        return len(re.split(r"\s{2,}|\t", line.strip()))
    return len(line.split(None if sep == " " else sep))


def _aligned(lines: list[str]) -> bool:
    """Whether single spaces fall inside names, because no two numbers are as close as that."""
    (wide, wide_lines), (narrow, narrow_lines) = (
        Counter(_length(line, sep) for line in lines or [""]).most_common(1)[0]
        for sep in (ALIGNED, " ")
    )
    fits_better = (wide_lines, -wide) > (narrow_lines, -narrow)
    return wide > 1 and fits_better and not _TWO_NUMBERS.search("\n".join(lines))
