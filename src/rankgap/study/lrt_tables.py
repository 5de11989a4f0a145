"""Rows of the result tables, from a cell and its simulated statistics."""

import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from rankgap.core.arrays import Array, BoolArray
from rankgap.likelihood.laws import CALIBRATIONS, LEVEL
from rankgap.study.lrt_draws import Cell
from rankgap.study.monte_carlo import share

Row = dict[str, Any]


def size_rows(
    cell: Cell, statistics: Array, epsilon: float | None = None, level: float = LEVEL
) -> list[Row]:
    """For each calibration, how often the true model is rejected. Failed fits are counted apart.

    `statistics` is what `simulate_cell` returned. `epsilon` defaults to log p / log N.
    """
    values = _fitted(statistics)
    return [
        _head(cell, epsilon, calibration, len(statistics), len(statistics) - len(values))
        | _rate("size", values > cell.law.critical(calibration, level))
        | {"predicted_size": cell.law.size(calibration, level)}
        for calibration in CALIBRATIONS
    ]


def selection_rows(
    cell: Cell, statistics: Array, epsilon: float | None = None, level: float = LEVEL
) -> list[Row]:
    """For each calibration, how often the sequence stops at, before and after the true k.

    A replicate fails if the sequence reaches a failed fit.
    """
    rows = []
    for calibration in CALIBRATIONS:
        critical = [replace(cell.law, k=k).critical(calibration, level) for k in range(cell.k + 1)]
        chosen = np.cumprod(statistics > critical, axis=1).sum(axis=1)
        failed = np.isnan(statistics[np.arange(len(chosen)), np.minimum(chosen, cell.k)])
        chosen = chosen[~failed]
        rows.append(
            _head(cell, epsilon, calibration, len(statistics), int(failed.sum()))
            | _rate("correct", chosen == cell.k)
            | _rate("under", chosen < cell.k)
            | _rate("over", chosen > cell.k)
        )
    return rows


def histogram_rows(cell: Cell, statistics: Array, level: float = LEVEL) -> list[Row]:
    """Figure 1 in numbers: each calibration's statistic beside the law it is referred to.

    `bias` is the difference of their means, in that law's standard deviations.
    """
    law, values = cell.law, _fitted(statistics)
    references = {
        "chi2": (1.0, law.df, 2 * law.df),
        "bartlett": (law.bartlett, law.df, 2 * law.df),
        "saddlepoint": (1.0, law.mean, law.variance),
    }
    rows = size_rows(cell, statistics, level=level)
    for row in rows:
        factor, mean, variance = references[row["calibration"]]
        observed, spread = float(factor * values.mean()), float(factor * values.std())
        row |= {
            "mean": observed,
            "mean_se": spread / math.sqrt(len(values)),
            "sd": spread,
            "reference_mean": float(mean),
            "reference_sd": math.sqrt(variance),
            "bias": (observed - mean) / math.sqrt(variance),
        }
    return rows


def _fitted(statistics: Array) -> Array:
    """The true model's statistics, without the failed fits."""
    values = statistics[:, -1]
    return values[~np.isnan(values)]


def _head(cell: Cell, epsilon: float | None, calibration: str, replicates: int, failed: int) -> Row:
    return asdict(cell) | {
        "epsilon": math.log(cell.p, cell.N) if epsilon is None else epsilon,
        "df": cell.law.df,
        "calibration": calibration,
        "replicates": replicates,
        "failed": failed,
    }


def _rate(name: str, events: BoolArray) -> Row:
    """A share and its Monte Carlo standard error."""
    return dict(zip((name, f"{name}_se"), share(events), strict=True))
