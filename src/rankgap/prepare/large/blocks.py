"""Some whole rows in single precision, dense or sparse, with the same few operations."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rankgap.core.algebra import single_dot
from rankgap.core.arrays import Array, IntArray

Cellwise = Callable[[Array, Array], Array]
"""Maps cells, and a number for the row of each, to new cells. Zeros must stay zeros."""


@dataclass(frozen=True)
class Dense:
    cells: Array

    @classmethod
    def of(cls, cells: Array) -> Self:
        return cls(np.ascontiguousarray(cells, np.float32))

    def cellwise(self, function: Cellwise, of_row: Array) -> Self:
        return self.of(function(self.cells, of_row[:, None]))

    def times(self, right: Array) -> Array:
        return single_dot(right.T, self.cells.T).T

    def transposed_times(self, right: Array) -> Array:
        return single_dot(self.cells.T, right)

    def row_squares(self, weights: Array) -> Array:
        return np.einsum("ij,ij,j->i", self.cells, self.cells, weights)

    def column_squares(self, weights: Array) -> Array:
        return np.einsum("ij,ij,i->j", self.cells, self.cells, weights)


@dataclass(frozen=True)
class Sparse:
    """Compressed rows. Unlike SciPy's, these can be a view of part of a larger matrix."""

    data: Array
    indices: IntArray
    starts: IntArray
    p: int

    @classmethod
    def of(cls, matrix: Any, rows: slice, columns: IntArray | None) -> Self:
        """Part of a CSR matrix. It shares all that it can."""
        starts = matrix.indptr[rows.start : rows.stop + 1].astype(np.int64)
        data, indices = (x[starts[0] : starts[-1]] for x in (matrix.data, matrix.indices))
        starts, p = starts - starts[0], matrix.shape[1]
        if columns is not None:
            places = np.full(p, -1, np.int32)
            places[columns] = np.arange(p := len(columns))
            indices = places.take(indices)
            if len(gone := np.flatnonzero(indices < 0)):
                data, indices = np.delete(data, gone), np.delete(indices, gone)
                starts = starts - np.searchsorted(gone, starts)
        data, indices = (
            np.require(data, np.float32, ["C", "W"]),
            np.require(indices, np.int32, ["C", "W"]),
        )
        return cls(data, indices, starts, p)

    def cellwise(self, function: Cellwise, of_row: Array) -> Self:
        return replace(self, data=function(self.data, np.repeat(of_row, np.diff(self.starts))))

    def times(self, right: Array) -> Array:
        return self._by_panels(_kernels().product, right, len(self.starts) - 1)

    def transposed_times(self, right: Array) -> Array:
        return self._by_panels(_kernels().transposed_product, right, self.p)

    def row_squares(self, weights: Array) -> Array:
        return _kernels().row_squares(self.data, self.indices, self.starts, weights)

    def column_squares(self, weights: Array) -> Array:
        return _kernels().column_squares(self.data, self.indices, self.starts, weights, self.p)

    def _by_panels(self, kernel: Callable[..., None], right: Array, size: int) -> Array:
        parts = []
        for first in range(0, right.shape[1], _kernels().LANES):
            given, out = _kernels().panel(len(right)), _kernels().panel(size)
            width = min(_kernels().LANES, right.shape[1] - first)
            given[:, :width] = right[:, first : first + width]
            kernel(self.data, self.indices, self.starts, given, out)
            parts.append(out[:, :width])
        return parts[0] if len(parts) == 1 else np.hstack(parts)


Block = Dense | Sparse


def _kernels() -> Any:
    """Numba is slow to import, and only sparse blocks need it."""
    from rankgap.prepare.large import kernels

    return kernels
