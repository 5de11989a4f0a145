"""Eigenvalues of a diagonal matrix plus a rank-one term, in O(m^2)."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.compiled import compiled

# Both leave an error of about 1e-7 of the distance between neighbouring eigenvalues.
NEAR = 8  # poles within this many gaps of a root are summed exactly at every step
LAST_STEP = 3e-4  # convergence is quadratic, so the error after such a step is about its square

fast = compiled(fastmath=True, error_model="numpy")


@fast
def _taylor(poles: Array, weights: Array, x: float) -> tuple[float, float, float, float, float]:
    """The first Taylor coefficients, at x, of the sum of w / (d - x)."""
    c0 = c1 = c2 = c3 = c4 = 0.0
    for j in range(len(poles)):
        inverse = 1 / (poles[j] - x)
        term, square = weights[j] * inverse, inverse * inverse
        c0 += term
        c1 += term * inverse
        c2 += term * square
        c3 += term * square * inverse
        c4 += term * square * square
    return c0, c1, c2, c3, c4


@fast
def _offset(poles: Array, weights: Array, i: int, gap: float) -> float:
    """How far above poles[i] the root lies, given that this is less than `gap`.

    Distant poles enter once, through a polynomial. Each step then replaces the sums on either side
    by a constant plus one term at the nearest pole, and solves that (Li's "middle way").
    """
    middle, low, high = poles[i] + gap / 2, i, i + 1
    while low > 0 and middle - poles[low - 1] < NEAR * gap:
        low -= 1
    while high < len(poles) and poles[high] - middle < NEAR * gap:
        high += 1
    l0, l1, l2, l3, l4 = _taylor(poles[:low], weights[:low], middle)
    r0, r1, r2, r3, r4 = _taylor(poles[high:], weights[high:], middle)
    x, margin = gap / 2, 1e-15 * max(poles[i], gap)
    for _ in range(60):
        h = x - gap / 2
        value = 1 + l0 + r0 + h * (l1 + r1 + h * (l2 + r2 + h * (l3 + r3 + h * (l4 + r4))))
        left = l1 + h * (2 * l2 + h * (3 * l3 + h * 4 * l4))
        right = r1 + h * (2 * r2 + h * (3 * r3 + h * 4 * r4))
        for j in range(low, high):
            inverse = 1 / (poles[j] - poles[i] - x)
            value += weights[j] * inverse
            slope = weights[j] * inverse * inverse
            left += slope if j <= i else 0.0
            right += 0.0 if j <= i else slope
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
    roots = poles.copy()
    for i in range(len(poles)):
        gap = 2 * weights.sum() if i == len(poles) - 1 else poles[i + 1] - poles[i]
        if gap > 1e-14 * poles[i]:
            roots[i] += _offset(poles, weights, i, gap)
    return roots
