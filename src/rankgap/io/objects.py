"""Data in memory as a Table."""

import sys
from typing import Any

import numpy as np

from rankgap.errors import InputError, option
from rankgap.io.genomics import anndata_table
from rankgap.io.selection import Codes, Columns, choose_columns, mark_missing, split_codes
from rankgap.io.stored import Stored, is_a, matrix_of
from rankgap.io.table import Table, checked


def as_table(
    data: Any, *, columns: Columns | None = None, missing: Codes = (), layer: str | None = None
) -> Table:
    """Make a Table of an array, nested list, sparse matrix, DataFrame, AnnData or Dask array.

    Parameters
    ----------
    data : array_like, sparse matrix, DataFrame, AnnData, Dask array or Table
        Observations in rows.
    columns, missing
        As for `read_table`. They apply to a Table too.
    layer : str, optional
        The layer of an AnnData object to read, in place of its `X`.

    Returns
    -------
    Table
        What `estimate` and the other functions take as their data.

    Examples
    --------
    >>> import rankgap
    >>> rankgap.as_table([[1, -99], [3, 4]], missing=-99).values
    array([[ 1., nan],
           [ 3.,  4.]])
    """
    if is_a(data, "anndata", "AnnData"):
        data = anndata_table(data, layer)
    elif layer is not None:
        raise InputError(f"The data are not an AnnData object; leave out {option('layer')}.")
    if (frame := as_frame(data)) is not None:
        from rankgap.io.frames import frame_table

        return mark_missing(frame_table(frame, columns=columns, missing=missing), missing)
    if not isinstance(data, Table):
        data, sparse = matrix_of(data), sys.modules.get("scipy.sparse")
        if not (isinstance(data, np.memmap | Stored) or (sparse and sparse.issparse(data))):
            data = _array(data, split_codes(missing)[1])
        data = Table(checked(data))
    return mark_missing(choose_columns(data, columns), missing)


def as_frame(data: Any) -> Any:
    """A pandas, polars or Arrow table as a pandas DataFrame, and None for anything else."""
    if is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if is_a(data, "polars", "DataFrame") or is_a(data, "pyarrow", "Table"):
        return data.to_pandas()
    return data if is_a(data, "pandas", "DataFrame") else None


def _array(data: Any, missing: list[str]) -> np.ndarray:
    try:
        # `numpy.asarray` would drop the masks of a list's rows.
        masked = isinstance(data, list | tuple) and any(map(np.ma.isMaskedArray, data))
        data = np.ma.stack(data) if masked else data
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
        if missing:
            words = np.strings.lower(np.strings.strip(array.astype(str)))
            array = np.where(np.isin(words, missing), np.nan, array.astype(object))
        try:
            return array.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The data are not all real numbers ({error}); correct that cell, name the word in "
                f"{option('missing')}, or pass a DataFrame to have label columns set aside."
            ) from None
    return array
