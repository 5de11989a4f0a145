"""The picture of one data set: its scree plot, beside each method's answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator, StrMethodFormatter

from rankgap.core.arrays import Array
from rankgap.report.plots.labels import method_label
from rankgap.report.plots.style import BLUE, VERMILION, styled_figure


def draw_scree(
    axes: Axes, values: Array, edge: float, rank: int, plausible: tuple[int, int]
) -> None:
    """The leading eigenvalues, with the counted ones filled, and the noise edge."""
    shown = values[: max(30, 2 * plausible[1] + 10)] / (edge or 1)
    index = np.arange(1, len(shown) + 1)
    _shade(axes, plausible, 0.5)
    if rank:
        axes.plot(index[:rank], shown[:rank], "o", color=BLUE, ms=4.5, label="factors")
    axes.plot(index[rank:], shown[rank:], "o", color="0.45", mfc="white", label="noise")
    if edge:
        axes.axhline(1, color=VERMILION, ls="--", label="noise edge")
    if shown[-1] > 0 and shown[0] > 10:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(0, 0)))
    else:
        axes.set_ylim(0, max(1.05 * shown[0], 1.5 * bool(edge)))  # room for the legend
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="component", ylabel="eigenvalue / noise edge" if edge else "eigenvalue")
    axes.legend(loc="upper right")


def draw_answers(
    axes: Axes, rows: Sequence[Mapping[str, Any]], rank: int, plausible: tuple[int, int]
) -> None:
    """Each method's rank, from `Estimate.rows`. An arrowhead means "at least"."""
    _shade(axes, plausible, 0.0)
    axes.axvline(rank, color=BLUE, lw=0.8)
    for y, row in enumerate(rows):
        if y and row["question"] != rows[y - 1]["question"]:
            axes.axhline(y - 0.5, color="0.85", lw=0.6)
        if row["rank"] is None:
            text, x = "no answer", 0
        else:
            x, colour = row["rank"], BLUE if row["method"] == "auto" else "0.25"
            axes.plot(x, y, ">" if row["at_bound"] else "o", color=colour, ms=4.5)
            text = "at least " * row["at_bound"] + str(x)
            text += " (cannot return 0)" * (row["caution"] == "cannot return 0")
        label = axes.annotate(text, (x, y), (6, 0), textcoords="offset points", va="center", size=7)
        label.set_bbox({"color": "white", "pad": 0.5})  # the line at the recommendation runs behind
    largest = max(plausible[1], 3, *(row["rank"] or 0 for row in rows))
    axes.set_yticks(range(len(rows)), [method_label(row["method"]) for row in rows], size=8)
    axes.set(xlabel="number of factors", ylim=(len(rows) - 0.4, -0.6))
    if largest > 30:  # one wild answer would squeeze all the others together
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.set_xlim(-0.3, 5 * largest)
    else:
        axes.set_xlim(-0.03 * largest, 1.4 * largest)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _shade(axes: Axes, plausible: tuple[int, int], shift: float) -> None:
    low, high = plausible
    if low < high:
        axes.axvspan(low + shift, high + shift, color=BLUE, alpha=0.1, lw=0, label="plausible cuts")


def scree_and_answers(
    values: Array,
    edge: float,
    rank: int,
    plausible: tuple[int, int],
    rows: Sequence[Mapping[str, Any]],
) -> Figure:
    with styled_figure(8, max(3.4, 0.8 + 0.15 * len(rows))) as figure:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        draw_scree(left, values, edge, rank, plausible)
        draw_answers(right, rows, rank, plausible)
        left.set_title(f"Recommended: {rank} factor{'s' * (rank != 1)}")
        right.set_title("Each method's answer")
        return figure
