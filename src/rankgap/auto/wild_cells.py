"""Pulling in cells that are extreme for both their column and their row."""

import math

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.rows import HELD_CELLS, Index, Rows

LIMIT = 5.0  # spreads from the centre
NORMAL_SPREAD = np.sqrt(np.pi / 2)  # standard deviation over mean absolute deviation


def clip_wild_cells(rows: Rows) -> tuple[Rows, int]:
    """The centred rows with wild cells pulled in to the limit, and how many those were.

    A row that is large throughout, as under a shock to a factor, widens its own limit.
    """
    spread, ties, usual, largest = np.zeros((4, rows.p))
    for block, i, j in rows.blocks():
        if not i.start:
            sample = rows[:: max(rows.n // 50, 1), j]
            usual[j] = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2]
        sizes = np.abs(block)
        spread[j] += sizes.sum(axis=0) * (NORMAL_SPREAD / rows.n)
        largest[j] = np.maximum(largest[j], sizes.max(axis=0))
        ties[j] += np.count_nonzero(block == usual[j], axis=0)
    # Where most cells are the same, as in sparse counts, the others are the data.
    spread[ties > 0.75 * rows.n] = np.inf
    by_chance = 2 + 3 * rows.n * rows.p * math.erfc(LIMIT / math.sqrt(2))

    def harmless(excess: Array) -> bool:
        return len(excess) <= by_chance and not np.any(excess > 1.4)

    # No row's limit is below `LIMIT`, so a look at a few columns mostly saves a pass over all.
    far = np.flatnonzero(largest > LIMIT * spread)
    if not len(far):
        return rows, 0
    if len(far) <= min(by_chance, HELD_CELLS / rows.n):
        ratios = np.abs(rows[:, far]) / (LIMIT * spread[far])
        if harmless(ratios[ratios > 1]):
            return rows, 0
    limit, excess = _row_limits(rows, spread)
    if harmless(excess):
        return rows, 0

    # The wild cells have dragged the centres and spreads, so take both again without them.
    count, total, squares = np.zeros((3, rows.p))
    for block, i, j in rows.blocks():
        tame = np.abs(block) <= limit[i, None] * spread[j]
        kept = block * tame
        count[j] += tame.sum(axis=0)
        total[j] += kept.sum(axis=0)
        squares[j] += np.einsum("ij,ij->j", kept, kept)
    centre = total / count
    variance = squares / count - centre**2
    measured = np.isfinite(spread) & (variance > 1e-13 * centre**2)
    spread = np.sqrt(np.where(measured, variance, np.inf))
    rows = rows.rescaled(centre=centre)
    limit, excess = _row_limits(rows, spread)

    def clip(block: Array, i: Index, j: Index) -> Array:
        bound = limit[i, None] * spread[j]
        return np.maximum(np.minimum(block, bound), -bound)

    clipped = rows.then(clip).held()
    return clipped.rescaled(centre=clipped.means()), len(excess)


def _row_limits(rows: Rows, spread: Array) -> tuple[Array, Array]:
    """Each row's limit, in column spreads, and each cell beyond it as a multiple of it."""
    size, extreme = np.zeros(rows.n), []
    for block, i, j in rows.blocks():
        z = np.abs(block)
        z *= 1 / spread[j]
        far = np.flatnonzero(z > LIMIT)
        extreme.append((far // z.shape[1] + (i.start or 0), z.flat[far]))
        z.flat[far] = LIMIT
        size[i] += z.sum(axis=1) * (NORMAL_SPREAD / rows.p)
    limit = LIMIT * np.maximum(size, 1)
    ratios = np.concatenate([z / limit[row] for row, z in extreme])
    return limit, ratios[ratios > 1]
