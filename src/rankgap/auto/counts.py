"""Recognising raw counts, and putting them on the scale on which their factors add up."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.prepare.large.rows import LargeRows

Counts = TypeVar("Counts", Rows, LargeRows)
CLEAR_GAP = 1.3
FEWEST_COLUMNS = 20  # with fewer, a row's total says little about its depth
RARE = 0.02
POISSON = 0.8  # variance over mean; answers on a scale mostly fall below it


def as_counts(spectrum: RowsSpectrum) -> Rows | None:
    """The cells as they were recorded, if they are whole, open-ended and as noisy as counts."""
    if (means := spectrum.means) is None or not _may_be_counts(spectrum):
        return None
    counts = spectrum.rows.then(lambda block, i, j: np.rint(block + means[j]) + 0.0)
    highest = np.zeros(spectrum.p)
    for block, _, j in counts.blocks():
        if block.min() < 0:
            return None
        highest[j] = np.maximum(highest[j], block.max(axis=0))
    return counts if _open_ended(highest) else None


def are_counts(spectrum: RowsSpectrum, highest: Array) -> bool:
    """The same question, of cells that are not negative and whose highest values are known."""
    return _open_ended(highest) and _may_be_counts(spectrum)


def _may_be_counts(spectrum: RowsSpectrum) -> bool:
    means = spectrum.means
    if means is None or spectrum.p < FEWEST_COLUMNS or means.min() <= 0:
        return False
    first = spectrum.rows[:1, :] + means
    whole = np.allclose(first, np.rint(first), rtol=0, atol=1e-6)
    return whole and bool(np.median(spectrum.variances / means) >= POISSON)


def _open_ended(highest: Array) -> bool:
    """The items of a scale share its ceiling."""
    middle, top = np.quantile(highest, [0.5, 0.95], method="lower")
    return bool(top > max(middle, 2))


def stays_raw(raw: tuple[int, float], logged: tuple[int, float]) -> bool:
    """Whether the factors end more clearly without logarithms, given each count and its gap."""
    return raw[0] <= logged[0] and raw[1] > max(logged[1], CLEAR_GAP)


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
