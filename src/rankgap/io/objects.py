"""Data in memory as a Table."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rankgap.errors import InputError
from rankgap.io.table import Table, check_shape


def as_table(
    data: Any, *, columns: str | Sequence[str] | None = None, missing: Sequence[float | str] = ()
) -> Table:
    """Make a Table of an array, masked array, nested list, sparse matrix or DataFrame."""
    table = _table(data)
    if columns is not None:
        names = table.names or ()
        keep = [names.index(name) for name in columns]
        table = replace(table, values=table.values[:, keep], names=tuple(columns))
    if codes := [float(code) for code in missing if str(code)[-1].isdigit()]:
        table = replace(table, values=np.where(np.isin(table.values, codes), np.nan, table.values))
    return table


def _table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    # An object cannot come from a package that has not been imported.
    pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
    if pandas and isinstance(data, pandas.DataFrame):
        from rankgap.io.frames import frame_table

        return frame_table(data)
    if not (isinstance(data, np.memmap) or (sparse and sparse.issparse(data))):
        data = _array(data)
    check_shape(data.shape)
    if data.dtype.kind == "c":
        raise InputError("The data are complex numbers; pass their real parts or magnitudes.")
    if data.dtype.kind not in "biuf":
        raise InputError(f"The data are of type {data.dtype}; pass real numbers or a DataFrame.")
    return Table(data)


def _array(data: Any) -> np.ndarray:
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("The rows differ in length; pad the short ones with NaN.") from None
    if array.ndim == 0:
        raise InputError(
            f"The data are a single {type(data).__name__}; "
            "pass a 2-D array, a DataFrame, a sparse matrix or rankgap.read_table(path)."
        )
    if np.ma.is_masked(data) and array.dtype.kind in "biufO":
        array = np.where(data.mask, np.nan, array)
    if array.ndim == 2 and array.dtype.kind in "OUS":
        try:
            return array.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The data are not all real numbers ({error}); "
                "correct that cell, or pass a DataFrame to have label columns set aside."
            ) from None
    return array
