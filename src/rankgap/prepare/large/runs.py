"""A matrix as runs of rows, wherever it is: in memory, in a file, or on Dask's workers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise
from typing import Any, Self

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.progress import tracked
from rankgap.core.rows import Rows
from rankgap.io.stored import Stored
from rankgap.prepare.large.blocks import Block, Cellwise, Dense, Sparse

RUN_ENTRIES = 2**21
FEWEST_ROWS = 64  # with fewer, adding up the runs' products costs more than making them
FAN_IN = 8  # the results that one of Dask's tasks adds up

Task = Callable[[Block, slice], tuple[Array, ...]]
"""Maps a block, and the rows that it holds, to arrays."""


@dataclass(frozen=True)
class Runs:
    """`rows`, a run at a time.

    With `sparse` the runs are compressed. `rows` must then be neither centred nor scaled.
    """

    rows: Rows
    sparse: bool
    cellwise: tuple[tuple[Cellwise, Array], ...] = ()
    blocks: tuple[Block, ...] | None = None

    @property
    def in_memory(self) -> bool:
        return self.blocks is not None

    def then(self, function: Cellwise, of_row: Array) -> Self:
        return replace(self, cellwise=(*self.cellwise, (function, of_row.astype(np.float32))))

    def held(self) -> Self:
        """The same, worked out once, unless the data are to stay where they are."""
        source, (n, p) = self.rows.source, self.rows.shape
        too_many = not self._compressed and Stored.needed(4 * n * p)
        if self.blocks is None and (isinstance(source, Stored) or too_many):
            return replace(self, sparse=self._compressed)  # compressing each pass would not pay
        return replace(self, cellwise=(), blocks=tuple(block for block, _ in self._read()))

    def summed(self, task: Task) -> tuple[Array, ...]:
        """Each of the task's results, added up over the runs."""
        if (parts := self._delayed(task)) is None:
            return reduce(_added, (task(*run) for run in self._read()))
        from dask import delayed

        while len(parts) > 1:
            groups = (parts[k : k + FAN_IN] for k in range(0, len(parts), FAN_IN))
            parts = [delayed(reduce)(_added, group) for group in groups]
        return tuple(_computed(parts)[0])

    def stacked(self, task: Callable[[Block, slice], Array]) -> Array:
        """The task's results, one under another."""
        parts = self._delayed(task)
        return np.concatenate(_computed(parts) if parts else [task(*run) for run in self._read()])

    def _cuts(self) -> list[slice]:
        source, (n, p) = self.rows.source, self.rows.shape
        if isinstance(source, Stored):
            depth = source.depth if self.sparse else self.rows.depth or n
        else:
            per_row = getattr(source, "nnz", 0) // n + 1 if self._compressed else p
            depth = max(RUN_ENTRIES // per_row, FEWEST_ROWS)
        return [slice(start, min(start + depth, n)) for start in range(0, n, depth)]

    @property
    def _compressed(self) -> bool:
        return self.sparse and self.rows.compressed

    def _read(self) -> Iterator[tuple[Block, slice]]:
        rows, cuts = self.rows, self._cuts()
        stored = isinstance(rows.source, Stored | np.memmap) and not self.in_memory
        for k, cut in enumerate(tracked(cuts) if stored else cuts):
            if self.blocks is not None:
                block = self.blocks[k]
            elif not self._compressed:
                block = _block(rows[cut, :], self.sparse, None)
            elif stored:
                block = _block(rows.data.read(cut), True, rows.columns)
            else:
                block = Sparse.of(rows.data, cut, rows.columns)
            yield _changed(block, cut, self.cellwise), cut

    def _delayed(self, task: Callable[[Block, slice], Any]) -> list[Any] | None:
        """The task on each of a Dask array's chunks, so that only results leave the workers."""
        rows = self.rows
        graph = rows.data.graph if isinstance(rows.data, Stored) else None
        if graph is None or not (rows.step is rows.lines is rows.by_row is None):
            return None
        from dask import delayed

        work = partial(_on_chunk, replace(self, rows=replace(rows, data=None)), task)
        shared, ends = delayed(work, traverse=False), np.cumsum([0, *graph.chunks[0]]).tolist()
        return [
            delayed(_call)(shared, chunk, *cut)
            for chunk, cut in zip(graph.to_delayed()[:, 0], pairwise(ends), strict=True)
            if cut[0] < cut[1]
        ]


def _block(cells: Any, sparse: bool, columns: IntArray | None) -> Block:
    from scipy.sparse import csr_array

    if not sparse:
        return Dense.of(cells)
    return Sparse.of(csr_array(cells), slice(0, cells.shape[0]), columns)


def _changed(block: Block, cut: slice, steps: tuple[tuple[Cellwise, Array], ...]) -> Block:
    for function, of_row in steps:
        block = block.cellwise(function, of_row[cut])
    return block


def _on_chunk(runs: Runs, task: Callable[[Block, slice], Any], chunk: Any, cut: slice) -> Any:
    if runs.sparse:
        block = _block(chunk, True, runs.rows.columns)
    else:
        block = Dense.of(replace(runs.rows, data=chunk)[:, :])
    return task(_changed(block, cut, runs.cellwise), cut)


def _call(work: Callable[..., Any], chunk: Any, start: int, stop: int) -> Any:
    return work(chunk, slice(start, stop))


def _computed(parts: list[Any]) -> list[Any]:
    from dask import compute

    return [result for whole in tracked([parts]) for result in compute(*whole)]


def _added(first: tuple[Array, ...], second: tuple[Array, ...]) -> tuple[Array, ...]:
    return tuple(a + b for a, b in zip(first, second, strict=True))
