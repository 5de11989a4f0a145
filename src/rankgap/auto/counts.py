"""Recognising raw counts, and putting them on the scale on which their factors add up."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.rows import Index, Rows
from rankgap.core.spectrum import RowsSpectrum

FEWEST_COLUMNS = 20  # with fewer, a row's total says little about its depth
RARE = 0.02
POISSON = 0.8  # variance over mean; answers on a scale mostly fall below it


def as_counts(spectrum: RowsSpectrum) -> Rows | None:
    """The cells as they were recorded, if they are whole, open-ended and as noisy as counts."""
    means = spectrum.means
    if means is None or spectrum.p < FEWEST_COLUMNS or means.min() <= 0:
        return None
    counts = spectrum.rows.then(lambda block, i, j: np.rint(block + means[j]) + 0.0)
    first = spectrum.rows[:1, :] + means
    if not np.allclose(first, np.rint(first), rtol=0, atol=1e-6):
        return None
    if np.median(spectrum.variances / means) < POISSON:
        return None
    highest = np.zeros(spectrum.p)
    for block, _, j in counts.blocks():
        if block.min() < 0:
            return None
        highest[j] = np.maximum(highest[j], block.max(axis=0))
    middle, top = np.quantile(highest, [0.5, 0.95], method="lower")
    return counts if top > max(middle, 2) else None  # the items of a scale share its ceiling


@dataclass(frozen=True)
class Logarithm:
    """ln(1 + x / d) + w ln d, for a row of depth d and a column of slope w.

    This is ln(1 + x) to first order in ln d. Depth then makes one component, where in ln(1 + x)
    itself it bends small counts into several. `total` is the sum of a row of depth 1.
    """

    total: float
    slopes: Array

    @classmethod
    def of(cls, counts: Rows) -> Self:
        totals = _totals(counts)
        total = float(np.exp(np.log(totals).mean()))
        depth = totals[:, None] / total
        slopes = counts.then(lambda x, i, j: x / (x + depth[i])).means()
        # In a column that is nearly all zeros, the term would be depth without any noise.
        return cls(total, slopes * (slopes > RARE))

    def __call__(self, counts: Rows) -> Rows:
        depth = _totals(counts)[:, None] / self.total

        def step(block: Array, i: Index, j: Index) -> Array:
            return np.log1p(block / depth[i]) + np.log(depth[i]) * self.slopes[j]

        return counts.then(step)


def _totals(counts: Rows) -> Array:
    return np.maximum(counts.times(np.ones((counts.p, 1)))[:, 0], 1)
