"""How far non-normal or dependent rows move a likelihood ratio statistic from its Gaussian law.

A general test of normality would ask the wrong question: factors and errors may have any shape,
so long as they are independent (Anderson and Amemiya, 1988). Three things do harm, and each is
estimated from the rows.

scale
    Errors whose sizes rise and fall together multiply the statistic's mean. The factor is
    Satorra and Bentler's (1994), from the residuals' fourth cumulants. Taking cumulants instead of
    moments keeps it at 1 for Gaussian rows, whether or not the model holds.
spread
    Very heavy tails in single columns inflate the statistic's variance.
shift
    Cutting or skewing variables bends their correlations, so that k factors behind the data no
    longer give k factors in the data. Mehler's formula gives the bend from the margins.

`serial` estimates a fourth: dependence between neighbouring rows, which also multiplies the mean.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import pinvh
from scipy.special import eval_hermitenorm, ndtri

from rankgap.core.algebra import dot, eigenpairs, orthonormal
from rankgap.core.arrays import Array, BoolArray
from rankgap.core.rows import Rows, evenly
from rankgap.factor.maximum_likelihood import FactorFit
from rankgap.likelihood.laws import NullLaw
from rankgap.likelihood.serial import serial_inflation

# An estimated scale counts once it is this many of its standard errors above 1.
EVIDENT, CERTAIN = 2.0, 4.0

# Distortions of the mean, in the null law's standard deviations.
NEGLIGIBLE = 0.1  # takes a 5% test to 6%
LARGEST_RESCALING = 3.0
LARGEST_SHIFT = 0.5

NEGLIGIBLE_SPREAD, LARGEST_SPREAD = 1.1, 2.0
LARGEST_SCALE = 2.0

# Misfit is real if it exceeds these multiples of each effect. The scale errs on the high side
# already; the shift rests on a model of the margins.
SAFE_SCALE, SAFE_SHIFT, SAFE_NOISE = 1.5, 4.0, 8.0

MARGIN_ROWS = 5000  # enough to learn the shape of a column
SERIAL_ROWS, SERIAL_COLUMNS = 2048, 128
HEAP = 1 / 8  # a column is discrete if one value holds this share: 7-point items always do
HERMITE_TERMS = 9


@dataclass(frozen=True)
class Distortion:
    """What the rows do to a statistic. The defaults mean nothing that matters.

    Attributes
    ----------
    scale, spread
        The factors on its mean and, beyond the square of that, on its variance.
    shift
        What is added to its mean.
    dependence
        The factor on its mean from rows that resemble their neighbours.
    correctable
        Whether the distortion is small enough for `corrected` to give a valid p-value.
    """

    scale: float = 1.0
    spread: float = 1.0
    shift: float = 0.0
    correctable: bool = True
    dependence: float = 1.0

    @property
    def matters(self) -> bool:
        return self != Distortion()

    def corrected(self, statistic: float, law: NullLaw) -> float:
        """The statistic, moved back to the mean and variance of its Gaussian law."""
        if not self.matters:
            return statistic
        rescaled = (statistic - self.shift) / (self.scale * self.dependence)
        return max(law.mean + (rescaled - law.mean) / math.sqrt(self.spread), 0.0)

    def dwarfed_by(self, statistic: float, law: NullLaw) -> bool:
        """Whether the statistic is too large for the distortion to explain."""
        scale = self.scale * self.dependence
        bias = SAFE_SCALE * (scale - 1) * law.mean + SAFE_SHIFT * self.shift
        noise = scale * math.sqrt(self.spread * law.variance)
        return statistic - law.mean > bias + SAFE_NOISE * noise

    def __str__(self) -> str:
        effects = (
            (
                self.dependence > 1,
                f"autocorrelation multiplies the statistic by {self.dependence:.2f}",
            ),
            (self.scale > 1, f"joint heavy tails multiply the statistic by {self.scale:.2f}"),
            (self.shift > 0, f"discrete or skewed columns add about {self.shift:,.1f} to it"),
            (self.spread > 1, f"heavy-tailed columns multiply its variance by {self.spread:.2f}"),
        )
        return ", ".join(text for present, text in effects if present) or "none that matters"


class NormalityCheck:
    """Centred rows of unit variance, with their correlation matrix. Each check is one pass."""

    def __init__(self, rows: Rows, correlation: Array) -> None:
        self.rows, self.correlation = rows, correlation

    def factor_model(self, fit: FactorFit, law: NullLaw) -> Distortion:
        """The distortion of T0 or Tk."""
        N, p = law.N, law.p
        root = np.sqrt(fit.uniquenesses)
        projector = np.eye(p)
        if law.k:
            basis = orthonormal(fit.loadings / root[:, None])
            projector -= dot(basis, basis.T)
        to_residuals = projector / root[:, None] if law.k else None
        cumulants, covariance = self._cumulants(to_residuals)
        # Fitting the uniquenesses absorbs whatever lies along the projected diagonal matrices.
        absorbed = _balanced_inverse(projector**2) if law.k else projector
        excess = float((cumulants * (1 - absorbed)).sum()) / 2
        evidence = excess / _gaussian_error(covariance, law)

        # The variance of N r_ij^2 is 2 + kurtosis_i kurtosis_j / N for independent columns.
        kurtosis = np.maximum(cumulants.diagonal() / (covariance.diagonal() ** 2 + 1e-30), 0)
        spread = 1 + (kurtosis.sum() ** 2 - (kurtosis**2).sum()) / (2 * N * p * (p - 1))

        shift = 0.0
        if to_residuals is not None:
            # Skewed continuous columns may be a linear model with skewed errors, which is harmless.
            bent = self._discrete | (evidence > CERTAIN)
            if bent.any():
                misfit = _congruence(self._bent_correlation(fit.loadings, bent), to_residuals)
                diagonal = misfit.diagonal()
                taken = (absorbed * diagonal * diagonal[:, None]).sum()
                shift = (N - 1) / 2 * float((misfit**2).sum() - taken)
        return self._with_serial(
            _judge(law, excess, evidence, float(spread), shift), to_residuals, law
        )

    def known_covariance(self, whitener: Array, law: NullLaw) -> Distortion:
        """The distortion of T', where `whitener` is Sigma^(-1/2) in the rows' units."""
        cumulants, covariance = self._cumulants(whitener)
        excess = float(cumulants.sum()) / 2
        # Nothing absorbs a column's own kurtosis here: it weights that column's variance term.
        weights = 1 + cumulants.diagonal() / 2
        scale = max(1 + excess / law.df, 1)
        spread = 1 + float((np.maximum(weights / scale - 1, 0) ** 2).sum()) / law.df
        found = _judge(law, excess, excess / _gaussian_error(covariance, law), spread, 0.0)
        return self._with_serial(found, whitener, law)

    def _with_serial(self, found: Distortion, transform: Array | None, law: NullLaw) -> Distortion:
        columns = evenly(law.p, SERIAL_COLUMNS)
        first = self.rows[:SERIAL_ROWS, :]
        residuals = first[:, columns] if transform is None else dot(first, transform[:, columns])
        dependence = serial_inflation(residuals, min(len(columns), law.p - law.k))
        rescaling = (dependence - 1) * law.mean / math.sqrt(law.variance)
        if rescaling <= NEGLIGIBLE:
            return found
        mild = rescaling <= LARGEST_RESCALING and dependence <= LARGEST_SCALE
        return replace(found, dependence=dependence, correctable=found.correctable and mild)

    def _cumulants(self, transform: Array | None) -> tuple[Array, Array]:
        """cum(r_i, r_i, r_j, r_j) and cov(r_i, r_j) of the residuals r = x `transform`."""
        N = self.rows.n
        covariance = self.correlation * ((N - 1) / N)
        residuals = self.rows
        if transform is not None:
            covariance = _congruence(covariance, transform)
            residuals = residuals.then(lambda block, i, j: dot(block, transform))
        moments = residuals.then(lambda block, i, j: block * block).gram() / N
        variances = covariance.diagonal()
        gaussian = variances * variances[:, None] + 2 * covariance**2
        # The factor makes the mean exactly zero for Gaussian rows (Mardia, 1970).
        return moments - (N - 1) / (N + 1) * gaussian, covariance

    @cached_property
    def _margins(self) -> Array:
        """Each column sorted, from all rows or from a fixed random share of many."""
        rng, share = np.random.default_rng(0), MARGIN_ROWS / self.rows.n
        kept = [block[rng.random(len(block)) < share] for block, _, _ in self.rows.blocks()]
        return np.sort(np.concatenate(kept), axis=0)

    @cached_property
    def _discrete(self) -> BoolArray:
        run = max(int(HEAP * len(self._margins)), 2)
        return np.any(self._margins[run:] == self._margins[:-run], axis=0)

    @cached_property
    def _hermite(self) -> Array:
        """h[m - 1, j] = E[x_j He_m(z)] / sqrt(m!), if x_j is a rising function of a Gaussian z."""
        count = len(self._margins)
        cuts = ndtri(np.arange(1, count) / count)
        density = np.exp(-(cuts**2) / 2) / math.sqrt(2 * math.pi)
        # Integration by parts turns the expectation into a sum over the column's jumps.
        weights = [
            density * eval_hermitenorm(m, cuts) / math.sqrt(math.factorial(m + 1))
            for m in range(HERMITE_TERMS)
        ]
        return dot(np.array(weights), np.diff(self._margins, axis=0))

    def _bent_correlation(self, loadings: Array, bent: BoolArray) -> Array:
        """The correlations if the `bent` columns are functions of a Gaussian factor model."""
        terms = self._hermite * bent
        terms[0] = np.where(bent, np.maximum(terms[0], 0.01), 1.0)
        common, linear = dot(loadings, loadings.T), terms[0] * terms[0][:, None]
        latent = np.clip(common / linear, -1, 1)
        for _ in range(4):  # Newton's method, for the latent rho that gives each fitted r
            value, slope = _mehler(latent, terms)
            latent = np.clip(latent - (value - common) / np.maximum(slope, linear), -1, 1)
        values, vectors = eigenpairs(latent, loadings.shape[1])
        return _mehler(np.clip(dot(vectors * values, vectors.T), -1, 1), terms)[0]


def _mehler(latent: Array, terms: Array) -> tuple[Array, Array]:
    """Mehler's formula, r_ij = sum_m h_mi h_mj rho_ij^m over m >= 1, and its slope in rho."""
    value, slope = np.zeros_like(latent), np.zeros_like(latent)
    for h in terms[::-1]:
        value += h * h[:, None]
        slope = slope * latent + value
        value *= latent
    return value, slope


