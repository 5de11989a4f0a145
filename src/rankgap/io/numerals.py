"""Numbers as people write them, parsed a whole Arrow array of strings at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.errors import InputError, option
from rankgap.io.arrow import TEXT, floats, last_bytes, matches, pick, strings, to_numpy
from rankgap.io.notes import ThousandsCommas

BLANK, MISSING, NUMBER, WORD = range(4)
Kinds = NDArray[np.int8]

_MISSING = (
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null", "none", "missing", "nat"),
    *("nd", "n.d.", "n/d", ":"),
    *(".", "..", "...", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "?", "\\n"),
    *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
)
_PLAIN = r"^-?\d+(\.\d*)?([eE][-+]?\d+)?$"
_HARMLESS = rf"{_PLAIN}|^\D{{0,3}}$"  # or a short mark for a missing cell
_SIGNS = r"[\s\pZ]*(?:(?:US|R)?\p{Sc}|%)[\s\pZ]*"
_GROUP = r"[,'\x{2019}\pZ]"
_WHOLE = rf"(?:\d+|[1-9]\d{{0,2}}(?:{_GROUP}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
_NUMBER = rf"^[-+]?(?:(?:{_WHOLE}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"
FLAG = r" +\(?[bcdefimnprsuvz]{1,3}\)?"  # Eurostat's: break, estimate, provisional and so on
LETTER = r"[^[:digit:][:space:][:punct:]]"  # \pL takes milliseconds to compile
UNIT = rf"\pZ?{LETTER}(?:{LETTER}|/){{0,7}}"
_SAMPLE = 20_000


def parse(cells: pa.Array, decimal: str, width: int = 1) -> tuple[Array, Kinds]:
    """The value of each cell (NaN if it has none), and its kind.

    Most cells are plain numbers, and guessing which is far quicker than matching a pattern: they
    end in a digit, and if rows have `width` cells, the last row has no name or date under them.
    """
    pointed = _with_point(cells, decimal)
    last = last_bytes(pointed)
    plain = (last >= ord("0")) & (last <= ord("9"))
    plain &= np.tile(matches(pointed[-width:], _HARMLESS), len(cells) // width + 1)[: len(cells)]
    try:
        numbers = floats(pointed, plain)
    except pa.ArrowInvalid:
        plain = matches(pointed, _PLAIN)
        numbers = floats(pointed, plain)
    filled = last > 0
    kinds, rest = filled * np.int8(NUMBER), np.flatnonzero(filled & ~plain)
    numbers[~filled] = np.nan
    if len(rest):
        coded = pick(cells, rest).dictionary_encode()
        texts, which = coded.dictionary, to_numpy(coded.indices)
        values = _values(_with_point(texts, decimal))
        missing = to_numpy(pc.is_in(pc.utf8_lower(texts), strings(_MISSING)))
        found = np.select([missing, np.isnan(values)], [MISSING, WORD], NUMBER)
        numbers[rest], kinds[rest] = values[which], found[which]
    return numbers, kinds


def kinds_of(numbers: Array) -> Kinds:
    """MISSING where they are NaN, and else NUMBER, which is one more."""
    return np.int8(MISSING) + ~np.isnan(numbers)


def is_number(cells: pa.Array, decimal: str) -> BoolArray:
    """Which cells are numbers if `decimal` is the decimal mark."""
    return ~np.isnan(_values(_with_point(cells, decimal)))


def decimal_mark(
    cells: pa.Array, separator: str = "", lengths: IntArray | None = None
) -> tuple[str, list[Note]]:
    """The mark that most of the telling cells use, and notes. 1,234 and 1.234 tell nothing.

    `lengths` are those of the rows of a text file, which the cells hold one after another.
    """
    places = np.arange(len(cells))
    if len(cells) > _SAMPLE:
        places = np.sort(np.random.default_rng(0).integers(len(cells), size=_SAMPLE))
    cells = pc.utf8_trim_whitespace(pick(cells, places))
    cells = pc.replace_substring_regex(cells, rf"(\d){UNIT}$|(\d){FLAG}$", r"\1\2")
    # Thousands points come from where the decimal mark is a comma, and the separator is not.
    foreign = separator == ";"
    if lengths is not None and separator != "," and not foreign:
        columns = places - np.repeat(np.cumsum(lengths) - lengths, lengths)[places]
        foreign = _pointed_counts(cells, columns)
    if not foreign and not matches(cells, ",").any():
        return ".", []
    marked = pick(cells, matches(cells, "[,.]"))
    point, comma = is_number(marked, "."), is_number(marked, ",")
    if (comma & ~point).sum() > (point & ~comma).sum():
        return ",", []
    if (point & ~comma).any() or not point.any():
        return ".", []
    example = pick(marked, point)[0].as_py()
    if separator == ",":
        return ".", [ThousandsCommas(example)]
    raise InputError(
        f"The mark in {quoted(example)} could set off decimals or thousands; "
        f"name the decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
    )


def _pointed_counts(cells: pa.Array, columns: IntArray) -> bool:
    """Whether columns mix numbers like 1.234 with various whole numbers below a thousand."""
    pointed = np.isin(columns, columns[matches(cells, r"^[1-9]\d{0,2}\.\d{3}$")])
    small = set(pick(cells, pointed & matches(cells, r"^[1-9]\d{1,2}$")).to_pylist())
    return len(small) > 2 + len(set(columns[pointed]))  # more than headings and codes account for


def _with_point(cells: pa.Array, decimal: str) -> pa.Array:
    """The cells with commas and points exchanged, if the decimal mark is a comma."""
    if decimal == "." or not len(cells):
        return cells
    valid, offsets, data = pa.concat_arrays([cells]).buffers()  # a slice would drag its parent in
    data = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(TEXT, len(cells), [valid, offsets, data])


def _values(cells: pa.Array) -> Array:
    """Values of cells that have a decimal point and any of the usual ornaments."""
    values = np.full(len(cells), np.nan)
    hopeful = matches(cells, r"^(\W*(US|R)\W)?\W*\d|(?i:inf)")
    hopeful = hopeful & ~matches(cells, r"\d[-/:]\d")  # dates, which would try every pattern below
    cells = pick(cells, hopeful)
    for pattern, replacement in (
        (_SIGNS, ""),
        (r"^[\x{2212}\x{2013}]", "-"),
        (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),  # accountants' negatives
        (r"[eE]\x{2212}|[dD]-", "e-"),
        (r"[dD]\+", "e+"),  # Fortran's exponents
    ):
        if matches(cells, pattern).any():
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    valid = matches(cells, _NUMBER)
    bare = pc.replace_substring_regex(pick(cells, valid), rf"{_GROUP}|^\+", "")
    values[np.flatnonzero(hopeful)[valid]] = to_numpy(bare.cast(pa.float64()))
    return values
