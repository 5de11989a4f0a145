"""A user's data as numbers, with the names of the variables and notes on what was left out."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankgap.errors import InputError


@dataclass(frozen=True)
class Table:
    """Observations in rows and variables in columns.

    `values` is a 2-D array with NaN for missing cells, a read-only memory map or a SciPy sparse
    matrix. It may share memory with the caller's data, so it must not be written to.
    """

    values: Any
    names: tuple[str, ...] | None = None
    notes: tuple[Any, ...] = ()
    labels: Any = None
    """What names or dates the rows, as a sequence or a pandas index; None if nothing does."""
    transforms: tuple[int, ...] | None = None
    """FRED's transformation code for each column, where the file has that row."""
    others: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The named columns that are not variables, as floats or as strings (None where missing)."""


def as_table(data: Any) -> Table:
    """Make a Table of an array, masked array, nested list, sparse matrix or DataFrame."""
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


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse anything but a matrix with at least one cell."""
    if 0 in shape:
        raise InputError(f"The data are empty (shape {shape}); pass at least one row and column.")
    if len(shape) != 2:
        raise InputError(
            f"The data are {len(shape)}-dimensional (shape {shape}); "
            "pass a 2-D table with observations in rows and variables in columns."
        )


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
