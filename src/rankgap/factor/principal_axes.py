"""Principal-axis factoring: the leading eigenvectors of R with communalities on its diagonal."""

import numpy as np

from rankgap.core.algebra import cholesky, eigenpairs, inverse_diagonal
from rankgap.core.arrays import Array
from rankgap.errors import CannotAnswer

TOLERANCE = 1e-3  # on the largest change in a communality
MAX_STEPS = 300


def squared_multiple_correlations(correlation: Array) -> Array:
    """The share of each variable's variance that the others explain."""
    if (factor := cholesky(correlation)) is None:
        raise CannotAnswer("needs a correlation matrix that is not singular")
    return 1 - 1 / inverse_diagonal(factor)


def reduced(correlation: Array, communalities: Array) -> Array:
    """The correlation matrix with `communalities` on its diagonal."""
    matrix = correlation.copy()
    np.fill_diagonal(matrix, communalities)
    return matrix


def principal_axes(correlation: Array, k: int) -> Array:
    """Loadings of shape (p, k), iterated towards the least-squares fit of the correlations."""
    communalities = squared_multiple_correlations(correlation)
    for _ in range(MAX_STEPS):
        values, vectors = eigenpairs(reduced(correlation, communalities), k)
        loadings = vectors * np.sqrt(np.maximum(values, 0))
        before, communalities = communalities, np.minimum(np.square(loadings).sum(axis=1), 1)
        if np.abs(communalities - before).max() < TOLERANCE:
            break
    return loadings[:, ::-1]
