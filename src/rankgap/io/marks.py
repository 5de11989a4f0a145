"""Cells that only look like words: marks for missing values, and numbers with units or flags."""

import re
from collections.abc import Sequence

import numpy as np

from rankgap.core.arrays import IntArray
from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.io import numerals
from rankgap.io.grid import Grid
from rankgap.io.notes import DroppedFlags, DroppedUnits, MissingCodes
from rankgap.io.numerals import NUMBER, WORD

_DIGITS = r"[-+\u2212]?\d(?:[\d.,\s]*\d)?"
_GROUPS = 11  # more distinct values than this are measurements, and not doses or times of a design


def read_marks(grid: Grid, missing: Sequence[str]) -> list[Note]:
    """Make the user's words for it missing, and take units and flags off numbers, in place."""
    return [*read_declared(grid, missing), *_units(grid), *_flags(grid)]


def read_declared(grid: Grid, missing: Sequence[str]) -> list[Note]:
    if not missing:
        return []
    i, j = grid.find("(?i)" + "|".join(map(re.escape, missing)))
    grid.put(i, j, np.nan)
    return missing_note(grid, i, j)


def missing_note(grid: Grid, i: IntArray, j: IntArray) -> list[Note]:
    """The note for words that were made missing, if there are any."""
    found = tuple(map(quoted, sorted(set(grid.texts(i, j)))))
    return [MissingCodes(found, len(i))] if found else []


def _units(grid: Grid) -> list[Note]:
    """Columns such as 12.5 kg, 9 kg. Without a space or a fraction, 125A is more likely a name."""
    i, j = grid.find(_DIGITS + numerals.UNIT)
    found: list[str] = []
    for column in np.flatnonzero(np.bincount(j) > _GROUPS).tolist():
        rows = i[j == column]
        texts = set(grid.texts(rows, column))
        units = {re.sub(r".*\d\s?", "", text) for text in texts}
        measured = len(texts) > _GROUPS and any(re.search(r"\d[.,]\d|\d\s", t) for t in texts)
        if measured and len(units) == 1 and 2 * len(rows) > (grid.kinds[:, column] >= NUMBER).sum():
            _strip(grid, rows, np.full(len(rows), column), numerals.UNIT)
            found += units
    return [DroppedUnits(tuple(dict.fromkeys(found)))] if found else []


def _flags(grid: Grid) -> list[Note]:
    """Eurostat's 102.8 p, and its : c for a value that is withheld."""
    i, j = grid.find(f"(:|{_DIGITS}){numerals.FLAG}")
    texts = grid.texts(i, j)
    # A letter after every whole number of its column may be part of a label, such as "3 b".
    if NUMBER not in grid.kinds[1:, np.unique(j)] and not re.search("[.:]", "".join(texts)):
        return []
    _strip(grid, i, j, numerals.FLAG)
    read = np.flatnonzero(grid.kinds[i, j] == NUMBER)
    return [DroppedFlags(len(read), texts[read[0]])] if len(read) else []


def _strip(grid: Grid, i: IntArray, j: IntArray, ending: str) -> None:
    bare = [re.sub(f"{ending}$", "", text).strip() for text in grid.texts(i, j)]
    values, kinds = numerals.parse(bare, grid.decimal)
    read = kinds != WORD
    grid.put(i[read], j[read], values[read])
