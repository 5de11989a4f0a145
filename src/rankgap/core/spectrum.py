"""The one type that estimators read."""

from abc import ABC, abstractmethod
from enum import Flag, auto
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import eigh

from rankgap.core.algebra import all_eigenvalues
from rankgap.core.arrays import Array, IntArray, read_only
from rankgap.core.rows import Rows
from rankgap.core.threads import threads_for
from rankgap.errors import CannotAnswer

EPS = float(np.finfo(np.float64).eps)
SINGLE_SPREAD = 300  # the largest eigenvalue over the smallest
SINGLE_RANGE = 1e12  # whose square, summed over any number of cells, fits single precision


class Needs(Flag):
    """The parts of the data that a spectrum can offer, and that a method can ask for.

    Attributes
    ----------
    LEADING, EIGENVALUES
        The largest eigenvalues, or all of them, as `values`.
    VARIANCES, CORRELATION
        The columns' `variances`, and the spectrum of their `correlation` matrix.
    COVARIANCE, ROWS
        The `covariance` matrix, and the centred `rows`.

    Examples
    --------
    >>> from rankgap import Needs
    >>> Needs.ROWS in Needs.ROWS | Needs.VARIANCES
    True
    >>> print(Needs.ROWS | Needs.VARIANCES)
    the column variances and the rows
    """

    LEADING = auto()
    EIGENVALUES = auto()
    VARIANCES = auto()
    CORRELATION = auto()
    COVARIANCE = auto()
    ROWS = auto()

    def __str__(self) -> str:
        return " and ".join(_NEEDED[part] for part in self)


_NEEDED = {
    Needs.LEADING: "the leading eigenvalues",
    Needs.EIGENVALUES: "all the eigenvalues",
    Needs.VARIANCES: "the column variances",
    Needs.CORRELATION: "the correlation spectrum",
    Needs.COVARIANCE: "the covariance matrix",
    Needs.ROWS: "the rows",
}
WHOLE_SPECTRUM = Needs.LEADING | Needs.EIGENVALUES
BOTH_SPECTRA = WHOLE_SPECTRUM | Needs.VARIANCES | Needs.CORRELATION


class Spectrum:
    """Eigenvalues of the sample covariance (divisor n - 1) of n rows and p columns.

    This is what every estimator reads. Its arrays are shared by all of them, and are read-only.

    Parameters
    ----------
    values : ndarray of shape (m,) or (replicates, m)
        In descending order. Zeros that p > n - 1 forces are left out, so m = min(n - 1, p); a
        smaller m means that only the leading eigenvalues are known.
    n, p : int
        The numbers of observations and variables.
    variances, correlation : ndarray, optional
        The column variances and the correlation matrix's eigenvalues, when both are known.

    Attributes
    ----------
    offers : Needs
        Which of `values`, `variances`, `correlation`, `covariance` and `rows` it has.

    Examples
    --------
    >>> import numpy as np
    >>> from rankgap import Needs, Spectrum
    >>> spectrum = Spectrum(np.array([4.0, 2.0, 1.0]), n=50, p=3)
    >>> spectrum.leading(2), spectrum.tails(1)
    (array([4., 2.]), array([7., 3.]))
    >>> Needs.ROWS in spectrum.offers
    False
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
        self.offers = WHOLE_SPECTRUM if values.shape[-1] >= min(n - 1, p) else Needs.LEADING
        if variances is not None and correlation is not None:
            self.variances, self.correlation = variances, Spectrum(correlation, n, p)
            self.offers |= Needs.VARIANCES | Needs.CORRELATION

    # A subclass that knows more computes each of these once, on first use.
    values: Array
    variances: Array
    correlation: "Spectrum"
    covariance: Array
    rows: Rows

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, read_only(value) if isinstance(value, np.ndarray) else value)

    @property
    def c(self) -> float:
        return self.p / self.n

    @property
    def m(self) -> int:
        """min(n, p), as in the criteria's penalties."""
        return min(self.n, self.p)

    @cached_property
    def nonzero(self) -> int:
        """The numerical rank; the smallest one, if there are replicates."""
        return int(np.count_nonzero(self.values, axis=-1).min())

    @property
    def noiseless(self) -> bool:
        return is_low_rank(self.nonzero, self.values.shape[-1])

    def leading(self, count: int) -> Array:
        """l_1, ..., l_count."""
        if count > self.values.shape[-1]:
            raise CannotAnswer(f"needs {count} eigenvalues, and has {self.values.shape[-1]}")
        return self.values[..., :count]

    def tails(self, max_rank: int, power: int = 1) -> Array:
        """The sum of l_j ** power over j > r, for r = 0, ..., max_rank."""
        # Summing from the small end keeps the tails accurate beside a huge l_1.
        powers = self.values if power == 1 else self.values**power
        head, rest = powers[..., : max_rank + 1], powers[..., max_rank + 1 :]
        return np.cumsum(head[..., ::-1], axis=-1)[..., ::-1] + rest.sum(axis=-1, keepdims=True)

    def __getitem__(self, replicate: int) -> "Spectrum":
        known = Needs.CORRELATION in self.offers
        return Spectrum(
            self.values[replicate],
            self.n,
            self.p,
            variances=self.variances[replicate] if known else None,
            correlation=self.correlation.values[replicate] if known else None,
        )


