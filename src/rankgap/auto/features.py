"""What the network sees: one row of numbers for each candidate rank.

Row k describes component k + 1, the first that rank k leaves out. Features come in blocks. A block
that the input cannot give is zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from rankgap.auto import shapes
from rankgap.auto.edge_test import fitted_edge, heights, sampling_unit, white_edge
from rankgap.auto.notes import KeptUnits
from rankgap.auto.tame import Tamed
from rankgap.core.arrays import Array
from rankgap.core.selection import last_true
from rankgap.core.spectrum import Needs, RowsSpectrum, Spectrum

FEWEST_CANDIDATES = 24
DESCRIBED = 24  # components whose vectors are looked at
ITEMS = 300  # with more columns, their rotation and margins cost more than they tell

_OF_VALUES = {"counted": 17, "plain": 17, "levels": 3}
_OF_SHAPES = {"vectors": 4, "scores": 7, "rotated": 7, "difficulty": 2, "margins": 3, "taming": 3}
BLOCKS = _OF_VALUES | _OF_SHAPES | {"place": 7}
WIDTH = sum(BLOCKS.values())
SHAPES = slice(sum(_OF_VALUES.values()), -BLOCKS["place"])


@dataclass(frozen=True)
class Evidence:
    """All that is known about the data. Only `counted` is required.

    Attributes
    ----------
    counted
        The eigenvalues after taming; all of them, or the leading ones.
    plain
        The eigenvalues of the correlation matrix.
    vectors, scores
        The leading components, with unit length, along the columns and along the rows.
    margins
        As `shapes.margins` gives them.
    taming
        How much the columns and the rows were rescaled, and whether the units were kept.
    """

    counted: Spectrum
    plain: Spectrum | None = None
    vectors: Array | None = None
    scores: Array | None = None
    margins: tuple[Array, Array] | None = None
    taming: tuple[float, float, float] | None = None

    @classmethod
    def of(cls, tamed: Tamed) -> Self:
        counted, plain = tamed.counted.spectrum, tamed.plain
        vectors, scores = tamed.counted.components(min(counted.nonzero, DESCRIBED))
        margins = (
            shapes.margins(plain.rows)
            if isinstance(plain, RowsSpectrum) and plain.p <= ITEMS
            else None
        )
        taming = (
            float(np.log1p(3 * np.log(tamed.noise).std())),
            float(np.log1p(10 * np.log(tamed.row_noise).mean())),
            float(KeptUnits() in tamed.notes),
        )
        return cls(counted, plain, vectors, scores, margins, taming)


def candidates(spectrum: Spectrum) -> int:
    """How many ranks are weighed, from 0: well past the last that anything speaks for."""
    values = spectrum.values[: spectrum.nonzero]
    gaps = np.log(values[:-1] / values[1:])
    cliffs = gaps[:-2] > np.maximum(np.log(2), 1.5 * (gaps[1:-1] + gaps[2:]))
    evident = max(heights(spectrum).rank, int(last_true(cliffs[: 9 * len(values) // 10])))
    return min(max(evident + evident // 4 + 8, FEWEST_CANDIDATES), len(values))


def features(evidence: Evidence) -> Array:
    """An array of shape (candidates, features), whose last feature is 1."""
    count = candidates(evidence.counted)
    table, blocks, start = np.zeros((count, WIDTH), np.float32), dict(_blocks(evidence, count)), 0
    for name, width in BLOCKS.items():
        if name in blocks:
            table[: blocks[name].shape[1], start : start + width] = blocks[name].T[:count]
        start += width
    return table


def _blocks(evidence: Evidence, count: int) -> Iterator[tuple[str, Array]]:
    """The blocks that this evidence gives, each with one column for a candidate."""
    counted, plain, vectors = evidence.counted, evidence.plain, evidence.vectors
    n, p, k, ones = counted.n, counted.p, np.arange(count), np.ones(count)
    yield "counted", _of_spectrum(counted, count)
    if plain is not None:
        known = min(count, plain.nonzero)
        yield "plain", _of_spectrum(plain, known)
        logs, independent = np.log(plain.values[:known]), 2 * np.log1p(np.sqrt(p / n))
        levels = np.array([3 * logs, 3 * (logs - independent), logs - np.log(p) + 3])
        yield "levels", _squashed(levels)
    if (scores := evidence.scores) is not None:
        skew = np.arcsinh(shapes.skewness(scores))
        yield "scores", np.vstack([shapes.spread(scores), skew, shapes.repeats_scores(scores)])
    if vectors is not None:
        yield "vectors", shapes.spread(vectors)
        if p <= ITEMS:
            yield "rotated", shapes.simple_structure(vectors[:, :count], counted.values)
        if evidence.margins is not None:
            skew, kurtosis = evidence.margins
            yield "difficulty", shapes.repeats_skew(vectors, skew)
            coarseness = min(np.log(np.median(kurtosis) + 0.1), 2)
            yield "margins", np.outer([np.arcsinh(np.abs(skew).mean()), coarseness, 1], ones)
    if evidence.taming is not None:
        yield "taming", np.outer(evidence.taming, ones)
    # Sizes are held to the range that the prior draws, so that nothing is extrapolated.
    sizes = np.log(np.clip([n / 300, p / 50, p / n], [0.02, 0.06, 1e-3], [60, 100, 300])) / 2
    place = np.log1p(np.minimum(k, 60)) - 2, k == 0, 3 * k / min(n - 1, p)
    yield "place", np.vstack([np.outer(sizes, ones), *place, ones])


def _squashed(x: Array) -> Array:
    """Linear near zero and logarithmic far from it, up to a limit."""
    return np.arcsinh(np.clip(x, -1e3, 1e3))


def _of_spectrum(spectrum: Spectrum, count: int) -> Array:
    """Each eigenvalue against the next, the first, the rest, and the two edges below it."""
    values = spectrum.values[: spectrum.nonzero]
    logs, unit = np.log(values), sampling_unit(spectrum, count)
    inner = min(count, len(values) - 1)  # those that have a next one
    gaps = logs[:inner] - logs[1 : inner + 1]
    found = np.zeros((BLOCKS["counted"], count))
    found[0] = _squashed(logs[0] - logs[:count])
    found[1] = np.log(np.maximum(unit, 2e-3)) / 2 + 2
    found[2] = 1
    found[3:7, :inner] = (
        _squashed(10 * gaps),
        np.minimum(gaps, 6) / 2,
        _squashed(gaps / unit[:inner]) / 2,
        np.ones(inner),
    )
    fitted = fitted_edge(spectrum)
    at = np.flatnonzero(np.isfinite(fitted.height[:count]))
    found[7:11, at] = (
        _squashed(fitted.height[at]) / 2,
        np.clip(fitted.height[at], -4, 12) / 4,
        np.clip(np.log(fitted.unit[at] / unit[at]), -3, 5),
        np.ones(len(at)),
    )
    if Needs.EIGENVALUES in spectrum.offers:
        white, john = white_edge(spectrum, inner)
        after = np.arange(1, inner + 1)
        mean = np.cumsum(values[::-1])[::-1][after] / (len(values) - after)
        found[11:, :inner] = (
            _squashed(white.height) / 2,
            np.clip(white.height, -4, 12) / 4,
            _squashed(john) / 2,
            _squashed(logs[:inner] - np.log(mean)),
            _squashed(logs[:inner] - logs[(after + len(values)) // 2]),
            np.ones(inner),
        )
    return found
