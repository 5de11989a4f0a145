"""NumPy's and Matrix Market's files. Arrays of objects are refused, never unpickled."""

import io

import numpy as np

from rankgap.io.limits import check_cells
from rankgap.io.notes import ChosenMember
from rankgap.io.source import Source, member
from rankgap.io.table import Table


def npy_table(source: Source) -> Table:
    return Table(np.load(source.file, mmap_mode="r" if source.path else None, allow_pickle=False))


def npz_table(source: Source) -> Table:
    """SciPy's sparse matrix, the array that the user names, or else the only matrix of numbers."""
    with np.load(source.file, allow_pickle=False) as archive:
        names = archive.files
        if {"format", "data", "shape"} <= set(names):
            from scipy import sparse

            check_cells(int(archive["shape"].max()))
            matrix = sparse.load_npz(source.file)
            if hasattr(matrix, "check_format"):
                matrix.check_format()  # an index out of range would crash the compiled code
            return Table(matrix)
        matrices = [name for name in names if _is_matrix(archive, name)]
        name = member(matrices if matrices and source.part is None else names, source.part)
        return Table(archive[name], notes=(ChosenMember(name, len(names)),) * (len(names) > 1))


def _is_matrix(archive: np.lib.npyio.NpzFile, name: str) -> bool:
    """Judged by the array's header, so that labels saved as objects are never loaded."""
    with archive.zip.open(f"{name}.npy") as file:  # type: ignore[union-attr]
        first = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
        shape, _, dtype = read(file)
    return len(shape) == 2 and min(shape) > 1 and dtype.kind in "biuf"


def market_table(source: Source) -> Table:
    from scipy.io import mminfo, mmread

    raw = source.raw
    rows, columns, entries, *_ = mminfo(io.BytesIO(raw))
    check_cells(max(rows, columns, entries))
    if entries > len(raw):
        raise ValueError(f"its header promises {entries:,} entries in {len(raw):,} bytes")
    return Table(mmread(io.BytesIO(raw)))
