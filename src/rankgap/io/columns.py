"""Which columns are variables, and which only label the rows."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from rankgap.core.arrays import Array, BoolArray
from rankgap.core.words import listing, quoted
from rankgap.errors import InputError
from rankgap.io import numerals
from rankgap.io.grid import NUMBER, WORD, Grid

Names = Sequence[str] | None
Aside = dict[int, str]
"""The columns that are left out, each with what it holds."""

_ANSWERS = (
    *(("yes", "no"), ("true", "false"), ("y", "n"), ("t", "f")),
    *(("ja", "nein"), ("wahr", "falsch"), ("oui", "non"), ("vrai", "faux")),
)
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


def title(names: Names, j: int) -> str:
    """How messages refer to a column."""
    return quoted(names[j]) if names and names[j] else str(j + 1)


def dropped(drop: Sequence[str], names: Names, width: int) -> Aside:
    """The columns that the user asked to leave out, by name or else by position from 1."""
    aside: Aside = {}
    for wanted in drop:
        found = [j for j, name in enumerate(names or ()) if name == wanted]
        if not found and wanted.isdecimal() and 1 <= int(wanted) <= width:
            found = [int(wanted) - 1]
        if not found:
            known = listing([title(names, j) for j in range(width)])
            raise InputError(f"There is no column {quoted(wanted)}; give --drop one of {known}.")
        aside |= dict.fromkeys(found, "as asked")
    return aside


def code_answers(grid: Grid) -> BoolArray:
    """Turn columns of yes/no or TRUE/FALSE into 1 and 0, in place, and say which they are."""
    words = grid.kinds == WORD
    half = (grid.kinds >= NUMBER).sum(axis=0) / 2
    coded = np.zeros(len(half), bool)
    i, j = np.nonzero(words & (words.sum(axis=0) > half))
    texts = grid.texts(i, j)
    answers = numerals.among(texts, sum(_ANSWERS, ()))
    i, j, texts = i[answers], j[answers], texts.filter(answers)
    for pair in _ANSWERS if len(i) else ():
        yes, no = (numerals.among(texts, (word,)) for word in pair)
        ayes, noes = (np.bincount(j[side], minlength=len(half)) for side in (yes, no))
        # A lone letter may be something else, such as the F of F and M.
        fits = (ayes + noes > half) & ((len(pair[0]) > 1) | ((ayes > 0) & (noes > 0)))
        hit = (yes | no) & fits[j]
        grid.numbers[i[hit], j[hit]], grid.kinds[i[hit], j[hit]] = yes[hit], NUMBER
        coded |= fits
    return coded


def text_labels(grid: Grid, names: Names, known: Aside, remedy: str) -> Aside:
    """The columns of text. A word among numbers is an error, which ends with `remedy`."""
    aside = {}
    words, counts = grid.kinds == WORD, (grid.kinds == NUMBER).sum(axis=0)
    other = "," if grid.decimal == "." else "."
    for j in np.flatnonzero(words.any(axis=0)).tolist():
        if j in known:
            continue
        rows = np.flatnonzero(words[:, j])
        texts = grid.texts(rows, j)
        example = quoted(texts[0].as_py())
        identifies = bool(names and _role(names[j]) in ("id", "date"))
        where = f"{grid.place(rows[0]).capitalize()}, column {title(names, j)}: {example}"
        if not identifies and numerals.is_number(texts[:20], other).all():
            raise InputError(
                f"{where} is not a number with the decimal mark {grid.decimal!r}; "
                f"use one mark throughout, or {remedy}."
            )
        # Some names are numbers (the gene 7, the ticker 3690), but then the words are many.
        if not identifies and pc.count_distinct(texts).as_py() <= counts[j]:
            raise InputError(f"{where} is not a number; correct or empty the cell, or {remedy}.")
        aside[j] = f"text such as {example}"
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
        with np.errstate(invalid="ignore"):
            suspect = (np.diff(head, axis=0) == 1).all(axis=0) | _calendar(head).all(axis=0)
    aside = {}
    for j in free:
        role = _role(names[j]) if names else None
        if role or suspect[j] or j == free[0]:
            corner = j == 0 and bool(names and re.fullmatch(r"|Unnamed: 0|\.\.\.1", names[0]))
            if kind := _label_kind(values[:, j].astype(float), role, j == free[0], corner):
                aside[j] = kind
    return aside


def report(aside: Aside, coded: BoolArray, names: Names) -> list[str]:
    """Notes on the columns that were set aside or recoded. Some column must be left."""
    shown = listing([f"{title(names, j)} ({aside[j]})" for j in sorted(aside)], 10)
    if len(aside) == len(coded):
        raise InputError(f"No column holds variables: {shown}; code the data as numbers.")
    notes = [f"Set aside column{'s' * (len(aside) > 1)} {shown}."] if aside else []
    if answers := [title(names, j) for j in np.flatnonzero(coded).tolist() if j not in aside]:
        notes.append(f"Read yes/no or true/false as 1/0 in {listing(answers)}.")
    return notes


def naming(aside: Aside) -> int | None:
    """The label column that best names the rows: the first of text, or else the first."""
    labels = [j for j in sorted(aside) if aside[j] != "as asked"]
    return next((j for j in labels if aside[j].startswith("text")), labels[0] if labels else None)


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


def _label_kind(column: Array, role: str | None, first: bool, corner: bool) -> str | None:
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
        return "years" if steps.max() <= 10 and (first or role or steps[0] == 1) else None
    if enough and integers and (steps == 1).all():
        return "running numbers"
    if (enough and _calendar(x).all()) or (role == "date" and (integers or rising)):
        return "dates"
    if role == "year" and (years or (integers and rising)):
        return "years"
    # A panel's clock starts again for each unit.
    if role == "time" and (even or (integers and _cycles(x, steps))):
        return "times"
    levels = len(np.unique(x))
    distinct = integers and levels == len(x)
    # A few levels in no order are ratings, even of an item such as "patient".
    if (role == "id" and integers and (distinct or rising or levels > 11)) or (
        corner and (integers or rising)
    ):
        return "identifiers"
    if role == "count" and first and distinct and rising and np.median(steps) == 1:
        return "running numbers"
    return "groups" if role == "group" and integers else None


def _cycles(x: Array, steps: Array) -> bool:
    """Whether the values count up by one, and only ever fall back to their start."""
    return bool(((steps == 0) | (steps == 1) | (x[1:] == x.min())).all() and np.ptp(x) > 1)
