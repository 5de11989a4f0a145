"""Eigenvalues of a diagonal matrix plus a rank-one term, in O(m^2)."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.compiled import compiled

# Both leave an error of about 1e-7 of the distance between neighbouring eigenvalues.
NEAR = 8  # poles within this many gaps of a root are summed exactly at every step
LAST_STEP = 3e-4  # convergence is quadratic, so the error after such a step is about its square

GROUP = 6  # neighbouring roots that share their sum over the poles that are distant from them all

Series = tuple[float, float, float, float, float]
fast = compiled(fastmath=True, error_model="numpy")


@fast
def _added(series: Series, poles: Array, weights: Array, start: int, stop: int, x: float) -> Series:
    """Taylor coefficients at x, plus those of the sum of w / (d - x) over some poles."""
    c0, c1, c2, c3, c4 = series
    for j in range(np.uint64(start), np.uint64(stop)):
        inverse = 1 / (poles[j] - x)
        term, square = weights[j] * inverse, inverse * inverse
        c0 += term
        c1 += term * inverse
        c2 += term * square
        c3 += term * square * inverse
        c4 += term * square * square
    return c0, c1, c2, c3, c4


@fast
def _shifted(series: Series, h: float) -> Series:
    """The same polynomial's coefficients at x + h."""
    c0, c1, c2, c3, c4 = series
    return (
        c0 + h * (c1 + h * (c2 + h * (c3 + h * c4))),
        c1 + h * (2 * c2 + h * (3 * c3 + h * 4 * c4)),
        c2 + h * (3 * c3 + h * 6 * c4),
        c3 + h * 4 * c4,
        c4,
    )


@fast
def _near(poles: Array, first: int, last: int, middle: float, width: float) -> tuple[int, int]:
    """The range of poles that holds `first` to `last`, and all within `NEAR` widths of `middle`."""
    low, high = first, min(last + 1, len(poles))
    while low > 0 and middle - poles[low - 1] < NEAR * width:
        low -= 1
    while high < len(poles) and poles[high] - middle < NEAR * width:
        high += 1
    return low, high


@fast
def _offset(
    poles: Array,
    weights: Array,
    i: int,
    gap: float,
    low: int,
    high: int,
    below: Series,
    above: Series,
) -> float:
    """How far above poles[i] the root lies, given that this is less than `gap`.

    Poles outside `low` to `high` enter through polynomials about the middle of the gap. Each step
    replaces the sums on either side by a constant plus one term at the nearest pole, and solves
    that (Li's "middle way").
    """
    (l0, l1, l2, l3, l4), (r0, r1, r2, r3, r4) = below, above
    x, margin = gap / 2, 1e-15 * max(poles[i], gap)
    for _ in range(60):
        h = x - gap / 2
        value = 1 + l0 + r0 + h * (l1 + r1 + h * (l2 + r2 + h * (l3 + r3 + h * (l4 + r4))))
        left = l1 + h * (2 * l2 + h * (3 * l3 + h * 4 * l4))
        right = r1 + h * (2 * r2 + h * (3 * r3 + h * 4 * r4))
        for j in range(np.uint64(low), np.uint64(high)):
            inverse = 1 / (poles[j] - poles[i] - x)
            value += weights[j] * inverse
            slope = weights[j] * inverse * inverse
            left += slope if inverse < 0 else 0.0
            right += 0.0 if inverse < 0 else slope
        a, b = left * x * x, right * (gap - x) ** 2
        constant = value + left * x - right * (gap - x)
        # The root in (0, gap) of constant - a / x + b / (gap - x).
        linear = constant * gap + a + b
        root = np.sqrt(max(linear * linear - 4 * constant * a * gap, 0.0))
        new = 2 * a * gap / (linear + root) if linear > 0 else (linear - root) / (2 * constant)
        new = min(max(new, margin), gap - margin)
        step, x = abs(new - x), new
        if step <= LAST_STEP * min(x, gap - x):
            break
    return x


@fast
def rank_one_update(poles: Array, weights: Array) -> Array:
    """Eigenvalues of diag(poles) + z z', with z^2 = weights > 0. Both are in ascending order.

    They are the roots of 1 + sum w / (d - x), one above each pole.
    """
    m, roots, none = len(poles), poles.copy(), (0.0, 0.0, 0.0, 0.0, 0.0)
    ends = np.append(poles, poles[-1] + 2 * weights.sum())
    for first in range(0, m, GROUP):
        last = min(first + GROUP, m)
        centre = (ends[first] + ends[last]) / 2
        start, stop = _near(poles, first, last, centre, ends[last] - ends[first])
        far_below = _added(none, poles, weights, 0, start, centre)
        far_above = _added(none, poles, weights, stop, m, centre)
        for i in range(first, last):
            gap = 2 * weights.sum() if i == m - 1 else poles[i + 1] - poles[i]
            if gap > 1e-14 * poles[i]:
                middle = poles[i] + gap / 2
                low, high = _near(poles, i, i, middle, gap)
                low, high = max(low, start), min(high, stop)
                h = middle - centre
                below = _added(_shifted(far_below, h), poles, weights, start, low, middle)
                above = _added(_shifted(far_above, h), poles, weights, high, stop, middle)
                roots[i] += _offset(poles, weights, i, gap, low, high, below, above)
    return roots
