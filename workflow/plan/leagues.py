"""The plan of the targets that set the methods against each other."""

from typing import Any

from rankgap.core.spectrum import WHOLE_SPECTRUM
from rankgap.methods.registry import find

from .folders import Folders
from .jobs import Job
from .project import Project, figure_files
from .studies import Table, read_look


class Leagues:
    """`robustness` groups settings into the rank paper's and new ones, `literature` by study."""

    def __init__(self, project: Project, folders: Folders) -> None:
        self._project, self._folders = project, folders

    def _tables(self, w: Any) -> list[Table]:
        return self._folders[f"{w.league}/"].tables

    def files(self, league: str) -> list[str]:
        if (folder := self._folders.get(f"{league}/")) is None:
            return []
        names = ["league", "calibration"] if league == "literature" else ["league"]
        return [
            *folder.files(),
            *(f"results/{league}/{name}.csv" for name in names),
            *(file for name in names for file in figure_files(f"{league}/{name}")),
        ]

    def _paper_keys(self, w: Any) -> list[str] | None:
        tables = paper.tables if (paper := self._folders.get("")) else []
        keys = sorted({case.setting.key for table in tables for case in table.design.cases})
        return keys if w.league == "robustness" else None

    def league_inputs(self, w: Any) -> dict[str, Any]:
        stamp = self._project.stamp(f"{w.league}/league", self._paper_keys(w))
        return {"stamp": stamp, "scores": f"results/{w.league}/accuracy.csv"}

    def rank_methods(self, job: Job) -> None:
        from ..scripts import league

        job.run(
            league.table, job.inputs("scores")[0], job.outputs[0], self._paper_keys(job.wildcards)
        )

    def calibration_inputs(self, w: Any) -> dict[str, Any]:
        tables = self._tables(w)
        stamp = self._folders.stamp(f"{w.league}/calibration", tables)
        return {"stamp": stamp, "outcomes": self._folders.outcomes(tables)}

    def tabulate_calibration(self, job: Job) -> None:
        from ..scripts import league

        tables = [(t.design, self._folders.cells(t)) for t in self._tables(job.wildcards)]
        job.run(league.calibration, tables, job.outputs[0])

    def plot_inputs(self, w: Any) -> dict[str, Any]:
        inputs = self._folders.plot_inputs(f"{w.league}/", w.name, self._tables(w))
        return inputs | {"table": f"results/{w.league}/{w.name}.csv"}

    def plot(self, job: Job) -> None:
        from ..scripts import plot_rank

        tables, source = self._tables(job.wildcards), job.inputs("table")[0]
        methods = {run.name: run.method for t in tables for run, _ in t.design.runs}
        own = {key: text for table in tables for key, text in table.plot_labels.own.items()}
        keys = {"labels": own, "methods": methods.values()}
        labels, look = read_look(self._project.config, keys)
        if job.wildcards.name == "calibration":
            job.run(plot_rank.calibration, source, job.outputs, labels, look)
            return
        rows = []
        for t in tables:
            parts = [labels.key(t.study)] if job.wildcards.league == "literature" else []
            alone = sum(other.study == t.study for other in tables) == 1
            parts += [t.caption] if t.caption != t.study or not parts else [t.name] * (not alone)
            rows.append((t.design, ": ".join(parts)))
        more = [name for name in methods if find(methods[name]).needs not in WHOLE_SPECTRUM]
        job.run(
            plot_rank.league, job.inputs("scores"), source, job.outputs, rows, more, labels, look
        )
