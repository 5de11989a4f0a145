"""The simulations of He, Wang and Xu (2021), as pure functions of cell, seed and replicate."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg.blas import dsymm, dsyr2k
from scipy.linalg.lapack import dlauum

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.spectrum import to_correlation
from rankgap.core.streams import digest, stream
from rankgap.errors import InputError
from rankgap.factor.maximum_likelihood import FactorProblem, max_factors
from rankgap.likelihood.laws import NullLaw
from rankgap.theory.white import wishart_factor

Statistic = Literal["T0", "Tk", "Tprime"]
Draw = Callable[[np.random.Generator], Array | float]

STEPS = 24  # epsilon = i / 24


@dataclass(frozen=True)
class Cell:
    """N Gaussian rows of p variables with unit variance, and the statistic to compute from them.

    For Tk, each of k factors has that `loading` on its own block of p // k variables, and the last
    block takes the remainder. The laws of T0 and T' depend on N and p alone.
    """

    statistic: Statistic
    N: int
    p: int
    k: int = 0
    loading: float = 0.0

    def __post_init__(self) -> None:
        if self.statistic not in ("T0", "Tk", "Tprime"):
            raise InputError(f"unknown statistic {self.statistic!r}; choose from: T0, Tk, Tprime")
        if (self.statistic == "Tk") != (self.k > 0):
            raise InputError(
                f"{self.statistic} has k = {self.k}; give k > 0 for Tk and only for Tk"
            )
        if not 0 <= self.loading < 1:
            raise InputError(f"the loading is {self.loading}; give one from 0 to below 1")

    @property
    def name(self) -> str:
        """The cell's content, fit for a file name."""
        factors = f"_k{self.k}_loading{float(self.loading)}" if self.k else ""
        return f"{self.statistic}_N{self.N}_p{self.p}{factors}"

    @property
    def law(self) -> NullLaw:
        return NullLaw(self.N, self.p, self.k, known=self.statistic == "Tprime")

    @property
    def skipped(self) -> bool:
        """Whether there is no test to make, or a factor has fewer than three variables."""
        most = 0 if self.statistic == "Tprime" else max_factors(self.p)
        return not max(3 * self.k, 1) <= self.p < self.N or self.k > most


def dimension(N: int, i: int) -> int:
    """floor(N^(i/24)), exactly: floating point gives 99 for N = 1000 and i = 16."""
    p = round(N ** (i / STEPS))
    return p if p**STEPS <= N**i else p - 1


def grid(
    statistic: Statistic,
    sizes: Iterable[int],
    exponents: Iterable[int],
    k: int = 0,
    loading: float = 0.0,
) -> list[tuple[float, Cell]]:
    """(epsilon, cell) for each N and each epsilon = i / 24, without the skipped cells.

    Two exponents can give the same cell when N is small.
    """
    exponents = list(exponents)
    points = [
        (i / STEPS, Cell(statistic, N, dimension(N, i), k, loading))
        for N in sizes
        for i in exponents
    ]
    return [(epsilon, cell) for epsilon, cell in points if not cell.skipped]


def simulate_cell(cell: Cell, replicates: range, seed: int) -> Array:
    """Uncorrected statistics, of shape (replicates, k + 1).

    For Tk the columns are the statistics for 0, ..., k factors, with NaN for a failed fit.
    A row depends only on the seed, the cell and the replicate's number.
    """
    if cell.skipped:
        raise InputError(f"the cell {cell.name} has no test; give it 3k <= p < N and df > 0")
    draw = {"T0": _independence, "Tprime": _known_covariance, "Tk": _factor_model}[cell.statistic]
    sampler, key = draw(cell), digest(cell.name)
    statistics = np.empty((len(replicates), cell.k + 1))
    for row, replicate in enumerate(replicates):
        statistics[row] = sampler(stream(seed, key, replicate))
    return statistics


def _independence(cell: Cell) -> Draw:
    """T0 = -n sum_j log Beta((n - j) / 2, j / 2) over j = 1..p-1, exactly in distribution."""
    n, j = cell.N - 1, np.arange(1, cell.p)
    return lambda rng: -n * np.log(rng.beta((n - j) / 2, j / 2)).sum()


def _known_covariance(cell: Cell) -> Draw:
    """T' from the squares in Bartlett's decomposition, exactly in distribution."""
    n, p = cell.N - 1, cell.p

    def draw(rng: np.random.Generator) -> float:
        diagonal = rng.chisquare(n - np.arange(p)) / n
        below = rng.gamma(p * (p - 1) / 4, 2)
        return float(n * (diagonal - 1 - np.log(diagonal)).sum() + below)

    return draw


def _factor_model(cell: Cell) -> Draw:
    correlation = _correlation_sampler(cell)

    def draw(rng: np.random.Generator) -> Array:
        problem = FactorProblem(correlation(rng))
        fits = [problem.fit(k) for k in range(cell.k + 1)]
        return (cell.N - 1) * np.array([f.objective if f.converged else math.nan for f in fits])

    return draw


def _correlation_sampler(cell: Cell) -> Callable[[np.random.Generator], Array]:
    """Sample correlation matrices, by Bartlett's decomposition of a white Wishart matrix W.

    Up to scale the covariance is B^2 with B = I + U U', so B W B is an update of low rank.
    """
    n, p, k = cell.N - 1, cell.p, cell.k
    members = np.minimum(np.arange(p) // (p // k), k - 1)[:, None] == np.arange(k)
    counts = members.sum(axis=0)
    stretch = np.sqrt(1 + counts * cell.loading**2 / (1 - cell.loading**2)) - 1
    u = members * np.sqrt(stretch / counts)
    above = np.triu(np.ones((p, p), dtype=bool), 1)

    def draw(rng: np.random.Generator) -> Array:
        # lauum forms L'L, so it takes the factor with rows and columns in reverse order.
        white = dlauum(wishart_factor(rng, n, p)[::-1, ::-1], lower=True)[0]
        image = dsymm(1.0, white, u, lower=True)
        image += dot(u, dot(u.T, image)) / 2
        updated = dsyr2k(1.0, image, u, 1.0, white, lower=True, overwrite_c=True)
        np.copyto(updated.T, updated, where=above.T)  # BLAS fills only the lower triangle
        return to_correlation(updated)

    return draw
