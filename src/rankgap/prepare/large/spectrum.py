"""Which data count as large, and the spectrum that knows only their leading components."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import SINGLE_RANGE, Needs, RowsSpectrum
from rankgap.prepare.large.lanczos import Lanczos
from rankgap.prepare.large.rows import LargeRows
from rankgap.prepare.large.runs import Runs
from rankgap.prepare.restating import without_covariates

SHOWN = 30  # eigenvalues
PRECISION = 1e-4


class LargeSpectrum(RowsSpectrum):
    """A spectrum that forms no Gram matrix, and finds as many components as it is asked for.

    Parameters
    ----------
    rows
        Centred, but with the covariates still in them.
    taken
        An orthonormal basis of the constant and any covariates.
    extent
        The lowest and highest cell of each column, if `rows` are these cells less `means`.
    sparse
        Whether most of those cells are zero.
    """

    def __init__(
        self,
        rows: Rows,
        *,
        resolution: Array | float = 0.0,
        means: Array | None = None,
        taken: Array | None = None,
        extent: tuple[Array, Array] | None = None,
        sparse: bool = False,
    ) -> None:
        super().__init__(rows, resolution=resolution, means=means)
        self.taken = np.full((rows.n, 1), rows.n**-0.5) if taken is None else taken
        self.n, self.offers = rows.n - self.taken.shape[1] + 1, Needs.LEADING
        self.extent, self.sparse = extent, sparse and extent is not None and _fits_single(*extent)
        self.nonzero = min(self.n - 1, self.p)

    @property
    def by_columns(self) -> bool:
        return False

    @cached_property
    def recorded(self) -> LargeRows:
        """The cells as they were before centring, given their `extent`."""
        return LargeRows.of(Runs(replace(self.rows, centre=None), self.sparse).held())

    @cached_property
    def large(self) -> LargeRows:
        """The rows, up to a shift of each column."""
        if (own := self.unscaled) is not self:
            return own.large.rescaled(scale=np.sqrt(own.variances))
        return self.recorded if self.sparse else in_single_precision(self.rows)

    @cached_property
    def _residuals(self) -> tuple[LargeRows, Array]:
        return self.large.residuals(self.taken)

    @cached_property
    def variances(self) -> Array:  # type: ignore[override]
        return self._residuals[1] / (self.n - 1)

    @cached_property
    def values(self) -> Array:  # type: ignore[override]
        return self.leading(min(SHOWN, self.nonzero - 1))

    def divided(self, variances: Array) -> Self:
        scale = np.sqrt(variances)
        return type(self)(self.rows.rescaled(scale=scale), taken=self.taken)

    def leading(self, count: int) -> Array:
        values = self._solved(count).values[:count] * ((self.rows.n - 1) / (self.n - 1))
        return np.pad(values, (0, count - len(values)))

    def components(self, count: int) -> Array:
        return self._solved(count).components(count)[0] if count else np.empty((self.p, 0))

    @cached_property
    def _solver(self) -> Lanczos:
        return Lanczos(self._residuals[0], self._residuals[1].sum())

    def _solved(self, count: int) -> Lanczos:
        while not self._solver.settled(count, PRECISION):
            self._solver.grow()
        return self._solver

    def whole(self) -> RowsSpectrum:
        """The spectrum with all its eigenvalues."""
        plain = RowsSpectrum(self.rows.held(), resolution=self.resolution, means=self.means)
        return plain if self.n == self.rows.n else without_covariates(plain, self.taken)

    def residual_rows(self) -> Rows:
        """The rows without the covariates."""
        taken = self.taken
        slopes = self.large.transposed_times(taken - taken.mean(axis=0))
        return self.rows.then(lambda x, i, j: x - dot(taken[i], slopes[j].T))


def in_single_precision(centred: Rows) -> LargeRows:
    """Dense rows, which are rounded only after standardising, so that no units lose digits."""
    scale = np.sqrt(centred.squares() / centred.n)
    scale[scale == 0] = 1
    runs = Runs(centred.rescaled(scale=scale), sparse=False).held()
    return LargeRows.of(runs).rescaled(scale=1 / scale)


def _fits_single(low: Array, high: Array) -> bool:
    size = np.maximum(np.abs(low), np.abs(high))
    return bool(np.all((size < 5 * (high - low)) & (np.abs(np.log(size)) < np.log(SINGLE_RANGE))))
