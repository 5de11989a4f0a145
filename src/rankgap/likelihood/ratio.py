"""Likelihood ratio tests of a factor model, or of a known covariance (He, Wang and Xu, 2021).

For N rows with sample covariance S, the statistic of a covariance Sigma is

    T = (N - 1) [log|Sigma| - log|S| + tr(S Sigma^-1) - p].

T0 takes the best diagonal Sigma, Tk the best with k factors, and T' one that is given.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rankgap.core.algebra import dot, eigenpairs
from rankgap.core.arrays import Array
from rankgap.core.checks import whole_number
from rankgap.core.notes import Note
from rankgap.core.spectrum import Needs, Spectrum, descending, to_correlation
from rankgap.errors import InputError
from rankgap.factor.maximum_likelihood import (
    FactorFit,
    FactorProblem,
    max_factors,
)
from rankgap.likelihood.laws import LEVEL, NullLaw, check_calibration
from rankgap.likelihood.normality import Distortion, NormalityCheck
from rankgap.likelihood.notes import Corrected, Heywood, TooLiberal, Unchecked
from rankgap.likelihood.results import LARGEST_SIZE, LRTResult

RESTARTS = 10


class Untestable(InputError):
    """The fault lies in the data, not in an option: no choice of options would give a test."""


def likelihood_ratio_test(
    spectrum: Spectrum,
    k: int = 0,
    *,
    sigma: ArrayLike | None = None,
    calibration: str = "saddlepoint",
    seed: int = 0,
    restarts: int | None = None,
    assume_normal: bool = False,
) -> LRTResult:
    """Test that k factors suffice or, given `sigma`, that it is the covariance.

    Parameters
    ----------
    spectrum
        Rows, or a covariance matrix, in the data's own units.
    sigma : shape (p, p), optional
        The covariance under the null hypothesis.
    calibration
        "saddlepoint", "bartlett" or "chi2".
    restarts, seed
        Random starts for the fit. By default there are 10 if the first fit fails, or if it has a
        Heywood case, the mark of a local optimum, and is rejected; a better fit can only overturn
        a rejection.
    assume_normal
        Skip the check of the rows that corrects or withholds the p-value.
    """
    k = whole_number("k", k, 0)
    tester = Tester(spectrum, calibration, seed, restarts, assume_normal)
    if sigma is None:
        return tester.confirmed(tester.factors(k), LEVEL)
    if k:
        raise InputError("a known covariance leaves no factors to fit; give sigma or k, not both")
    return tester.known(sigma)


class Tester:
    """Checked data and options, with the work that tests of different k share."""

    def __init__(
        self,
        spectrum: Spectrum,
        calibration: str,
        seed: int,
        restarts: int | None,
        assume_normal: bool,
    ) -> None:
        check_calibration(calibration)
        seed = whole_number("seed", seed, 0)
        if restarts is not None:
            restarts = whole_number("restarts", restarts, 0)
        _check_spectrum(spectrum)
        self.spectrum, self.N, self.p = spectrum, int(spectrum.n), int(spectrum.p)
        self.calibration, self.seed, self.restarts = calibration, seed, restarts
        scaled = spectrum.correlation
        self.problem = FactorProblem(scaled.covariance)
        self.normality = None
        if Needs.ROWS in spectrum.offers and not assume_normal:
            self.normality = NormalityCheck(scaled.rows.held(), scaled.covariance)

    def factors(self, k: int) -> LRTResult:
        """The test of k factors."""
        most = max_factors(self.p)
        if most < 0:
            raise Untestable("one variable has no correlations to test; give at least two columns")
        if k > most:
            raise InputError(
                f"k = {k} is too large: it leaves no degrees of freedom with {self.p} variables; "
                f"choose k of at most {most}"
            )
        fit = self.problem.fit(k, restarts=self.restarts or 0, seed=self.seed)
        if not fit.converged and self.restarts is None:
            fit = self.problem.fit(k, restarts=RESTARTS, seed=self.seed)
        return self._of_fit(fit)

    def confirmed(self, test: LRTResult, level: float) -> LRTResult:
        """The test again, after restarts, if a local optimum may be what rejected it."""
        fit = test.fit
        if self.restarts is not None or fit is None or not fit.heywood.size or test.pvalue >= level:
            return test
        k = fit.loadings.shape[1]
        return self._of_fit(self.problem.fit(k, restarts=RESTARTS, seed=self.seed))

    def known(self, sigma: ArrayLike) -> LRTResult:
        """The test of a given covariance."""
        matrix = _checked_sigma(sigma, self.p)
        # Working with correlations keeps columns in very different units accurate.
        values, vectors = eigenpairs(to_correlation(matrix))
        if descending(values, self.p)[-1] <= 0:
            raise InputError("sigma is not positive definite; give a covariance of full rank")
        ratios = np.sqrt(self.spectrum.variances / matrix.diagonal())
        whitener = ratios[:, None] * dot(vectors / np.sqrt(values), vectors.T)
        trace = (dot(self.problem.correlation, whitener) * whitener).sum()
        log_ratio = np.log(values).sum() - 2 * np.log(ratios).sum() - self.problem.log_determinant
        law = NullLaw(self.N, self.p, known=True)
        distortion = self.normality.known_covariance(whitener, law) if self.normality else None
        return self._result(law, max(float(log_ratio + trace) - self.p, 0.0), None, distortion)

    def _of_fit(self, fit: FactorFit) -> LRTResult:
        law = NullLaw(self.N, self.p, fit.loadings.shape[1])
        if not fit.converged:
            return self._result(law, math.nan, fit, None)
        distortion = self.normality.factor_model(fit, law) if self.normality else None
        return self._result(law, fit.objective, fit, distortion)

    def _result(
        self, law: NullLaw, objective: float, fit: FactorFit | None, distortion: Distortion | None
    ) -> LRTResult:
        statistic = (self.N - 1) * objective
        effect = distortion or Distortion()
        pvalue, reason = math.nan, None
        if fit is not None and not fit.converged:
            reason = f"the fit did not converge ({fit.reason}); try more restarts or fewer factors"
        elif effect.correctable or effect.dwarfed_by(statistic, law):
            pvalue = law.pvalue(effect.corrected(statistic, law), self.calibration)
        elif effect.dependence > effect.scale * effect.spread:
            reason = (
                f"the rows are not independent, as this test needs ({effect}); use a method that "
                "allows for that, such as auto or ed, or give rows that lie further apart"
            )
        else:
            reason = (
                f"the rows are too far from normal for this test ({effect}); "
                "use a method that does not assume normality, such as parallel"
            )
        test = LRTResult(
            statistic=statistic,
            df=law.df,
            pvalue=pvalue,
            reason=reason,
            n=self.N,
            p=self.p,
            k=None if law.known else law.k,
            calibration=self.calibration,
            fit=fit,
            chi2_size=law.size("chi2"),
            bartlett_size=law.size("bartlett"),
            distortion=distortion,
            notes=(),
        )
        return replace(test, notes=tuple(map(str, _notes(test, law))))


def _notes(test: LRTResult, law: NullLaw) -> Iterator[Note]:
    if test.fit is not None and not test.fit.converged:
        return
    if test.distortion is None:
        yield Unchecked()
    elif test.distortion.matters and not test.withheld:
        yield Corrected(test.distortion, law.pvalue(test.statistic, test.calibration))
    sizes = {"chi2": test.chi2_size, "bartlett": test.bartlett_size}
    if sizes.get(test.calibration, 0) > LARGEST_SIZE:
        yield TooLiberal(test.calibration)
    if test.fit is not None and test.fit.heywood.size:
        yield Heywood(tuple(test.fit.heywood.tolist()))


def _check_spectrum(spectrum: Spectrum) -> None:
    n, p = spectrum.n, spectrum.p
    if p >= n:
        raise Untestable(
            f"the likelihood ratio test needs more observations than variables, and has n = {n}, "
            f"p = {p}; use fewer variables, or a method that reads eigenvalues"
        )
    if Needs.COVARIANCE not in spectrum.offers:
        raise Untestable(
            "the likelihood ratio test cannot work from eigenvalues; "
            "give the rows, or a covariance or correlation matrix with n"
        )
    if not np.all(np.isfinite(spectrum.variances) & (spectrum.variances > 0)):
        raise Untestable("a variable has no positive, finite variance; drop constant columns")
    if (rank := spectrum.correlation.nonzero) < p:
        raise Untestable(
            f"the covariance matrix is singular, with {rank} positive eigenvalues of {p}; "
            "drop duplicate or collinear columns, such as totals"
        )


def _checked_sigma(sigma: ArrayLike, p: int) -> Array:
    try:
        matrix = np.asarray(sigma, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"sigma is not numeric; give a {p} x {p} covariance matrix") from None
    if matrix.shape != (p, p):
        raise InputError(f"sigma has shape {matrix.shape}; give a {p} x {p} covariance matrix")
    if not np.isfinite(matrix).all():
        raise InputError("sigma has missing or infinite entries; give every entry")
    if matrix.diagonal().min() <= 0:
        raise InputError("sigma is not positive definite; give every variable a positive variance")
    scaled = to_correlation(matrix)
    if np.abs(scaled - scaled.T).max() > 1e-6:
        raise InputError("sigma is not symmetric; give both triangles of the covariance matrix")
    return (matrix + matrix.T) / 2