def is_low_rank(rank: int, size: int) -> bool:
    """Whether so many of `size` eigenvalues are zero that a few constraints cannot be the cause."""
    return rank == 1 < size or (size - rank >= 2 and 5 * rank <= 4 * size)


def descending(values: Array, count: int, rounding: float = 0.0) -> Array:
    """The `count` largest eigenvalues, with those that are only rounding error set to zero.

    `rounding` is the eigenvalue that the input's own precision could produce. Eigenvalues below it
    are zeros only beyond a wide gap; without one, they are the small end of the noise.
    """
    values = np.sort(values)[::-1][:count]
    computed = values[0] * EPS * 8 * np.sqrt(len(values))
    # Noise as small as the computation's own error lies on both sides of `computed`.
    for limit in (rounding, 1000 * computed * (values[-1] <= computed)):
        kept = int(np.sum(values > max(limit, computed)))
        if 0 < kept < len(values) and values[kept - 1] > 100 * max(values[kept], computed):
            return np.where(values >= values[kept - 1], values, 0.0)
    return np.where(values > computed, values, 0.0)


def eigenvalues(gram: Array, count: int, rounding: float = 0.0) -> Array:
    """The `count` largest eigenvalues of a symmetric matrix, as `descending` leaves them."""
    with threads_for(len(gram)):
        values = all_eigenvalues(gram.T)
    return read_only(descending(values, count, rounding))


class MatrixSpectrum(Spectrum, ABC):
    """A spectrum that still has its matrix, so that its columns can be rescaled."""

    gram: Array
    """The covariance matrix, or a smaller matrix with the same non-zero eigenvalues."""

    logged: "tuple[MatrixSpectrum, bool] | None" = None
    """Where filling or covariates came between: the same from the cells' logarithms, and whether
    those cells are known to be counts."""

    __slots__ = ("_unscaled",)  # apart from the attributes that a `correlation` shares

    @abstractmethod
    def divided(self, variances: Array) -> Self:
        """The spectrum after dividing each column by the square root of its entry."""

    @abstractmethod
    def subset(self, lines: IntArray) -> Self:
        """The spectrum of some of the columns or, if `gram` is not `by_columns`, of the rows."""

    @property
    def by_columns(self) -> bool:
        """Whether `gram` is the covariance matrix."""
        return True

    @property
    def unscaled(self) -> Self:
        """The data in their own units, if this is their `correlation`."""
        return getattr(self, "_unscaled", self)

    @property
    def correlation(self) -> Self:  # type: ignore[override]
        if self.unscaled is not self:
            return self
        # Were the two to hold each other, the data would stay until the garbage collector ran.
        view = object.__new__(type(self))
        view.__dict__, view._unscaled = vars(self._scaled), self
        return view

    @cached_property
    def _scaled(self) -> Self:
        scaled = self.divided(self.variances)
        scaled.variances = np.ones(self.p)
        return scaled

    def components(self, count: int) -> Array:
        """The leading unit eigenvectors of the covariance matrix, shape (p, count)."""
        size = len(self.gram)
        if not count:
            return np.empty((size, 0))
        top = (size - count, size - 1)
        return eigh(self.gram.T, subset_by_index=top, check_finite=False)[1][:, ::-1]


