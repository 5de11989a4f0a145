"""One figure of the likelihood-ratio paper."""

from typing import Any

from rankgap.report.plots.lrt import histogram_figure, selection_figure, size_figure
from rankgap.report.plots.style import Look, save

from .frames import read_frame
from .lrt_points import Point


def main(
    table: str, outputs: list[str], name: str, points: list[Point], look: dict[str, Any]
) -> None:
    with Look(**look).applied():
        if name == "figure_1":
            figure = histogram_figure({point.cell: point.load() for point in points})
        else:
            figure = (selection_figure if name == "selection" else size_figure)(read_frame(table))
        save(figure, *outputs)
