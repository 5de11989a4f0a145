"""The user's choice of columns and of missing-value codes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from rankgap.core.words import listing, quoted
from rankgap.errors import InputError, option
from rankgap.io.limits import check_cells
from rankgap.io.notes import MissingCodes
from rankgap.io.stored import Stored
from rankgap.io.table import Table, as_slice

Names = Sequence[str] | None
Columns = str | int | Iterable[str | int]
Codes = float | str | Iterable[float | str]


def title(names: Names, j: int) -> str:
    """How messages refer to a column."""
    return quoted(names[j]) if names and names[j] else str(j + 1)


def listed(items: Any) -> list[Any]:
    """One item, or several, as a list."""
    return [] if items is None else [items] if np.isscalar(items) else list(items)


def resolve(wanted: Columns | None, names: Names, width: int, keyword: str) -> dict[int, bool]:
    """The columns meant, each with whether it was singled out, not just in a range or pattern."""
    places: dict[str, list[int]] = {}
    for j, name in enumerate(names if names and listed(wanted) else ()):
        places.setdefault(name, []).append(j)

    def single(word: str) -> list[int]:
        position = word.isdecimal() and 1 <= int(word) <= width
        return places.get(word, [int(word) - 1] if position else [])

    def several(word: str) -> Sequence[int]:
        for mark in re.finditer(r"\s*(:|\.\.|-)\s*", word):
            if (low := single(word[: mark.start()])) and (high := single(word[mark.end() :])):
                return range(min(low + high), max(low + high) + 1)
        pattern = word.replace("[", "[[]")  # LimeSurvey's names hold brackets
        return [j for j, name in enumerate(names or [""] * width) if fnmatchcase(name, pattern)]

    found: dict[int, bool] = {}
    for item in map(str, listed(wanted)):
        for word in [item] if item in places else filter(None, map(str.strip, item.split(","))):
            if not (named := single(word)) and not (swept := several(word)):
                known = listing([title(names, j) for j in range(min(width, 6))], total=width)
                raise InputError(
                    f"There is no column {quoted(word)}; give {option(keyword)} one of {known}."
                )
            found |= dict.fromkeys(named, True) or {j: found.get(j, False) for j in swept}
    return found


def choose_columns(table: Table, columns: Columns | None, drop: Columns = ()) -> Table:
    """Some of a Table's variables. A numeric column that was set aside comes back if named."""
    if columns is None and not listed(drop):
        return table
    wanted = [str(item) for item in listed(columns)]
    words = {word.strip() for item in wanted for word in (item, *item.split(","))}
    if back := [name for name in table.others if name in words - set(table.names or ())]:
        table = _with_others(table, back)
    values, names, p = table.values, table.names, table.values.shape[1]
    chosen = range(p) if columns is None else resolve(wanted, names, p, "columns")
    keep = sorted(set(chosen) - set(resolve(drop, names, p, "drop")))
    if not keep:
        raise InputError(f"No column is left; name at least two in {option('columns')}.")
    if len(keep) == p:
        return table
    others = dict(table.others)
    if isinstance(values, np.ndarray) and names:
        left = sorted(set(range(p)) - set(keep))
        others |= {names[j]: values[:, j].astype(float, copy=False) for j in left}
    if isinstance(values, Stored):
        values = values.subset(keep)
    elif isinstance(values, np.memmap) and not isinstance(as_slice(keep), slice):
        values = Stored.of(values).subset(keep) if Stored.needed(values.nbytes) else values[:, keep]
    else:
        values = (values if isinstance(values, np.ndarray) else values.tocsr())[:, as_slice(keep)]
    return replace(
        table,
        values=values,
        names=tuple(names[j] if names else f"column {j + 1}" for j in keep),
        transforms=table.transforms and tuple(table.transforms[j] for j in keep),
        others=others,
    )


def _with_others(table: Table, back: list[str]) -> Table:
    for name in back:
        if table.others[name].dtype.kind != "f" or not isinstance(table.values, np.ndarray):
            raise InputError(
                f"Column {quoted(name)} is not a variable; leave it out of {option('columns')}."
            )
    return replace(
        table,
        values=np.column_stack([table.values, *(table.others[name] for name in back)]),
        names=(*(table.names or ()), *back),
        transforms=table.transforms and table.transforms + (1,) * len(back),
        others={name: column for name, column in table.others.items() if name not in back},
    )


def split_codes(missing: Codes | None) -> tuple[list[float], list[str]]:
    """The missing-value codes that are numbers, and those that are words, in lower case."""
    numbers, words = [], []
    for code in (str(code).strip() for code in listed(missing)):
        if re.fullmatch(r"[-\d.]+(, ?[-\d.]+)+", code):
            raise InputError(
                f"{quoted(code)} could be one code or several; give {option('missing')} each "
                "code by itself, with a decimal point."
            )
        try:
            numbers.append(float(code))
        except ValueError:
            words.append(code.lower())
    return numbers, words


def mark_missing(table: Table, missing: Codes | None) -> Table:
    """The Table with NaN for these codes. The caller's data are not written to."""
    numbers, words = split_codes(missing)
    if not (numbers or words):
        return table
    others = {name: blanked_column(column, missing) for name, column in table.others.items()}
    values, count = table.values, None
    if isinstance(values, np.memmap) and Stored.needed(values.nbytes):
        values = Stored.of(values)
    if not numbers:
        count = 0
    elif isinstance(values, Stored):
        values = values.then(lambda block: _blanked(block, numbers)[0])
    else:
        values, count = _blanked(values, numbers)
    note = MissingCodes(tuple(f"{code:.10g}" for code in numbers), count)
    notes = table.notes if count == 0 or note in table.notes else (*table.notes, note)
    return replace(table, values=values, others=others, notes=notes)


def blanked_column(column: np.ndarray, missing: Codes | None) -> np.ndarray:
    """A column of floats with NaN for these codes, or one of strings with None."""
    numbers, words = split_codes(missing)
    if column.dtype.kind == "f":
        return np.asarray(_blanked(column, numbers)[0])
    codes = {*words, *(f"{code:.10g}" for code in numbers), *map(str, numbers)}
    return np.where([str(cell).lower() in codes for cell in column], np.array(None), column)


def _blanked(matrix: Any, codes: list[float]) -> tuple[Any, int]:
    """A dense or sparse matrix with NaN for the codes, and how many there were."""
    if not isinstance(matrix, np.ndarray):
        if 0 in codes:
            check_cells(matrix.shape[0] * matrix.shape[1])
            return _blanked(matrix.toarray(), codes)
        matrix = matrix.tocsr()
        data, count = _blanked(matrix.data, codes)
        return type(matrix)((data, matrix.indices, matrix.indptr), matrix.shape), count
    # In single precision, -99.99 is another number than in double.
    with np.errstate(over="ignore"):
        hit = np.isin(matrix, np.array(codes, matrix.dtype if matrix.dtype.kind == "f" else float))
    return (np.where(hit, np.nan, matrix) if hit.any() else matrix), int(hit.sum())
