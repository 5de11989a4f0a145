"""Unrotated solutions of prepared data: by maximum likelihood, or as principal components."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.rows import HELD_CELLS
from rankgap.core.spectrum import CovarianceSpectrum, MatrixSpectrum, Needs
from rankgap.core.words import counted
from rankgap.errors import InputError, option
from rankgap.factor.incomplete import (
    FEWEST_STEPS,
    affordable_steps,
    incomplete_correlation,
    share_of_pairs_seen,
)
from rankgap.factor.indices import FitIndices, degrees_of_freedom
from rankgap.factor.maximum_likelihood import FactorFit, FactorProblem
from rankgap.factor.notes import (
    FailedFit,
    FromIncompleteRows,
    Heywood,
    IndicesFromPearson,
    TooFewAnswers,
    UsedComponents,
)
from rankgap.factor.scores import regression_weights
from rankgap.prepare.polychoric import LatentSpectrum, latent_correlation, mostly_ordinal
from rankgap.prepare.prepared import Prepared

EXTRACTIONS = ("auto", "ml", "pca")
RESTARTS = 10  # after a failure or a Heywood case, which are the marks of a local optimum
SETTLED = 5e-4  # a last step of EM this small does not show in two decimals
MOST_COLUMNS = 500  # beyond this, components differ little from factors and take far less time
MOST_COLUMNS_ASKED = 2000
NEARLY_SINGULAR = 1e-4  # an eigenvalue below this, a near identity, would take a factor for itself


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

    Components are those of the covariances if `scaled` is false; factors do not depend on the
    units. Both come from polychoric correlations if `prepared` holds those. With `look_for_items`,
    so do the factors of data that are mostly ordinal.
    """

    def __init__(
        self, prepared: Prepared, extraction: str, *, scaled: bool, look_for_items: bool = False
    ) -> None:
        spectrum = prepared.pearson or prepared.spectrum
        if not isinstance(spectrum, MatrixSpectrum):
            raise InputError("Eigenvalues hold no loadings; give the rows, or their matrix with n.")
        self.prepared, self.extraction, self.look_for_items = prepared, extraction, look_for_items
        self._asked = prepared.spectrum if isinstance(prepared.spectrum, LatentSpectrum) else None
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
        matrix: Array
        if extraction == "ml":
            matrix = (self._latent[0] or self._problem).correlation.copy()
        elif self._asked:
            matrix = self._asked.covariance.copy()
        elif self._standardised.by_columns:
            matrix = self._standardised.covariance.copy()
        elif self.spectrum.p <= MOST_COLUMNS_ASKED and Needs.ROWS in self.spectrum.offers:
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
        if (
            not asked
            and self.holed is not None
            and affordable_steps(np.isnan(self.holed)) < FEWEST_STEPS / 4
        ):
            return "so many cells are missing that maximum likelihood would take minutes"
        least = 0 if asked else NEARLY_SINGULAR
        if self._standardised.values[-1] <= least or self._fitted[0].values[-1] <= least:
            return "some variables are almost exact combinations of others"
        return None

    @cached_property
    def holed(self) -> Array | None:
        """The observed cells, if some are missing."""
        observed = self.prepared.observed
        return observed.dense() if observed and self.prepared.filled else None

    @cached_property
    def _fitted(self) -> tuple[MatrixSpectrum, float]:
        """The Pearson correlations of the observed cells, and their change in EM's last step."""
        if self.holed is None:
            return self._standardised, 0.0
        matrix, change = incomplete_correlation(self.holed)
        return CovarianceSpectrum(matrix, self.spectrum.n), change

    @cached_property
    def _problem(self) -> FactorProblem:
        return FactorProblem(self._fitted[0].covariance)

    @cached_property
    def _latent(self) -> tuple[FactorProblem | None, tuple[Note, ...]]:
        """The polychoric matrix, if the factors are to come from it, and notes on that choice."""
        if self._asked:
            return FactorProblem(self._asked.covariance), (IndicesFromPearson(),)
        rows = self.prepared.observed
        if not (self.look_for_items and rows and rows.n * rows.p <= HELD_CELLS):
            return None, ()
        if rows.n != self.spectrum.n or not mostly_ordinal(cells := rows.dense()):
            return None, ()
        if (latent := latent_correlation(cells)).smoothed:
            return None, (TooFewAnswers(),)
        return FactorProblem(latent.matrix), (*latent.notes, IndicesFromPearson())

    def _factors(self, k: int) -> Extracted:
        (latent, about), p = self._latent, self.spectrum.p
        plain = _best_fit(self._problem, k)
        fit = _best_fit(latent, k) if latent else plain
        n: float = self.spectrum.n
        notes = list(about)
        if self.holed is not None:
            n *= share_of_pairs_seen(np.isnan(self.holed))
            notes.append(FromIncompleteRows(n, settled=self._fitted[1] < SETTLED))
        if fit.heywood.size:
            notes.append(Heywood(k, self.prepared.describe(fit.heywood)))
        indices = FitIndices.of(plain.objective, -self._problem.log_determinant, n, p, k)
        if reason := fit.reason or plain.reason:
            notes.append(FailedFit(k, reason))
            indices = FitIndices(df=indices.df)
        return Extracted(
            "ml",
            fit.loadings,
            fit.uniquenesses,
            regression_weights(fit.loadings, fit.uniquenesses),
            np.full(p, 1 / p),
            indices,
            reason is None,
            tuple(fit.heywood.tolist()),
            tuple(notes),
        )

    def _components(self, k: int, notes: tuple[Note, ...]) -> Extracted:
        spectrum = self._asked or self.spectrum
        variances = spectrum.variances
        widest = max(self._done, default=0)
        if widest >= k and (known := self._done.get(widest)) and known.extraction == "pca":
            loadings, weights = known.loadings[:, :k], known.weights[:, :k]
        else:
            vectors = spectrum.components(k)
            gain = np.sqrt(spectrum.leading(k) / variances[:, None])
            loadings, weights = vectors * gain, vectors / gain
        rest = np.maximum(1 - np.square(loadings).sum(axis=1), 0)
        shares = variances / variances.sum()
        return Extracted("pca", loadings, rest, weights, shares, FitIndices(), notes=notes)


def _best_fit(problem: FactorProblem, k: int) -> FactorFit:
    fit = problem.fit(k)
    return problem.fit(k, restarts=RESTARTS) if fit.heywood.size or not fit.converged else fit
