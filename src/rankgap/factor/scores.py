"""Each row's scores on the factors or components."""

import numpy as np

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.rows import BLOCK_CELLS, Rows
from rankgap.factor.maximum_likelihood import LOWEST_UNIQUENESS


def regression_weights(loadings: Array, uniquenesses: Array) -> Array:
    """Thurstone's weights, Sigma^-1 L, for uncorrelated factors. At a fit they equal R^-1 L."""
    weighted = loadings / uniquenesses[:, None]
    return np.linalg.solve(np.eye(loadings.shape[1]) + loadings.T @ weighted, weighted.T).T


def row_scores(rows: Rows, weights: Array, loadings: Array, uniquenesses: Array) -> Array:
    """The standardised rows times `weights`, of shape (n, k).

    A missing cell counts as what the unrotated solution expects of it, given the rest of its row.
    """
    (p, k), rows = weights.shape, _standardised(rows)
    if not k:
        return np.empty((rows.n, 0))
    scores = rows.times(weights)
    holed = np.flatnonzero(np.isnan(scores[:, 0]))
    weighted = loadings / np.maximum(uniquenesses, LOWEST_UNIQUENESS)[:, None]
    batch = max(BLOCK_CELLS // (p * k), 1)
    for first in range(0, len(holed), batch):
        cells = rows[holed[first : first + batch], :]
        seen = ~np.isnan(cells)
        cells = np.where(seen, cells, 0)
        information = np.eye(k) + (weighted.T * seen[:, None, :]) @ loadings
        factors = np.linalg.solve(information, dot(cells, weighted)[:, :, None])[:, :, 0]
        expected = np.where(seen, cells, dot(factors, loadings.T))
        scores[holed[first : first + batch]] = dot(expected, weights)
    return scores


def _standardised(rows: Rows) -> Rows:
    """By the mean and the standard deviation of the cells that are present."""
    counts, sums, squares = np.zeros((3, rows.p))
    for block, _, j in rows.blocks():
        seen = ~np.isnan(block)
        counts[j] += seen.sum(axis=0)
        sums[j] += block.sum(axis=0, where=seen)
    centred = Rows(rows, centre=sums / counts)
    for block, _, j in centred.blocks():
        squares[j] += np.square(block).sum(axis=0, where=~np.isnan(block))
    return centred.rescaled(scale=np.sqrt(squares / (counts - 1)))
