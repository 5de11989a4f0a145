"""The report's figure: the ordinary scree plot, beside the probability of each rank."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rankgap.core.arrays import Array
from rankgap.report.plots.style import BLUE, VERMILION, styled_figure

FEWEST_SHOWN, MOST_SHOWN = 20, 100


def scree_and_probabilities(
    values: Array, null: Array | None, probabilities: Array, rank: int, matrix: str
) -> Figure:
    """`values` are the eigenvalues of the `matrix`, and `null` is parallel analysis's threshold."""
    with styled_figure(8, 3) as figure:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        shown = values[: max(min(max(FEWEST_SHOWN, 2 * rank), MOST_SHOWN), rank + 5)]
        index = np.arange(1, len(shown) + 1)
        left.plot(index, shown, "o-", color="0.45", mfc="white", lw=0.8, ms=4.5)
        if rank:
            left.plot(index[:rank], shown[:rank], "o", color=BLUE, ms=4.5, label="recommended")
        if null is not None:
            null = null[: len(shown)]
            left.plot(index[: len(null)], null, "--", color=VERMILION, label="parallel analysis")
        if rank or null is not None:
            left.legend(loc="upper right" if shown[-1] < 0.6 * shown[0] else "lower right")
        left.set(xlabel="component", ylabel=f"eigenvalue of the {matrix}", xlim=(0.4, None))
        left.set_ylim(0, 1.08 * left.dataLim.y1)
        left.xaxis.set_major_locator(MaxNLocator(integer=True))
        _draw_probabilities(right, probabilities, rank)
        return figure


def _draw_probabilities(axes: Axes, probabilities: Array, rank: int) -> None:
    last = max(rank, *np.flatnonzero(probabilities >= 0.005), 3) + 2
    ranks = np.arange(len(probabilities))[: last + 1]
    axes.bar(ranks, probabilities[ranks], color=[BLUE if k == rank else "0.7" for k in ranks])
    axes.set(xlabel="number of factors", ylabel="probability", xlim=(-0.6, last + 0.6), ylim=(0, 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
