"""What the likelihood ratio tests return, as objects, text and JSON."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

from rankgap.core.notes import Note
from rankgap.errors import option
from rankgap.factor.maximum_likelihood import FactorFit
from rankgap.likelihood.laws import LEVEL
from rankgap.likelihood.normality import Distortion

LARGEST_SIZE = 1.5 * LEVEL  # Bradley's (1978) liberal criterion


@dataclass(frozen=True)
class LRTResult:
    """One likelihood ratio test on n observations of p variables.

    Attributes
    ----------
    statistic, df
        T before any correction (NaN if the fit failed), and its degrees of freedom.
    pvalue, reason
        Under `calibration`, after any correction for non-normal or dependent rows. If it is
        withheld it is NaN, and `reason` says why.
    k, fit
        The number of factors and their fit. Both are None in a test against a known covariance.
    chi2_size, bartlett_size
        How often a 5% test so calibrated rejects a true Gaussian model at this (n, p).
    distortion
        What non-normal or dependent rows do to the statistic; None if they were not checked.
    chi2_trusted, bartlett_trusted
        Whether that rate is at most 7.5%, and the rows do not distort the statistic.
    notes
        What was done to the data, and what to know about the test.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> test = rankgap.lrt(cov=0.6 * np.eye(6) + 0.4, n=200, k=1)
    >>> test.df, round(test.pvalue, 6), test.bartlett_trusted
    (9, 1.0, True)
    """

    statistic: float
    df: int
    pvalue: float
    reason: str | None
    n: int
    p: int
    k: int | None
    calibration: str
    fit: FactorFit | None = field(repr=False)
    chi2_size: float
    bartlett_size: float
    distortion: Distortion | None
    notes: tuple[str, ...]

    @property
    def chi2_trusted(self) -> bool:
        """Whether chi-square keeps a 5% test below 7.5%, which needs a small p^2 / n."""
        return self.chi2_size <= LARGEST_SIZE and not self.distorted

    @property
    def bartlett_trusted(self) -> bool:
        """Whether Bartlett's correction does, which needs a small p^3 / n^2."""
        return self.bartlett_size <= LARGEST_SIZE and not self.distorted

    @property
    def distorted(self) -> bool:
        """Whether the rows are non-normal or dependent enough to void both textbook tests."""
        return self.distortion is not None and self.distortion.matters

    @property
    def withheld(self) -> bool:
        return math.isnan(self.pvalue)

    def with_notes(self, earlier: tuple[Note, ...]) -> Self:
        return replace(self, notes=(*map(str, earlier), *self.notes))

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with None for NaN."""
        fit = self.fit and {
            "converged": self.fit.converged,
            "objective": self.fit.objective,
            "heywood": self.fit.heywood.tolist(),
            "uniquenesses": self.fit.uniquenesses.tolist(),
            "loadings": self.fit.loadings.tolist(),
        }
        return {
            "statistic": None if math.isnan(self.statistic) else self.statistic,
            "df": self.df,
            "pvalue": None if self.withheld else self.pvalue,
            "reason": self.reason,
            "n": self.n,
            "p": self.p,
            "k": self.k,
            "calibration": self.calibration,
            "chi2_trusted": self.chi2_trusted,
            "chi2_size": self.chi2_size,
            "bartlett_trusted": self.bartlett_trusted,
            "bartlett_size": self.bartlett_size,
            "distortion": self.distortion and asdict(self.distortion),
            "notes": list(self.notes),
            "fit": fit,
        }

    def __str__(self) -> str:
        hypothesis = "a known covariance" if self.k is None else _factors(self.k)
        pvalue = f"withheld: {self.reason}" if self.withheld else _probability(self.pvalue)
        return "\n".join(
            [
                f"Likelihood ratio test of {hypothesis}: {_shape(self)}",
                f"T = {self.statistic:.3f} on {self.df} degrees of freedom",
                f"p-value ({self.calibration}): {pvalue}",
                *_trust(self),
                *(f"Note: {note}" for note in self.notes),
            ]
        )


@dataclass(frozen=True)
class SequentialResult:
    """The tests of k = 0, 1, ... up to the first that is not rejected at `level`.

    Attributes
    ----------
    k, reason
        The chosen number of factors; or None, and why.
    tests
        In order of k. With more than 150 columns, some k past the clear factors are passed over.
    outcome
        "chosen": the last test's k fits. "none_fits": every k that can be tested is rejected.
        "at_bound": every k up to the bound is. "withheld": the last test has no p-value.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> result = rankgap.lrt(cov=0.6 * np.eye(6) + 0.4, n=200)
    >>> result.k, result.outcome, len(result.tests)
    (1, 'chosen', 2)
    """

    tests: tuple[LRTResult, ...]
    outcome: Literal["chosen", "none_fits", "at_bound", "withheld"]
    level: float

    @property
    def k(self) -> int | None:
        """The chosen number of factors, if there is one."""
        return self.tests[-1].k if self.outcome == "chosen" else None

    @property
    def reason(self) -> str | None:
        """Why no number was chosen."""
        last = self.tests[-1]
        return {
            "chosen": None,
            "none_fits": f"no factor model fits: every admissible k, 0 to {last.k}, is rejected",
            "at_bound": f"every k up to the bound, {last.k}, is rejected; see {option('max_rank')}",
            "withheld": f"the p-value at k = {last.k} is withheld: {last.reason}",
        }[self.outcome]

    @property
    def notes(self) -> tuple[str, ...]:
        """The notes of the test that ended the sequence."""
        return self.tests[-1].notes

    def with_notes(self, earlier: tuple[Note, ...]) -> Self:
        return replace(self, tests=(*self.tests[:-1], self.tests[-1].with_notes(earlier)))

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with None for NaN. Only the last test keeps its fit."""
        last = self.tests[-1]
        earlier = [test.to_dict() | {"fit": None} for test in self.tests[:-1]]
        return {
            "k": self.k,
            "outcome": self.outcome,
            "reason": self.reason,
            "level": self.level,
            "n": last.n,
            "p": last.p,
            "calibration": last.calibration,
            "notes": list(self.notes),
            "tests": [*earlier, last.to_dict()],
        }

    def __str__(self) -> str:
        last = self.tests[-1]
        verdict = (
            f"No number chosen; {self.reason}"
            if self.k is None
            else f"Chosen: {_factors(self.k)}, the first not rejected at level {self.level:g}"
        )
        return "\n".join(
            [
                f"Sequential likelihood ratio tests ({last.calibration}): {_shape(last)}",
                f"{'k':>4} {'T':>14} {'df':>8} {'p-value':>10}",
                *(
                    f"{t.k:>4} {t.statistic:>14.3f} {t.df:>8} {_probability(t.pvalue):>10}"
                    for t in self.tests
                ),
                verdict,
                *_trust(last),
                *(f"Note: {note}" for note in self.notes),
            ]
        )


def _factors(k: int) -> str:
    return "1 factor" if k == 1 else f"{k} factors"


def _shape(test: LRTResult) -> str:
    return f"n = {test.n} observations, p = {test.p} variables"


def _probability(value: float) -> str:
    if math.isnan(value):
        return "withheld"
    return "< 1e-300" if value < 1e-300 else f"{value:.4g}"


def _trust(test: LRTResult) -> list[str]:
    if test.distorted:
        return ["Uncorrected, chi-square and Bartlett cannot be trusted on these rows, at any size"]
    n, p = test.n, test.p
    approximations = (
        ("Chi-square", test.chi2_trusted, f"p^2/n = {p**2 / n:.3g}", test.chi2_size),
        ("Bartlett", test.bartlett_trusted, f"p^3/n^2 = {p**3 / n**2:.3g}", test.bartlett_size),
    )
    return [
        f"{name} {'can' if trusted else 'cannot'} be trusted at this size ({ratio}): "
        f"its 5% test rejects {size:.1%} of true models"
        for name, trusted, ratio, size in approximations
    ]
