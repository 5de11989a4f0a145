"""Which columns are variables, and which only label the rows."""

import re

import numpy as np

from rankgap.core.arrays import Array, BoolArray
from rankgap.core.words import quoted
from rankgap.errors import InputError, option
from rankgap.io import numerals
from rankgap.io.grid import Grid
from rankgap.io.notes import Label
from rankgap.io.numerals import NUMBER, WORD
from rankgap.io.selection import Names, title

Aside = dict[int, Label]
"""The columns that are left out, each with what it holds."""

_NAMED = re.compile(
    r"(?P<id>(.*[\W_])?id|id[\W_].*|(?-i:.*[a-z]I[dD])|(sub|subj|case|resp|gene|user|entrez)id"
    r"|(subject|participant|respondent|patient|record|row)([\W_]?(no|nr|num|number|name)s?\.?)?)"
    r"|(?P<count>|#|(?-i:X)|n[or]?\.?|num|number|index|idx|obs|case|sample|code"
    r"|\.\.\.1|unnamed: \d+)"
    r"|(?P<group>group|batch|cluster|cohort|site)"
    r"|(?P<date>(.*[\W_]|sas|cal)?date|datum|datetime|timestamp|yyyy(mm)?(dd)?)"
    r"|(?P<year>year|yr|jahr|ann[eé]e|a[nñ]o)"
    r"|(?P<time>t|time|period|quarter|qtr|month|week|day)",
    re.IGNORECASE,
)
_FEW_ROWS = 10  # below this, a real variable can look like a label by chance


def label_name(name: str) -> bool:
    """Whether a heading is one that label columns usually have."""
    return bool(_NAMED.fullmatch(name)) or name.lower() in ("", "name", "gene", "country", "label")


def identifies(name: str) -> bool:
    """Whether a heading is that of identifiers or dates."""
    return _role(name) in ("id", "date")


def names_dates(name: str) -> bool:
    return _role(name) == "date"


def names_groups(name: str) -> bool:
    """Whether whole numbers that recur under this heading stand for groups, such as batches."""
    return _role(name) in ("id", "group")


def are_few(levels: int, rows: int) -> bool:
    """Whether so many different values in so many rows are groups rather than measurements."""
    return bool(levels <= min(rows / 2, 3 * rows**0.5))


def text_labels(grid: Grid, names: Names, known: Aside) -> Aside:
    """The columns of text. A word among numbers is an error."""
    aside = {}
    other = "," if grid.decimal == "." else "."
    for j in grid.worded():
        if j in known:
            continue
        aside[j] = Label.TEXT
        if names and identifies(names[j]):
            continue
        rows, count = np.flatnonzero(grid.kinds[:, j] == WORD), (grid.kinds[:, j] == NUMBER).sum()
        texts = grid.texts(rows if count else rows[:20], j)
        where = f"{grid.place(rows[0]).capitalize()}, column {title(names, j)}: {quoted(texts[0])}"
        remedy = f"or choose other columns with {option('columns')}"
        if (numerals.parse(texts[:20], other)[1] == NUMBER).all():
            raise InputError(
                f"{where} is not a number with the decimal mark {grid.decimal!r}; "
                f"use one mark throughout, {remedy}."
            )
        # Some names are numbers (the gene 7, the ticker 3690), but then the words are many.
        if len(set(texts)) <= count:
            raise InputError(
                f"{where} is not a number; correct the cell, name the word in "
                f"{option('missing')}, {remedy}."
            )
    return aside


def numeric_labels(values: Array, names: Names, known: Aside) -> Aside:
    """The columns of numbers that count, identify, group or date the rows."""
    n, p = values.shape
    free = [j for j in range(p) if j not in known]
    if len(free) < 2 or n < 2:
        return {}
    head = values[:_FEW_ROWS].astype(float)
    suspect = np.zeros(p, bool)
    if n >= _FEW_ROWS:
        integers = whole(head).all(axis=0)
        head = head[:, integers]
        suspect[integers] = (np.diff(head, axis=0) == 1).all(axis=0) | _calendar(head).all(axis=0)
    aside = {}
    for j in free:
        role = _role(names[j]) if names else None
        if role or suspect[j] or j == free[0]:
            corner = j == 0 and bool(names and re.fullmatch(r"|Unnamed: 0|\.\.\.1", names[0]))
            if kind := _label_kind(values[:, j].astype(float), role, j == free[0], corner):
                aside[j] = kind
    return aside


