"""Pictures of accuracy tables. Each takes rows of `accuracy.csv` or `reproduction.csv`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rankgap.report.plots.gaps import regime_title
from rankgap.report.plots.grid import add_panels, grid_shape
from rankgap.report.plots.labels import method_label, symbol
from rankgap.report.plots.style import BLUE, VERMILION, line_style, plain, styled_figure


def _styles(methods: list[str]) -> dict[str, dict]:
    """PCk and ICk share a gap condition, and so a colour."""
    families = list(dict.fromkeys(name.replace("pc", "ic", 1) for name in methods))
    return {
        name: line_style(index)
        | {"color": line_style(families.index(name.replace("pc", "ic", 1)))["color"]}
        for index, name in enumerate(methods)
    }


def curves(cells: pd.DataFrame) -> Figure:
    """Accuracy against lambda_r0 with two standard errors, and each method's gap threshold."""
    groups = cells.groupby(["H", "n", "p", "variant"], sort=False)
    styles = _styles(list(cells["method"].unique()))
    rows, columns = grid_shape(len(groups))
    with styled_figure(max(3.3 * columns, 6), 2.7 * rows + 0.6) as figure:
        for axes, ((law, n, p, variant), panel) in zip(
            add_panels(figure, len(groups)), groups, strict=True
        ):
            for name, line in panel.sort_values("lambda_r0").groupby("method", sort=False):
                x, y, error = line["lambda_r0"], line["accuracy"], 2 * line["standard_error"]
                axes.plot(x, y, **styles[name])
                axes.vlines(x, y - error, y + error, color=styles[name]["color"], lw=0.8)
                if np.isfinite(start := line["gap_threshold"].iloc[0]):
                    axes.plot(start, 1.1, "v", color=styles[name]["color"], ms=6)
                    axes.axvline(start, color=styles[name]["color"], lw=0.6, alpha=0.4, zorder=0)
            axes.set(xlabel=r"weakest spike $\lambda_{r_0}$", ylabel="accuracy", ylim=(-0.04, 1.15))
            axes.set_title(f"{regime_title(law, n, p)}\n{plain(variant)}".strip())
        keys = [Line2D([], [], label=method_label(name), **style) for name, style in styles.items()]
        if cells["gap_threshold"].notna().any():
            keys.append(Line2D([], [], color="0.4", ls="", marker="v", ms=6, label="gap threshold"))
        figure.legend(handles=keys, loc="outside lower center", ncols=5)
        return figure


def draw_heat_map(axes: Axes, accuracy: pd.DataFrame) -> None:
    """A labelled grid of accuracies, with methods as its columns."""
    values = accuracy.to_numpy(dtype=float)
    image = axes.imshow(values, cmap="cividis", vmin=0, vmax=1, aspect="auto")
    for (i, j), value in np.ndenumerate(values):
        if np.isfinite(value):
            colour = "black" if value > 0.55 else "white"
            text = f"{value:.2f}".removeprefix("0")
            axes.text(j, i, text, ha="center", va="center", size=7, color=colour, in_layout=False)
    labels = [method_label(name) for name in accuracy.columns]
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="left", rotation_mode="anchor")
    axes.set_yticks(range(len(accuracy)), list(accuracy.index))
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(image, ax=axes, label="accuracy", fraction=0.03, pad=0.02)


def labelled_heat_map(accuracy: pd.DataFrame) -> Figure:
    rows, columns = accuracy.shape
    labels = 0.075 * max(len(label) for label in accuracy.index)
    with styled_figure(1.6 + labels + 0.36 * columns, 1.4 + 0.22 * rows) as figure:
        figure.set_layout_engine("constrained", w_pad=0.15)
        draw_heat_map(figure.add_subplot(), accuracy)
        return figure


def heat_map(cells: pd.DataFrame, captions: Mapping[str, str]) -> Figure:
    """Settings against methods. `captions` names each table."""
    accuracy = cells.pivot_table("accuracy", ["table", "setting"], "method", sort=False)
    first = cells.drop_duplicates(["table", "setting"]).set_index(["table", "setting"])
    first = first.loc[accuracy.index]
    one_size = len(first[["n", "p"]].drop_duplicates()) == 1
    varies = cells.groupby("table")["lambda_r0"].nunique() > 1
    labels = []
    for (table, _), row in first.iterrows():
        parts = [] if one_size and row["variant"] else [f"{row['n']} $\\times$ {row['p']}"]
        for part in filter(None, row["variant"].split("; ")):
            key, value = part.split("=", 1)
            parts.append(f"{symbol(key)} = {plain(value)}")
        if pd.notna(row["lambda_r0"]) and varies[table]:
            parts.append(f"{symbol('lambda_r0')} = {row['lambda_r0']:g}")
        labels.append(f"{plain(captions[table])}: {', '.join(parts)}")
    return labelled_heat_map(accuracy.set_axis(labels))


def against_published(cells: pd.DataFrame) -> Figure:
    """Reproduced against published accuracy, and their difference."""
    with styled_figure(7, 3.5) as figure:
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