class CovarianceSpectrum(MatrixSpectrum):
    """The spectrum of a known covariance matrix, whose entries have relative error `precision`."""

    def __init__(self, covariance: Array, n: int, *, precision: float = EPS) -> None:
        self.covariance = self.gram = covariance
        self.n, self.p, self.precision = n, len(covariance), precision
        self.variances = covariance.diagonal()
        self.offers = BOTH_SPECTRA | Needs.COVARIANCE

    @cached_property
    def values(self) -> Array:  # type: ignore[override]
        rounding = 2 * self.precision * np.sqrt(self.p) * self.variances.mean()
        return eigenvalues(self.covariance, min(self.n - 1, self.p), rounding)

    def divided(self, variances: Array) -> Self:
        return type(self)(_divided(self.covariance, variances), self.n, precision=self.precision)

    def subset(self, lines: IntArray) -> Self:
        part = self.covariance[np.ix_(lines, lines)]
        return type(self)(part, self.n, precision=self.precision)


class RowsSpectrum(MatrixSpectrum):
    """The spectrum of centred rows.

    `resolution` is the rounding error in each column's cells. `means` are given where adding them
    to the rows restores the cells as they were recorded, which is how counts are recognised.
    `rough` are the rows in single precision, where that suffices for `gram`.
    """

    rough: Rows | None = None

    def __init__(
        self, rows: Rows, *, resolution: Array | float = 0.0, means: Array | None = None
    ) -> None:
        self.rows, self.n, self.p, self.means = rows, rows.n, rows.p, means
        self.resolution = np.broadcast_to(resolution, self.p)
        self.offers = BOTH_SPECTRA | Needs.COVARIANCE | Needs.ROWS

    @classmethod
    def of(cls, data: Array) -> Self:
        """The spectrum of a complete, finite array."""
        means = data.mean(axis=0)
        return cls(Rows(data - means), means=means)

    @cached_property
    def gram(self) -> Array:  # type: ignore[override]
        gram = (self.rough or self.rows).gram()
        gram /= self.n - 1
        return read_only(gram)

    @cached_property
    def single(self) -> Rows:
        """The rows in single precision."""
        return self.rows.in_single()

    @property
    def suits_single(self) -> bool:
        """Whether rounding to single precision stays far below the smallest eigenvalue."""
        return bool(self.values[0] < SINGLE_SPREAD * self.values[-1])

    @property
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
        if self._has_covariance:
            return self.gram.diagonal()
        return read_only(self.rows.squares() / (self.n - 1))

    @property
    def _has_covariance(self) -> bool:
        """Whether it is at hand already, so that related spectra need not read the rows again."""
        return self.rows.tall and "gram" in vars(self)

    def divided(self, variances: Array) -> Self:
        scale = np.sqrt(variances)
        scaled = type(self)(self.rows.rescaled(scale=scale), resolution=self.resolution / scale)
        if self._has_covariance:
            scaled.gram = _divided(self.gram, variances)
        return scaled

    @property
    def by_columns(self) -> bool:
        return self.rows.tall

    def subset(self, lines: IntArray) -> Self:
        return self.of_columns(lines) if self.rows.tall else self.of_rows(lines)

    def of_rows(self, lines: IntArray) -> Self:
        """The spectrum of some of the rows, centred anew."""
        rows = Rows(self.rows, lines=lines)
        shift = rows.means()
        means = None if self.means is None else self.means + shift
        return type(self)(rows.rescaled(centre=shift), resolution=self.resolution, means=means)

    def of_columns(self, lines: IntArray) -> Self:
        """The spectrum of some of the columns."""
        means = None if self.means is None else self.means[lines]
        part = type(self)(self.rows.subset(lines), resolution=self.resolution[lines], means=means)
        if self._has_covariance:
            part.gram = self.gram[np.ix_(lines, lines)]
        return part

    def components(self, count: int) -> Array:
        vectors = super().components(count)
        if not self.rows.tall:  # the Gram matrix's eigenvectors are then the scores
            vectors = self.rows.transposed_times(vectors)
            vectors /= np.linalg.norm(vectors, axis=0)
        return vectors


def to_correlation(covariance: Array) -> Array:
    """The correlation matrix of a covariance matrix."""
    return _divided(covariance, covariance.diagonal())


def _divided(covariance: Array, variances: Array) -> Array:
    inverse = 1 / np.sqrt(variances)
    scaled = covariance * inverse
    scaled *= inverse[:, None]
    return scaled
