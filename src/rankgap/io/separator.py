"""What separates the cells of a text file.

A detector of dialects always gives an answer, and takes decimal commas or lists such as 12;40;7
for cells. So each mark is tried, the one that gives a table of numbers is kept, and a doubt is an
error.
"""

import re
from itertools import pairwise
from statistics import mode

from rankgap.errors import InputError, option
from rankgap.io.numerals import marks_of

ALIGNED = "  "
"""Two or more spaces, so that a name may hold single ones."""

_NAMED = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "  ": ALIGNED}
_SAMPLE_LINES, _SAMPLE_CHARS = 30, 2**16
_QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*)"(?![^\s,;|])')
_PADDING = re.compile(r"[ \t]+(?=[,;|])|(?<=[,;|])[ \t]+")
_YES_NO = re.compile(r"(?i)yes|no|true|false")
_FRAGMENT = re.compile(r"[^-\d\s],|,\D|^\d+[a-zA-Z]+$")  # of 5 €,4 € or of a name such as 1,2,3b
_SPACES = {" ": r"[ \t]+", ALIGNED: r"[ \t]{2,}|\t"}
_TWO_NUMBERS = re.compile(r"(?:^|  )[-+\d.,]+(?: [-+\d.,]+)+(?:$|  )", re.MULTILINE)


def named_separator(sep: str) -> str:
    """The separator that the user means."""
    if (len(sep) != 1 and sep not in _NAMED) or sep in '"\r\n':
        raise InputError(
            f"{sep!r} is not a separator; give {option('sep')} one character, tab or space."
        )
    return _NAMED.get(sep, sep)


def find_separator(data: bytes, decimal: str | None) -> str:
    """The only mark that stands between values, unless another lines up the header and the rows."""
    text = b"\n".join(data[: 2**21].splitlines()[:200]).decode(errors="ignore")
    lines = _sample(text)
    spaces = ALIGNED if re.search(r"\S \S", text) and _aligned(lines) else " "
    marks = ["\t", ";", "|", spaces, ","]
    if decimal == "," and not re.search(r'"\S*\d,\d', text):
        marks.remove(",")
    marks = [mark for mark in marks if any(mark in line for line in lines)]
    if len(marks) > 1:
        marks = _possible(lines, marks, indented="\n  " in text)
    if len(marks) > 1:
        raise InputError(
            f"Both {marks[0]!r} and {marks[1]!r} could separate the cells; "
            f"name the one that does with {option('sep')}."
        )
    return next(iter(marks), "\t")


def _sample(text: str) -> list[str]:
    """Lines from both ends of the text, without titles, padding or marks inside quotes."""
    bare = _QUOTED.sub(lambda cell: "1" if marks_of(cell[1]) else "q", text)
    # A title can have as many marks as a row by chance, and would pass for its header.
    blocks = [block for block in bare.split("\n\n") if not _title(block.strip())] or [bare]
    lines = [line for line in "\n".join(blocks).split("\n") if line.strip(" \t,;|")]
    half = min(max(_SAMPLE_CHARS // len(max(lines, key=len, default="q")), 4), _SAMPLE_LINES) // 2
    return [_PADDING.sub("", line.strip(" ")) for line in lines[:half] + lines[half:][-half:]]


def _title(block: str) -> bool:
    return block.count("\n") < 2 and sum(map(str.isalpha, block)) > sum(map(str.isdigit, block))


def _possible(lines: list[str], marks: list[str], *, indented: bool) -> list[str]:
    """The marks that nothing rules out."""
    paired, even = _between_values(lines, marks), {mark: _even(lines, mark) for mark in marks}
    tables = [mark for mark in marks if 2 * len(even[mark]) > len(lines)]
    likely = paired or tables or marks
    # Nobody types a tab into a cell, or aligns a line to the right unless spaces separate it.
    if "\t" in likely or (indented and any(map(str.isspace, likely))):
        marks = [mark for mark in marks if mark.isspace()]
    if paired and " " not in paired:  # anybody types spaces
        marks = [mark for mark in marks if mark != " "]
    # Lists inside cells, such as 12;40;7, make uneven rows, or do not fit the header.
    marks = [m for m in marks if not any(even[m] < even[k] for k in tables if k in marks)]
    others = [mark for mark in marks if mark in tables and mark != " "]
    return [mark for mark in marks if mark in paired] or others or marks


def _between_values(lines: list[str], marks: list[str]) -> list[str]:
    """The marks that stand between two values on many lines.

    A mark inside what an earlier one reads as a value does not count, so the comma comes last.
    """
    counts = dict.fromkeys(marks, 0)
    for line in lines:
        for mark in marks:
            cells = _cells(line, mark) if mark in line else []
            values = [_is_value(cell) for cell in cells]
            if (True, True) in pairwise(values):
                counts[mark] += 1
                rest = (cell for cell, own in zip(cells, values, strict=True) if not own)
                line = f"{mark}q{mark}".join(rest)
    return [mark for mark in marks if 2 * counts[mark] > max(counts.values())]


def _is_value(cell: str) -> bool:
    return bool(_YES_NO.fullmatch(cell) or (marks_of(cell) and not _FRAGMENT.search(cell)))


def _even(lines: list[str], sep: str) -> set[int]:
    """The lines that have the usual number of cells. Their header may have one more or fewer."""
    lengths = [len(_cells(line, sep)) for line in lines]
    usual = mode([length for length in lengths if length > 1] or [1])
    above = lengths.index(usual) - 1
    return {i for i, n in enumerate(lengths) if n > 1 and abs(n - usual) <= (i == above)}


def _cells(line: str, sep: str) -> list[str]:
    return re.split(_SPACES[sep], line) if sep in _SPACES else line.split(sep)


def _aligned(lines: list[str]) -> bool:
    """Whether single spaces fall inside names, because no two numbers are as close as that."""
    text = "\n".join(lines)
    if ALIGNED not in text or _TWO_NUMBERS.search(text):
        return False
    return len(_even(lines, ALIGNED)) >= len(_even(lines, " "))
