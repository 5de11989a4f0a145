"""Putting covariates from a frame or a file of their own in the order of the data's rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rankgap.core.notes import Note
from rankgap.core.rows import Rows
from rankgap.core.words import counted, quoted
from rankgap.errors import InputError
from rankgap.io.labels import names_groups
from rankgap.io.objects import as_frame
from rankgap.io.read import read_columns
from rankgap.io.selection import Codes, blanked_column, split_codes
from rankgap.io.table import Table
from rankgap.prepare.covariate_values import in_days, with_dates_spelled

_UNNAMED = ("", "column 1", "Unnamed: 0")


class RowNames(Note):
    """A column of the covariates that names the rows, and whether the data have those names."""

    name: str
    matched: bool

    def __str__(self) -> str:
        if self.matched:
            return f"Matched the covariates to the rows by {quoted(self.name)}."
        return (
            f"Took {quoted(self.name)} for names of the covariates' rows, and took those rows to "
            "be in the data's order."
        )


@dataclass(frozen=True)
class Given:
    """Columns of floats or of strings as the user has them, and those declared to be levels."""

    columns: Mapping[str, np.ndarray]
    categorical: frozenset[str]
    notes: tuple[Note, ...] = ()


def aligned(source: Any, table: Table, missing: Codes) -> Given:
    """Separate covariates in the order of the table's rows: by their names, if both have some."""
    from rankgap.io.frames import categories

    n, labels = table.values.shape[0], _as_keys([] if table.labels is None else table.labels)
    index, categorical = None, frozenset[str]()
    if not isinstance(source, Path):
        source = _frame(source)
        index, categorical = _as_keys(source.index), categories(source)
        _check_same_order(index, labels, n)
        index = None if index.equals(_as_keys(range(n))) else index
    columns = read_columns(source, split_codes(missing)[1])
    columns = {name: with_dates_spelled(name, x) for name, x in columns.items()}
    keys = [name for name, x in columns.items() if len(set(x)) == len(x)]
    naming = [name for name in keys if _names_rows(name, columns, labels, index is not None)]

    # Beside rows that are only numbered, a count of the rows may be a trend, unless it is unnamed.
    named = len(labels) and not labels.equals(_as_keys(range(n)))
    pairs: list[tuple[str | None, Any, Any]] = [] if index is None else [(None, labels, index)]
    pairs += [(k, labels, columns[k]) for k in keys if named or k in _UNNAMED]
    # A column without repeats that both sides have joins them, whatever its name.
    for k in keys:
        if (ours := column_named(table, k)) is None or len(set(ours)) < len(ours):
            continue
        if k in naming or (ours.dtype.kind == "f" and set(ours) <= set(columns[k])):
            pairs.append((k, _as_keys(ours), columns[k]))
    for name, wanted, own in pairs:
        if (order := _order(wanted, own)) is not None:
            # A variable stays among the covariates, which takes it out of the data.
            stays = len(columns) == 1 or name in (table.names or ())
            columns = {k: x[order] for k, x in columns.items() if k != name or stays}
            notes = [RowNames(name, True)] if name else []
            break
    else:
        # An index of numbers is shuffled by the very sorting that puts the rows in order.
        if index is not None and not all(key.isdecimal() for key in index):
            _check_position(labels, index)
        for name in naming:
            _check_position(labels, _as_keys(columns[name]))
        notes = [RowNames(name, False) for name in naming]
    if wrong := {len(x) for x in columns.values()} - {n}:
        raise InputError(
            f"The covariates have {counted(wrong.pop(), 'row')} and the data have {n:,}; "
            "give one row for each observation."
        )
    columns = {name: _blanked(x, missing) for name, x in columns.items() if name not in naming}
    if not columns:
        raise InputError("The covariates only name the rows; give numbers or categories.")
    return Given(columns, categorical, tuple(notes))


def column_named(table: Table, name: str) -> np.ndarray | None:
    """One of the table's columns, whether it is a variable or not."""
    if name in table.others or not table.names or name not in table.names:
        return table.others.get(name)
    values = table.values.tocsc() if hasattr(table.values, "tocsc") else table.values
    j = table.names.index(name)
    return Rows(values)[:, j : j + 1][:, 0]


def _frame(source: Any) -> Any:
    import pandas as pd

    try:
        frame = pd.DataFrame(source) if (frame := as_frame(source)) is None else frame
    except (TypeError, ValueError):
        raise InputError(
            "The covariates are not a table; give a frame, an array, a file or column names."
        ) from None
    return frame.rename(columns=lambda j: f"covariate {j + 1}" if type(j) is int else j)


