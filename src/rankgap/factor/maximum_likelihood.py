"""Maximum-likelihood factor analysis of a correlation matrix.

The loadings are profiled out (Lawley and Maxwell, 1971). With x the log uniquenesses,
D = diag(exp(-x/2)) and (e_i, v_i) the top k eigenpairs of D R D, each e_i raised to at least 1,

    F(x) = sum_j (x_j + exp(-x_j) - 1) - log|R| - sum_i (e_i - 1 - log e_i),
    dF/dx_j = 1 - exp(-x_j) + sum_i (e_i - 1) v_ij^2.

Clear factors make the Hessian nearly diagonal, so a few scoring steps, which need only the top
eigenpairs, reach the minimum. Where they slow down, projected Newton steps take over.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrs

from rankgap.core.algebra import (
    cholesky,
    dot,
    eigenpairs,
    inverse_diagonal,
    log_determinant,
    orthonormal,
)
from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.errors import InputError

LOWEST_UNIQUENESS = 0.005  # as in R's factanal
FLOOR = math.log(LOWEST_UNIQUENESS)
TOLERANCE = 1e-5  # on the projected gradient
MAX_STEPS = 300
LONGEST_STEP = 1.0  # in any one log uniqueness
ITERATE_FROM = 30  # with fewer variables a dense eigensolver beats subspace iteration
SPARE_VECTORS = 3  # carried beyond k, so that a tie at the k-th eigenvalue does not stall iteration


@dataclass(frozen=True)
class FactorFit:
    """A fitted model R = L L' + diag(uniquenesses).

    Attributes
    ----------
    loadings : shape (p, k)
        Unrotated, strongest factor first, each column with a non-negative sum.
    uniquenesses : shape (p,)
        Between 0.005 and 1.
    objective
        F = log|Sigma| - log|R| + tr(R Sigma^-1) - p at the fit.
    converged, reason
        Whether the gradient vanished, and if not, why. The other fields then hold the last iterate.
    heywood
        The indices of the variables whose uniqueness is at the lower bound.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> fit = rankgap.lrt(cov=0.64 + 0.36 * np.eye(4), n=200, k=1).fit
    >>> fit.loadings.round(2).ravel(), fit.converged
    (array([0.8, 0.8, 0.8, 0.8]), True)
    """

    loadings: Array
    uniquenesses: Array
    objective: float
    converged: bool
    heywood: IntArray
    reason: str | None = None


def max_factors(p: int) -> int:
    """The largest k that leaves degrees of freedom to test: (p - k)^2 > p + k."""
    return p - (math.isqrt(8 * p + 1) - 1) // 2 - 1


def fit_factors(
    correlation: Array,
    k: int,
    *,
    restarts: int = 0,
    seed: int = 0,
) -> FactorFit:
    """Fit k factors to a positive definite correlation matrix of shape (p, p).

    Parameters
    ----------
    restarts, seed
        How many random starts to try after the first. The lowest converged fit is returned.
        The first has uniquenesses (1 - k / 2p) / diag(R^-1) (Joreskog, 1967).
    """
    return FactorProblem(correlation).fit(k, restarts=restarts, seed=seed)


class _Point(NamedTuple):
    """F and its gradient at x, with the eigenpairs in hand there, in ascending order."""

    x: Array
    objective: float
    gradient: Array
    free: BoolArray  # False where a bound blocks descent
    slope: float  # the largest free gradient
    values: Array
    vectors: Array
    iterated: bool  # whether they came from subspace iteration


class FactorProblem:
    """One correlation matrix, factorised once for fits with any number of factors."""

    def __init__(self, correlation: Array) -> None:
        self.correlation = np.asarray(correlation, dtype=np.float64)
        self.p = len(self.correlation)
        factor = cholesky(self.correlation)
        if factor is None:
            raise InputError(
                "the correlation matrix is not positive definite; "
                "drop duplicate or collinear columns"
            )
        self.log_determinant = log_determinant(factor)
        self._unexplained = 1 / inverse_diagonal(factor)

    def fit(self, k: int, *, restarts: int = 0, seed: int = 0) -> FactorFit:
        """See `fit_factors`."""
        p = self.p
        if not 0 <= k < p:
            raise InputError(f"cannot fit {k} factors to {p} variables; choose k from 0 to {p - 1}")
        if k == 0:
            objective = max(-self.log_determinant, 0.0)
            return FactorFit(np.empty((p, 0)), np.ones(p), objective, True, np.empty(0, dtype=int))
        best = self._descend(k, (1 - k / (2 * p)) * self._unexplained)
        if restarts > 0:
            for random_start in self._random_starts(restarts, seed):
                other = self._descend(k, random_start)
                if other.converged and (
                    not best.converged or other.objective < best.objective - 1e-9
                ):
                    best = other
        return best

    def _random_starts(self, count: int, seed: int) -> Iterator[Array]:
        """Local optima differ in which near-duplicate variables get a factor to themselves.

        Half of the starts ignore such groups, and half favour them to a random degree.
        """
        rng = np.random.default_rng(seed)
        for i in range(count):
            yield self._unexplained ** rng.random() if i % 2 else rng.uniform(0.05, 1, self.p)

    def _descend(self, k: int, start: Array) -> FactorFit:
        point, steps = self._score(np.log(np.clip(start, LOWEST_UNIQUENESS, 1)), k)
        if point.slope > TOLERANCE and len(point.values) < self.p:
            point = self._evaluate(point.x, k)
        reason = None
        while point.slope > TOLERANCE and reason is None:
            if steps >= MAX_STEPS:
                reason = f"the gradient was still {point.slope:.1e} after {steps} steps"
            elif (better := self._search(point, _newton_step(point, k), k)) is None:
                reason = f"no step lowers the objective, though its gradient is {point.slope:.1e}"
            else:
                point, steps = better, steps + 1
        return _result(point, k, reason)

    def _score(self, x: Array, k: int) -> tuple[_Point, int]:
        """Take scoring steps for as long as they pay. Returns the last point and their number."""
        point = self._evaluate(x, k, accuracy=1e-3)
        patience = self.p // 12  # the more variables, the dearer a Newton step is by comparison
        steps = 0
        while point.slope > TOLERANCE and patience >= 0 and steps < MAX_STEPS // 2:
            trial = self._evaluate(_scoring_move(point, k), k, point.slope / 50, point.vectors)
            if not self._no_worse(trial, point):
                break
            if steps > 1 and trial.slope > 0.4 * point.slope:
                patience -= 1 if trial.iterated else 4
            point, steps = trial, steps + 1
        if point.iterated and point.slope <= TOLERANCE:
            # Rough eigenvectors are enough to steer by, but not to declare convergence.
            point = self._evaluate(point.x, k, TOLERANCE / 10, point.vectors)
        return point, steps

    def _no_worse(self, trial: _Point, point: _Point) -> bool:
        """Whether F fell, up to the rounding error of its largest terms."""
        return trial.objective <= point.objective + 1e-14 * (self.p + 10 * point.values[-1])

    def _search(self, point: _Point, step: Array, k: int) -> _Point | None:
        """Shorten the step, bent along the bounds, until F falls."""
        for _ in range(25):
            trial = self._evaluate(_bounded(point.x + step), k)
            if self._no_worse(trial, point):
                return trial
            step = step * 0.4
        return None

    def _evaluate(
        self, x: Array, k: int, accuracy: float | None = None, guess: Array | None = None
    ) -> _Point:
        """F at x, from all the eigenpairs, or from the top ones to a given `accuracy`."""
        scale = np.exp(-0.5 * x)[:, None]
        count = k + SPARE_VECTORS
        partial = accuracy is not None and 4 * count <= self.p
        pairs = None
        if accuracy is not None and partial and self.p >= ITERATE_FROM:
            pairs = _iterate(self.correlation, scale, k, accuracy, guess)
        iterated = pairs is not None
        if pairs is None:
            pairs = eigenpairs(self.correlation * scale * scale.T, count if partial else None)
        values, vectors = pairs
        excess = np.maximum(values[-k:] - 1, 0)
        surplus = np.expm1(-x)
        objective = (x + surplus).sum() - self.log_determinant - (excess - np.log1p(excess)).sum()
        gradient = (vectors[:, -k:] ** 2 * excess).sum(axis=1) - surplus
        free = np.where(gradient > 0, x > FLOOR, x < 0)
        slope = np.abs(gradient * free).max()
        return _Point(x, float(objective), gradient, free, float(slope), values, vectors, iterated)


def _iterate(
    correlation: Array, scale: Array, k: int, accuracy: float, guess: Array | None
) -> tuple[Array, Array] | None:
    """The top eigenpairs of D R D by subspace iteration, or None if the gap is too narrow."""
    p, count = len(correlation), k + SPARE_VECTORS
    vectors: Array = (
        np.random.default_rng(0).standard_normal((p, count)) if guess is None else guess
    )
    image: Array = scale * dot(correlation, scale * vectors)
    previous = math.inf
    for sweep in range(25):
        basis = orthonormal(image)
        image = scale * dot(correlation, scale * basis)
        values, rotation = eigenpairs(dot(basis.T, image))
        vectors, image = dot(basis, rotation), dot(image, rotation)
        residual = np.abs(image[:, -k:] - vectors[:, -k:] * values[-k:]).max()
        if residual < accuracy:
            return values, vectors
        if sweep > 1 and residual > 0.4 * previous:
            break
        previous = residual
        image = scale * dot(correlation, scale * image)  # a product is cheaper than a whole sweep
    return None


def _bounded(x: Array) -> Array:
    return np.minimum(np.maximum(x, FLOOR), 0.0)


def _scoring_move(point: _Point, k: int) -> Array:
    """The next x, by scoring in the uniquenesses with the information's diagonal, (1 - h_j)^2."""
    leverage = (point.vectors[:, -k:] ** 2).sum(axis=1)
    ratio = 1 - point.gradient / np.maximum(1 - leverage, 0.1) ** 2
    return _bounded(point.x + np.log(np.maximum(ratio, math.exp(-LONGEST_STEP))))


