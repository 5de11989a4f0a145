"""A pandas DataFrame as a Table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rankgap.core.notes import Note
from rankgap.errors import InputError
from rankgap.io import answers, exports, numerals
from rankgap.io.arrow import TEXT, strings
from rankgap.io.grid import NUMBER, WORD, Grid
from rankgap.io.layout import CODES, Body, under_header
from rankgap.io.marks import read_marks
from rankgap.io.notes import Label, OrderedCategories
from rankgap.io.selection import Codes, Columns, choose_columns, split_codes, title
from rankgap.io.table import Table, as_slice, check_shape, checked
from rankgap.io.variables import hinting, tabulate

_HEADER_ROWS = 2  # that a survey tool may write under the names


def frame_table(
    frame: pd.DataFrame,
    *,
    columns: Columns | None = None,
    drop: Columns = (),
    missing: Codes = (),
    transpose: bool = False,
    decimal: str | None = None,
) -> Table:
    """The frame's variables. A frame of one NumPy type with no label column is not copied."""
    check_shape(frame.shape)
    index = None if frame.index.equals(pd.RangeIndex(len(frame))) else frame.index
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in frame.dtypes):
        table = Table(checked(frame.sparse.to_coo()), tuple(_names(frame)), labels=index)
        return choose_columns(table, columns, drop)
    ordered = [
        j
        for j, dtype in enumerate(frame.dtypes)
        if getattr(dtype, "ordered", False) and dtype.categories.dtype.kind not in "biuf"
    ]
    frame, words = frame.copy(deep=False), split_codes(missing)[1]
    for j in ordered:
        column = frame.iloc[:, j]
        unused = [level for level in column.cat.categories if str(level).lower() in words]
        frame.isetitem(j, (column.cat.remove_categories(unused).cat.codes + 1.0).replace(0, np.nan))
    body, coding = _body(frame, decimal), {}
    if len(body.grid.spellings) > 1:
        body.notes.extend(read_marks(body.grid, words))
        coding = answers.code_answers(body.grid)
    if ordered:
        body.notes.append(OrderedCategories(tuple(title(body.names, j) for j in ordered)))
    body = _under_header(body, frame)
    table = tabulate(body, coding, columns, drop, transpose)
    if table.labels is None if transpose else index is not None:
        table = replace(table, labels=frame.index[len(frame) - len(body.grid.lines) :])
    if index is not None and not transpose and exports.names_genes(str(index.name), index[:5]):
        table = hinting(table)
    return table


def frame_columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Every column, as floats or as strings. Categories are strings, even if they are numbers."""
    columns = {}
    for name, (_, column) in zip(_names(frame), frame.items(), strict=True):
        if column.dtype.kind in "biuf":
            columns[name] = column.to_numpy(float, na_value=np.nan)
        else:
            column = column.infer_objects()
            numeric = column.dtype.kind in "biuf"
            columns[name] = (
                column.to_numpy(float)
                if numeric
                else column.astype("string").to_numpy(object, na_value=None)
            )
    return columns


def _names(frame: pd.DataFrame) -> list[str]:
    return [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]


def _body(frame: pd.DataFrame, decimal: str | None) -> Body:
    (n, p), names, dtypes = frame.shape, _names(frame), list(frame.dtypes)
    for j, dtype in enumerate(dtypes):
        if dtype.kind == "c":
            raise InputError(f"Column {names[j]!r} is complex; take its real part or leave it out.")
    text = [j for j, dtype in enumerate(dtypes) if dtype.kind not in "biuf"]
    dates = [j for j in text if dtypes[j].kind in "mM" or isinstance(dtypes[j], pd.PeriodDtype)]
    dtypes = [_numpy_type(dtype) for dtype in dtypes]
    lengths, lines, notes = np.full(n, p), np.arange(1, n + 1), list[Note]()
    if text:
        written = [frame.iloc[:, j].astype("string").fillna("") for j in text]
        cells = pa.array(np.column_stack(written).ravel(), TEXT)
        if decimal is None:
            decimal, notes = numerals.decimal_mark(cells, ",")
        grid = Grid.parse(cells, np.full(n, len(text)), lines, decimal, "row").spread(text, p)
        rest = np.setdiff1d(np.arange(p), text)
        grid.put(slice(None), as_slice(rest), frame.iloc[:, rest].to_numpy(float, na_value=np.nan))
    else:
        dtype = np.result_type(*set(dtypes))
        plain = all(isinstance(own, np.dtype) for own in set(frame.dtypes))
        numbers = frame.to_numpy(dtype) if plain else frame.to_numpy(dtype, na_value=np.nan)
        kinds = np.broadcast_to(np.int8(NUMBER), (n, p))
        spelled = np.broadcast_to(np.int32(0), (n, p))
        grid = Grid(numbers, kinds, spelled, strings([""]), lengths, lines, ".", "row")
    return Body(grid, names, notes, aside=dict.fromkeys(dates, Label.DATES), dtypes=dtypes)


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
