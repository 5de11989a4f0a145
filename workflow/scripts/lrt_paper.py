"""The plan of the likelihood-ratio paper."""

import math
from functools import cache
from typing import Any

from rankgap.errors import InputError
from rankgap.study.lrt_draws import Cell, grid
from scripts.chunks import Cost, cover, resources, work_folder
from scripts.configuration import at
from scripts.outputs import figure_files
from scripts.stamps import stamp
from scripts.studies import Point


class LRTPaper:
    """`tables` maps each output's name to its points."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.config, self._cover = config, cache(cover)
        self.cells: dict[str, Cell] = {}
        self.tables: dict[str, list[Point]] = {}
        if spec := config.get("lrt"):
            self._plan(spec)
        content = [[name, repr(points)] for name, points in self.tables.items()]
        self.draw_stamp = stamp("draw_lrt", "draw_lrt")
        self.table_stamp = stamp("tabulate_lrt", "tabulate_lrt", content)
        self.plot_stamp = stamp("plot_lrt", "plot_lrt")

    def _plan(self, spec: dict[str, Any]) -> None:
        with at("lrt.histograms"):
            own = spec["histograms"]
            if max(own["p"]) >= own["N"]:
                raise InputError("each p must be below N")
            cells = [Cell("T0", own["N"], p) for p in own["p"]]
            self.tables["figure_1"] = [self._point(None, cell, own) for cell in cells]
        selection = []
        for name, own in spec["curves"].items():
            if own is None:
                continue
            with at(f"lrt.curves.{name}"):
                model = own.get("k", 0), own.get("loading", 0.0)
                points = [
                    self._point(*x, own) for x in grid(own["statistic"], own["N"], own["i"], *model)
                ]
                if not points or name in ("figure_1", "selection"):
                    raise InputError("it needs a name of its own, and a cell with 3k <= p < N")
            self.tables[name] = points
            selection += [point for point in points if point.cell.k]
        if selection:
            self.tables["selection"] = selection

    def _point(self, epsilon: float | None, cell: Cell, own: dict[str, Any]) -> Point:
        self.cells[cell.name] = cell
        folder = (
            f"{work_folder(self.config['seed'])}/lrt/{'fitted' if cell.k else 'exact'}/{cell.name}"
        )
        replicates = math.ceil(self.config["replicates"] * own["replicates_factor"])
        chunks = self._cover(folder, replicates, self._cost(cell), self.config["chunk_seconds"])
        return Point(epsilon, cell, [f"{folder}/{chunk}.npy" for chunk in chunks])

    @staticmethod
    def _cost(cell: Cell) -> Cost:
        if not cell.k:
            return Cost(1e-4 + 1e-7 * cell.p, cell.p, 1)
        return Cost(
            (cell.k + 1) * (1e-3 + 3e-8 * cell.p**2) + 1e-10 * cell.p**3, 10 * cell.p**2, cell.k + 1
        )

    def resources(self) -> dict[str, Any]:
        return resources(lambda wildcards: self._cost(self.cells[wildcards.cell]))

    def statistics(self, name: str) -> list[str]:
        return list(dict.fromkeys(file for point in self.tables[name] for file in point.files))

    def files(self) -> list[str]:
        files = [self.draw_stamp, self.table_stamp, self.plot_stamp] if self.tables else []
        for name in self.tables:
            files += [
                *self.statistics(name),
                f"results/lrt/{name}.csv",
                *figure_files(f"lrt/{name}"),
            ]
        return files
