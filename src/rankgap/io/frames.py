"""A pandas DataFrame as a Table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rankgap.core.arrays import IntArray
from rankgap.core.words import listing
from rankgap.errors import InputError
from rankgap.io import columns, numerals
from rankgap.io.grid import Grid
from rankgap.io.layout import CODES
from rankgap.io.table import Table, check_shape


def frame_table(
    frame: pd.DataFrame,
    *,
    drop: Sequence[str] = (),
    transpose: bool = False,
    decimal: str | None = None,
    remedy: str = "drop the column",
) -> Table:
    """The frame's variables. A frame of one NumPy type with no label column is not copied."""
    check_shape(frame.shape)
    names = [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    aside = columns.dropped(drop, names, len(names))
    dtypes = list(frame.dtypes)
    if not (aside or transpose) and all(_sparse_zeros(dtype) for dtype in dtypes):
        return Table(frame.sparse.to_coo(), tuple(names))

    notes, rows = [], np.arange(1, len(frame) + 1)
    while len(rows) > 1 and CODES.fullmatch(corner := str(frame.iat[0, 0])):
        notes.append(f"Skipped row {rows[0]} ({corner!r}): units or codes, not an observation.")
        frame, rows = frame.iloc[1:], rows[1:]

    text, ranked, numeric = [], [], frame.copy(deep=False)
    for j, dtype in enumerate(dtypes):
        if j in aside or dtype.kind in "biuf":
            continue
        if dtype.kind == "c":
            raise InputError(f"Column {names[j]!r} is complex; take its real part or {remedy}.")
        if dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
            aside[j] = "dates"
        elif getattr(dtype, "ordered", False) and dtype.categories.dtype.kind not in "biuf":
            ranked.append(columns.title(names, j))
            numeric.isetitem(j, (frame.iloc[:, j].cat.codes + 1.0).replace(0, np.nan))
        else:
            text.append(j)
    if ranked:
        notes.append(f"Numbered the ordered categories of {listing(ranked)} from 1.")
    coded = np.zeros(len(names), bool)
    if text:
        grid = _grid(frame.iloc[:, text], rows, decimal, notes)
        coded[text] = columns.code_answers(grid)
        labels = columns.text_labels(grid, [names[j] for j in text], {}, remedy)
        aside |= {text[k]: kind for k, kind in labels.items()}
        numeric.isetitem(text, pd.DataFrame(grid.numbers, index=frame.index))

    keep = [j for j in range(len(names)) if j not in aside]
    values = _values(numeric.iloc[:, keep] if aside else numeric)
    found = columns.numeric_labels(values, [names[j] for j in keep], {})
    if found:
        aside |= {keep[k]: kind for k, kind in found.items()}
        keep = [j for j in keep if j not in aside]
        values = _values(numeric.iloc[:, keep])  # the labels may have widened the type
    notes += columns.report(aside, coded, names)
    if not transpose:
        return Table(values, tuple(names[j] for j in keep), tuple(notes))
    label = columns.naming(aside)
    labelling = frame.index if label is None else frame.iloc[:, label]
    return Table(values.T, tuple(map(str, labelling)), tuple(notes))


def _sparse_zeros(dtype: object) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0


def _grid(frame: pd.DataFrame, rows: IntArray, decimal: str | None, notes: list[str]) -> Grid:
    n, p = frame.shape
    flat = pd.Series(frame.to_numpy(dtype=object).ravel(), dtype=object)
    cells = pc.utf8_trim_whitespace(pa.array(flat.where(flat.notna(), "").map(str), numerals.TEXT))
    if decimal is None:
        decimal, said = numerals.decimal_mark(cells, ",")
        notes += said
    return Grid.parse(cells, np.full(n, p), rows, decimal, "row")


def _values(frame: pd.DataFrame) -> np.ndarray:
    dtypes = set(frame.dtypes)
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return np.asarray(frame.to_numpy(dtype=np.result_type(bool, *dtypes)))
    single = all(str(dtype).lower() in ("float32", "float[pyarrow]") for dtype in dtypes)
    return np.asarray(frame.to_numpy(dtype=np.float32 if single else float, na_value=np.nan))
