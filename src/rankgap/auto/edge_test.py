"""How far each eigenvalue stands above the edge of those below it, in Tracy-Widom units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rankgap.core.arrays import Array, BoolArray
from rankgap.core.selection import last_true
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.theory.white import bulk_quantiles, largest_eigenvalue_law

Result = TypeVar("Result")
TW_MEAN = -1.2065
WHITE_LIMIT = 2.0  # standard deviations of John's statistic
SMALLEST_WINDOW = 4
CLEAR = 3.0  # white noise stands this high in about 0.2% of samples
CLEAR_IF_COLOURED = 5.0  # a fitted edge can be too low
TIED = 0.2  # no noise has a unit below this share of that of white noise
FOLLOWING = 1 / 6


@dataclass(frozen=True)
class Heights:
    """For k = 1, 2, ...: the edge if l_k were the top noise eigenvalue, and l_k's height over it.

    `unit` is one Tracy-Widom unit as a share of the edge. `white` says where the eigenvalues below
    l_k passed for white noise.
    """

    height: Array
    edge: Array
    unit: Array
    white: BoolArray

    @cached_property
    def threshold(self) -> Array:
        """The height that each eigenvalue needs: a sixth of the one before it, within limits.

        After a factor that is itself near the edge, another one is likelier than after a strong
        factor, and is pushed down by it. Only then may the bar fall below `CLEAR`.
        """
        following = FOLLOWING * np.append(0, self.height[:-1])
        threshold = np.clip(following, CLEAR, np.where(self.white, CLEAR, CLEAR_IF_COLOURED))
        k = int(last_true(self.height > threshold))
        while 0 < k < len(threshold) and self.height[k - 1] > threshold[k - 1]:
            threshold[k] = min(following[k], threshold[k])
            k += 1
        return threshold

    @property
    def rank(self) -> int:
        return int(last_true(self.height > self.threshold))


class Edge(NamedTuple):
    """For k = 1, 2, ...: l_k's height over an edge, that edge, and the unit as a share of it."""

    height: Array
    edge: Array
    unit: Array


def _once(test: Callable[[Spectrum], Result]) -> Callable[[Spectrum], Result]:
    """A spectrum never changes, so its test is kept for as long as it is."""
    name = f"_{test.__name__}"

    @wraps(test)
    def kept(spectrum: Spectrum) -> Result:
        known: dict[str, Result] = vars(spectrum)
        if name not in known:
            known[name] = test(spectrum)
        return known[name]

    return kept


@_once
def heights(spectrum: Spectrum) -> Heights:
    """The heights of the upper half of the non-zero eigenvalues."""
    fitted = fitted_edge(spectrum)
    count = len(fitted.height)
    if Needs.EIGENVALUES not in spectrum.offers:
        # Ties, as one-hot columns have, would leave no unit and make a height of rounding error.
        share = np.minimum(fitted.unit / (TIED * sampling_unit(spectrum, count)), 1)
        return Heights(fitted.height * share, fitted.edge, fitted.unit, np.zeros(count, bool))
    exact, spread = white_edge(spectrum, count)
    white = (spread < WHITE_LIMIT) | np.isnan(fitted.height)
    height, edge, unit = np.where(white, exact, fitted)
    return Heights(height, edge, unit, white)


@_once
def fitted_edge(spectrum: Spectrum) -> Edge:
    """The edge that the next eigenvalues lead up to, whatever their law; NaN if they are few."""
    values = spectrum.values[: spectrum.nonzero]
    short, long = sorted((spectrum.n - 1, spectrum.p))
    whole = Needs.EIGENVALUES in spectrum.offers
    to_edge, to_unit = _regression(len(values) if whole else short, long, len(values))
    count, width = to_edge.shape
    logs = np.log(values / values[-1])
    windows = sliding_window_view(np.append(logs[1:], np.zeros(width)), width)[:count]
    edge = np.where(to_unit.any(axis=1), (windows * to_edge).sum(axis=1), np.nan)
    unit = np.maximum((windows * to_unit).sum(axis=1), 1e-9)
    return Edge((logs[:count] - edge) / unit, np.exp(edge) * values[-1], unit)


def white_edge(spectrum: Spectrum, count: int) -> tuple[Edge, Array]:
    """The edge if the eigenvalues below are white noise, and the z-score of the test of that."""
    smallest = spectrum.values[spectrum.nonzero - 1]
    values, removed = spectrum.values[: spectrum.nonzero] / smallest, np.arange(count)
    a, b = len(values) - removed, max(spectrum.n - 1, spectrum.p) - removed
    centre, scale = largest_eigenvalue_law(a, b)
    first, second = (np.cumsum(values[:0:-1] ** i)[::-1][:count] for i in (1, 2))
    level = first / (a * b - centre - TW_MEAN * scale)
    # John's test of sphericity. Without its top eigenvalue a white bulk scores -1 on average.
    spread = ((b - 1) * ((a - 1) * second / first**2 - 1) - a) / 2 + 1
    height = (values[:count] / level - centre) / scale
    return Edge(height, centre * level * smallest, scale / centre), spread


def sampling_unit(spectrum: Spectrum, count: int) -> Array:
    """One Tracy-Widom unit of white noise as a share of its edge, after 0, 1, ... factors."""
    removed = np.arange(count)
    centre, scale = largest_eigenvalue_law(
        np.maximum(spectrum.n - 1 - removed, 1), np.maximum(spectrum.p - removed, 1)
    )
    return scale / centre


@lru_cache(maxsize=16)
def _regression(short: int, long: int, known: int) -> tuple[Array, Array]:
    """Least-squares weights that turn the log eigenvalues after l_k into an edge and a scale.

    Every regular bulk ends like the Marchenko-Pastur law, so the next 3 sqrt(m) log eigenvalues
    lie on a line against that law's own log quantiles, measured from its edge in Tracy-Widom units.
    """
    removed = np.arange(max((known - 1) // 2, 1))[:, None]
    a, b = short - removed, long - removed
    width = np.minimum(np.minimum(3 * np.sqrt(a), 0.75 * a).astype(int), known - removed - 1)
    j = np.arange(1, max(int(width.max()), 1) + 1)
    used = (j <= width) & (width >= SMALLEST_WINDOW)
    centre, scale = largest_eigenvalue_law(a, b)
    quantiles = b * bulk_quantiles(np.where(used, (j + 0.5) / a, 0.5), a / b)
    t = np.log(quantiles / centre) * centre / scale * used
    mean = t.sum(axis=1, keepdims=True) / np.maximum(width, 1)
    deviation = (t - mean) * used
    to_scale = deviation / np.maximum((deviation**2).sum(axis=1, keepdims=True), math.ulp(1))
    return used / np.maximum(width, 1) - mean * to_scale, to_scale
