"""One figure of the likelihood-ratio paper."""

from rankgap.report.plots.lrt import histogram_figure, selection_figure, size_figure
from rankgap.report.plots.style import save
from scripts.frames import read_frame
from scripts.studies import Point


def main(table: str, outputs: list[str], name: str, points: list[Point]) -> None:
    if name == "figure_1":
        figure = histogram_figure({point.cell: point.load() for point in points})
    else:
        figure = (selection_figure if name == "selection" else size_figure)(read_frame(table))
    save(figure, *outputs)
