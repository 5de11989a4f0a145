"""The plan of the likelihood-ratio paper."""

import math
from dataclasses import replace
from typing import Any

from rankgap.errors import InputError
from rankgap.study.lrt_draws import Cell, grid

from ..scripts.lrt_points import Point
from .chunks import Cost, resources, span
from .configuration import at
from .folders import look_content
from .jobs import Job
from .project import Project, figure_files
from .studies import read_look


class LRTPaper:
    """`tables` maps each output's name to its points."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.cells: dict[str, Cell] = {}
        self.tables: dict[str, list[Point]] = {}
        if spec := project.config.get("lrt"):
            self._plan(spec)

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
        folder = f"{self._project.work}/lrt/{'fitted' if cell.k else 'exact'}/{cell.name}"
        replicates = math.ceil(self._project.config["replicates"] * own["replicates_factor"])
        chunks = self._project.chunks(folder, replicates, self._cost(cell))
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

    def seconds(self, w: Any) -> float:
        return self._cost(self.cells[w.cell]).seconds * len(span(w.chunk))

    def files(self) -> list[str]:
        return [
            file
            for name in self.tables
            for file in (f"results/lrt/{name}.csv", *figure_files(f"lrt/{name}"))
        ]

    def draw_stamp(self, _: Any) -> str:
        return self._project.stamp("draw_lrt")

    def draw(self, job: Job) -> None:
        from ..scripts import draw_lrt

        cell, replicates = self.cells[job.wildcards.cell], span(job.wildcards.chunk)
        job.run(draw_lrt.main, job.outputs[0], cell, self._project.seed, replicates)

    def _points(self, job: Job) -> list[Point]:
        """With their files as a script must open them."""
        points, root = self.tables[job.wildcards.name], self._project.root
        return [replace(p, files=[str(root / file) for file in p.files]) for p in points]

    def table_inputs(self, w: Any) -> dict[str, Any]:
        points = self.tables[w.name]
        files = list(dict.fromkeys(file for point in points for file in point.files))
        return {"stamp": self._project.stamp(f"lrt/tabulate-{w.name}", points), "drawn": files}

    def tabulate(self, job: Job) -> None:
        from ..scripts import tabulate_lrt

        job.run(tabulate_lrt.main, job.outputs[0], job.wildcards.name, self._points(job))

    def plot_inputs(self, w: Any) -> dict[str, Any]:
        look = look_content(read_look(self._project.config, {})[1])
        own = {"stamp": self._project.stamp("lrt/plot", look), "table": f"results/lrt/{w.name}.csv"}
        return self.table_inputs(w) | own

    def plot(self, job: Job) -> None:
        from ..scripts import plot_lrt

        table, look = job.inputs("table")[0], read_look(self._project.config, {})[1]
        job.run(plot_lrt.main, table, job.outputs, job.wildcards.name, self._points(job), look)
