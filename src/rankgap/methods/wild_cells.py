"""Pulling in cells that are extreme for both their column and their row."""

import numpy as np

from rankgap.arrays import Array
from rankgap.rows import Columns, Rows

LIMIT = 5.0  # spreads from the centre
NORMAL_SPREAD = np.sqrt(np.pi / 2)  # standard deviation over mean absolute deviation


def clip_wild_cells(rows: Rows) -> tuple[Rows, int]:
    """The centred rows with wild cells pulled in to the limit, and how many those were.

    A row that is large throughout, as under a shock to a factor, widens its own limit.
    """
    spread = np.zeros(rows.p)
    for block, _, j in rows.blocks():
        spread[j] += np.abs(block).sum(axis=0) * (NORMAL_SPREAD / rows.n)
    limit, wild = _row_limits(rows, spread)
    if not wild:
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
    # Where all else is constant, as in a rare yes/no item, the extreme cells are the data.
    spread = np.sqrt(np.where(variance > 1e-13 * centre**2, variance, np.inf))
    rows = rows.rescaled(centre=centre)
    limit, wild = _row_limits(rows, spread)

    def clip(block: Array, i: slice, j: Columns) -> Array:
        bound = limit[i, None] * spread[j]
        return np.maximum(np.minimum(block, bound), -bound)

    clipped = rows.then(clip).held()
    return clipped.rescaled(centre=clipped.means()), wild


def _row_limits(rows: Rows, spread: Array) -> tuple[Array, int]:
    """Each row's limit, in column spreads, and the number of cells beyond it."""
    size, extreme = np.zeros(rows.n), []
    for block, i, j in rows.blocks():
        z = np.abs(block)
        z *= 1 / spread[j]
        far = np.flatnonzero(z > LIMIT)
        extreme.append((far // z.shape[1] + (i.start or 0), z.flat[far]))
        z.flat[far] = LIMIT
        size[i] += z.sum(axis=1) * (NORMAL_SPREAD / rows.p)
    limit = LIMIT * np.maximum(size, 1)
    return limit, sum(int(np.sum(z > limit[row])) for row, z in extreme)
