"""How large a data file's matrix is, from its header alone, for a job's memory request."""

import gzip
import math
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np

from rankgap.io.limits import MAX_SIDE

COPIES = 8  # of the file's size, while it is parsed
PACKING = 5  # about what gzip achieves on numbers
HEAD = 2**22  # bytes


def bounds_of(path: Path) -> tuple[int, int]:
    """The bytes held while reading, and the matrix's smaller side."""
    path = next(path.glob("*matrix.mtx*"), path) if path.is_dir() else path
    size = path.stat().st_size * (PACKING if path.suffix in (".gz", ".bz2", ".xz", ".zip") else 1)
    n = p = math.isqrt(size // 2)  # the worst case for a dense file
    with suppress(Exception):  # the job itself will say what is wrong with the file
        n, p = _shape(path, size)
    if path.suffix in (".parquet", ".npz", ".h5ad", ".h5", ".bed"):
        size = min(size * PACKING, max(size, 2 * n * p))
    return COPIES * size, min(n, p, MAX_SIDE)


def _shape(path: Path, size: int) -> tuple[int, ...]:
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            if "shape.npy" in archive.namelist():  # SciPy's sparse format
                return tuple(map(int, np.load(archive.open("shape.npy"))))
            return _npy_shape(archive.open(max(archive.infolist(), key=lambda m: m.file_size)))
    if path.suffix in (".parquet", ".pq"):
        from pyarrow.parquet import read_metadata

        metadata = read_metadata(path)
        return metadata.num_rows, metadata.num_columns
    if path.suffix in (".h5ad", ".h5"):
        import h5py

        with h5py.File(path) as file:
            if "X" not in file:  # 10x's format
                return tuple(map(int, next(iter(file.values()))["shape"]))
            return tuple(map(int, file["X"].attrs.get("shape", getattr(file["X"], "shape", ()))))
    if path.suffix == ".bed":
        rows = path.with_suffix(".fam").read_bytes().count(b"\n")
        return rows, 4 * size // rows
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        if path.suffix == ".npy":
            return _npy_shape(file)  # type: ignore[arg-type]
        return _text_shape(file.read(HEAD), size)


def _npy_shape(file: IO[bytes]) -> tuple[int, ...]:
    first = np.lib.format.read_magic(file) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    return read(file)[0]


def _text_shape(head: bytes, size: int) -> tuple[int, int]:
    if b"\0" in head:
        raise ValueError("not text")
    lines = head.splitlines()
    if head[:14].lower() == b"%%matrixmarket":
        n, p = next(line for line in lines if line.strip() and line[:1] != b"%").split()[:2]
        return int(n), int(p)
    fields = max(len(re.split(rb"[,;\t|] *| +", line)) for line in lines[:50])
    return math.ceil(len(lines) * max(1, size / len(head))), fields
