"""Sparse networks of partial correlations, by the graphical lasso.

Friedman, Hastie and Tibshirani (2008), with an unpenalised diagonal. Each penalty starts from the
solution at the one before, which scikit-learn's solver cannot do, and a path needs a hundred.
"""

from collections.abc import Iterator

import numpy as np

from rankgap.core.algebra import cholesky, log_determinant
from rankgap.core.arrays import Array
from rankgap.core.compiled import compiled

PENALTIES = 100
LOWEST_PENALTY = 0.1  # as a share of the one that leaves no edge; EGAnet's default
TOLERANCE = 1e-4
MAX_SWEEPS = 200


def lasso_path(correlation: Array) -> Iterator[tuple[float, Array]]:
    """Yield each penalty, from the largest down, with its precision matrix."""
    p = len(correlation)
    correlation = np.array(correlation, order="C")
    fitted, slopes = np.eye(p), np.zeros((p, p))
    before = largest = np.abs(correlation - fitted).max()
    for penalty in largest * np.geomspace(1, LOWEST_PENALTY, PENALTIES):
        # This keeps the start positive definite and within the new penalty of the correlations.
        fitted += (1 - penalty / max(before, 1e-300)) * (correlation - fitted)
        _descend(correlation, penalty, fitted, slopes)
        precision = (np.eye(p) - slopes) / (1 - (fitted * slopes).sum(axis=1, keepdims=True))
        yield penalty, (precision + precision.T) / 2
        before = penalty


def partial_correlations(correlation: Array, n: int, gamma: float) -> Array:
    """The network on the path with the lowest extended BIC (Foygel and Drton, 2010).

    While that leaves a variable without an edge, `gamma` is lowered by 0.25, down to 0.
    """
    p = len(correlation)
    gammas = np.append(np.arange(gamma, 0, -0.25), 0)
    lowest, chosen = np.full(len(gammas), np.inf), np.empty((len(gammas), p, p))
    for _, precision in lasso_path(correlation):
        if (factor := cholesky(precision)) is not None:
            edges = (np.count_nonzero(precision) - p) / 2
            deviance = n * ((precision * correlation).sum() - log_determinant(factor))
            criteria = deviance + edges * (np.log(n) + 4 * gammas * np.log(p))
            chosen[criteria < lowest], lowest = precision, np.minimum(lowest, criteria)
    precision = next((k for k in chosen if np.count_nonzero(k, axis=0).min() > 1), chosen[-1])
    scale = np.sqrt(precision.diagonal())
    network = -precision / np.outer(scale, scale)
    np.fill_diagonal(network, 0)
    return network


@compiled(fastmath=True)
def _descend(correlation: Array, penalty: float, fitted: Array, slopes: Array) -> None:
    """Regress each variable on the others by the lasso, until `fitted` stops changing."""
    p = len(correlation)
    implied = np.empty(p)
    for _ in range(MAX_SWEEPS):
        moved = 0.0
        for j in range(p):
            implied[:] = 0
            for i in range(p):
                if slopes[j, i]:
                    _add(implied, slopes[j, i], fitted[i])
            for _ in range(MAX_SWEEPS):
                largest = 0.0
                for i in range(p):
                    free = correlation[j, i] - implied[i] + slopes[j, i]
                    slope = free - min(max(free, -penalty), penalty)
                    if i != j and slope != slopes[j, i]:
                        _add(implied, slope - slopes[j, i], fitted[i])
                        largest, slopes[j, i] = max(largest, abs(slope - slopes[j, i])), slope
                if largest < TOLERANCE:
                    break
            for i in range(p):
                if i != j:
                    moved = max(moved, abs(implied[i] - fitted[j, i]))
                    fitted[j, i] = fitted[i, j] = implied[i]
        if moved < TOLERANCE:
            break


@compiled(fastmath=True, inline="always")
def _add(total: Array, weight: float, line: Array) -> None:
    for i in range(len(total)):
        total[i] += weight * line[i]
