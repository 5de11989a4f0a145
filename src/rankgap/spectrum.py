"""The one type that estimators read."""

from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy.linalg import eigvalsh

from rankgap.arrays import Array
from rankgap.errors import CannotAnswer
from rankgap.rows import Rows

EPS = float(np.finfo(np.float64).eps)


class Needs(IntEnum):
    """How much of the data a method reads. Each level includes those before it."""

    LEADING = 1
    EIGENVALUES = 2
    VARIANCES = 3
    CORRELATION = 4
    COVARIANCE = 5
    ROWS = 6

    def __str__(self) -> str:
        return (
            "the leading eigenvalues",
            "all eigenvalues",
            "the column variances",
            "the correlation spectrum",
            "the covariance matrix",
            "the rows",
        )[self - 1]


class Spectrum:
    """Eigenvalues of the sample covariance (divisor n - 1) of n rows and p columns.

    Parameters
    ----------
    values : shape (m,) or (replicates, m)
        In descending order. Zeros that p > n - 1 forces are left out, so m = min(n - 1, p); a
        smaller m means that only the leading eigenvalues are known.
    variances, correlation : optional
        The column variances and the correlation matrix's eigenvalues, when both are known.
    """

    def __init__(
        self,
        values: Array,
        n: int,
        p: int,
        *,
        variances: Array | None = None,
        correlation: Array | None = None,
    ) -> None:
        self.n, self.p = n, p
        self.values = values
        self.has = Needs.EIGENVALUES if values.shape[-1] >= min(n - 1, p) else Needs.LEADING
        if variances is not None and correlation is not None:
            self.variances, self.correlation = variances, Spectrum(correlation, n, p)
            self.has = Needs.CORRELATION

    # A subclass that knows more computes each of these once, on first use.
    values: Array
    variances: Array
    correlation: "Spectrum"
    covariance: Array
    rows: Rows

    @property
    def c(self) -> float:
        return self.p / self.n

    @property
    def m(self) -> int:
        """min(n, p), as in the criteria's penalties."""
        return min(self.n, self.p)

    @property
    def replicates(self) -> int | None:
        """The length of the replicate axis, or None for one data set."""
        return len(self.values) if self.has < Needs.COVARIANCE and self.values.ndim > 1 else None

    @cached_property
    def nonzero(self) -> int:
        """The numerical rank; the smallest one, if there are replicates."""
        return int(np.count_nonzero(self.values, axis=-1).min())

    def leading(self, count: int) -> Array:
        """l_1, ..., l_count."""
        if count > self.values.shape[-1]:
            raise CannotAnswer(f"needs {count} eigenvalues, and has {self.values.shape[-1]}")
        return self.values[..., :count]

    def tails(self, max_rank: int, power: int = 1) -> Array:
        """The sum of l_j ** power over j > r, for r = 0, ..., max_rank."""
        # Summing from the small end keeps the tails accurate beside a huge l_1.
        sums = np.cumsum(self.values[..., ::-1] ** power, axis=-1)[..., ::-1]
        return sums[..., : max_rank + 1]

    def __getitem__(self, replicate: int) -> "Spectrum":
        known = self.has >= Needs.CORRELATION
        return Spectrum(
            self.values[replicate],
            self.n,
            self.p,
            variances=self.variances[replicate] if known else None,
            correlation=self.correlation.values[replicate] if known else None,
        )


def descending(values: Array, count: int, rounding: float = 0.0) -> Array:
    """The `count` largest eigenvalues, with those that are only rounding error set to zero.

    `rounding` is the eigenvalue that the input's own precision could produce.
    """
    values = np.sort(values)[::-1][:count]
    tolerance = max(values[0] * EPS * 8 * np.sqrt(len(values)), rounding)
    return np.where(values > tolerance, values, 0.0)


def eigenvalues(gram: Array, count: int, rounding: float = 0.0) -> Array:
    """The `count` largest eigenvalues of a symmetric matrix, as `descending` leaves them."""
    return descending(eigvalsh(gram.T, driver="ev", check_finite=False), count, rounding)


class CovarianceSpectrum(Spectrum):
    """The spectrum of a known covariance matrix, whose entries have relative error `precision`."""

    def __init__(self, covariance: Array, n: int, *, precision: float = EPS) -> None:
        self.covariance, self.n, self.p = covariance, n, len(covariance)
        self.precision = precision
        self.has = Needs.COVARIANCE

    @cached_property
    def values(self) -> Array:  # type: ignore[override]
        rounding = 2 * self.precision * np.sqrt(self.p) * self.variances.mean()
        return eigenvalues(self.covariance, min(self.n - 1, self.p), rounding)

    @cached_property
    def variances(self) -> Array:  # type: ignore[override]
        return self.covariance.diagonal()

    @cached_property
    def correlation(self) -> Spectrum:  # type: ignore[override]
        matrix = to_correlation(self.covariance)
        scaled = CovarianceSpectrum(matrix, self.n, precision=self.precision)
        scaled.correlation = scaled
        return scaled


class RowsSpectrum(Spectrum):
    """The spectrum of centred rows. `resolution` is the rounding error in each column's cells."""

    def __init__(self, rows: Rows, *, resolution: Array | float = 0.0) -> None:
        self.rows, self.n, self.p = rows, rows.n, rows.p
        self.resolution = resolution
        self.has = Needs.ROWS
        self._unscaled: RowsSpectrum | None = None

    @classmethod
    def of(cls, data: Array) -> "RowsSpectrum":
        """The spectrum of a complete, finite array."""
        return cls(Rows(data - data.mean(axis=0)))

    @cached_property
    def gram(self) -> Array:
        """The smaller Gram matrix, divided by n - 1."""
        if self._unscaled is not None and self.rows.tall:
            return to_correlation(self._unscaled.gram)
        gram = self.rows.gram()
        gram /= self.n - 1
        return gram

    @cached_property
    def covariance(self) -> Array:  # type: ignore[override]
        if not self.rows.tall:
            raise CannotAnswer("needs more observations than variables")
        return self.gram

    @cached_property
    def values(self) -> Array:  # type: ignore[override]
        rounding = np.mean(np.square(self.resolution)) * (1 + np.sqrt(self.c)) ** 2
        return eigenvalues(self.gram, min(self.n - 1, self.p), rounding)

    @cached_property
    def variances(self) -> Array:  # type: ignore[override]
        return self.gram.diagonal() if self.rows.tall else self.rows.squares() / (self.n - 1)

    @cached_property
    def correlation(self) -> Spectrum:  # type: ignore[override]
        scale = np.sqrt(self.variances)
        scaled = RowsSpectrum(self.rows.rescaled(scale=scale), resolution=self.resolution / scale)
        scaled.variances, scaled.correlation, scaled._unscaled = np.ones(self.p), scaled, self
        return scaled


def to_correlation(covariance: Array) -> Array:
    """The correlation matrix of a covariance matrix."""
    inverse = 1 / np.sqrt(covariance.diagonal())
    correlation = covariance * inverse
    correlation *= inverse[:, None]
    return correlation
