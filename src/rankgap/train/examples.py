"""Data sets drawn from the prior, as the network sees them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from rankgap.auto.detectable import above_noise
from rankgap.auto.features import WIDTH, Evidence, features
from rankgap.auto.tame import tame
from rankgap.core.arrays import Array, IntArray
from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum, Spectrum
from rankgap.core.streams import stream
from rankgap.simulate.populations import draw_rows
from rankgap.train.prior import VIEWS, Family

FEWEST_LEADING, MOST_LEADING = 6, 80


@dataclass(frozen=True)
class Examples:
    """Tables of features, one under another, with each one's length, true rank and view.

    `targets` has the probability that the network should give to each row.
    """

    features: Array
    targets: Array
    lengths: IntArray
    ranks: IntArray
    views: IntArray

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> Self:
        return cls(
            *map(np.concatenate, zip(*(part.arrays().values() for part in parts), strict=True))
        )

    def arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _starts(self) -> IntArray:
        return np.cumsum(self.lengths) - self.lengths

    def padded(self, chosen: IntArray, length: int) -> tuple[Array, Array]:
        """Some examples' features, of shape (chosen, length, features), and their targets."""
        held = np.arange(length) < self.lengths[chosen, None]
        rows = np.where(held, self._starts[chosen, None] + np.arange(length), 0)
        return self.features[rows].astype(np.float32) * held[..., None], self.targets[rows] * held


def draw_examples(family: Family, seed: int, replicates: range) -> Examples:
    """The views of those data sets of a family. Each has a random stream of its own."""
    tables, targets, ranks, views = [], [], [], []
    for replicate in replicates:
        rng = stream(seed, family.key, replicate)
        setting = family.setting(rng)
        rows, r0 = draw_rows(setting, seed, replicate), setting.r0
        rows = rows[:, np.ptp(rows, axis=0) > 0]
        if rows.shape[1] <= max(r0, 1):
            continue
        for view, evidence in _views(RowsSpectrum.of(rows), family, r0, rng):
            # Data without noise never reach the network.
            if not evidence.counted.noiseless and r0 < len(table := features(evidence)):
                tables.append(table)
                targets.append(_target(evidence, len(table), r0, family.disputed))
                ranks.append(r0)
                views.append(VIEWS.index(view))
    return Examples(
        np.concatenate([np.empty((0, WIDTH)), *tables], dtype=np.float16),
        np.concatenate([[], *targets], dtype=np.float32),
        *np.array([[len(table) for table in tables], ranks, views], int),
    )


def _target(evidence: Evidence, count: int, r0: int, disputed: float) -> Array:
    """The chance that the data's makers would name each rank.

    Where minor components stand above the noise, the line between major and minor is a judgement.
    With the chance `disputed` it falls at any gap nearby, and more often at a wide one.
    """
    k = np.arange(count)
    target = (k == r0).astype(float)
    detectable = above_noise(evidence.counted, evidence.plain, 0)[0] if disputed else 0
    if detectable <= r0:
        return target
    gaps = np.append(0, -np.diff(np.log(evidence.counted.values[:count])))
    weights = np.sqrt(gaps) * (k <= detectable) / np.maximum(np.abs(k - r0), 1) ** 2
    return (1 - disputed) * target + disputed * weights / weights.sum()


def _views(
    data: RowsSpectrum, family: Family, r0: int, rng: np.random.Generator
) -> Iterator[tuple[str, Evidence]]:
    shown = {view for view in VIEWS if rng.random() < family.views.get(view, 0)}
    n, p = data.n, data.p
    known = max(FEWEST_LEADING, r0 + int(np.exp(rng.uniform(np.log(3), np.log(MOST_LEADING)))))

    def leading(spectrum: Spectrum) -> Spectrum:
        return Spectrum(spectrum.values[:known], n, p)

    if shown & {"rows", "leading_components"} and not data.correlation.noiseless:
        whole = Evidence.of(tame(data))
        if "rows" in shown:
            yield "rows", whole
        if "leading_components" in shown and whole.counted.n == n and whole.counted.p == p:
            partial = Evidence(leading(whole.counted), vectors=whole.vectors, scores=whole.scores)
            yield "leading_components", partial
    if "covariance" in shown and n > p and not data.correlation.noiseless:
        yield "covariance", Evidence.of(tame(CovarianceSpectrum(data.covariance, n)))
    # People bring the eigenvalues of both matrices.
    bare = data.correlation if "rows" in family.views and rng.random() < 0.6 else data
    if "eigenvalues" in shown:
        yield "eigenvalues", Evidence(bare)
    if "leading" in shown:
        yield "leading", Evidence(leading(bare))
