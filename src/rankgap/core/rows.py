"""A data matrix that is read block by block, so that large input is never copied whole."""

import mmap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import local
from typing import Any, TypeVar

import numpy as np
from scipy.linalg.blas import dsyrk, ssyrk

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, IntArray, read_only
from rankgap.core.progress import tracked
from rankgap.core.threads import NARROW, in_order, own_threads

Result = TypeVar("Result")
Index = slice | IntArray
Step = Callable[[Array, Index, Index], Array]
"""Maps a block, and the rows and columns that it covers, to a new block. Never works in place."""

BLOCK_CELLS = 2**18  # 2 MB, so that a chain of steps stays in the processor's cache
BLOCK_DEPTH = 512  # BLAS needs about this many lines in a block to reach full speed
HELD_CELLS = 2**23  # up to 64 MB, a transformed copy is kept instead of being recomputed
STORED_CELLS = 2**23  # in a block that has to be fetched
WIDEST_SYRK = 8192  # threaded OpenBLAS crashes on far wider updates, so those go in panels
PANEL = 1024
SPARSE_BELOW = 0.08  # the density up to which a sparse product beats dense blocks


@dataclass(frozen=True)
class Rows:
    """The n x p matrix diag(by_row) (step(data[lines, columns]) - centre) diag(by_column).

    `data` is an array, a memory map, a SciPy sparse matrix or other `Rows`. Blocks cut the longer
    side and span the shorter one, so sparse data are read fastest as CSR when tall and as CSC when
    wide. Data that are stored by rows, and say how many to read at once, are cut that way.
    """

    data: Any
    columns: IntArray | None = None
    lines: IntArray | None = None
    step: Step | None = None
    centre: Array | None = None
    by_column: Array | None = None
    by_row: Array | None = None
    dtype: Any = np.float64

    @property
    def n(self) -> int:
        return int(self.data.shape[0] if self.lines is None else len(self.lines))

    @property
    def p(self) -> int:
        return int(self.data.shape[1] if self.columns is None else len(self.columns))

    @property
    def shape(self) -> tuple[int, int]:
        return self.n, self.p

    @property
    def tall(self) -> bool:
        return self.n > self.p

    @property
    def source(self) -> Any:
        """What holds the cells."""
        return self.data.source if type(self.data) is Rows else self.data

    @property
    def compressed(self) -> bool:
        """Whether these are some columns of a sparse matrix, up to centring and scaling."""
        sparse = hasattr(self.data, "nnz") or getattr(self.data, "sparse", False)
        return sparse and self.step is None and self.lines is None

    @property
    def depth(self) -> int | None:
        """How many rows to read at once, if the source can only be read by rows."""
        depth = getattr(self.source, "depth", None)
        return depth and min(depth, max(STORED_CELLS // self.p, 1))

    def blocks(self, *, spanning: bool = False) -> Iterator[tuple[Array, slice, slice]]:
        """Yield (block, rows, columns) in `dtype`. A block that is a view is read-only.

        With `spanning`, each block spans the shorter side, whatever the source.
        """
        cuts = self._cuts(spanning)
        for i, j in tracked(cuts) if self.depth else cuts:
            yield self[i, j], i, j

    def visit(
        self,
        task: Callable[[Array, slice, slice], Result],
        take: Callable[[Result, slice, slice], object],
        *,
        spanning: bool = False,
    ) -> None:
        """Run `task` on the `blocks`, on several threads, and give each result to `take` in turn.

        A block's memory is used again, so a result must not be a view of it.
        """
        if self.depth:  # such a source has threads of its own, or a lock
            with own_threads():
                for block, i, j in self.blocks(spanning=spanning):
                    take(task(block, i, j), i, j)
            return
        cuts, spare = self._cuts(spanning), local()
        changed = not (self.centre is self.by_column is self.by_row is None)

        def work(cut: tuple[slice, slice]) -> Result:
            if not changed:
                return task(self[cut], *cut)
            shape = len(range(self.n)[cut[0]]), len(range(self.p)[cut[1]])
            if getattr(spare, "shape", None) != shape:  # fresh memory costs more than the changes
                spare.shape, spare.block = shape, np.empty(shape, self.dtype)
            return task(self._block(*cut, spare.block), *cut)

        in_order(work, cuts, lambda cut, got: take(got, *cut))

    def column_sums(self, task: Callable[[Array, slice, slice], Any], *lead: int) -> Array:
        """The task's results, each of shape (*lead, the block's columns), added up."""
        return self._sums(task, lead, 1)

    def row_sums(self, task: Callable[[Array, slice, slice], Any], *lead: int) -> Array:
        """The same for results of shape (*lead, the block's rows)."""
        return self._sums(task, lead, 0)

    def _sums(
        self, task: Callable[[Array, slice, slice], Any], lead: tuple[int, ...], axis: int
    ) -> Array:
        total = np.empty((*lead, self.shape[axis]))

        def take(got: Array, *cut: slice) -> None:
            if cut[1 - axis].start:
                total[..., cut[axis]] += got
            else:
                total[..., cut[axis]] = got

        self.visit(task, take)
        return total

    def _cuts(self, spanning: bool) -> list[tuple[slice, slice]]:
        whole, depth = slice(None), self.depth
        if depth and (self.tall or not spanning):
            return [(slice(start, start + depth), whole) for start in range(0, self.n, depth)]
        short, long = sorted(self.shape)
        depth = max((STORED_CELLS if depth else BLOCK_CELLS) // max(short, 1), BLOCK_DEPTH)
        cuts = (slice(start, start + depth) for start in range(0, long, depth))
        return [(cut, whole) if self.tall else (whole, cut) for cut in cuts]

    def __getitem__(self, index: tuple[Index, Index]) -> Array:
        return self._block(*index)

    def _block(self, i: Index, j: Index, out: Array | None = None) -> Array:
        down = i if self.lines is None else self.lines[i]
        across = j if self.columns is None else self.columns[j]
        if isinstance(down, slice) or isinstance(across, slice) or type(self.data) is Rows:
            block = self.data[down, across]
        elif type(self.data) is np.ndarray and self.data.flags.c_contiguous:
            width = self.data.shape[1]  # flat places are gathered twice as fast
            block = self.data.take(down[:, None] * width + np.arange(width)[across])
        else:
            block = self.data[down[:, None], across]
        if not isinstance(block, np.ndarray):
            block = block.toarray()
        elif isinstance(self.data, np.memmap) and self.data.mode == "r":
            _release_pages(self.data)
        block = read_only(np.asarray(block, dtype=self.dtype))
        if self.step is not None:
            block = self.step(block, i, j)
        changes = [
            (change, by[at].astype(self.dtype, copy=False))
            for change, by, at in (
                (np.subtract, self.centre, j),
                (np.multiply, self.by_column, j),
                (np.multiply, self.by_row, (i, None)),
            )
            if by is not None
        ]
        # The first change makes a new array, which the others then reuse.
        own = out if out is not None and out.dtype == self.dtype else None
        for done, (change, by) in enumerate(changes, 1):
            last = out is not None and done == len(changes)
            block = own = change(block, by, out=out if last else own)
        if out is not None and not changes:
            out[...] = block
        return block

    def then(self, step: Step) -> "Rows":
        """This matrix, with `step` applied to each block."""
        return Rows(self, step=step)

    def cellwise(self, function: Callable[[Array, Array], Array], of_row: Array) -> "Rows":
        """A function of each cell and a number for its row."""
        return self.then(lambda block, i, j: function(block, of_row[i, None]))

    def plus(self, left: Array, right: Array) -> "Rows":
        """This matrix plus the outer product of two vectors."""
        return self.then(lambda block, i, j: block + left[i, None] * right[j])

    def subset(self, columns: IntArray) -> "Rows":
        """Some of the columns, given in ascending order."""
        if not (self.step is self.centre is self.by_column is None):
            return Rows(self, columns)
        return replace(self, columns=columns if self.columns is None else self.columns[columns])

    def rescaled(
        self,
        *,
        centre: Array | None = None,
        scale: Array | None = None,
        row_scale: Array | None = None,
    ) -> "Rows":
        """Subtract `centre` from each column, then divide columns and rows by their scales."""
        rows = self
        if rows.by_row is not None and (centre is not None or row_scale is not None):
            rows = Rows(rows)
        factor = 1.0 if rows.by_column is None else rows.by_column
        if centre is not None:
            rows = replace(
                rows, centre=centre / factor + (0 if rows.centre is None else rows.centre)
            )
        if scale is not None:
            rows = replace(rows, by_column=factor / scale)
        return rows if row_scale is None else replace(rows, by_row=1 / row_scale)

    def held(self) -> "Rows":
        """The same matrix, with its steps worked out once if it is small enough to keep."""
        return Rows(self.dense()) if self.n * self.p <= HELD_CELLS else self

    def in_single(self) -> "Rows":
        """The same in single precision, in which products take half the time."""
        small = self.n * self.p <= HELD_CELLS
        return Rows(self.dense(np.float32) if small else self, dtype=np.float32)

    def dense(self, dtype: Any = np.float64) -> Array:
        """The whole matrix as a new array."""
        out = np.empty(self.shape, dtype)
        if self.depth:
            for block, i, j in self.blocks():
                out[i, j] = block
        else:
            in_order(lambda cut: self._block(*cut, out[cut]), self._cuts(False), lambda *_: None)
        return out

    def means(self) -> Array:
        """The mean of each column."""
        return self.column_sums(lambda block, i, j: block.sum(axis=0)) / self.n

    def squares(self) -> Array:
        """The sum of squares of each column."""
        return self.column_sums(lambda block, i, j: np.einsum("ij,ij->j", block, block))

    def times(self, matrix: Array) -> Array:
        """X times a (p, k) matrix."""
        matrix = matrix.astype(self.dtype)
        return self.row_sums(lambda block, i, j: matrix[j].T @ block.T, matrix.shape[1]).T

    def transposed_times(self, matrix: Array) -> Array:
        """X' times an (n, k) matrix."""
        matrix = matrix.astype(self.dtype)
        if (factor := self.by_column) is None:
            return self.column_sums(lambda block, i, j: matrix[i].T @ block, matrix.shape[1]).T
        unscaled = replace(self, by_column=None)  # the product has fewer cells to scale
        return unscaled.column_sums(
            lambda block, i, j: (matrix[i].T @ block) * factor[j], matrix.shape[1]
        ).T

    def gram(self) -> Array:
        """The smaller of X'X and XX', which share their non-zero eigenvalues."""
        if (gram := self._sparse_gram()) is not None:
            return gram
        if (m := min(self.shape)) > NARROW:
            return self._broad_gram(m)
        total = np.zeros((m, m))
        self.visit(
            lambda block, i, j: block.T @ block if self.tall else block @ block.T,
            lambda got, i, j: np.add(total, got, out=total),
            spanning=True,
        )
        return total

    def _broad_gram(self, m: int) -> Array:
        """The same, updated in place on BLAS's own threads, since it is larger than a block."""
        gram = np.zeros((m, m), self.dtype, order="F")
        syrk = ssyrk if self.dtype == np.float32 else dsyrk
        width = PANEL if m > WIDEST_SYRK else PANEL // 8
        panels = [slice(start, start + width) for start in range(0, m, width)]
        for block, _, _ in self.blocks(spanning=True):
            lines = block.T if self.tall else block
            # BLAS reads Fortran order; the transpose of a C array is that without a copy.
            flip = not lines.flags.f_contiguous
            if m <= WIDEST_SYRK:
                gram = syrk(1.0, lines.T if flip else lines, 1.0, gram, trans=flip, overwrite_c=1)
            else:
                lines = np.ascontiguousarray(lines)
                for cut in panels:
                    gram[: cut.stop, cut] += dot(lines[: cut.stop], lines[cut].T)
        for cut in panels:
            corner = np.triu(gram[cut, cut])
            gram[cut, cut] = corner + np.triu(corner, 1).T
            gram[cut, : cut.start] = gram[: cut.start, cut].T
        return gram.T.astype(float, copy=False)

    def _sparse_gram(self) -> Array | None:
        """The same from a sparse product, with the centring as a correction of low rank."""
        density = getattr(self.data, "nnz", np.inf) / (self.n * self.data.shape[1])
        if self.step is not None or self.lines is not None or density > SPARSE_BELOW:
            return None
        u = np.ones(self.n) if self.by_row is None else self.by_row
        factor = np.ones(self.p) if self.by_column is None else self.by_column
        v = factor * (0 if self.centre is None else self.centre)
        data = self.data if self.columns is None else self.data[:, self.columns]
        data = data.multiply(u[:, None]).multiply(factor).tocsr()
        if not self.tall:
            data, u, v = data.T.tocsr(), v, u
        lines, shift = data.T.tocsr(), data.T @ u - (u @ u) / 2 * v
        gram, uncentred = np.empty((len(v), len(v))), np.empty(len(v))
        for start in range(0, len(v), BLOCK_DEPTH // 4):
            cut = slice(start, start + BLOCK_DEPTH // 4)
            part = (lines[cut] @ data).toarray()
            uncentred[cut] = part.diagonal(start)
            gram[cut] = part - np.outer(shift[cut], v) - np.outer(v[cut], shift)
        # A full column with a large offset would lose its digits in this subtraction.
        return gram if np.all(uncentred < 1e3 * gram.diagonal()) else None


@lru_cache(maxsize=32)
def evenly(size: int, count: int) -> IntArray:
    """At most `count` positions, spread over `size` in ascending order, to screen on a sample."""
    if size <= count:
        return read_only(np.arange(size))
    # One from each stretch, at a varying place, since a fixed stride could follow a pattern.
    starts = np.arange(count + 1) * size // count
    within = (scrambled(starts[:-1]) >> np.uint64(1)).astype(int) % np.diff(starts)
    return read_only(starts[:-1] + within)


def scrambled(counters: IntArray) -> IntArray:
    """64 bits that pass for random and depend only on each counter, by SplitMix64's mixing."""
    bits = (counters.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def _release_pages(data: np.memmap) -> None:
    """Hand back the pages read so far, which would otherwise count as this process's memory."""
    base: Any = data
    while isinstance(base, np.ndarray):
        base = base.base
    if isinstance(base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        base.madvise(mmap.MADV_DONTNEED)
