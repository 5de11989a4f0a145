"""What a covariate's values stand for: amounts, levels, dates, or cells that are missing."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rankgap.core.arrays import Array, is_whole
from rankgap.core.notes import Note
from rankgap.io.labels import are_few, names_dates, names_groups
from rankgap.io.table import Table
from rankgap.prepare.cells import Cells
from rankgap.prepare.codes import without_codes

_BATCHES = re.compile(
    r"(?i)(.*batch|(.*[\W_])?(plate|lane|run|site|cent(er|re)|cohort|region|group|cluster))"
    r"[\W_]?(no|nr|num|number|code)?\.?"
)
_YEAR = r"(18|19|20)\d\d"
_DATE_FORMATS = {
    rf"{_YEAR}([-/]\d\d?.*|\d{{4}})": ("ISO8601",),
    rf"\d\d?/\d\d?/{_YEAR}": ("%m/%d/%Y", "%d/%m/%Y"),
    rf"\d\d?\.\d\d?\.{_YEAR}": ("%d.%m.%Y",),
    rf"\d\d? [A-Za-z]{{3}} {_YEAR}": ("%d %b %Y",),
}


def are_groups(name: str, column: np.ndarray) -> bool:
    """Whether these are numbered groups, such as the reader sets aside under `batch`."""
    if column.dtype.kind != "f":
        return False
    seen = column[~np.isnan(column)]
    count = len(np.unique(seen))
    named = names_groups(name) or (bool(_BATCHES.fullmatch(name)) and are_few(count, len(seen)))
    return named and bool(is_whole(seen).all()) and count < len(seen)


def without_guessed_codes(
    name: str, column: np.ndarray, levels: bool, *, refuse: bool
) -> tuple[np.ndarray, tuple[Note, ...]]:
    """With NaN for a code such as -99, judged as in the data, and the note that names it."""
    if column.dtype.kind != "f":
        return column, ()
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    # There may be a batch 99. Doses of 1, 2, 4 and 8 are no scale that a code could lie off,
    # and a day 7 that has its share of the rows is part of the design.
    doses = np.isin(values, range(10)).all() and (np.diff(values[values < 7]) > 1).any()
    balanced = np.all((np.abs(values) < 10) & (2 * len(counts) * counts >= counts.sum()))
    if doses or balanced or (levels and (values >= 0).all()):
        return column, ()
    pair = Table(np.column_stack([column, column]), (name, name))  # the least that is a table
    cells = without_codes(Cells.of(pair).keeping_columns(np.arange(1)), refuse=refuse)
    return cells.rows[:, :1][:, 0], cells.notes


def as_levels(column: np.ndarray) -> np.ndarray:
    """Numbers as strings, with None where missing."""
    if column.dtype.kind != "f":
        return column
    return np.where(np.isnan(column), np.array(None), column.astype(str))


def with_dates_spelled(name: str, column: np.ndarray) -> np.ndarray:
    """A spreadsheet's day numbers under a heading such as `date`, as the dates they stand for."""
    if column.dtype.kind != "f" or not names_dates(name):
        return column
    absent = np.isnan(column)
    if not np.all(absent | (is_whole(column) & (column > 25_000) & (column < 75_000))):
        return column
    dates = np.datetime64("1899-12-30") + np.where(absent, 0, column).astype(int)
    return np.where(absent, np.array(None), dates.astype(str))


def as_slope_or_batches(column: np.ndarray) -> np.ndarray:
    """Dates as a number of days, or as levels if they are few. Other columns stay as they are."""
    if (times := in_days(column)) is None:
        return column
    seen = times[~np.isnan(times)]
    if are_few(len(np.unique(seen)), len(seen)):
        return as_levels(times)
    # Times within working hours on a few days are runs too, unlike a clock that never stops.
    days = np.unique(np.floor(seen))
    runs = len(days) > 1 and are_few(len(days), len(seen)) and np.ptp(seen % 1) <= 0.5
    return as_levels(np.floor(times)) if runs else times


def in_days(column: Sequence[Any] | np.ndarray) -> Array | None:
    """Durations, or dates since 1970, if all the cells are such and read in only one way."""

    def text(cell: Any) -> str | None:
        return None if cell is None or cell != cell else str(cell).removesuffix(".0")

    first = next(filter(None, map(text, column)), "")
    formats = [f for form, own in _DATE_FORMATS.items() if re.fullmatch(form, first) for f in own]
    if not (formats or re.match(r"-?\d+ days\b", first)):
        return None
    import pandas as pd

    texts = pd.Series([*map(text, column)])
    if not formats:
        days = pd.to_timedelta(texts, errors="coerce") / pd.Timedelta(days=1)
        return np.asarray(days, float) if days.count() == texts.count() else None
    readings = [pd.to_datetime(texts, format=f, errors="coerce", utc=True) for f in formats]
    readings = [dates for dates in readings if dates.count() == texts.count()]
    if len(readings) > 1:  # 1/2/1959 is the first of a month if every other date is
        readings = [dates for dates in readings if dates.dt.day.nunique() == 1]
    if not readings:
        return None
    return np.asarray((readings[0] - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1), float)
