"""Two numbers that should agree: published and reproduced, or stated and observed."""

import pandas as pd
from matplotlib.figure import Figure

from rankgap.report.plots.grid import PAGE_WIDTH, grid_shape
from rankgap.report.plots.labels import Labels, for_plot
from rankgap.report.plots.style import BLUE, VERMILION, line_style, method_colour, styled_figure

FEWEST = 10  # replicates in a bin whose share is worth drawing


def against_published(cells: pd.DataFrame) -> Figure:
    """Rows of `reproduction.csv`: reproduced against published accuracy, and their difference."""
    with styled_figure(PAGE_WIDTH, 3.25) as figure:
        left, right = figure.subplots(1, 2)
        left.axline((0, 0), (1, 1), color="0.6", lw=0.8)
        right.axhline(0, color="0.6", lw=0.8)
        for agrees, colour, marker in ((True, BLUE, "o"), (False, VERMILION, "X")):
            part = cells[cells["agrees"] == agrees]
            x, y = part["published"], part["reproduced"]
            label = f"{len(part)} cells {'agree' if agrees else 'disagree'}"
            left.plot(x, y, marker, color=colour, alpha=0.6, label=label)
            right.plot(x, y - x, marker, color=colour, alpha=0.6)
        left.set(xlabel="published accuracy", ylabel="reproduced accuracy")
        right.set(xlabel="published accuracy", ylabel="reproduced minus published")
        left.legend(loc="upper left")
        return figure


def calibration(bins: pd.DataFrame, labels: Labels) -> Figure:
    """Rows of `calibration.csv`, with two standard errors and a panel for each study."""
    studies, methods = list(bins["study"].unique()) or ["(all)"], list(bins["method"].unique())
    rows, columns = grid_shape(len(studies), 1.6)
    with styled_figure(
        min(PAGE_WIDTH, 3.2 * columns), 0.8 + 6 / max(columns, 2.4) * rows
    ) as figure:
        grid, keys = figure.subplots(rows, columns, sharey=True, squeeze=False), {}
        for axes, study in zip(grid.flat, studies, strict=False):
            axes.axline((0, 0), (1, 1), color="0.6", lw=0.8)
            own = bins[(bins["study"] == study) & (bins["replicates"] >= FEWEST)]
            for method, line in own.groupby("method", sort=False):
                style = line_style(methods.index(method))
                style["color"] = method_colour(method.partition("(")[0])
                keys[for_plot(labels.method(method))] = axes.errorbar(
                    line["stated"], line["right"], 2 * line["standard_error"], lw=0.9, **style
                )
            title = "all studies" if study == "(all)" else labels.key(study)
            axes.set(xlim=(0, 1.03), ylim=(0, 1.03), xticks=[0, 0.5, 1], title=for_plot(title))
        for axes in grid.flat[len(studies) :]:
            axes.remove()
        figure.supxlabel(f"stated probability (bins of {FEWEST} or more)", size="medium")
        figure.supylabel("share right", size="medium")
        figure.legend(keys.values(), keys, loc="outside upper center", ncols=3)
        return figure
