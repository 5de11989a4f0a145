"""Reading a data file. Its first bytes, not its name, decide the format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rankgap.core.notes import Note
from rankgap.errors import InputError, option
from rankgap.io import arrays, genomics
from rankgap.io.objects import as_frame
from rankgap.io.selection import Codes, Columns, choose_columns, listed, mark_missing
from rankgap.io.separator import named_separator
from rankgap.io.source import Format, Source, open_source
from rankgap.io.table import Table, checked

if TYPE_CHECKING:
    from rankgap.io.grid import Grid

_CELLS = (Format.TEXT, Format.WORKBOOK)
_MATRICES = {
    Format.NPY: arrays.npy_table,
    Format.NPZ: arrays.npz_table,
    Format.MARKET: arrays.market_table,
    Format.PLINK: genomics.plink_table,
}


def read_table(
    path: str | Path,
    *,
    transpose: bool = False,
    square: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    drop: Columns = (),
    sheet: str | None = None,
    columns: Columns | None = None,
    missing: Codes = (),
    sep: str | None = None,
    layer: str | None = None,
) -> Table:
    """Read a table from a file, leaving out titles, footnotes and columns of labels.

    Parameters
    ----------
    path : str or Path
        Text, a workbook, Parquet, Feather, SPSS, Stata, SAS, `.npy`, `.npz`, Matrix Market,
        `.h5ad`, a 10x folder or `.h5`, or PLINK's `.bed`. "-" is standard input.
    transpose : bool
        Variables are in rows, and the label column names them.
    square : bool
        The file is a covariance or correlation matrix, or a list of eigenvalues. Cells outside a
        triangle come back as NaN, and so does a diagonal that is left out.
    header : bool, optional
        Whether the table's first row holds names. Judged from the file by default.
    decimal : {".", ","}, optional
        Judged from the file by default.
    drop : str or list of str
        Columns of the file to leave out, written as for `columns`.
    sheet : str, optional
        The worksheet, by name or by position from 1, or the member of a zip or `.npz` archive.
    columns : str or list of str, optional
        The columns of the file to keep: names, positions from 1, ranges such as "Q1:Q20" and
        patterns such as "bfi_*". A column that is named by itself is never taken for a label.
    missing : number, str or list of them
        Codes that mark a missing cell, beside the usual ones such as NA.
    sep : str, optional
        What separates the cells of a text file: a character, "tab" or "space".
    layer : str, optional
        The layer of an `.h5ad` file, or "raw". By default X.

    Returns
    -------
    Table
        The numbers, their names and labels, and notes on whatever was left out or recoded.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import rankgap
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "survey.csv")
    ...     _ = path.write_text("name;Q1;Q2;age\\nAda;4;-99;36\\nBo;2;5;41\\n")
    ...     table = rankgap.read_table(path, columns="Q*", missing=-99)
    >>> table.names, table.labels
    (('Q1', 'Q2'), ('Ada', 'Bo'))
    >>> table.values.tolist()
    [[4.0, nan], [2.0, 5.0]]
    """
    if decimal not in (None, ".", ","):
        raise InputError(
            f"{decimal!r} is not a decimal mark; "
            f"pass {option('decimal', ',')} or {option('decimal', '.')}"
        )
    if square and (listed(drop) or columns is not None):
        raise InputError(
            f"{option('drop' if listed(drop) else 'columns')} applies to observations; "
            "remove the variables from the matrix."
        )
    source = open_source(path, None if sheet is None else str(sheet))
    if layer is not None and source.format is not Format.HDF5:
        raise InputError(f"The file is not an .h5ad file; leave out {option('layer')}.")
    if sep is not None and source.format is not Format.TEXT:
        raise InputError(f"The file is not text; leave out {option('sep')}.")

    notes = list(source.notes)
    if source.format in _CELLS:
        grid, commented, said = _grid(source, decimal, sep)
        del source  # the bytes are as large as the table
        notes += said
        if square:
            from rankgap.io.square import square_table

            table, transpose = square_table(grid, commented), False
        else:
            from rankgap.io.layout import find_body
            from rankgap.io.variables import recode, tabulate

            # Answers become numbers first, because the header is found by where the numbers start.
            coding, said = recode(grid, missing)
            body = find_body(grid, header, commented)
            body.notes.extend(said)
            table = tabulate(body, coding, columns, drop, transpose)
    elif source.format in (*_MATRICES, Format.HDF5, Format.TENX):
        table = _matrix_table(source, layer, square)
        table = choose_columns(table, columns, drop)
        transpose &= source.format is not Format.TENX  # its genes are in rows, and already turned
    else:
        from rankgap.io.frames import frame_table
        from rankgap.io.statistical import read_frame

        frame, labelled, said = read_frame(source)
        notes += said
        table = frame_table(
            frame,
            columns=columns,
            drop=drop,
            missing=missing,
            transpose=transpose,
            decimal=decimal,
            labelled=labelled,
        )
    table = mark_missing(replace(table, notes=(*notes, *table.notes)), missing)
    return table.transposed() if transpose else table


def read_columns(source: Any, missing: Sequence[str] = ()) -> dict[str, np.ndarray]:
    """Every column of a file or a frame, as floats or as strings (None where missing).

    The words in `missing`, in lower case, do not keep a column from being numbers.
    """
    from rankgap.io.frames import frame_columns
    from rankgap.io.layout import find_body
    from rankgap.io.marks import read_declared
    from rankgap.io.statistical import read_frame
    from rankgap.io.variables import every_column

    if not isinstance(source, str | Path):
        import pandas as pd

        frame = as_frame(source)
        return frame_columns(pd.DataFrame(source) if frame is None else frame, missing)
    file = open_source(source, None)
    if file.format in _CELLS:
        grid, commented, _ = _grid(file, None, None)
        read_declared(grid, missing)
        return every_column(find_body(grid, None, commented))
    if file.format in (Format.NPY, Format.NPZ):
        values = np.asarray(_matrix_table(file, None, True).values, float)
        return {f"column {j}": column for j, column in enumerate(values.T, 1)}
    frame, labelled, _ = read_frame(file)
    return frame_columns(frame.astype({x: "category" for x in labelled if x in frame}), missing)


def _grid(
    source: Source, decimal: str | None, sep: str | None
) -> tuple["Grid", list[str], list[Note]]:
    """The filled part of a text file or a worksheet, any names in a comment above it, and notes."""
    commented: list[str] = []
    if source.format is Format.WORKBOOK:
        from rankgap.io.workbook import sheet_grid

        with source.reading():
            grid, notes = sheet_grid(source.raw, source.part, decimal)
    else:
        from rankgap.io.text import text_grid

        sep = None if sep is None else named_separator(sep)
        grid, commented, notes = text_grid(source.raw, decimal, sep)
    grid = grid.trimmed()
    if not grid.kinds.size:
        raise InputError("There are no data in the file; check that it is the right one.")
    return grid, commented, notes


def _matrix_table(source: Source, layer: str | None, square: bool) -> Table:
    """A table from a format that holds only numbers, and perhaps their names."""
    with source.reading():
        if source.format is Format.HDF5:
            return genomics.hdf5_table(source, layer)
        if source.format is Format.TENX:
            return genomics.tenx_table(source)
        table = _MATRICES[source.format](source)
    if square and len(table.values.shape) == 1:
        table = replace(table, values=table.values[:, None])
    return replace(table, values=checked(table.values))
