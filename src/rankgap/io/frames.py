"""A pandas DataFrame as a Table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from rankgap.core.notes import Note
from rankgap.core.words import quoted
from rankgap.errors import InputError
from rankgap.io import exports, numerals, scales
from rankgap.io.grid import Grid
from rankgap.io.layout import CODES, Body, under_header
from rankgap.io.notes import MissingCodes, OrderedCategories
from rankgap.io.numerals import NUMBER, WORD
from rankgap.io.selection import Codes, Columns, choose_columns, split_codes, title
from rankgap.io.table import Table, check_shape, checked
from rankgap.io.variables import recode, tabulate

_HEADER_ROWS = 2  # that a survey tool may write under the names


def frame_table(
    frame: pd.DataFrame,
    *,
    columns: Columns | None = None,
    drop: Columns = (),
    missing: Codes = (),
    transpose: bool = False,
    decimal: str | None = None,
    labelled: Iterable[str] = (),
) -> Table:
    """The frame's variables. A frame of one NumPy type with no label column is not copied."""
    check_shape(frame.shape)
    index = None if frame.index.equals(pd.RangeIndex(len(frame))) else frame.index
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in frame.dtypes):
        table = Table(checked(frame.sparse.to_coo()), tuple(_names(frame)), labels=index)
        return choose_columns(table, columns, drop)
    categorical = categories(frame).union(labelled)
    ordered = [
        j
        for j, dtype in enumerate(frame.dtypes)
        if getattr(dtype, "ordered", False) and dtype.categories.dtype.kind not in "biuf"
    ]
    frame, words = frame.copy(deep=False), split_codes(missing)[1]
    gone: Counter[str] = Counter()
    for j in ordered:
        column = frame.iloc[:, j]
        levels = [level for level in column.cat.categories if str(level).lower() not in words]
        declined = scales.non_answers(dict(enumerate(map(str, levels))))
        kept = column.cat.set_categories([x for k, x in enumerate(levels) if k not in declined])
        gone.update(quoted(str(level)) for level in column[kept.isna()].dropna())
        frame.isetitem(j, (kept.cat.codes + 1.0).replace(0, np.nan))
    body = _body(frame, decimal)
    coding, said = recode(body.grid, missing)
    body.notes.extend(said)
    if gone:
        body.notes.append(MissingCodes(tuple(sorted(gone)), gone.total()))
    if ordered:
        body.notes.append(OrderedCategories(tuple(title(body.names, j) for j in ordered)))
    body = _under_header(body, frame)
    body = replace(body, genes=exports.names_genes(str(frame.index.name), frame.index[:5]))
    table = tabulate(body, coding, columns, drop, transpose)
    if table.labels is None if transpose else index is not None:
        rows = frame.index[len(frame) - len(body.grid.lines) :]
        table = replace(table, labels=rows[: len(table.values)])
    return replace(table, categorical=table.categorical | categorical)


def categories(frame: pd.DataFrame) -> frozenset[str]:
    """The names of the columns that are pandas categories."""
    kinds = zip(_names(frame), frame.dtypes, strict=True)
    return frozenset(name for name, dtype in kinds if isinstance(dtype, pd.CategoricalDtype))


def frame_columns(frame: pd.DataFrame, missing: Sequence[str] = ()) -> dict[str, np.ndarray]:
    """Every column, as floats or as strings. Categories are strings, even if they are numbers."""
    columns = {}
    for name, (_, column) in zip(_names(frame), frame.items(), strict=True):
        if missing and column.dtype.kind == "O" and column.dtype != "category":
            declared = column.astype("string").str.strip().str.lower().isin(missing)
            with suppress(TypeError, ValueError):  # numbers may be all that is left
                column = pd.to_numeric(column.mask(declared)) if declared.any() else column
        column = column.infer_objects()
        if column.dtype.kind in "biuf":
            columns[name] = column.to_numpy(float, na_value=np.nan)
        else:
            columns[name] = column.astype("string").to_numpy(object, na_value=None)
    return columns


