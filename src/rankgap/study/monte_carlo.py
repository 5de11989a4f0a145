"""Estimates from replicates, each with its Monte Carlo standard error."""

import math
from typing import NamedTuple

import numpy as np


class Estimated(NamedTuple):
    value: float
    error: float


def share(events: np.ndarray) -> Estimated:
    """The share of the events that happened."""
    if not len(events):
        return Estimated(math.nan, math.nan)
    value = float(events.mean())
    return Estimated(value, math.sqrt(value * (1 - value) / len(events)))


def mean(values: np.ndarray) -> Estimated:
    if len(values) < 2:
        return Estimated(float(values[0]) if len(values) else math.nan, math.nan)
    return Estimated(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)))


def root_mean_square(values: np.ndarray) -> Estimated:
    """Its error is by the delta method."""
    square = mean(np.square(values, dtype=float))
    root = math.sqrt(square.value)
    return Estimated(root, square.error / (2 * root) if root else square.error)
