"""One table of the likelihood-ratio paper."""

import pandas as pd

from rankgap.study.lrt_tables import histogram_rows, selection_rows, size_rows

from .frames import write_frame
from .lrt_points import Point


def main(output: str, name: str, points: list[Point]) -> None:
    rows = []
    for point in points:
        if name == "figure_1":
            rows += histogram_rows(point.cell, point.load())
        else:
            build = selection_rows if name == "selection" else size_rows
            rows += build(point.cell, point.load(), point.epsilon)
    write_frame(output, pd.DataFrame(rows).round(6))
