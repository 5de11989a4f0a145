"""A matrix that stays on disk, or in a Dask graph, until it is sliced."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rankgap.errors import InputError
from rankgap.io.limits import memory_limit

_RUN_ENTRIES = 2**22
_BYTES_PER_ENTRY = 200  # of the memory, for each entry in a run that is dear to read
_LOADED_SHARE = 0.2  # of the memory, which leaves room for the copies that an analysis makes


@dataclass(frozen=True)
class Stored:
    """`matrix[rows]` and `matrix[rows, columns]` load an array, or a sparse matrix if it is one.

    `source` is what holds the numbers, such as a Dask array or an HDF5 dataset, and `read` loads a
    run of rows from it. A chosen subset of columns and missing-value codes are part of `read`,
    not of `source`. `run` is the number of rows to read at once, if the source has a
    preference. `graph` is the same matrix as a Dask array in whole rows, if it is one.
    """

    source: Any
    shape: tuple[int, int]
    dtype: np.dtype
    read: Callable[[slice], Any]
    run: int | None = None
    graph: Any = None

    @property
    def depth(self) -> int:
        return self.run or max(_RUN_ENTRIES // self.shape[1], 1)

    @cached_property
    def sparse(self) -> bool:
        """Whether what is read is a sparse matrix."""
        return hasattr(self.read(slice(0, 0)) if self.graph is None else self.graph._meta, "nnz")

    @classmethod
    def of(cls, source: Any, load: Callable[[Any], Any] = lambda block: block) -> "Stored":
        """Any matrix that can be sliced by rows. `load` brings such a slice into memory."""
        return cls(source, source.shape, source.dtype, lambda rows: load(source[rows]))

    @staticmethod
    def needed(size: int) -> bool:
        """Whether a matrix of so many bytes is better left where it is."""
        return size > _LOADED_SHARE * memory_limit()

    def subset(self, columns: Sequence[int]) -> "Stored":
        shape, kept = (self.shape[0], len(columns)), np.array(columns)
        graph = None if self.graph is None else self.graph[:, kept].rechunk({1: -1})
        return replace(self, shape=shape, read=lambda rows: self.read(rows)[:, kept], graph=graph)

    def then(self, step: Callable[[Any], Any]) -> "Stored":
        """This matrix in floats, with `step` applied to each run of rows as it is read."""
        dtype = self.dtype if self.dtype.kind == "f" else np.dtype(float)

        def changed(block: Any) -> Any:
            return step(block.astype(dtype, copy=False))

        graph = None if self.graph is None else self.graph.map_blocks(changed, dtype=dtype)
        return replace(self, dtype=dtype, read=lambda rows: changed(self.read(rows)), graph=graph)

    @property
    def T(self) -> "Stored":
        raise InputError("These data are read by rows and cannot be transposed; save them so.")

    def __getitem__(self, index: Any) -> Any:
        from scipy import sparse

        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        rows = (
            np.arange(*rows.indices(self.shape[0])) if isinstance(rows, slice) else np.ravel(rows)
        )
        # Each read spans a bounded run of rows, so few columns of many rows take little memory.
        order = np.argsort(rows, kind="stable")
        runs = (rows[order] - rows[order[:1]]) // self.depth
        blocks = []
        for run in np.split(rows[order], np.flatnonzero(np.diff(runs)) + 1):
            low, high = (int(run[0]), int(run[-1]) + 1) if len(run) else (0, 0)
            block = self.read(slice(low, high))
            block = block.tocsr() if sparse.issparse(block) else block
            blocks.append((block if (np.diff(run) == 1).all() else block[run - low])[:, columns])
        stack = sparse.vstack if sparse.issparse(blocks[0]) else np.vstack
        whole = blocks[0] if len(blocks) == 1 else stack(blocks)
        return whole if (np.diff(rows) >= 0).all() else whole[np.argsort(order)]


def is_a(data: object, module: str, *classes: str) -> bool:
    """`isinstance`, for a package that is not imported unless the data come from it."""
    found = sys.modules.get(module)
    return found is not None and isinstance(data, tuple(getattr(found, name) for name in classes))


def matrix_of(data: Any) -> Any:
    """A matrix that is not in memory as a `Stored` one, and anything else as it is."""
    if is_a(data, "dask.array", "Array"):
        if np.isnan(data.shape).any():
            raise InputError("The Dask array's size is unknown; call compute_chunk_sizes() on it.")
        stored = Stored.of(data, lambda block: block.compute())
        if data.ndim != 2 or not data.size:
            return stored
        graph = data if data.numblocks[1] == 1 else data.rechunk({0: "auto", 1: -1})
        return replace(stored, run=max(graph.chunks[0]), graph=graph)
    if is_a(data, "anndata.abc", "CSRDataset", "CSCDataset"):
        return compressed(data.group)
    return Stored.of(data) if is_a(data, "h5py", "Dataset") or is_a(data, "zarr", "Array") else data


def compressed(group: Any) -> Stored:
    """A sparse matrix in an .h5ad file. The slicing of anndata 0.12.6 fails with SciPy 1.17."""
    from scipy import sparse

    (n, p), starts = map(int, group.attrs["shape"]), group["indptr"][:]
    by_rows = group.attrs["encoding-type"] == "csr_matrix"

    def lines(low: int, high: int, length: int) -> Any:
        held = slice(starts[low], starts[high])
        parts = group["data"][held], group["indices"][held], starts[low : high + 1] - starts[low]
        return sparse.csr_array(parts, shape=(high - low, length))

    def read(rows: slice) -> Any:
        if by_rows:
            return lines(*rows.indices(n)[:2], p)
        if not range(n)[rows]:
            return sparse.csr_array((0, p), dtype=group["data"].dtype)
        # Stored by columns, any rows take a pass over the whole matrix.
        step = max(_RUN_ENTRIES * p // max(int(starts[-1]), 1), 1)
        return sparse.vstack([lines(j, min(j + step, p), n)[:, rows] for j in range(0, p, step)]).T

    entries = _RUN_ENTRIES if by_rows else memory_limit() // _BYTES_PER_ENTRY
    run = max(entries * n // max(int(starts[-1]), 1), 1)
    return Stored(group, (n, p), group["data"].dtype, read, run)