def _names(frame: pd.DataFrame) -> list[str]:
    names = frame.columns.tolist()
    return [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]


def _body(frame: pd.DataFrame, decimal: str | None) -> Body:
    """The frame's cells. Its numbers stay as they are, and its other columns are read as text."""
    (n, p), names, dtypes = frame.shape, _names(frame), list(frame.dtypes)
    text = [j for j, dtype in enumerate(dtypes) if dtype.kind not in "biuf"]
    for j in text:
        if dtypes[j].kind == "c":
            raise InputError(f"Column {names[j]!r} is complex; take its real part or leave it out.")
    dates = [j for j in text if dtypes[j].kind in "mM" or isinstance(dtypes[j], pd.PeriodDtype)]
    lines, notes, spellings = np.arange(1, n + 1), list[Note](), [""]
    if text:
        written, notes = _written(frame.iloc[:, text], decimal)
        frame, decimal, spellings = frame.copy(deep=False), written.decimal, written.spellings
        frame.isetitem(text, pd.DataFrame(written.numbers, frame.index))
    # Only pandas' own types need a stand-in for NA, and naming one costs a copy.
    plain = all(isinstance(own, np.dtype) for own in set(frame.dtypes))
    blank = {} if plain else {"na_value": np.nan}
    dtypes = [_numpy_type(dtype) for dtype in dtypes]
    numbers = frame.to_numpy(np.result_type(*set(dtypes)), copy=bool(text), **blank)
    kinds, spelled = np.broadcast_to(np.int8(NUMBER), (n, p)), np.zeros((n, p), np.int32, "F")
    if text:
        kinds = numerals.kinds_of(numbers)
        kinds[:, text], spelled[:, text] = written.kinds, written.spelled
    grid = Grid(numbers, kinds, spelled, spellings, np.full(n, p), lines, decimal or ".", "row")
    return Body(grid, names, notes, dates=dates, dtypes=dtypes)


def _written(frame: pd.DataFrame, decimal: str | None) -> tuple[Grid, list[Note]]:
    rows, notes = frame.astype("string").to_numpy(object, na_value="").tolist(), list[Note]()
    if decimal is None:
        decimal, notes = numerals.decimal_mark(rows, ",")
    return Grid.of(dict(enumerate(rows, 1)), decimal, "row"), notes


def _numpy_type(dtype: object) -> np.dtype:
    """The type that a column's numbers need."""
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return dtype
    return np.dtype(np.float32 if str(dtype).lower() in ("float32", "float[pyarrow]") else float)


def _under_header(body: Body, frame: pd.DataFrame) -> Body:
    """Without the further header rows that `pandas.read_csv` takes for observations."""
    grid, starts = body.grid, dict[int, str]()
    names = [("" if name.startswith("Unnamed: ") else name) for name in body.names or ()]
    for i in range(len(frame) - 1):
        found = [s for s in (str(frame.iat[i, 0]), str(frame.index[i])) if CODES.fullmatch(s)]
        worded = i < _HEADER_ROWS and WORD in grid.kinds[i] and NUMBER not in grid.kinds[i]
        if not (found or (worded and _over_numbers(grid, i) and exports.survey_columns(names))):
            break
        starts[i] = found[0] if found else ""
    if not starts:
        return body
    transforms, notes = under_header(grid, starts)
    return replace(
        body,
        grid=grid.rows(slice(len(starts), None)),
        names=exports.item_names(names, grid.row(0)),
        notes=body.notes + notes,
        transforms=transforms,
    )


def _over_numbers(grid: Grid, i: int) -> bool:
    """Whether a row has words in columns of numbers, as a question's text does."""
    return WORD in grid.kinds[i, grid.kinds[_HEADER_ROWS:].max(axis=0, initial=0) == NUMBER]
