"""A data matrix that is read block by block, so that large input is never copied whole."""

import mmap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg.blas import dgemm, dsyrk

from rankgap.arrays import Array, IntArray

Columns = slice | IntArray
Step = Callable[[Array, slice, Columns], Array]
"""Maps a block, and the rows and columns that it covers, to a new block. Never works in place."""

BLOCK_CELLS = 2**18  # 2 MB, so that a chain of steps stays in the processor's cache
BLOCK_DEPTH = 512  # BLAS needs about this many lines in a block to reach full speed
HELD_CELLS = 2**23  # up to 64 MB, a transformed copy is kept instead of being recomputed


@dataclass(frozen=True)
class Rows:
    """An n x p array, memory map, sparse matrix or other `Rows`, seen through a chain of steps.

    Blocks cut the longer side and span the shorter one. Sparse data must be CSR when it is tall
    and CSC when it is wide. `columns` selects the columns of `data` that are in use.
    """

    data: Any
    columns: IntArray | None = None
    steps: tuple[Step, ...] = ()

    @property
    def n(self) -> int:
        return int(self.data.shape[0])

    @property
    def p(self) -> int:
        return int(self.data.shape[1] if self.columns is None else len(self.columns))

    @property
    def tall(self) -> bool:
        return self.n > self.p

    def blocks(self) -> Iterator[tuple[Array, slice, slice]]:
        """Yield (block, rows, columns) in float64. A block may be a view: do not write to it."""
        short, long = sorted((self.n, self.p))
        depth = max(BLOCK_CELLS // short, BLOCK_DEPTH)
        for start in range(0, long, depth):
            cut, whole = slice(start, start + depth), slice(None)
            i, j = (cut, whole) if self.tall else (whole, cut)
            yield self[i, j], i, j

    def __getitem__(self, index: tuple[slice, Columns]) -> Array:
        i, j = index
        block = self.data[i, j if self.columns is None else self.columns[j]]
        if not isinstance(block, np.ndarray):
            block = block.toarray()
        elif isinstance(self.data, np.memmap) and self.data.mode == "r":
            _release_pages(self.data)
        block = np.asarray(block, dtype=np.float64)
        for step in self.steps:
            block = step(block, i, j)
        return block

    def then(self, step: Step) -> "Rows":
        """The same data with one more step."""
        return replace(self, steps=(*self.steps, step))

    def rescaled(self, *, centre: Array | None = None, scale: Array | None = None) -> "Rows":
        """Subtract `centre` from each column, then divide it by `scale`."""
        rows = self
        if centre is not None:
            rows = rows.then(lambda block, i, j: block - centre[j])
        if scale is not None:
            inverse = 1 / scale
            rows = rows.then(lambda block, i, j: block * inverse[j])
        return rows

    def subset(self, columns: IntArray) -> "Rows":
        """Some of the columns, given in ascending order."""
        return Rows(self, columns)

    @property
    def shape(self) -> tuple[int, int]:
        return self.n, self.p

    def held(self) -> "Rows":
        """The same matrix, with its steps worked out once if it is small enough to keep."""
        return Rows(self.dense()) if self.n * self.p <= HELD_CELLS else self

    def dense(self) -> Array:
        """The whole matrix as a new array."""
        out = np.empty((self.n, self.p))
        for block, i, j in self.blocks():
            out[i, j] = block
        return out

    def means(self) -> Array:
        """The mean of each column."""
        total = np.zeros(self.p)
        for block, _, j in self.blocks():
            total[j] += block.sum(axis=0)
        return total / self.n

    def squares(self) -> Array:
        """The sum of squares of each column."""
        total = np.zeros(self.p)
        for block, _, j in self.blocks():
            total[j] += np.einsum("ij,ij->j", block, block)
        return total

    def times(self, matrix: Array) -> Array:
        """X times a (p, k) matrix."""
        product = np.zeros((self.n, matrix.shape[1]))
        for block, i, j in self.blocks():
            product[i] += dgemm(1.0, block.T, matrix[j], trans_a=True)
        return product

    def transposed_times(self, matrix: Array) -> Array:
        """X' times an (n, k) matrix."""
        product = np.zeros((self.p, matrix.shape[1]))
        for block, i, j in self.blocks():
            product[j] += dgemm(1.0, block.T, matrix[i])
        return product

    def gram(self) -> Array:
        """The smaller of X'X and XX', which share their non-zero eigenvalues."""
        m = min(self.n, self.p)
        gram = np.zeros((m, m), order="F")
        for block, _, _ in self.blocks():
            lines = block.T if self.tall else block
            # BLAS reads Fortran order; the transpose of a C array is that without a copy.
            flip = not lines.flags.f_contiguous
            gram = dsyrk(1.0, lines.T if flip else lines, 1.0, gram, trans=flip, overwrite_c=True)
        diagonal = gram.diagonal().copy()
        gram = gram + gram.T
        np.fill_diagonal(gram, diagonal)
        return gram


def _release_pages(data: np.memmap) -> None:
    """Hand back the pages read so far, which would otherwise count as this process's memory."""
    base: Any = data
    while isinstance(base, np.ndarray):
        base = base.base
    if isinstance(base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        base.madvise(mmap.MADV_DONTNEED)
