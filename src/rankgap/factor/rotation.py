"""Rotations of a loading matrix towards simple structure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rankgap.core.arrays import Array, BoolArray

ROTATIONS = ("oblimin", "varimax", "promax", "none")
RESTARTS = 10
MAX_STEPS = 2000
LONGEST_STEP = 0.5  # of one axis towards another
ROUGH, PRECISE = 1e-3, 1e-6  # oblimin stops when a whole Newton step is this short
VARIMAX_TOLERANCE = 1e-5  # on the relative gain of a step, as in R, whose loadings it then gives
PROMAX_POWER = 4
SAME_OPTIMUM = 1e-3  # criteria within this share of each other belong to one optimum


@dataclass(frozen=True)
class Rotated:
    """Rotated factors, strongest first, each with loadings whose sum is not negative.

    Attributes
    ----------
    loadings : shape (p, k)
        The pattern: each variable's coefficients on the factors.
    axes : shape (k, k)
        The new factors as unit vectors in the old ones, so that scores become `scores @ axes`.
    converged
        Whether the criterion stopped changing.
    """

    loadings: Array
    axes: Array
    converged: bool

    @property
    def correlations(self) -> Array:
        matrix = self.axes.T @ self.axes
        np.fill_diagonal(matrix, 1)
        return matrix

    def variances(self, weights: Array | float = 1.0) -> Array:
        """The common variance that falls to each factor, summed over variables with `weights`."""
        return (self.loadings.T * weights * (self.correlations @ self.loadings.T)).sum(axis=1)


def rotate(loadings: Array, rotation: str, *, seed: int = 0) -> Rotated:
    """The best of the rotations that start from `loadings` and from random turns of them.

    Oblimin is direct quartimin on the loadings as they are. Varimax and promax first give each
    variable's loadings unit length (Kaiser's normalisation). Without a rotation, the order stays.
    """
    used = np.flatnonzero(np.abs(loadings).max(axis=0) > 1e-8)  # an empty factor has no direction
    axes, converged = np.eye(loadings.shape[1]), True
    if rotation != "none" and len(used) > 1:
        turns = np.random.default_rng(seed).standard_normal((RESTARTS, len(used), len(used)))
        starts = np.concatenate([np.eye(len(used))[None], np.linalg.qr(turns).Q])
        axes[np.ix_(used, used)], converged = _SEARCHES[rotation](loadings[:, used], starts)
    found = Rotated(loadings @ np.linalg.inv(axes).T, axes, converged)
    signs = np.where(found.loadings.sum(axis=0) < 0, -1, 1)
    order = slice(None) if rotation == "none" else np.argsort(-found.variances(), kind="stable")
    return Rotated((found.loadings * signs)[:, order], (axes * signs)[:, order], converged)


def _oblimin(loadings: Array, starts: Array) -> tuple[Array, bool]:
    """Jennrich and Sampson (1966). Only the best of the rough optima is worked out in full."""
    axes, _ = _descend(loadings, starts, ROUGH)
    return _descend(loadings, axes[None], PRECISE)


def _descend(loadings: Array, starts: Array, tolerance: float) -> tuple[Array, bool]:
    """Lower the quartimin criterion from all starts at once.

    A move E takes the axes T to T (I + E). Its gradient is divided by the curvature of each entry,
    and the length of the step is Barzilai and Borwein's.
    """
    others = 1 - np.eye(loadings.shape[1])

    def evaluate(axes: Array) -> tuple[Array, Array, Array]:
        pattern = loadings @ np.linalg.inv(axes).mT
        squares = pattern * pattern
        rest = squares @ others
        moments = (pattern * rest).mT @ pattern
        own = moments.diagonal(axis1=1, axis2=2)[:, None]
        gradient = (axes.mT @ axes * own - moments) * others
        return own.sum(axis=(1, 2)), gradient, rest.mT @ squares + own + 1e-300

    axes, (values, gradient, curvature) = starts, evaluate(starts)
    length, ceiling = np.full(len(axes), 0.5), values
    for _ in range(MAX_STEPS):
        direction = gradient / curvature
        size = np.abs(direction).max(axis=(1, 2))
        if not (moving := size > tolerance).any():
            break
        length = np.minimum(length, LONGEST_STEP / np.maximum(size, tolerance))
        step = direction * -length[:, None, None]
        trial = axes + axes @ step
        trial /= np.sqrt((trial * trial).sum(axis=1, keepdims=True))
        new_values, new_gradient, new_curvature = evaluate(trial)
        # Such steps need not descend each time: a running mean of past values is the bar.
        good, change = moving & (new_values <= ceiling), new_gradient - gradient
        secant = np.abs(_inner(step, change)) / (_inner(change, change / curvature) + 1e-300)
        length, values = np.where(good, secant, length / 4), np.where(good, new_values, values)
        ceiling = ceiling + good * (values - ceiling) / 5
        axes, gradient, curvature = np.where(
            good[:, None, None], (trial, new_gradient, new_curvature), (axes, gradient, curvature)
        )
    return _best(axes, values, ~moving)


def _varimax(loadings: Array, starts: Array) -> tuple[Array, bool]:
    """Kaiser (1958), by repeatedly taking the rotation that is nearest to the gradient.

    On clean clusters that jumps back and forth over the optimum with no gain, and R stops there.
    Here a step that undoes half of the one before is taken halfway.
    """
    unit = _unit_rows(loadings)
    axes, last_step = starts, np.zeros_like(starts)
    values: Array = np.zeros(len(starts))
    moving = np.ones(len(starts), dtype=bool)
    for _ in range(MAX_STEPS):
        turned = unit @ axes
        squares = turned * turned
        gradient = unit.T @ (turned * (squares - squares.mean(axis=1, keepdims=True)))
        target, before = _nearest_rotation(gradient), values
        values = _inner(target, gradient)
        back = _inner(target - axes, last_step) < -_inner(last_step, last_step) / 2 - 1e-12
        target[back] = _nearest_rotation((target + axes)[back])
        last_step = (target - axes) * moving[:, None, None]
        axes = axes + last_step
        moving &= back | (values > before * (1 + VARIMAX_TOLERANCE))
        if not moving.any():
            break
    return _best(axes, -np.square(unit @ axes).var(axis=1).sum(axis=1), ~moving)


def _nearest_rotation(matrices: Array) -> Array:
    left, _, right = np.linalg.svd(matrices)
    return left @ right


def _promax(loadings: Array, starts: Array) -> tuple[Array, bool]:
    """Hendrickson and White (1964): the least-squares fit to a power of the varimax loadings."""
    axes, converged = _varimax(loadings, starts)
    unit = _unit_rows(loadings)
    turned = unit @ axes
    target = turned * np.abs(turned) ** (PROMAX_POWER - 1)
    axes = np.linalg.inv(np.linalg.lstsq(unit, target)[0]).T
    return axes / np.linalg.norm(axes, axis=0), converged


def _best(axes: Array, losses: Array, converged: BoolArray) -> tuple[Array, bool]:
    """The first start that reached the lowest optimum, so that the seed seldom matters."""
    if converged.any():
        losses = np.where(converged, losses, np.inf)
    first = np.argmax(losses <= losses.min() + SAME_OPTIMUM * abs(losses.min()))
    return axes[first], bool(converged[first])


def _unit_rows(loadings: Array) -> Array:
    return loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)


def _inner(a: Array, b: Array) -> Array:
    return np.einsum("sij,sij->s", a, b)


_SEARCHES: dict[str, Callable[[Array, Array], tuple[Array, bool]]] = {
    "oblimin": _oblimin,
    "varimax": _varimax,
    "promax": _promax,
}
