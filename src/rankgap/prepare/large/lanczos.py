"""The leading components of large rows, by the block Lanczos method.

SciPy's solvers take one vector at a time or a fixed number of components. A block reads the data
once for many vectors, and its space only grows, so asking for more components loses nothing.
"""

import numpy as np
from scipy.linalg import eigvalsh, qr

from rankgap.core.algebra import eigenpairs, single_dot
from rankgap.core.arrays import Array
from rankgap.prepare.large.rows import LargeRows

# Vectors in a block: narrow ones need the least arithmetic, and wide ones the fewest passes.
SPARSE_WIDTH, DENSE_WIDTH, STORED_WIDTH = 16, 32, 64
STRIDE = 32  # vectors between two looks at the eigenvalues
NUDGE = 1e-5
ROUNDING = 1e-5  # the share of the variance that single precision cannot tell from none


class Lanczos:
    """The covariance matrix of centred `rows`, whose sum of squares is `total`, on a Krylov space.

    `values` are its eigenvalues there. They rise towards the true ones as the space grows, the
    largest first. `start` holds guesses at the leading components along the shorter side.
    """

    def __init__(self, rows: LargeRows, total: float, start: Array | None = None) -> None:
        self.rows = rows
        self.size, self.trace = min(rows.n, rows.p), total / (rows.n - 1)
        self._rows = rows.rescaled(scale=np.sqrt(total / self.size))  # within float32's range
        width = SPARSE_WIDTH if rows.runs.sparse else DENSE_WIDTH
        width = min(width if rows.runs.in_memory else STORED_WIDTH, self.size)
        self._rng = np.random.default_rng(0)
        block = self._rng.standard_normal((self.size, width), np.float32)
        if start is not None:
            block[:, : start.shape[1]] = start[:, :width]
        self._next, self._basis = _orthonormal(block), np.empty((0, self.size), np.float32)
        self._projected = np.empty((0, 0))
        self.values = self._before = np.empty(0)

    @property
    def complete(self) -> bool:
        """Whether the space holds all the variance, so that `values` cannot change."""
        return len(self._basis) == self.size or not self.values[-1:].all()

    def settled(self, count: int, tolerance: float) -> bool:
        """Whether the first `count` values are `known`."""
        return self.complete or self.known(tolerance) >= count

    def known(self, tolerance: float) -> int:
        """How many leading values the last `grow` moved by less than that share."""
        if self.complete:
            return len(self.values)
        now = self.values[: len(self._before)]
        return int(np.cumprod(now - self._before < tolerance * now).sum())

    def grow(self) -> None:
        """Widen the space, and find its eigenvalues."""
        goal = min(len(self._basis) + max(STRIDE, len(self._basis) // 12), self.size)
        while len(self._basis) < goal:
            self._step()
        values = eigvalsh(self._projected, check_finite=False)[::-1] * (self.trace / self.size)
        rest = self.trace - np.cumsum(values)
        spent = rest[:-1] < ROUNDING * self.trace
        if (cliffs := np.flatnonzero(spent & (values[:-1] > 1e3 * values[1:]))).size:
            values[cliffs[0] + 1 :] = 0
        values = np.where(values, np.maximum(values, 1e-14 * values[0]), 0)
        self._before, self.values = self.values, values[: self._rows.n - 1]

    def components(self, count: int) -> tuple[Array, Array]:
        """Unit eigenvectors, of shape (p, count), and unit scores, of shape (n, count)."""
        rows, within = self._rows, eigenpairs(self._projected, count)[1][:, ::-1]
        short = single_dot(self._basis.T, within).astype(float)
        long = rows.times(short) if rows.n > rows.p else rows.transposed_times(short)
        long /= np.sqrt(np.einsum("ij,ij->j", long, long))
        return (short, long) if rows.n > rows.p else (long, short)

    def _step(self) -> None:
        rows, block = self._rows, self._next
        tall = rows.n > rows.p
        image = rows.gram_times(block) if tall else rows.times(rows.transposed_times(block))
        basis = self._basis = np.vstack([self._basis, block.T])
        overlap, width = single_dot(basis, image), block.shape[1]
        self._projected = np.pad(self._projected, (0, width))
        self._projected[:, -width:], self._projected[-width:] = overlap, overlap.T
        if room := self.size - len(basis):
            # Where the space already holds the image, rounding alone would not lead out of it.
            nudge = NUDGE * np.sqrt(np.mean(image * image, axis=0)) + 1e-20
            image += nudge * (self._rng.random(image.shape, np.float32) - 0.5)
            block = _orthonormal((image - single_dot(basis.T, overlap))[:, :room])
            # Once is not enough in single precision.
            self._next = _orthonormal(block - single_dot(basis.T, single_dot(basis, block)))


def _orthonormal(block: Array) -> Array:
    return qr(block.astype(np.float32), overwrite_a=True, mode="economic", check_finite=False)[0]
