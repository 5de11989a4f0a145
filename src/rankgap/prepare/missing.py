"""Filling missing cells without inventing a factor.

Column means leave the holes' pattern in the data, and it can pass for factors. A factor model with
too many factors confirms its own. So this uses the fewest after which the data show no more.
"""

from collections.abc import Callable

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum, Spectrum

MAX_STEPS = 100
SETTLED = 0.01  # root mean square change of the filled cells, in noise standard deviations


def missing_in_rows(rows: Rows) -> Array:
    """The number of missing cells in each row."""
    missing = np.zeros(rows.n)
    for block, i, _ in rows.blocks():
        missing[i] += np.isnan(block).sum(axis=1)
    return missing


def fill_missing(rows: Rows, count_factors: Callable[[Spectrum], int]) -> tuple[Rows, int]:
    """The centred rows with each NaN replaced by its expectation, and the number of factors used.

    `rows` must be centred on the means of the cells that are present.
    """
    share = rows.then(lambda block, i, j: np.isnan(block).astype(float)).means()
    start = RowsSpectrum(
        rows.then(lambda block, i, j: np.where(np.isnan(block), 0.0, block)).held()
    )

    def attempt(k: int) -> tuple[Rows, int]:
        filled = _expectations(rows, start, k, share) if k else start.rows
        return filled, count_factors(RowsSpectrum(filled) if k else start)

    k, too_few, (filled, found) = 0, -1, attempt(0)
    while found > k:
        too_few, k = k, found
        filled, found = attempt(k)
    while (fewer := max(min(found, k - 1), too_few + 1)) < k:
        other, found = attempt(fewer)
        if found > fewer:
            too_few, found = fewer, k
        else:
            k, filled = fewer, other
    return filled, k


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