def _congruence(matrix: Array, transform: Array) -> Array:
    return dot(transform.T, dot(matrix, transform))


def _balanced_inverse(matrix: Array) -> Array:
    """A generalised inverse that is unharmed by the tiny diagonal entries of Heywood cases."""
    root = np.sqrt(matrix.diagonal() + 1e-12)
    sizes = root * root[:, None]
    return pinvh(matrix / sizes, rtol=1e-9, check_finite=False) / sizes


def _gaussian_error(covariance: Array, law: NullLaw) -> float:
    """The excess's standard error for Gaussian rows: 2 sqrt(df / N), and more under misfit."""
    m = law.p - law.k
    second, fourth = (covariance**2).sum(), (dot(covariance, covariance) ** 2).sum()
    return 2 * math.sqrt(law.df / law.N * (second**2 + 2 * fourth) / (m * (m + 2)))


def _judge(law: NullLaw, excess: float, evidence: float, spread: float, shift: float) -> Distortion:
    """Keep the effects that matter, given the `excess` of the mean and its z-score, `evidence`."""
    deviation = math.sqrt(law.variance)
    scale = 1 + excess / law.df
    rescaling = (scale - 1) * law.mean / deviation
    too_large = (
        (evidence > CERTAIN and (rescaling > LARGEST_RESCALING or scale > LARGEST_SCALE))
        or shift > LARGEST_SHIFT * deviation
        or spread > LARGEST_SPREAD
    )
    return Distortion(
        scale=scale if evidence > EVIDENT and rescaling > NEGLIGIBLE else 1.0,
        spread=spread if spread > NEGLIGIBLE_SPREAD else 1.0,
        shift=shift if shift > NEGLIGIBLE * deviation else 0.0,
        correctable=not too_large,
    )
