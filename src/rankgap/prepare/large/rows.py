"""A matrix that is centred and scaled only in the products that it is asked for."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rankgap.core.algebra import dot, single_dot
from rankgap.core.arrays import Array
from rankgap.prepare.large.blocks import Block, Cellwise
from rankgap.prepare.large.runs import Runs


@dataclass(frozen=True)
class LargeRows:
    """diag(by_row) (runs + left right') diag(by_column), in which sparse runs stay sparse.

    Its methods are those of `Rows`, to single precision. Each takes one pass over the runs.
    """

    runs: Runs
    left: Array
    right: Array
    by_row: Array
    by_column: Array

    @classmethod
    def of(cls, runs: Runs) -> Self:
        n, p = runs.rows.shape
        return cls(runs, np.empty((n, 0)), np.empty((p, 0)), np.ones(n), np.ones(p))

    @property
    def n(self) -> int:
        return len(self.left)

    @property
    def p(self) -> int:
        return len(self.right)

    def held(self) -> Self:
        return replace(self, runs=self.runs.held())

    def cellwise(self, function: Cellwise, of_row: Array) -> Self:
        """A function of each cell, which comes before any centring or scaling."""
        return self.of(self.runs.then(function, of_row))

    def plus(self, left: Array, right: Array) -> Self:
        """This matrix plus left right'."""
        return replace(
            self,
            left=np.column_stack([self.left, (left.T / self.by_row).T]),
            right=np.column_stack([self.right, (right.T / self.by_column).T]),
        )

    def rescaled(
        self,
        *,
        centre: Array | None = None,
        scale: Array | float = 1.0,
        row_scale: Array | float = 1.0,
    ) -> Self:
        """Subtract `centre` from each column, then divide columns and rows by their scales."""
        rows = self if centre is None else self.plus(np.ones(self.n), -centre)
        return replace(rows, by_column=rows.by_column / scale, by_row=rows.by_row / row_scale)

    def means(self) -> Array:
        return self.transposed_times(np.ones((self.n, 1)))[:, 0] / self.n

    def times(self, matrix: Array) -> Array:
        """X times a (p, k) matrix."""
        right = _single(matrix, self.by_column)
        product = self.runs.stacked(lambda block, i: block.times(right))
        if self.left.size:
            product += single_dot(self.left, single_dot(self.right.T, right))
        return product * self.by_row[:, None]

    def transposed_times(self, matrix: Array) -> Array:
        """X' times an (n, k) matrix."""
        right = _single(matrix, self.by_row)
        (product,) = self.runs.summed(lambda block, i: (block.transposed_times(right[i]),))
        return self._completed(product, single_dot(self.left.T, right))

    def gram_times(self, matrix: Array) -> Array:
        """X'X times a (p, k) matrix."""
        right, left = _single(matrix, self.by_column), self.left.astype(np.float32)
        along, weights = single_dot(self.right.T, right), (self.by_row**2).astype(np.float32)

        def task(block: Block, i: slice) -> tuple[Array, Array]:
            scores = (block.times(right) + single_dot(left[i], along)) * weights[i, None]
            return block.transposed_times(scores), single_dot(left[i].T, scores)

        return self._completed(*self.runs.summed(task))

    def _completed(self, product: Array, along: Array) -> Array:
        """A product with the runs, as one with X', given the same product with `left`."""
        return (product + single_dot(self.right, along)) * self.by_column[:, None]

    def row_squares(self) -> Array:
        """The sum of squares of each row."""
        weights, left = self.by_column**2, self.left
        weighted = self.right * weights[:, None]

        def task(block: Block, i: slice) -> Array:
            return block.row_squares(weights) + 2 * _inner(block.times(weighted), left[i])

        squares = self.runs.stacked(task) + _inner(dot(left, dot(self.right.T, weighted)), left)
        return squares * self.by_row**2

    def residuals(self, basis: Array) -> tuple[Self, Array]:
        """What orthonormal columns leave of this matrix, and each column's sum of squares in it."""
        weights, right = self.by_row**2, self.right
        weighted = np.column_stack([self.left * weights[:, None], basis * self.by_row[:, None]])

        def task(block: Block, i: slice) -> tuple[Array, Array]:
            return block.column_squares(weights[i]), block.transposed_times(weighted[i])

        squares, products = self.runs.summed(task)
        k = right.shape[1]
        low = dot(right, dot(self.left.T, weighted)) if k else np.zeros(products.shape)
        squares = (squares + _inner(2 * products[:, :k] + low[:, :k], right)) * self.by_column**2
        slopes = (products + low)[:, k:] * self.by_column[:, None]
        # What is left of a column that the basis explains is rounding error, and stays small.
        return self.plus(basis, -slopes), np.maximum(
            squares - _inner(slopes, slopes), 1e-5 * squares
        )


def _single(matrix: Array, by_line: Array) -> Array:
    return np.multiply(matrix, by_line[:, None], out=np.empty(matrix.shape, np.float32))


def _inner(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b)
