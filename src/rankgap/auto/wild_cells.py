"""Pulling in cells that are extreme for both their column and their row."""

import math

import numpy as np

from rankgap.core.arrays import Array, BoolArray, IntArray
from rankgap.core.rows import HELD_CELLS, Index, Rows
from rankgap.core.spectrum import EPS

LIMIT = 5.0  # spreads from the centre
NORMAL_SPREAD = np.sqrt(np.pi / 2)  # standard deviation over mean absolute deviation


def clip_wild_cells(rows: Rows, rough: Rows | None = None) -> tuple[Rows, int]:
    """The centred rows with wild cells pulled in to the limit, and how many those were.

    A row that is large throughout, as under a shock to a factor, widens its own limit. `rough`
    are the same rows in a form that is quicker to read.
    """
    spread, largest = _sizes(rough or rows)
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
    # Where most cells are the same, as in sparse counts, the others are the data.
    usual, tied = _usual_cells(rows)
    spread[tied] = np.inf
    if np.isinf(spread[far]).all():
        return rows, 0
    limit, excess = _row_limits(rough or rows, spread)
    if harmless(excess):
        return rows, 0

    def moments(block: Array, i: slice, j: slice) -> list[Array]:
        tame = np.abs(block) <= limit[i, None] * spread[j]
        kept = (block - usual[j]) * tame
        return [tame.sum(axis=0), kept.sum(axis=0), np.einsum("ij,ij->j", kept, kept)]

    # The wild cells have dragged the centres and spreads, so take both again without them.
    count, total, squares = rows.column_sums(moments, 3)
    shift = total / count
    centre, variance = usual + shift, squares / count - shift**2
    measured = np.isfinite(spread) & (variance > 1e-13 * shift**2 + (10 * EPS * centre) ** 2)
    spread = np.sqrt(np.where(measured, variance, np.inf))
    rows = rows.rescaled(centre=centre)
    limit, excess = _row_limits(rows, spread)

    def clip(block: Array, i: Index, j: Index) -> Array:
        bound = limit[i, None] * spread[j]
        return np.maximum(np.minimum(block, bound), -bound)

    clipped = rows.then(clip).held()
    return clipped.rescaled(centre=clipped.means()), len(excess)


def _sizes(rows: Rows) -> tuple[Array, Array]:
    """Each column's spread, from its mean absolute value, and its largest absolute value."""
    total, largest = np.zeros((2, rows.p))

    def task(block: Array, i: slice, j: slice) -> tuple[Array, Array]:
        sizes = np.abs(block)
        return sizes.sum(axis=0), sizes.max(axis=0)

    def take(found: tuple[Array, Array], i: slice, j: slice) -> None:
        total[j] += found[0]
        largest[j] = np.maximum(largest[j], found[1])

    rows.visit(task, take)
    return total * (NORMAL_SPREAD / rows.n), largest


def _usual_cells(rows: Rows) -> tuple[Array, BoolArray]:
    """The median of a sample of each column, and whether three quarters of the column equal it."""
    sample = Rows(rows, lines=np.arange(0, rows.n, max(rows.n // 50, 1))).dense()
    sample.sort(axis=0)
    usual = sample[len(sample) // 2].copy()
    if not (tied := np.mean(sample == usual, axis=0) > 0.25).any():
        return usual, tied
    ties = rows.column_sums(lambda block, i, j: np.count_nonzero(block == usual[j], axis=0))
    return usual, ties > 0.75 * rows.n


def _row_limits(rows: Rows, spread: Array) -> tuple[Array, Array]:
    """Each row's limit, in column spreads, and each cell beyond it as a multiple of it."""
    size, extreme = np.zeros(rows.n), []

    def task(block: Array, i: slice, j: slice) -> tuple[Array, tuple[IntArray, Array]]:
        z = np.abs(block)
        z *= 1 / spread[j]
        far = np.flatnonzero(z > LIMIT)
        cells = far // z.shape[1] + (i.start or 0), z.flat[far]
        z.flat[far] = LIMIT
        return z.sum(axis=1) * (NORMAL_SPREAD / rows.p), cells

    def take(found: tuple[Array, tuple[IntArray, Array]], i: slice, j: slice) -> None:
        size[i] += found[0]
        extreme.append(found[1])

    rows.visit(task, take)
    limit = LIMIT * np.maximum(size, 1)
    ratios = np.concatenate([z / limit[row] for row, z in extreme])
    return limit, ratios[ratios > 1]
