"""The maximum-likelihood correlations of rows with missing cells, by the EM algorithm.

Filled cells carry no noise of their own, so a fit to them overstates the loadings. Here each
missing cell brings its conditional variance too (Dempster, Laird and Rubin, 1977).
"""

import numpy as np

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.rows import BLOCK_CELLS
from rankgap.core.spectrum import to_correlation

TOLERANCE = 1e-5  # on the change in a covariance of standardised columns
FEWEST_STEPS, MOST_STEPS = 20, 200
MOST_WORK = 1e11  # over all steps: some 20 seconds
PRIOR_ROWS = 0.01  # of uncorrelated data; they keep the matrix invertible however sparse the rows


def incomplete_correlation(cells: Array) -> tuple[Array, float]:
    """The correlations that make the cells likeliest, and how far the last step still moved one."""
    n, p = cells.shape
    missing = np.isnan(cells)
    scores = np.where(missing, 0, (cells - np.nanmean(cells, axis=0)) / np.nanstd(cells, axis=0))
    groups = _by_number_missing(missing)
    covariance: Array = np.eye(p)
    for _ in range(int(np.clip(affordable_steps(missing), FEWEST_STEPS, MOST_STEPS))):
        precision, before = np.linalg.inv(covariance), covariance
        scores[missing] = 0
        pull, spread = dot(scores, precision), np.zeros(p * p)
        for rows, holes in groups:
            places = holes[:, :, None] * p + holes[:, None, :]
            conditional = np.linalg.inv(precision.take(places))
            scores[rows, holes] = -np.einsum("rij,rj->ri", conditional, pull[rows, holes])
            spread += np.bincount(places.ravel(), conditional.ravel(), p * p)
        scores -= scores.mean(axis=0)
        total = dot(scores.T, scores) + spread.reshape(p, p) + PRIOR_ROWS * np.eye(p)
        covariance = (total + total.T) / (2 * (n + PRIOR_ROWS))
        if (change := float(np.abs(covariance - before).max())) < TOLERANCE:
            break
    return to_correlation(covariance), change


def affordable_steps(missing: BoolArray) -> float:
    """Each step inverts a matrix for each row, with a line for each of that row's holes."""
    holes = missing.sum(axis=1, dtype=np.float64)
    return MOST_WORK / (np.sum(holes**2 * (holes + 200)) + 1)


def share_of_pairs_seen(missing: BoolArray) -> float:
    """The share of rows in which both of two columns are present, averaged over the pairs."""
    p, seen = missing.shape[1], (~missing).sum(axis=1)
    return float(np.mean(seen * (seen - 1.0)) / (p * (p - 1)))


def _by_number_missing(missing: BoolArray) -> list[tuple[IntArray, IntArray]]:
    """Batches of rows with equally many holes: their indices as a column, and the holes'."""
    counts = missing.sum(axis=1)
    groups: list[tuple[IntArray, IntArray]] = []
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(
            alike, min(len(alike) * count**2 // BLOCK_CELLS + 1, len(alike))
        ):
            groups.append((rows[:, None], np.nonzero(missing[rows])[1].reshape(-1, count)))
    return groups
