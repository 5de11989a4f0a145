"""Two-step maximum-likelihood correlations of ordinal items, for many pairs at once.

Each item is a standard normal variable cut at thresholds. The thresholds come from its margin, and
then each correlation maximises the likelihood of its own pair (Olsson, 1979; Olsson, Drasgow and
Dorans, 1982).
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, owens_t

from rankgap.core.arrays import Array, BoolArray, IntArray

Slopes = Callable[[Array, IntArray], tuple[Array, Array]]
"""The log-likelihood's first two derivatives at these correlations, for the pairs so indexed."""

LARGEST = 0.9999
LAST_STEP = 1e-4  # Newton's error after such a step is about its square
MAX_STEPS = 60
ROUNDING = 1e-13  # added to each probability, since differences lose all digits below this


def polychoric(tables: Array, down: Array, across: Array, start: Array) -> Array:
    """One correlation for each table of counts, given the thresholds of its two items.

    The shapes are (pairs, a, b), (pairs, a - 1), (pairs, b - 1) and (pairs,).
    """
    # Owen's formula divides by the thresholds.
    down, across = (np.where(np.abs(cuts) < 1e-12, 1e-12, cuts) for cuts in (down, across))

    def slopes(rho: Array, pairs: IntArray) -> tuple[Array, Array]:
        h, k, r = down[pairs, :, None], across[pairs, None, :], rho[:, None, None]
        rest = 1 - r * r
        form = (h * h + k * k - 2 * r * h * k) / rest
        density = np.exp(-form / 2) / (2 * np.pi * np.sqrt(rest))  # Plackett: dF/dr
        corners = np.zeros((3, len(pairs), h.shape[1] + 2, k.shape[2] + 2))
        corners[:, :, 1:-1, 1:-1] = (
            _normal_cdf(h, k, r),
            density,
            density * (r + h * k - r * form) / rest,
        )
        corners[0, :, 1:-1, -1], corners[0, :, -1, 1:-1] = ndtr(h[:, :, 0]), ndtr(k[:, 0])
        corners[0, :, -1, -1] = 1
        terms = _log_slopes(*np.diff(np.diff(corners, axis=2), axis=3))
        first, second = np.einsum("pab,dpab->dp", tables[pairs], terms)
        return first, second

    return _maximise(slopes, start)


def polyserial(codes: IntArray, cuts: Array, scores: Array, start: Array) -> Array:
    """The correlation of one item with each column of `scores`, which are standardised or NaN."""
    seen = ~np.isnan(scores)
    scores = np.where(seen, scores, 0.0)
    bounds = np.concatenate([[-1e3], cuts, [1e3]])
    sides = np.stack([bounds[codes], bounds[codes + 1]])[:, :, None]

    def slopes(rho: Array, pairs: IntArray) -> tuple[Array, Array]:
        x, rest = scores[:, pairs], 1 - rho * rho
        z = (sides - rho * x) / np.sqrt(rest)
        speed = (rho * sides - x) / rest**1.5
        bend = (sides / np.sqrt(rest) + 3 * rho * speed) / rest
        density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        low, high = np.stack([ndtr(z), density * speed, density * (bend - z * speed**2)], axis=1)
        first, second = np.einsum("np,dnp->dp", seen[:, pairs], _log_slopes(*(high - low)))
        return first, second

    return _maximise(slopes, start)


def off_the_boundary(tables: Array) -> tuple[Array, BoolArray]:
    """The tables, mended where empty cells would give a correlation of 1 or -1, and which were.

    That happens when no two rows rank the items in opposite ways, or none in the same way. The
    table is then mixed with the independent one, which keeps its margins, until its empty cells
    hold half an observation. With rare answers that could change the sign, so they never get more
    than half of their expected count.
    """
    ordered = np.zeros(len(tables), dtype=bool)
    for table in (tables, tables[:, :, ::-1]):
        before = table.cumsum(axis=1).cumsum(axis=2)[:, :-1, :-1]
        ordered |= np.einsum("pab,pab->p", before, table[:, 1:, 1:]) == 0
    observed = tables[ordered]
    expected = observed.sum(axis=2, keepdims=True) * observed.sum(axis=1, keepdims=True)
    expected /= observed.sum(axis=(1, 2), keepdims=True)
    share = 0.5 / np.maximum((expected * (observed == 0)).sum(axis=(1, 2), keepdims=True), 1)
    mended = tables.copy()
    mended[ordered] += share * (expected - observed)
    return mended, ordered


def _normal_cdf(h: Array, k: Array, r: Array) -> Array:
    """P(X < h, Y < k) for standard normal variables with correlation r (Owen, 1956)."""
    root = np.sqrt(1 - r * r)
    halves = (ndtr(h) + ndtr(k) - (h * k < 0)) / 2
    return halves - owens_t(h, (k / h - r) / root) - owens_t(k, (h / k - r) / root)


def _log_slopes(probability: Array, first: Array, second: Array) -> Array:
    """The first two derivatives of a probability's logarithm, from its own."""
    probability = np.maximum(probability, 0) + ROUNDING
    slope = first / probability
    return np.stack([slope, second / probability - slope * slope])


def _maximise(slopes: Slopes, start: Array) -> Array:
    """Newton steps for all pairs at once, with bisection where a step would leave its bracket."""
    rho = np.clip(start, -0.9, 0.9)
    low, high = np.full_like(rho, -LARGEST), np.full_like(rho, LARGEST)
    pairs = np.arange(len(rho))
    for _ in range(MAX_STEPS):
        if not len(pairs):
            break
        now = rho[pairs]
        first, second = slopes(now, pairs)
        low[pairs[first >= 0]], high[pairs[first <= 0]] = now[first >= 0], now[first <= 0]
        newton = now - first / np.minimum(second, -1e-100)
        inside = (low[pairs] < newton) & (newton < high[pairs])
        rho[pairs] = np.where(inside, newton, (low[pairs] + high[pairs]) / 2)
        enough = np.where(inside, LAST_STEP * (1 - now * now), LAST_STEP**2)
        pairs = pairs[np.abs(rho[pairs] - now) > enough]
    return rho
