"""Unrotated solutions of prepared data: by maximum likelihood, or as principal components."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.spectrum import CovarianceSpectrum, MatrixSpectrum
from rankgap.core.words import counted
from rankgap.errors import InputError, option
from rankgap.factor.incomplete import incomplete_correlation, share_of_pairs_seen
from rankgap.factor.indices import FitIndices, degrees_of_freedom
from rankgap.factor.maximum_likelihood import LOWEST_UNIQUENESS, FactorProblem
from rankgap.factor.scores import regression_weights
from rankgap.prepare.prepared import Prepared

EXTRACTIONS = ("auto", "ml", "pca")
RESTARTS = 10  # after a failure or a Heywood case, which are the marks of a local optimum
MOST_COLUMNS = 500  # beyond this, components differ little from factors and take far less time
MOST_COLUMNS_ASKED = 2000
NEARLY_SINGULAR = 1e-4  # an eigenvalue below this, a near identity, would take a factor for itself


class UsedComponents(Note):
    """Why maximum likelihood was passed over."""

    reason: str

    def __str__(self) -> str:
        return f"These are principal components, not common factors, because {self.reason}."


class FromIncompleteRows(Note):
    """The fit did not use filled cells. `n` is the mean number of rows behind a correlation."""

    n: float

    def __str__(self) -> str:
        return (
            "The factors were fitted to correlations of the observed cells alone; the fit indices "
            f"use n = {self.n:,.0f}, the mean number of rows that two columns share."
        )


class IndicesTooHarsh(Note):
    """Chi-square does not follow its law on polychoric correlations."""

    def __str__(self) -> str:
        return (
            "RMSEA, TLI and BIC assume Pearson correlations. On polychoric ones they overstate the "
            "misfit and favour too many factors."
        )


class Heywood(Note):
    """Variables that k factors explain wholly."""

    k: int
    columns: str

    def __str__(self) -> str:
        return (
            f"Heywood case with {counted(self.k, 'factor')}: the uniqueness is at its lower bound, "
            f"{LOWEST_UNIQUENESS}, in {self.columns}. The solution is improper; fit fewer factors, "
            "or drop near-duplicate columns."
        )


class FailedFit(Note):
    """The fit of k factors did not converge."""

    k: int
    reason: str

    def __str__(self) -> str:
        return (
            f"The fit of {counted(self.k, 'factor')} failed: {self.reason}. Its loadings are those "
            "of the last step; do not report them."
        )


@dataclass(frozen=True)
class Extracted:
    """Uncorrelated factors or components of unit variance, in terms of standardised columns.

    Attributes
    ----------
    weights : shape (p, k)
        What takes a standardised row to its scores.
    shares : shape (p,)
        Each column's share of the total variance.
    heywood
        The indices of the variables with no unique variance left.
    """

    extraction: str
    loadings: Array
    uniquenesses: Array
    weights: Array
    shares: Array
    indices: FitIndices
    converged: bool = True
    heywood: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()


class Extractor:
    """One data set, made ready once for solutions with any number of factors.

    `latent` is its polychoric matrix, if that is to be fitted. Components are those of the
    covariances if `scaled` is false; factors do not depend on the units.
    """

    def __init__(
        self, prepared: Prepared, extraction: str, *, scaled: bool, latent: Array | None = None
    ) -> None:
        spectrum = prepared.spectrum
        if not isinstance(spectrum, MatrixSpectrum):
            raise InputError("Eigenvalues hold no loadings; give the rows, or their matrix with n.")
        if latent is not None:
            spectrum = CovarianceSpectrum(latent, spectrum.n)
        self.prepared, self.extraction, self.is_latent = prepared, extraction, latent is not None
        self.spectrum: MatrixSpectrum = spectrum.correlation if scaled else spectrum
        self._standardised = spectrum.correlation
        self._done: dict[int, Extracted] = {}

    def extract(self, k: int) -> Extracted:
        """The solution with k factors, or with k components where those are the better tool."""
        if k not in self._done:
            self._done[k] = self._extract(k)
        return self._done[k]

    @property
    def most(self) -> int:
        """The largest k for which the solution is of the same kind as for the smallest."""
        p = self.spectrum.p
        if self.extraction == "pca" or self._obstacle:
            return self.spectrum.nonzero
        return max(k for k in range(p) if degrees_of_freedom(p, k) >= 0)

    def correlation(self, extraction: str) -> Array | None:
        """The correlations behind a solution of that kind, unless they are too many to hold."""
        if extraction == "ml":
            matrix = self._fitted.covariance.copy()
        elif self._standardised.by_columns:
            matrix = self._standardised.covariance.copy()
        elif self.spectrum.p <= MOST_COLUMNS_ASKED:
            rows = self._standardised.rows.dense()
            matrix = dot(rows.T, rows) / (len(rows) - 1)
        else:
            return None
        np.fill_diagonal(matrix, 1)
        return matrix

    def _extract(self, k: int) -> Extracted:
        if k > (rank := self.spectrum.nonzero):
            raise InputError(f"k = {k} is too large: these data have rank {rank}; lower it.")
        if self.extraction == "pca":
            return self._components(k, ())
        obstacle = self._obstacle
        if obstacle is None and k > self.most:
            obstacle = (
                f"{self.spectrum.p} variables identify at most {counted(self.most, 'factor')}"
            )
        if obstacle is None:
            return self._factors(k)
        if self.extraction == "ml":
            raise InputError(
                f"Maximum likelihood cannot be used, because {obstacle}; "
                f"use {option('extraction', 'pca')}."
            )
        return self._components(k, (UsedComponents(obstacle),))

    @cached_property
    def _obstacle(self) -> str | None:
        """What speaks against maximum likelihood. Asking for it overrules the lesser reasons."""
        asked = self.extraction == "ml"
        if self.spectrum.p >= self.spectrum.n:
            return "there are no more observations than variables"
        if self.spectrum.p > (most := MOST_COLUMNS_ASKED if asked else MOST_COLUMNS):
            return f"there are more than {most:,} variables"
        least = 0 if asked else NEARLY_SINGULAR
        if self._standardised.values[-1] <= least or self._fitted.values[-1] <= least:
            return "some variables are almost exact combinations of others"
        return None

    @cached_property
    def holed(self) -> Array | None:
        """The observed cells, if some are missing."""
        observed = self.prepared.observed
        return observed.dense() if observed and self.prepared.filled else None

    @cached_property
    def _fitted(self) -> MatrixSpectrum:
        if self.is_latent or self.holed is None:
            return self._standardised
        return CovarianceSpectrum(incomplete_correlation(self.holed), self.spectrum.n)

    @cached_property
    def _problem(self) -> FactorProblem:
        return FactorProblem(self._fitted.covariance)

    def _factors(self, k: int) -> Extracted:
        fit, p = self._problem.fit(k), self.spectrum.p
        if fit.heywood.size or not fit.converged:
            fit = self._problem.fit(k, restarts=RESTARTS)
        n: float = self.spectrum.n
        notes: list[Note] = []
        if self.holed is not None:
            n *= share_of_pairs_seen(np.isnan(self.holed))
            notes.append(FromIncompleteRows(n))
        if self.is_latent:
            notes.append(IndicesTooHarsh())
        if fit.heywood.size:
            notes.append(Heywood(k, str(self.prepared.describe(fit.heywood))))
        indices = FitIndices.of(fit.objective, -self._problem.log_determinant, n, p, k)
        if fit.reason:
            notes.append(FailedFit(k, fit.reason))
            indices = FitIndices(df=indices.df)
        return Extracted(
            "ml",
            fit.loadings,
            fit.uniquenesses,
            regression_weights(fit.loadings, fit.uniquenesses),
            np.full(p, 1 / p),
            indices,
            fit.converged,
            tuple(fit.heywood.tolist()),
            tuple(notes),
        )

    def _components(self, k: int, notes: tuple[Note, ...]) -> Extracted:
        variances = self.spectrum.variances
        widest = max(self._done, default=0)
        if widest >= k and (known := self._done.get(widest)) and known.extraction == "pca":
            loadings, weights = known.loadings[:, :k], known.weights[:, :k]
        else:
            vectors = self.spectrum.components(k)
            gain = np.sqrt(self.spectrum.values[:k] / variances[:, None])
            loadings, weights = vectors * gain, vectors / gain
        rest = np.maximum(1 - np.square(loadings).sum(axis=1), 0)
        shares = variances / variances.sum()
        return Extracted("pca", loadings, rest, weights, shares, FitIndices(), notes=notes)
