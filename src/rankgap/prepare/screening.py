"""Columns that hold nothing, columns that are unlike the rest, and counts."""

import numpy as np

from rankgap.core.arrays import BoolArray, is_whole
from rankgap.core.notes import Note
from rankgap.core.rows import evenly
from rankgap.core.spectrum import EPS
from rankgap.core.words import counted
from rankgap.errors import InputError, option
from rankgap.prepare.cells import Cells
from rankgap.prepare.prepared import MIN_ROWS, Dropped, Lines, check_size

LARGEST = 1e60  # fourth powers of the data must stay inside double precision
WIDEST_SCALE = 10  # answers from 0 to 10
MOST_STRANGERS = 1 / 3


class Unlike(Note):
    """A few columns among rating items that are none.

    If they change the count, they were set aside, and `with_them` is (rank, detectable) before.
    """

    columns: Lines
    with_them: tuple[int, int] | None = None

    def __str__(self) -> str:
        them = "them" if len(self.columns.labels) > 1 else "it"
        if self.with_them is None:
            return (
                f"The columns are items on a rating scale, except for {self.columns}. "
                f"The recommendation is the same without {them}."
            )
        rank, detectable = self.with_them
        minor = f" and {counted(detectable - rank, 'minor component')}" * (detectable > rank)
        return (
            f"Set aside {self.columns}, as the others are items on a rating scale. With {them} the "
            f"count is {counted(rank, 'factor')}{minor}; to keep {them}, choose the columns "
            f"with {option('columns')}."
        )


class LikeCounts(Note):
    """The cells are whole numbers whose variance grows with their mean."""

    def __str__(self) -> str:
        return (
            "These look like counts: the variance grows with the mean. auto and dyson allow for "
            "that; the other methods do not, and tend to overcount."
        )


def without_dead_columns(cells: Cells) -> Cells:
    """Without the columns that are empty, almost empty or constant."""
    size = np.maximum(np.abs(cells.low), np.abs(cells.high))
    rounding = np.maximum(2 * cells.resolution, 8 * EPS * size)
    empty = cells.count == 0
    scarce = (cells.count < MIN_ROWS) & ~empty
    constant = ~empty & ~scarce & (cells.high - cells.low <= rounding)
    for which, why in ((empty, "empty"), (scarce, "almost empty"), (constant, "constant")):
        if which.any():
            cells = cells.noting(Dropped(why, cells.describe(which)))
    kept = np.flatnonzero(~(empty | scarce | constant))
    check_size(cells.rows.n, len(kept), " that vary")
    if size[kept].max() > LARGEST or size[kept].min() < 1 / LARGEST:
        raise InputError("The values are beyond 1e60 or below 1e-60 in size; rescale the columns.")
    return cells.keeping_columns(kept)


def unlike_the_items(cells: Cells) -> BoolArray:
    """Which columns are not rating items, if those are few and the others share a scale or two."""
    low, high, none = cells.low, cells.high, np.zeros(cells.rows.p, bool)
    items = (high - low <= WIDEST_SCALE) & is_whole(low) & is_whole(high)
    if cells.sparse or items.all() or items.mean() < 1 - MOST_STRANGERS or items.sum() < 5:
        return none
    sample = cells.rows[evenly(cells.rows.n, 200), np.flatnonzero(items)]
    items[items] = ~np.any(sample % 1 > 0, axis=0)
    tops, counts = np.unique(high[items], return_counts=True)
    if items.mean() < 1 - MOST_STRANGERS or np.sort(counts)[-2:].sum() < 0.8 * items.sum():
        return none
    # The largest values of small counts trail off with no break, where a scale ends.
    trailing = np.mean(high[~items] <= 2 * tops[-1]) > 0.3 and len(tops) > 3
    return none if trailing or np.sum(counts == 1) > 2 else ~items


def like_counts(cells: Cells) -> bool:
    """Whether whole numbers that run past any rating scale vary more where their mean is higher."""
    if cells.rows.p < 10 or cells.low.min() < 0 or np.any(cells.high % 1) or cells.holes:
        return False
    columns = evenly(cells.rows.p, 200)
    sample = cells.rows[evenly(cells.rows.n, 500), columns]
    moments = np.array([sample.mean(axis=0), sample.var(axis=0)])
    varies = moments[1] > 0
    if cells.high.max() < 12 or varies.sum() < 10 or np.any(sample % 1):
        return False
    logs = np.log(moments[:, varies])
    # Ranks and quartiles, so that an age or a duration beside other columns cannot decide.
    ranks = logs.argsort(axis=1).argsort(axis=1)
    spread = np.ptp(np.percentile(logs[0], [25, 75]))
    return bool(spread > 0.07 and np.corrcoef(ranks)[0, 1] > 0.7)