def ends_in_sums(values: Array) -> bool:
    """Whether the last row holds the sum of most columns, to within rounding."""
    n, p = values.shape
    # In a covariance matrix, so does the row of a total score.
    if n < 5 or (n <= p and np.allclose(values[-1, -n:], values[:, -1])):
        return False
    values = values[:, :: p // 100 + 1]
    above, last = values[:-1], values[-1].astype(float)
    size, usual = np.abs(last), np.fmax.reduce(np.abs(above[:1000].astype(float)))
    # A few small counts add up by chance.
    if np.sum(size > usual) < 2 or (whole(last).all() and size.sum() < 20):
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        sums = above.sum(axis=0, dtype=float, where=np.isfinite(above))
        # A series that doubles ends near its sum too.
        equal = np.abs(last - sums) < size * np.where(size > 3 * usual, 1e-2, 1e-6)
    return bool(np.sum(equal & (size > usual)) >= 2 and 2 * equal.sum() > np.sum(size > 0))


def whole(values: Array) -> BoolArray:
    return np.isfinite(values) & (values == np.round(values))


def _role(name: str) -> str | None:
    match = _NAMED.fullmatch(name)
    return match.lastgroup if match else None


def _calendar(values: Array) -> BoolArray:
    """Which values read as yyyymm or yyyymmdd."""
    values = np.where(whole(values), values, 0)
    daily = values > 1e7
    months = np.where(daily, values // 100, values)
    day, month, year = np.where(daily, values % 100, 1), months % 100, months // 100
    return (abs(year - 1950) <= 150) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)


def _label_kind(column: Array, role: str | None, first: bool, corner: bool) -> Label | None:
    """What a column labels the rows with. Being sorted is never enough."""
    x = column[np.isfinite(column)]
    if len(x) < max(2, 0.9 * len(column)):
        return None
    steps = np.diff(x)
    integers, rising = whole(x).all(), (steps >= 0).all() and x[-1] > x[0]
    even = rising and np.ptp(steps) <= 0.25 * steps.mean()
    years = x.min() >= 1800 and x.max() <= 2100
    enough = len(x) >= (5 if first else _FEW_ROWS) or role is not None or corner
    if enough and years and (even or (integers and rising and first and steps.max() == 1)):
        return Label.YEARS if steps.max() <= 10 and (first or role or steps[0] == 1) else None
    if enough and integers and (steps == 1).all():
        return Label.RUNNING
    if (enough and _calendar(x).all()) or (role == "date" and (integers or rising)):
        return Label.DATES
    if role == "year" and (years or (integers and rising)):
        return Label.YEARS
    # A panel's clock starts again for each unit.
    if role == "time" and (even or (integers and _cycles(x, steps))):
        return Label.TIMES
    levels = len(np.unique(x))
    distinct = integers and levels == len(x)
    runs = 1 < levels == np.count_nonzero(steps) + 1  # a panel lists each unit in turn
    # A few levels in no order are ratings, even of an item such as "patient".
    if (role == "id" and integers and (distinct or rising or runs or levels > 11)) or (
        corner and (integers or rising)
    ):
        return Label.IDENTIFIERS
    if role == "count" and first and distinct and rising and np.median(steps) == 1:
        return Label.RUNNING
    return Label.GROUPS if role == "group" and integers else None


def _cycles(x: Array, steps: Array) -> bool:
    """Whether the values count up by one, and only ever fall back to their start."""
    return bool(((steps == 0) | (steps == 1) | (x[1:] == x.min())).all() and np.ptp(x) > 1)
