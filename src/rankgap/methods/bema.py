"""Bulk eigenvalue matching: fit a law of noise variances to the bulk, then simulate its edge."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg.blas import sgemm
from scipy.special import gammaincinv

from rankgap.core.arrays import Array
from rankgap.core.checks import check_share, whole_number
from rankgap.core.notes import Note
from rankgap.core.rows import HELD_CELLS
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.errors import CannotAnswer
from rankgap.methods.monte_carlo import (
    above_null,
    add_gram,
    check_work,
    top_eigenvalues,
    tridiagonal,
)
from rankgap.methods.registry import method
from rankgap.theory.white import wishart_factor

SHAPES = (0.1, 50.0)  # the authors' range for the Gamma shape
FIT_EIGENVALUES = 1000  # simulated for each shape that is tried; a large matrix averages itself
SHARING = 10  # draws of the variances that share one Wishart matrix
VARIANCE_FLOOR = 1e-8  # smaller ones change nothing, and their subnormal products are slow


class GammaFit(Note):
    """The law that was fitted to the noise variances."""

    mean: float
    shape: float

    def __str__(self) -> str:
        return (
            f"noise variances fitted as Gamma with mean {self.mean:.3g} and shape {self.shape:.3g}"
        )


@method(
    "bema",
    searches=False,
    assumes="uncorrelated Gaussian noise with Gamma-distributed variances",
    good_for="unequal noise variances, when only the eigenvalues are known",
)
def bulk_matching(
    spectrum: Spectrum,
    max_rank: int,
    *,
    alpha: float = 0.2,
    beta: float = 0.1,
    draws: int = 500,
    seed: int = 0,
) -> Selection:
    """Count above the edge of noise that is fitted to the bulk (Ke, Ma and Lin, 2023).

    Noise variances are Gamma(shape theta, rate theta / sigma^2). Both parameters are fitted by
    least squares to the eigenvalues, less a share alpha at each end. The threshold is the
    1 - beta quantile of the largest eigenvalue of such noise.
    """
    check_share("alpha", alpha, below=0.5)
    check_share("beta", beta)
    draws = whole_number("draws", draws, 1)
    df, p = spectrum.n - 1, spectrum.p
    m = min(df, p)
    bulk = slice(max(int(alpha * m) - 1, 0), int((1 - alpha) * m))
    if np.count_nonzero(spectrum.values[bulk]) < 3:
        raise CannotAnswer("needs 3 non-zero eigenvalues in the bulk to fit the noise")
    if m * p > 4 * HELD_CELLS:
        raise CannotAnswer("would simulate dense matrices that are too large; use dpa instead")
    check_work(draws, 4 * m * p * _lanczos_steps(m))

    rng = np.random.default_rng(seed)
    theta, noise = _fit_bulk(spectrum, bulk, rng)
    largest = []
    for start in range(0, draws, SHARING):
        variances = rng.gamma(theta, 1 / theta, (min(SHARING, draws - start), p))
        factor = wishart_factor(rng, df, p, np.float32)
        largest += _largest_eigenvalues(factor, variances / df, rng)
    answer = above_null(
        spectrum.leading(max_rank),
        noise * np.array(largest),
        1 - beta,
        source="the fitted noise",
        seed=seed,
        sharing=SHARING,
    )
    return replace(answer, notes=(GammaFit(noise, theta), *answer.notes))


def _fit_bulk(spectrum: Spectrum, bulk: slice, rng: np.random.Generator) -> tuple[float, float]:
    """The theta and sigma^2 whose mean eigenvalues are nearest to the observed ones in `bulk`.

    Every theta is tried on the same Wishart matrices, with the variances at the Gamma quantiles,
    so that the objective is smooth. The authors draw both afresh, which makes it random.
    """
    df, p = spectrum.n - 1, spectrum.p
    observed = spectrum.values[bulk]
    count = -(-FIT_EIGENVALUES // min(df, p))
    factors = [wishart_factor(rng, df, p, np.float32) for _ in range(count)]

    def regress(log_theta: float) -> tuple[float, float]:
        theta = np.exp(log_theta)
        variances = gammaincinv(theta, (np.arange(p) + 0.5) / p) / theta
        scale = np.sqrt(np.maximum(variances, VARIANCE_FLOOR)).astype(np.float32)
        drawn = (tridiagonal(add_gram(factor * scale)) for factor in factors)
        expected = np.mean([top_eigenvalues(t, bulk.stop)[bulk] for t in drawn], axis=0) / df
        slope = observed @ expected / (expected @ expected)
        return np.sum((observed - slope * expected) ** 2), slope

    best = _golden_minimum(lambda log_theta: regress(log_theta)[0], *np.log(SHAPES))
    return float(np.exp(best)), regress(best)[1]


def _golden_minimum(loss: Callable[[float], float], a: float, b: float) -> float:
    """The minimum of `loss` between a and b, to within 0.03, by golden section.

    Importing scipy.optimize for this would take longer than the whole estimator.
    """
    step = (3 - np.sqrt(5)) / 2
    best = a + step * (b - a)
    lowest = loss(best)
    while abs(b - a) > 0.05:  # `best` stays nearer to a than to b
        trial = best + step * (b - best)
        if (value := loss(trial)) < lowest:
            a, best, lowest = best, trial, value
        else:
            a, b = trial, a
    return best


def _lanczos_steps(m: int) -> int:
    """Enough for the top eigenvalue, whose relative gap at a bulk's edge is about m^(-2/3)."""
    return int(6 * np.cbrt(m))


def _largest_eigenvalues(factor: Array, variances: Array, rng: np.random.Generator) -> list[float]:
    """The top eigenvalue of R diag(d) R' for each row d of `variances`, by Lanczos's method."""
    m, count = len(factor), len(variances)
    unit = variances.mean()
    weights = np.maximum(variances / unit, VARIANCE_FLOOR).astype(np.float32).T
    diagonal, beside = np.empty((2, _lanczos_steps(m), count), dtype=np.float32)
    vector = np.zeros((m, count), dtype=np.float32, order="F")
    residual = rng.standard_normal((count, m), dtype=np.float32).T
    for a, b in zip(diagonal, beside, strict=True):
        b[:] = np.sqrt(np.einsum("ij,ij->j", residual, residual))
        previous, vector = vector, residual / np.maximum(b, 1e-20)
        spread = sgemm(1.0, factor.T, vector) * weights
        residual = sgemm(1.0, factor.T, spread, -1.0, b * previous, trans_a=True, overwrite_c=True)
        a[:] = np.einsum("ij,ij->j", vector, residual)
        residual -= a * vector
    return [unit * top_eigenvalues(t, 1)[0] for t in zip(diagonal.T, beside[1:].T, strict=True)]
