"""Recognising raw counts, and putting them on the scale on which their factors add up."""

from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from rankgap.core.arrays import Array, is_whole
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.prepare.large.rows import LargeRows

Counts = TypeVar("Counts", Rows, LargeRows)
CLEAR_GAP = 1.3
FEWEST_COLUMNS = 20  # with fewer, a row's total says little about its depth
RARE = 0.02
POISSON = 0.8  # variance over mean; answers on a scale mostly fall below it
DEPTHS = (1e4, 1e6)  # to which counts are normalised
PAST_LOGARITHMS = 50  # a value that data on a log scale do not reach


class Amounts(NamedTuple):
    """Cells whose factors may multiply, and whether they are known to be counts."""

    cells: Rows
    counts: bool


def as_amounts(spectrum: RowsSpectrum) -> Amounts | None:
    """The cells as they were recorded, if they are counts, or else positive and skewed."""
    if (means := spectrum.means) is None or not _as_noisy_as_counts(spectrum):
        return None
    cells = spectrum.rows.then(lambda block, i, j: np.round(block + means[j], 6) + 0.0)
    highest = np.zeros(spectrum.p)
    for block, _, j in cells.blocks():
        if block.min() < 0:
            return None
        highest[j] = np.maximum(highest[j], block.max(axis=0))
    counts = are_counts(spectrum, highest)
    skewed = highest.max() > PAST_LOGARITHMS and np.median(highest / means) > 2
    return Amounts(cells, counts) if counts or (skewed and _open_ended(highest)) else None


def are_counts(spectrum: RowsSpectrum, highest: Array) -> bool:
    """Whether cells that are not negative are open-ended, as noisy as counts, and mostly whole.

    Estimated counts have fractions in some columns. Normalised ones are known by their totals.
    """
    if (means := spectrum.means) is None or not _open_ended(highest):
        return False
    if is_whole(highest[highest > 1]).mean() < 0.5:
        totals = spectrum.rows[:4, :].sum(axis=1) + means.sum()
        if not any(np.allclose(totals, depth, rtol=0.02) for depth in DEPTHS):
            return False
    return _as_noisy_as_counts(spectrum)


def _as_noisy_as_counts(spectrum: RowsSpectrum) -> bool:
    means = spectrum.means
    if means is None or spectrum.p < FEWEST_COLUMNS or means.min() <= 0:
        return False
    return bool(np.median(spectrum.variances / means) >= POISSON)


def _open_ended(highest: Array) -> bool:
    """The items of a scale share its ceiling."""
    middle, top = np.quantile(highest, [0.5, 0.95], method="lower")
    return bool(top > max(middle, 2))


def stays_raw(raw: tuple[int, float], logged: tuple[int, float], counts: bool = True) -> bool:
    """Whether to do without logarithms, given each scale's count and the gap after it.

    Counts take them unless their factors end more clearly as they are. Other amounts take them
    only if that plainly removes the products of factors.
    """
    if counts:
        return raw[0] <= logged[0] and raw[1] > max(logged[1], CLEAR_GAP)
    return raw[0] < logged[0] + 2 or logged[1] <= max(raw[1], CLEAR_GAP)


@dataclass(frozen=True)
class Logarithm:
    """ln(1 + x / d) + w ln d, for a row of depth d and a column of slope w.

    This is ln(1 + x) to first order in ln d. Depth then makes one component, where in ln(1 + x)
    itself it bends small counts into several. `total` is the sum of a row of depth 1.
    """

    total: float
    slopes: Array

    @classmethod
    def fitted(cls, counts: Counts) -> tuple[Self, Counts]:
        """The logarithm for these counts, and the counts after it."""
        totals = _totals(counts)
        total = float(np.exp(np.log(totals).mean()))
        slopes = counts.cellwise(lambda x, depth: x / (x + depth), totals / total).means()
        # In a column that is nearly all zeros, the term would be depth without any noise.
        logarithm = cls(total, slopes * (slopes > RARE))
        return logarithm, logarithm._at_depths(counts, totals / total)

    def __call__(self, counts: Counts) -> Counts:
        return self._at_depths(counts, _totals(counts) / self.total)

    def _at_depths(self, counts: Counts, depths: Array) -> Counts:
        # NumPy's log1p is many times slower, and counts are too coarse to need it.
        logs = counts.cellwise(lambda x, depth: np.log(1 + x / depth), depths)
        return logs.plus(np.log(depths), self.slopes)


def _totals(counts: Rows | LargeRows) -> Array:
    return np.maximum(counts.times(np.ones((counts.p, 1)))[:, 0], 1)
