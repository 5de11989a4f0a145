"""The figures of He, Wang and Xu (2021), with the saddlepoint calibration beside their two."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator
from scipy.special import gammaln, xlogy

from rankgap.core.arrays import Array
from rankgap.likelihood.laws import CALIBRATIONS, LEVEL, NullLaw
from rankgap.report.plots.style import SKY, VERMILION, line_style, styled_figure
from rankgap.study.lrt_draws import Cell

if TYPE_CHECKING:
    from pandas import DataFrame

LABELS = {"chi2": "Chi-square", "bartlett": "Bartlett", "saddlepoint": "Saddlepoint"}
BOUNDARIES = {"1/2": 1 / 2, "2/3": 2 / 3}
GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.7, "zorder": 0}
EPSILON = r"$\varepsilon$, where $p = \lfloor N^\varepsilon \rfloor$"
PANEL = 2.0  # inches


def histogram_figure(samples: Mapping[Cell, Array]) -> Figure:
    """Figure 1. Each cell's statistics (columns) against each calibration's density (rows)."""
    with styled_figure(0.4 + PANEL * max(len(samples), 2), 5.6) as figure:
        grid = figure.subplots(len(CALIBRATIONS), len(samples), squeeze=False)
        for column, (cell, statistics) in zip(grid.T, samples.items(), strict=True):
            column[0].set_title(f"$N = {cell.N}$, $p = {cell.p}$")
            values = statistics[np.isfinite(statistics[:, -1]), -1]
            for axes, calibration in zip(column, CALIBRATIONS, strict=True):
                _histogram(axes, cell, values, calibration)
        for axes, calibration in zip(grid[:, 0], CALIBRATIONS, strict=True):
            axes.set_ylabel(f"{LABELS[calibration]}: density")
        _legend(figure, grid[0, 0])
    return figure


def size_figure(table: "DataFrame", level: float = LEVEL) -> Figure:
    """Type I error against epsilon, one panel for each N, from one statistic's `size_rows`."""
    sizes = sorted(table["N"].unique())
    symbol = _symbol(table["statistic"].iloc[0], table["k"].iloc[0])
    with styled_figure(0.6 + PANEL * max(len(sizes), 2), 2.8) as figure:
        row = figure.subplots(1, len(sizes), sharex=True, sharey=True, squeeze=False)[0]
        for axes, N in zip(row, sizes, strict=True):
            _rates(axes, table[table["N"] == N], "size", level)
            axes.set(title=f"$N = {N}$", xlabel=EPSILON)
        row[0].set_ylabel(f"Type I error of ${symbol}$")
        _legend(figure, row[0])
    return figure


def selection_figure(table: "DataFrame", level: float = LEVEL) -> Figure:
    """Shares of correct and too large choices, for each model and N, from `selection_rows`."""
    sizes = sorted(table["N"].unique())
    outcomes = (("correct", "=", 1 - level), ("over", ">", level))
    panels = [
        (model, rows, outcome)
        for model, rows in table.groupby(["k", "loading"])
        for outcome in outcomes
    ]
    with styled_figure(0.6 + PANEL * max(len(sizes), 2), 0.9 + 1.7 * len(panels)) as figure:
        grid = figure.subplots(len(panels), len(sizes), sharex=True, sharey=True, squeeze=False)
        for row, ((k, loading), rows, (column, relation, ideal)) in zip(grid, panels, strict=True):
            for axes, N in zip(row, sizes, strict=True):
                _rates(axes, rows[rows["N"] == N], column, ideal)
                if column == "correct":
                    axes.set_title(f"$N = {N}$, $k_0 = {k}$, loading {loading:g}")
            row[0].set_ylabel(rf"Share with $\hat k {relation} k_0$")
        for axes in grid[-1]:
            axes.set_xlabel(EPSILON)
        _legend(figure, grid[0, 0])
    return figure


def _symbol(statistic: str, k: int) -> str:
    return r"T^\prime" if statistic == "Tprime" else f"T_{{{k}}}"


def _histogram(axes: Axes, cell: Cell, values: Array, calibration: str) -> None:
    law, symbol = cell.law, _symbol(cell.statistic, cell.k)
    if calibration == "bartlett":
        values, symbol = law.bartlett * values, rf"\rho\,{symbol}"
    heights, edges = np.histogram(values, bins=30, density=True)
    axes.stairs(heights, edges, fill=True, color=SKY, label="Simulated")
    axes.plot(*_density(law, calibration), color=VERMILION, label="Reference density")
    axes.set(xlabel=f"${symbol}$", yticks=[])
    axes.locator_params(axis="x", nbins=3 if edges[-1] < 1e5 else 2)  # room for long labels


def _density(law: NullLaw, calibration: str) -> tuple[Array, Array]:
    """The density that the calibration assumes, within 4.5 standard deviations of its mean."""
    exact = calibration == "saddlepoint"
    mean, variance = (law.mean, law.variance) if exact else (law.df, 2 * law.df)
    reach = 4.5 * math.sqrt(variance)
    edges = np.linspace(max(mean - reach, 0), mean + reach, 81)
    x = (edges[1:] + edges[:-1]) / 2
    if exact:
        return x, -np.diff([law.pvalue(edge) for edge in edges]) / np.diff(edges)
    half = law.df / 2
    return x, np.exp(xlogy(half - 1, x / 2) - x / 2 - gammaln(half)) / 2


def _rates(axes: Axes, rows: "DataFrame", column: str, ideal: float) -> None:
    """One curve for each calibration, with a band of two standard errors."""
    for index, calibration in enumerate(CALIBRATIONS):
        curve = rows[rows["calibration"] == calibration].sort_values("epsilon")
        x, y, error = (curve[name].to_numpy() for name in ("epsilon", column, f"{column}_se"))
        style = line_style(index)
        axes.plot(x, y, label=LABELS[calibration], **style)
        axes.fill_between(x, y - 2 * error, y + 2 * error, color=style["color"], alpha=0.2, lw=0)
    axes.axhline(ideal, **GUIDE)
    for boundary in BOUNDARIES.values():
        axes.axvline(boundary, linestyle=":", **GUIDE)
    ticks = {"0": 0, "1/6": 1 / 6, "1/3": 1 / 3, **BOUNDARIES, "5/6": 5 / 6, "1": 1}
    axes.xaxis.set_major_locator(FixedLocator(list(ticks.values())))
    axes.xaxis.set_major_formatter(FixedFormatter(list(ticks)))
    axes.set_ylim(-0.03, 1.03)


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
