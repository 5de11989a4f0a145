"""The picture of one data set: its scree plot, beside each method's answer."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator, StrMethodFormatter

from rankgap.core.arrays import Array
from rankgap.pipeline import Answer
from rankgap.report.diagnosis import Cause
from rankgap.report.plots.labels import method_label
from rankgap.report.plots.style import BLUE, ORANGE, styled_figure


class Counted(Protocol):
    """What the plots read from an `Estimate`."""

    @property
    def eigenvalues(self) -> Array: ...
    @property
    def matrix(self) -> str: ...
    @property
    def rank(self) -> int: ...
    @property
    def detectable(self) -> int: ...
    @property
    def plausible(self) -> tuple[int, int]: ...
    @property
    def answers(self) -> Mapping[str, Answer]: ...
    def rows(self) -> list[dict[str, Any]]: ...


def draw_scree(axes: Axes, result: Counted) -> None:
    """The leading eigenvalues, as factors, minor components and noise."""
    rank, detectable = result.rank, result.detectable
    shown = result.eigenvalues[: max(30, 2 * result.plausible[1] + 10, detectable + 10)]
    index = np.arange(1, len(shown) + 1)
    _shade(axes, result.plausible, 0.5)
    axes.plot(index, shown, color="0.8", lw=0.8)
    kinds: list[tuple[str, slice, dict[str, Any]]] = [
        ("factors", slice(rank), {"marker": "o", "color": BLUE, "ms": 5}),
        ("minor components", slice(rank, detectable), {"marker": "D", "color": ORANGE, "ms": 3.5}),
        ("noise", slice(detectable, None), {"marker": "o", "color": "0.45", "mfc": "white"}),
    ]
    for label, part, style in kinds:
        if len(shown[part]):
            axes.plot(index[part], shown[part], ls="", label=label, **style)
    if shown[0] > 30 * shown[min(rank, len(shown) - 1)] and shown[-1] > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(0, 0)))
    else:
        axes.set_ylim(-0.02 * shown[0], (1.05 if rank else 1.3) * shown[0])  # room for the legend
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    of = "" if result.matrix == "eigenvalues" else f" of the {result.matrix} matrix"
    axes.set(xlabel="component", ylabel=f"eigenvalue{of}")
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
            text += f" ({Cause.NEVER_ZERO})" * (row["caution"] == Cause.NEVER_ZERO)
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


def scree_and_answers(result: Counted) -> Figure:
    rank = result.rank
    rows = [row for row in result.rows() if not result.answers[row["method"]].skipped]
    with styled_figure(8, max(3.4, 0.8 + 0.15 * len(rows))) as figure:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        draw_scree(left, result)
        draw_answers(right, rows, rank, result.plausible)
        left.set_title(f"Recommended: {rank} factor{'s' * (rank != 1)}")
        right.set_title("Each method's answer")
        return figure
