"""Filling missing cells from a factor model."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum

MAX_STEPS = 100
SETTLED = 0.01  # root mean square change of the filled cells, in noise standard deviations


def missing_in_rows(rows: Rows) -> Array:
    """The number of missing cells in each row."""
    missing = np.zeros(rows.n)
    for block, i, _ in rows.blocks():
        missing[i] += np.isnan(block).sum(axis=1)
    return missing


class Filler:
    """Fills `rows`, which are centred on the means of the cells that are present."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.share = rows.then(lambda block, i, j: np.isnan(block).astype(float)).means()
        self.start = RowsSpectrum(
            rows.then(lambda block, i, j: np.where(np.isnan(block), 0.0, block)).held()
        )

    def filled(self, k: int) -> RowsSpectrum:
        """With each NaN replaced by its expectation under k factors."""
        return (
            RowsSpectrum(_expectations(self.rows, self.start, k, self.share)) if k else self.start
        )


def _expectations(rows: Rows, start: RowsSpectrum, k: int, share: Array) -> Rows:
    """Fit k factors by EM with parameter expansion (Liu, Rubin and Wu, 1998), refilling each step.

    `share` is the part of each column that is missing.
    """
    n, filled, variances = rows.n, start.rows, start.variances
    scaled = start.correlation
    loadings = scaled.components(k) * np.sqrt(scaled.values[:k] * variances[:, None])
    noise = variances * np.maximum(1 - (loadings**2).sum(axis=1) / variances, 0.01)
    offset: Array = np.zeros(rows.p)
    for _ in range(MAX_STEPS):
        weighted = loadings / noise[:, None]
        doubt = np.linalg.inv(np.eye(k) + loadings.T @ weighted)
        scores = filled.times(weighted @ doubt)
        moment = scores.T @ scores / n + doubt
        cross = filled.transposed_times(scores) / n
        slopes = np.linalg.solve(moment, cross.T).T
        residual = filled.squares() / n - (slopes * cross).sum(axis=1)
        # Filled cells carry no noise, so only the others measure it.
        noise = np.maximum(residual + share * noise, 1e-14 * variances)
        loadings = slopes @ np.linalg.cholesky(moment)

        previous, refilled = filled, _refilled(rows, scores, slopes, offset).held()
        offset = refilled.means()
        filled = refilled.rescaled(centre=offset)
        change = filled.then(lambda block, i, j, old=previous: block - old[i, j]).squares()  # type: ignore[misc]
        if np.sum(change / noise) < SETTLED**2 * n * share.sum():
            break
    return filled.held()


def _refilled(rows: Rows, scores: Array, slopes: Array, offset: Array) -> Rows:
    return rows.then(
        lambda block, i, j: np.where(np.isnan(block), offset[j] + scores[i] @ slopes[j].T, block)
    )
