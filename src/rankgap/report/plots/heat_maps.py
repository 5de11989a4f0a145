"""Accuracy as a grid of numbers: settings or tables against methods."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rankgap.report.plots.labels import Labels, for_plot, pieces
from rankgap.report.plots.style import styled_figure
from rankgap.study.design import Design

ABSENT = {
    "n/a": "the method needs more than the eigenvalues, which are all that these settings draw",
    "\u2013": "the method is not among those of this study",
}
SIZES = ("size", "n", "p")
LONGEST = 60  # letters in a line of a row's label


def by_setting(cells: pd.DataFrame, tables: Sequence[tuple[Design, str]], labels: Labels) -> Figure:
    """Each setting of the tables, which come with their captions."""
    one_size = len({(case.setting.n, case.setting.p) for d, _ in tables for case in d.cases}) == 1
    rows = {}
    for design, caption in tables:
        for case in design.cases:
            s = case.setting
            shown = labels.pairs({k: case.values[k] for k in design.swept if k not in SIZES})
            size = [] if one_size and shown else [f"{s.n} \u00d7 {s.p}"]
            lead = f"{caption}: " if len(tables) > 1 else ""
            rows[design.name, case.number] = lead + ", ".join(size + shown)
    accuracy = cells.pivot(index=["table", "setting"], columns="method", values="accuracy")
    names = _names([design for design, _ in tables], labels)
    grid = accuracy.loc[list(rows), list(names)]
    return _grid(grid, list(rows.values()), names, np.full(grid.shape, "\u2013"), labels)


def by_table(
    cells: pd.DataFrame,
    tables: Sequence[tuple[Design, str]],
    order: Sequence[str],
    needs_rows: Sequence[str],
    labels: Labels,
) -> Figure:
    """Each table's mean, with the methods in that order. `needs_rows` explains absences."""
    means = cells.pivot_table("accuracy", ["study", "table"], "method")
    grid = means.loc[[(design.study, design.name) for design, _ in tables], list(order)]
    why = [
        ["n/a" if d.draws == "eigenvalues" and name in needs_rows else "\u2013" for name in order]
        for d, _ in tables
    ]
    names = _names([design for design, _ in tables], labels)
    return _grid(grid, [caption for _, caption in tables], names, np.array(why), labels)


def _names(designs: Sequence[Design], labels: Labels) -> dict[str, str]:
    return {run.name: ", ".join(labels.run(run)) for d in designs for run, _ in d.runs}


def _wrapped(label: str) -> str:
    plain = not any(is_maths for _, is_maths in pieces(label))
    return for_plot(textwrap.fill(label, LONGEST) if plain else label)


def _grid(
    accuracy: pd.DataFrame,
    rows: Sequence[str],
    names: Mapping[str, str],
    absent: np.ndarray,
    labels: Labels,
) -> Figure:
    """`absent` holds the key of `ABSENT` to show in each cell that has no number."""
    values, rows = accuracy.to_numpy(dtype=float), list(map(_wrapped, rows))
    notes = [f"{mark}: {ABSENT[mark]}" for mark in ABSENT if mark in absent[np.isnan(values)]]
    heads = [for_plot(names[name]) for name in accuracy.columns]
    width = 1.5 + 0.068 * min(max(map(len, rows)), LONGEST) + 0.3 * max(len(heads), 4)
    line = 0.2 + 0.13 * max(row.count("\n") for row in rows)
    height = 0.9 + 0.04 * min(max(map(len, heads)), 40) + line * len(rows) + 0.2 * len(notes)
    with styled_figure(max(width, 6 * bool(notes)), height) as figure:
        figure.set_layout_engine("constrained", w_pad=0.25)  # or the longest label is clipped
        axes = figure.add_subplot(facecolor="0.93")
        image = axes.imshow(values, cmap="cividis", vmin=0, vmax=1, aspect="auto")
        for (i, j), value in np.ndenumerate(values):
            text = str(absent[i, j]) if np.isnan(value) else f"{value:.2f}".removeprefix("0")
            colour = "white" if value <= 0.55 else "black"
            axes.text(
                j, i, text, ha="center", va="center", size="small", color=colour, in_layout=False
            )
        axes.set_xticks(range(len(heads)), heads, rotation=45, ha="left", rotation_mode="anchor")
        axes.set_yticks(range(len(rows)), rows)
        axes.xaxis.tick_top()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        name = for_plot(labels.key("accuracy"))
        figure.colorbar(image, ax=axes, label=name, fraction=0.03, pad=0.02, aspect=30)
        if notes:
            figure.supxlabel("\n".join(notes), size="small")
        return figure