def _hessian(point: _Point, k: int) -> Array:
    """The exact second derivatives of F (Jennrich and Robinson, 1969).

    With m over the eigenpairs that are left out and i over those that are kept,
    H = (sum e_m v_m v_m') * (sum v_m v_m')
        + sum_i (v_i v_i') * sum_m (e_m - 1)(e_m + e_i) / (e_m - e_i) v_m v_m',
    where * multiplies entry by entry.
    """
    p = len(point.x)
    cut = p - int((point.values[-k:] > 1).sum())
    low, rest = point.values[:cut], point.vectors[:, :cut]
    top, kept = point.values[cut:, None], point.vectors[:, cut:]
    hessian = dot(rest * low, rest.T) * dot(rest, rest.T)
    weights = (low - 1) * (low + top) / np.minimum(low - top, -1e-10)
    batch = max(2**16 // (p * cut), 1)  # factors at a time, to stay in the processor's cache
    for i in range(0, p - cut, batch):
        products = (kept[:, i : i + batch, None] * rest[:, None, :]).reshape(p, -1)
        hessian += dot(products * weights[i : i + batch].ravel(), products.T)
    return hessian


def _newton_step(point: _Point, k: int) -> Array:
    """A descent step in the free variables; negative curvature counts by its size."""
    hessian, gradient = _hessian(point, k), point.gradient
    if not point.free.all():
        hessian, gradient = hessian[point.free][:, point.free], gradient[point.free]
    factor = cholesky(hessian)
    if factor is not None and factor.diagonal().min() > 1e-5:
        move = dpotrs(factor, -gradient, lower=True)[0]
    else:
        values, vectors = eigenpairs(hessian)
        along = (vectors * gradient[:, None]).sum(axis=0)
        move = -(vectors * (along / np.maximum(np.abs(values), np.abs(along) + 1e-8))).sum(axis=1)
    step = np.zeros(len(point.x))
    step[point.free] = move * min(LONGEST_STEP / np.abs(move).max(), 1.0)
    return step


def _result(point: _Point, k: int, reason: str | None) -> FactorFit:
    uniquenesses = np.exp(point.x)
    strength = np.sqrt(np.maximum(point.values[: -k - 1 : -1] - 1, 0))
    loadings = np.sqrt(uniquenesses)[:, None] * point.vectors[:, : -k - 1 : -1] * strength
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    return FactorFit(
        loadings,
        uniquenesses,
        objective=max(point.objective, 0.0),
        converged=reason is None,
        heywood=np.flatnonzero(point.x <= FLOOR + 1e-9),
        reason=reason,
    )