def _names_rows(name: str, columns: Mapping[str, np.ndarray], labels: Any, indexed: bool) -> bool:
    """Whether a column without repeats names the rows. Dates do if they lead, and the data's do."""
    column = columns[name]
    if in_days(column) is not None:
        leads = not indexed and len(columns) > 1 and name == next(iter(columns))
        return leads and in_days(labels) is not None
    return column.dtype.kind != "f" or (names_groups(name) and not np.any(column % 1))


def _blanked(column: np.ndarray, missing: Codes) -> np.ndarray:
    """Without the declared codes, except that the 0 of a dummy variable is never one."""
    dummy = column.dtype.kind == "f" and np.isin(column[~np.isnan(column)], (0, 1)).all()
    return column if dummy or not missing else blanked_column(column, missing)


def _order(labels: Any, own: Any) -> Any:
    """The place of each label among the covariates' own, or None if those are other names."""
    if not len(labels):
        return None
    measured, own = own.dtype.kind == "f" and np.any(own % 1), _as_keys(own)
    ways = [(labels, own)]
    if not (measured or labels.isin(own).all()):
        loose = _loose(labels)
        ways += [(loose, _loose(own))] if loose.nunique() == labels.nunique() else []
    orders = [index.get_indexer(wanted) for wanted, index in ways if index.is_unique]
    order = max(orders, key=lambda places: np.sum(places >= 0), default=None)
    if order is None or np.mean(order >= 0) <= 0.5:
        return None
    if (order < 0).any():
        raise InputError(
            f"The covariates have no row named {quoted(labels[order < 0][0])}; add it."
        )
    return order


def _loose(keys: Any) -> Any:
    """Dates in one form, and names without case, punctuation, leading zeros or R's prefix X."""
    if (days := in_days(keys)) is not None:
        return _as_keys(days)
    bare = (re.sub(r"(?<!\d)[\W_]+|[\W_]+(?![\d\W_])", "", key.casefold()) for key in keys)
    bare = (re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]+", " ", key)) for key in bare)
    return _as_keys(re.sub(r"(?<!\d)0+(?=\d)", "", key) for key in bare)


def _check_position(labels: Any, own: Any) -> None:
    """Refuse names on both sides that do not match, unless they show the same order anyway."""
    if _count_rows(labels) or _count_rows(own):
        return
    ours, theirs = _loose(labels), _loose(own)
    if not ours.isin(theirs).any() and not (labels.is_unique and own.is_unique):
        return  # groups, and not names
    if len(labels) == len(own):
        dates = in_days(labels), in_days(own)
        if dates[0] is not None and dates[1] is not None:
            if np.array_equal(np.argsort(dates[0]), np.argsort(dates[1])):
                return
        elif _alike(ours, theirs):
            return
    absent = labels[~ours.isin(theirs)]
    cause = (
        f"have no row named {quoted(absent[0])}, but names such as {quoted(own[0])}"
        if len(absent)
        else "have several rows of one name"
    )
    raise InputError(
        f"The covariates {cause}; name each row as the data do, or give the covariates as an "
        "array, or a file without names, to match them by position."
    )


def _count_rows(labels: Any) -> bool:
    """Whether the labels are only what is left of the rows' numbers, if anything."""
    if not all(label.isdecimal() for label in labels):
        return False
    numbers = [int(label) for label in labels]
    return not numbers or (numbers == sorted(numbers) and numbers[0] <= len(numbers))


def _alike(ours: Any, theirs: Any) -> bool:
    """Whether each name holds its fellow, as s1bam does s1, or a number that only those two do."""
    if all(a in b or b in a for a, b in zip(ours, theirs, strict=True)):
        return True
    numbers = [[tuple(re.findall(r"\d+", name)) for name in side] for side in (ours, theirs)]
    return numbers[0] == numbers[1] and len(set(numbers[0])) == len(ours)


def _check_same_order(index: Any, labels: Any, n: int) -> None:
    """Rows numbered in order on one side and shuffled on the other may go by number or by place."""
    numbers = _as_keys(range(n))
    sides = (index, labels if len(labels) else numbers)
    alike = all(len(side) == n and numbers.isin(side).all() for side in sides)
    if alike and sum(side.equals(numbers) for side in sides) == 1:
        raise InputError(
            "The data and the covariates number their rows in different orders; sort both by "
            "their index, or give the covariates as an array to match them by position."
        )


def _as_keys(labels: Any) -> Any:
    import pandas as pd

    texts = map(str, labels)
    return pd.Index(
        [x.removesuffix(".0") if x[-3:-2].isdigit() else x for x in texts], dtype=object
    )
