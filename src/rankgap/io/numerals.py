"""Numbers as people write them."""

import math
import random
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.errors import InputError, option
from rankgap.io.notes import ThousandsCommas

BLANK, MISSING, NUMBER, WORD = range(4)
Kinds = NDArray[np.int8]

_MISSING = {
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null", "none", "missing", "nat"),
    *("nd", "n.d.", "n/d", ":"),
    *(".", "..", "...", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "?", "\\n"),
    *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
}
_DIGITS = r"[-+]?(?:(?:\d++(?:{0}\d*+)?|{0}\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
PLAIN = {mark: re.compile(_DIGITS.format(re.escape(mark))) for mark in ".,"}
"""For each decimal mark, numbers as programs write them."""
_SIMPLE = {
    mark: re.compile(rf"[$€£]?({own.pattern})(?:(?<=\d) ?[%€])?") for mark, own in PLAIN.items()
}

FLAG = r" +\(?[bcdefimnprsuvz]{1,3}\)?"  # Eurostat's: break, estimate, provisional and so on
LETTER = r"[^\s!-@\[-`{-~]"  # or a sign outside ASCII, as in °C
UNIT = rf"\s?{LETTER}(?:{LETTER}|/){{0,7}}"

_SIGN = r"(?:\s*(?:(?:US|R)\$|[%$\xa2-\xa5\u0e3f\u20a0-\u20cf\uffe0-\uffe6])\s*)?"  # currency, %
_GROUP = re.compile(r"[,'\u2019 \xa0\u2000-\u200a\u202f]")
_WHOLE = rf"\d+|[1-9]\d{{0,2}}(?:{_GROUP.pattern}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
_ORNATE = re.compile(
    rf"""{_SIGN} (?: (?P<bracket>\() | (?P<sign>[-+\u2212\u2013]) )? {_SIGN}
    (?P<digits> (?:{_WHOLE}) (?:\.\d*)? | \.\d+ )
    (?: (?:[eE]|[dD](?=[-+])) (?P<power>[-+\u2212]?\d+) )?  # Fortran writes a D
    {_SIGN} (?(bracket) \) | (?(sign) | (?P<after>-)? ) ) {_SIGN}  # accountants' negatives""",
    re.VERBOSE,
)
_NAME_OR_DATE = re.compile(r"[a-zA-Z]++(?!\$)|\d++[-/:]\d")
_EXCHANGE = str.maketrans(",.", ".,")
_ENDING = re.compile(rf"(?<=\d)(?:{UNIT}|{FLAG})$")
_SAMPLE = 5000  # cells that the decimal mark is judged by


def number(text: str, decimal: str) -> float:
    """The value of a cell that has no spaces around it, or NaN if it is not a number."""
    if match := _SIMPLE[decimal].fullmatch(text):
        return float(match[1].replace(",", "."))
    if _NAME_OR_DATE.match(text):  # only to save time
        return math.nan
    match = _ORNATE.fullmatch(text if decimal == "." else text.translate(_EXCHANGE))
    if not match:
        return math.nan
    power = (match["power"] or "0").replace("\N{MINUS SIGN}", "-")
    size = float(f"{_GROUP.sub('', match['digits'])}e{power}")
    return -size if (match["bracket"] or match["sign"] or match["after"] or "+") != "+" else size


def parse(cells: Sequence[str], decimal: str) -> tuple[Array, Kinds]:
    """The value of each cell (NaN if it has none), and its kind."""
    numbers = np.array([number(cell, decimal) for cell in cells], float)
    kinds, rest = kinds_of(numbers), np.flatnonzero(np.isnan(numbers))
    others = (cells[k] for k in rest.tolist())
    kinds[rest] = [WORD if is_word(cell) else MISSING if cell else BLANK for cell in others]
    return numbers, kinds


def is_word(text: str) -> bool:
    """Whether a cell that is not a number says more than that it is missing."""
    return bool(text) and text.lower() not in _MISSING


def kinds_of(numbers: Array) -> Kinds:
    """MISSING where they are NaN, and else NUMBER, which is one more."""
    return np.int8(MISSING) + ~np.isnan(numbers)


def marks_of(cell: str) -> str:
    """The decimal marks with which a cell is a number, perhaps with a unit or a flag after it."""
    bare = _ENDING.sub("", cell.strip())
    return "".join(mark for mark in ".," if not math.isnan(number(bare, mark)))


def decimal_mark(rows: Sequence[Sequence[str]], separator: str = "") -> tuple[str, list[Note]]:
    """The mark that most of the telling cells use, and notes. 1,234 and 1.234 tell nothing."""
    cells = [cell for row in rows for cell in row]
    # Thousands points come from where the decimal mark is a comma, and the separator is not.
    foreign = separator == ";" or (separator != "," and _pointed_counts(rows))
    if not foreign and "," not in "".join(cells):
        return ".", []
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if len(marked) > _SAMPLE:
        marked = random.Random(0).sample(marked, _SAMPLE)
    marks = [marks_of(cell) for cell in marked]
    if marks.count(",") > marks.count("."):
        return ",", []
    if "." in marks or ".," not in marks:
        return ".", []
    example = marked[marks.index(".,")].strip()
    if separator == ",":
        return ".", [ThousandsCommas(example)]
    raise InputError(
        f"The mark in {quoted(example)} could set off decimals or thousands; "
        f"name the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
    )


def _pointed_counts(rows: Sequence[Sequence[str]]) -> bool:
    """Whether columns mix numbers like 1.234 with various whole numbers below a thousand."""
    pointed, small = re.compile(r" *[1-9]\d{0,2}\.\d{3} *"), re.compile(r" *[1-9]\d{1,2} *")
    columns = {j for row in rows for j, cell in enumerate(row) if pointed.fullmatch(cell)}
    beside = {cell for row in rows for j, cell in enumerate(row) if j in columns}
    # More than headings and codes account for.
    return sum(bool(small.fullmatch(cell)) for cell in beside) > 2 + len(columns)
