"""Accuracy against a swept key, or against a swept option of a method."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from rankgap.report.plots.grid import (
    PAGE_WIDTH,
    figure_width,
    grid_shape,
    legend_columns,
    text_width,
)
from rankgap.report.plots.labels import Labels, for_plot
from rankgap.report.plots.style import line_style, method_colour, styled_figure
from rankgap.study.design import Case, Design, Run

MOST_LINES = 5
NARROWEST = 1.55  # inches, of a panel

Series = list[tuple[Any, Run]]
"""The runs on one line: a single one, or along a swept option one for each of its values."""


def curves(cells: pd.DataFrame, design: Design, against: str, labels: Labels) -> Figure:
    """Rows of `accuracy.csv` with two standard errors, and each method's gap threshold.

    Each value of the other swept keys has a panel, and many methods are spread over several rows.
    """
    panels, groups = _panels(design, against), _groups(_series(design, against))
    scores = cells.set_index(["setting", "method"])
    rows, columns = grid_shape(len(panels), NARROWEST)
    height = (1.45 if columns > 2 else 1.9 if len(groups) * rows > 1 else 2.7) * rows + 0.65
    with styled_figure(PAGE_WIDTH if columns > 1 else 4.5, height * len(groups)) as figure:
        parts = figure.subfigures(len(groups), squeeze=False).flat
        for part, group in zip(parts, groups, strict=True):
            grid = part.subplots(rows, columns, sharey=True, squeeze=False)
            keys = [_key(series, index, against, labels) for index, series in enumerate(group)]
            marked = False
            for axes, cases in zip(grid.flat, panels, strict=False):
                marked |= _draw(axes, scores, cases, group, design, against, labels)
                axes.set_title(_title(design, cases[0], against, labels, columns), size="small")
            for axes in grid.flat[len(panels) :]:
                axes.remove()
            for axes in grid[:, 0]:
                axes.set_ylabel(for_plot(labels.key("accuracy")))
            if marked:
                keys.append(Line2D([], [], color="0.4", ls="", marker="v", label="gap threshold"))
            ncols = legend_columns([str(key.get_label()) for key in keys])
            part.legend(handles=keys, loc="outside upper center", ncols=ncols)
        return figure


def _value(case: Case, key: str) -> Any:
    return f"{case.setting.n} \u00d7 {case.setting.p}" if key == "size" else case.values[key]


def _panels(design: Design, against: str) -> list[list[Case]]:
    panels: dict[str, list[Case]] = {}
    for case in design.cases:
        others = [_value(case, key) for key in design.swept if key != against]
        panels.setdefault(repr(others), []).append(case)
    return list(panels.values())


def _series(design: Design, against: str) -> list[Series]:
    lines: dict[str, Series] = {}
    for run, _ in design.runs:
        along = against in run.swept and against not in design.swept
        rest = [run.options[key] for key in run.swept if not (along and key == against)]
        value = run.options[against] if along else None
        lines.setdefault(f"{run.method}{rest}", []).append((value, run))
    return list(lines.values())


def _groups(lines: list[Series]) -> list[list[Series]]:
    """Few enough lines for each panel. A sweep stays together, as do PC1-3 and IC1-3."""
    if len(lines) <= MOST_LINES:
        return [lines]
    methods = [line[0][1].method for line in lines]
    names = [re.sub(r"^([pi]c)\d$", r"\1", method) for method in methods]
    families: dict[str, list[Series]] = {}
    for name, line in zip(names, lines, strict=True):
        families.setdefault(name if names.count(name) > 2 else "", []).append(line)
    groups = []
    for family in families.values():
        size = math.ceil(len(family) / math.ceil(len(family) / MOST_LINES))
        groups += [family[start : start + size] for start in range(0, len(family), size)]
    return groups


def _style(run: Run, index: int) -> dict[str, Any]:
    return line_style(index) | {"color": method_colour(run.method), "fillstyle": "none", "ms": 4.5}


def _key(series: Series, index: int, against: str, labels: Labels) -> Line2D:
    run = series[0][1]
    parts = labels.run(run)
    if len(series) > 1:
        rest = {key: run.options[key] for key in run.swept if key != against}
        parts = [labels.method(run.method), *labels.pairs(rest)]
    return Line2D([], [], label=for_plot(", ".join(parts)), **_style(run, index))


def _title(design: Design, case: Case, against: str, labels: Labels, columns: int) -> str:
    """The panel's keys, in lines that fit it."""
    fixed = {key: case.values[key] for key in ("n", "p") if against not in (key, "size")}
    fixed |= {key: case.values[key] for key in design.swept if key not in (against, "size")}
    lines: list[str] = []
    for pair in labels.pairs(fixed):
        if lines and 0.83 * text_width(f"{lines[-1]}, {pair}") < (figure_width() - 0.7) / columns:
            lines[-1] += f", {pair}"
        else:
            lines.append(pair)
    return "\n".join(map(for_plot, lines))


def _draw(
    axes: Axes,
    scores: pd.DataFrame,
    cases: list[Case],
    group: list[Series],
    design: Design,
    against: str,
    labels: Labels,
) -> bool:
    """One panel. Returns whether it marks a gap threshold."""
    if against in design.swept:
        lines = [[(_value(case, against), case, s[0][1]) for case in cases] for s in group]
        values = [value for value, _, _ in lines[0]]
    else:  # a method without that option is a level line
        values = [run.options[against] for run, _ in design.runs if against in run.swept]
        lines = [
            [(value, cases[0], run) for value, run in s]
            if len(s) > 1
            else [(value, cases[0], s[0][1]) for value in values]
            for s in group
        ]
    place, marked = _scale(axes, values, labels), False
    for index, line in enumerate(lines):
        line = sorted(line, key=lambda point: place[repr(point[0])])
        own = scores.loc[[(case.number, run.name) for _, case, run in line]]
        x, style = [place[repr(value)] for value, _, _ in line], _style(line[0][2], index)
        y, error = own["accuracy"].to_numpy(), 2 * own["standard_error"].to_numpy()
        axes.plot(x, y, **style)
        axes.vlines(x, np.maximum(y - error, 0), np.minimum(y + error, 1), style["color"], lw=0.8)
        if against == "lambda_r0" and np.isfinite(start := own["gap_threshold"].iloc[0]):
            axes.plot(start, 1.1, "v", color=style["color"], ms=5)
            axes.axvline(start, color=style["color"], lw=0.6, alpha=0.4, zorder=0)
            marked = True
    top = 1.16 if against == "lambda_r0" else 1.05
    axes.set(xlabel=for_plot(labels.axis(against)), ylim=(-0.05, top), yticks=[0, 0.5, 1])
    return marked


def _scale(axes: Axes, values: Sequence[Any], labels: Labels) -> dict[str, float]:
    """Set up the horizontal axis, and say where on it each value's repr lies."""
    distinct = {repr(value): value for value in values}
    if all(type(value) in (int, float) and math.isfinite(value) for value in values):
        if min(values) > 0 and max(values) >= 30 * min(values):
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            whole = all(value % 1 == 0 for value in values)
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=whole, steps=[1, 2, 5, 10]))
        return distinct
    names = [for_plot(labels.value(value)) for value in distinct.values()]
    room = axes.get_position().width * figure_width()
    crowded = 0.83 * len(names) * max(map(text_width, names)) > room
    slant: Any = {"rotation": 35, "ha": "right"} if crowded else {}
    axes.set_xticks(range(len(names)), names, size="small", **slant)
    axes.set_xlim(-0.4, len(names) - 0.6)
    return {key: position for position, key in enumerate(distinct)}
