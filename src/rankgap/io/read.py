"""Reading a data file. Its first bytes, not its name, decide the format."""

import gzip
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rankgap.errors import InputError
from rankgap.io.limits import check_bytes, check_cells
from rankgap.io.objects import as_table
from rankgap.io.table import Table

_NPY, _GZIP, _PARQUET, _MARKET = b"\x93NUMPY", b"\x1f\x8b", b"PAR1", b"%%matrixmarket"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: str | Path,
    *,
    transpose: bool = False,
    square: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    drop: Sequence[str] = (),
    sheet: str | None = None,
    columns: str | Sequence[str] | None = None,
    missing: Sequence[float | str] = (),
    sep: str | None = None,
    layer: str | None = None,
) -> Table:
    """Read a table from a file, or from standard input if `path` is "-".

    transpose: variables are in rows, and the label column names them.
    square: the file is a covariance or correlation matrix, or a list of eigenvalues. Cells
        outside a triangle come back as NaN, and so does a diagonal that is left out.
    header: whether the table's first row holds names. Judged from the file by default.
    decimal: "." or ",". Judged from the file by default.
    drop: columns of the file to leave out, each by name or by position from 1.
    sheet: the worksheet, by name or by position from 1.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"{decimal!r} is not a decimal mark; pass --decimal , or --decimal .")
    drop = [drop] if isinstance(drop, str) else drop
    if square and drop:
        raise InputError("--drop applies to observations; remove the variable from the matrix.")
    raw = _contents(path)
    if sheet is not None and not (isinstance(raw, bytes) and raw.startswith(_WORKBOOKS)):
        raise InputError("The file is not a workbook; leave out --sheet.")
    if isinstance(raw, Path) or raw.startswith(_NPY):
        return _bare(_npy(raw), transpose, square, drop)
    if raw[: len(_MARKET)].lower() == _MARKET:
        return _bare(_matrix_market(raw), transpose, square, drop)
    if raw.startswith(_PARQUET) and b"\0" in raw:  # a header may begin with the gene PAR1
        from rankgap.io.frames import frame_table

        remedy = "leave the column out with --drop"
        frame = _parquet(raw)
        return frame_table(frame, drop=drop, transpose=transpose, decimal=decimal, remedy=remedy)

    from rankgap.io.layout import data_table
    from rankgap.io.square import square_table
    from rankgap.io.text import text_grid

    commented: list[str] = []
    if raw.startswith(_WORKBOOKS):
        from rankgap.io.workbook import sheet_grid

        with _reading("workbook"):
            grid, notes = sheet_grid(raw, sheet, decimal)
    else:
        grid, commented, notes = text_grid(raw, decimal)
    del raw
    grid = grid.trimmed()
    if not grid.kinds.size:
        raise InputError("There are no data in the file; check that it is the right one.")
    if square:
        table = square_table(grid, commented)
    else:
        table = data_table(grid, header=header, drop=drop, transpose=transpose, commented=commented)
    return as_table(replace(table, notes=(*notes, *table.notes)), columns=columns, missing=missing)


def read_columns(source: Any) -> dict[str, np.ndarray]:
    """Every column of a file or a frame, as floats or as strings (None where missing)."""
    import pandas as pd

    frame = pd.read_csv(source) if isinstance(source, str | Path) else pd.DataFrame(source)
    return {
        str(name): column.to_numpy(float if column.dtype.kind in "biuf" else object, na_value=None)
        for name, column in frame.items()
    }


def _contents(path: str | Path) -> bytes | Path:
    """The decompressed bytes, or the path itself if the file can be memory-mapped."""
    try:
        if str(path) == "-":
            raw = _drain(sys.stdin.buffer)
        else:
            path = Path(path)
            with path.open("rb") as file:
                if path.is_file() and file.peek(len(_NPY)).startswith(_NPY):
                    return path
                check_bytes(path.stat().st_size)
                raw = file.read() if path.is_file() else _drain(file)
    except OSError as error:
        raise InputError(
            f"Cannot read {str(path)!r} ({error.strerror}); give the path of a data file."
        ) from None
    if raw.startswith(_GZIP):
        with _reading("gzip file"), gzip.open(io.BytesIO(raw)) as unpacked:
            raw = _drain(unpacked)
    if not raw:
        source = "Standard input" if str(path) == "-" else repr(str(path))
        raise InputError(f"{source} is empty; give a table of numbers.")
    return raw


def _drain(stream: Any) -> bytes:
    """All of a stream whose size is not known beforehand."""
    held = io.BytesIO()
    while chunk := stream.read(2**24):
        check_bytes(held.tell() + len(chunk))
        held.write(chunk)
    return held.getvalue()


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into one line."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:120].rstrip(".")
        raise InputError(
            f"The file is not a readable {kind} ({cause}); copy or save it again."
        ) from None


def _npy(source: bytes | Path) -> np.ndarray:
    with _reading(".npy array of numbers"):
        if isinstance(source, Path):
            return np.load(source, mmap_mode="r", allow_pickle=False)
        return np.load(io.BytesIO(source), allow_pickle=False)


def _matrix_market(raw: bytes) -> Any:
    from scipy.io import mminfo, mmread

    with _reading("Matrix Market file"):
        rows, columns, entries, *_ = mminfo(io.BytesIO(raw))
        check_cells(max(rows, columns, entries))
        if entries > len(raw):
            raise ValueError(f"its header promises {entries:,} entries in {len(raw):,} bytes")
        return mmread(io.BytesIO(raw))


def _parquet(raw: bytes) -> Any:
    from pyarrow import BufferReader, parquet

    with _reading("Parquet file"):
        file = parquet.ParquetFile(BufferReader(raw))
        check_cells(file.metadata.num_rows * file.metadata.num_columns)
        return file.read().to_pandas()


def _bare(matrix: Any, transpose: bool, square: bool, drop: Sequence[str]) -> Table:
    """A table from a format that holds only numbers."""
    if drop:
        raise InputError("This format has no label columns; leave out --drop.")
    if square and matrix.ndim == 1:
        matrix = matrix[:, None]
    values = as_table(matrix).values
    return Table(values.T if transpose else values)
