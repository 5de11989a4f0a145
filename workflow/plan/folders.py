"""The plan of the rank studies' tables and figures.

An output folder is "" for the rank paper, "robustness/" or "literature/" for a league, or
"studies/<name>/" for a user's study.
"""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from rankgap.errors import InputError

from ..worker.fingerprints import of_file
from .configuration import at
from .jobs import Job
from .project import Project, figure_files
from .simulations import Simulations
from .studies import LEAGUES, Table, by_folder, read_tables, sweeps_of

T = TypeVar("T")

MEASURES = ("accuracy", "mean_rank", "rmse", "over_under", "paired", "run_time")
MOST_PANELS = 24  # in a figure that was not asked for by name


def look_content(look: dict[str, Any]) -> list[Any]:
    """What a stamp must know of a look: its keys, and its style file's content."""
    style = of_file(Path(look["style"])).exact if "style" in look else None
    return [look | {"style": style}]


class Folder:
    """What is written for the tables of one output folder, keyed by file name."""

    def __init__(self, name: str, tables: list[Table]) -> None:
        self.name, self.tables, self.own = name, tables, name.startswith("studies/")
        self.by_name = {(t.study, t.name): t for t in tables}
        shown = [] if name.strip("/") in LEAGUES else tables
        self.gap_tables = self._unique((t.gap_table, t) for t in shown if t.gap_table)
        self.gap_figures = self._unique((t.gap_figure, t) for t in shown if t.gap_figure)
        self.formats = self._unique(
            [(name, (t, "gaps")) for name, t in self.gap_tables.items()]
            + [(t.name, (t, "overview")) for t in shown]
            + [(f"{t.name}_{m}", (t, m)) for t in shown for m in self._measures(t)]
        )
        self.curves = self._unique(curve for t in shown for curve in self._curves(t))
        self.heat_maps: dict[str, list[Table]] = {}
        for table in shown:
            if "lambda_r0" not in self._along(table):
                self.heat_maps.setdefault(f"{table.study}_heat_map", []).append(table)
        self._unique((stem, 0) for stem in (*self.gap_figures, *self.curves, *self.heat_maps))

    def _unique(self, pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
        found: dict[str, T] = {}
        for name, value in pairs:
            if name in found:
                with at(f"studies.{self.tables[-1].study}"):
                    raise InputError(
                        f"two outputs are named {name!r}; rename a table, gap_table or gap_figure"
                    )
            found[name] = value
        return found

    def _measures(self, table: Table) -> list[str]:
        paired = len(table.design.runs) > 1
        return [m for m in MEASURES if self.own and (paired or m != "paired")]

    @staticmethod
    def _along(table: Table) -> list[str]:
        """The swept keys that every case has, with lambda_r0 first."""
        cases, keys = table.design.cases, sweeps_of(table.design)
        whole = [k for k in keys if all(c.values.get(k, 0) not in (None, "") for c in cases)]
        return sorted(whole, key=lambda key: key != "lambda_r0")

    def _curves(self, table: Table) -> list[tuple[str, tuple[Table, str]]]:
        design, along = table.design, self._along(table)

        def fits(key: str) -> bool:
            values = {repr(case.values.get("n" if key == "size" else key)) for case in design.cases}
            return len(design.cases) / len(values) * math.ceil(len(design.runs) / 5) <= MOST_PANELS

        keys = [key for key in along if key == "lambda_r0" or (self.own and fits(key))]
        keys = keys if table.against is None else table.against
        stem = f"table_{table.name}_accuracy"
        return [(stem if k == "lambda_r0" else f"{stem}_by_{k}", (table, k)) for k in keys]

    def figures(self) -> list[str]:
        stems = [*self.gap_figures, *self.curves, *self.heat_maps]
        return [file for stem in stems for file in figure_files(self.name + stem)]

    def files(self) -> list[str]:
        names = ["accuracy", *["gap_values"] * bool(self.gap_tables)]
        names += ["ranks", "run_times"] * self.own
        tables = [f"tables/table_{name}.{end}" for name in self.formats for end in ("csv", "tex")]
        results = [*(f"{name}.csv" for name in names), *tables]
        return [f"results/{self.name}{name}" for name in results] + self.figures()


class Folders:
    """All the output folders. A league is read only when it is asked for, as it is large."""

    def __init__(self, project: Project) -> None:
        self._project, self._studies = project, by_folder(project.config)
        self._read: dict[str, Folder] = {}
        self.simulations = Simulations(project, lambda: [self[name] for name in self._studies])
        self.shown = [self[name] for name in self._studies if name.strip("/") not in LEAGUES]
        self.own = [folder for folder in self.shown if folder.own]

    def get(self, name: str) -> Folder | None:
        return self[name] if name in self._studies else None

    def __getitem__(self, name: str) -> Folder:
        if name not in self._read:
            config, laws = self._project.config, self._project.laws
            tables = [t for study in self._studies[name] for t in read_tables(study, config, laws)]
            for table in tables:
                self.simulations.add(table.design)
            self._read[name] = Folder(name, tables)
        return self._read[name]

    def pattern(self, kind: str | None = None) -> str:
        """For the folders' names, or for those of one kind of output, such as "curves"."""
        names = {n for f in self.shown for n in getattr(f, kind)} if kind else set(self._studies)
        return f"(?:{'|'.join(map(re.escape, sorted(names)))})" if names else "(?!)"

    def piece(self, folder: str, table: Table, kind: str) -> str:
        """One table's part of a folder's "accuracy" or "run_times"."""
        return f"{self._project.work}/scores/{folder}{table.study}/{table.name}.{kind}.csv"

    def outcomes(self, tables: Iterable[Table]) -> list[str]:
        cells = (cell for table in tables for cell in self.simulations.ranks(table.design))
        return list(dict.fromkeys(file for cell in cells for file in cell))

    def cells(self, table: Table) -> list[list[str]]:
        """Each cell's files, as a script must open them."""
        cells = self.simulations.ranks(table.design)
        return [[str(self._project.root / file) for file in cell] for cell in cells]

    def stamp(self, unit: str, tables: Iterable[Table], *content: Any) -> str:
        designs = [table.design for table in tables]
        return self._project.stamp(unit, self._project.seed, designs, *content)

    # Scores

    def score_inputs(self, w: Any) -> dict[str, Any]:
        table = self[w.folder].by_name[w.study, w.name]
        stamp = self.stamp(f"{w.folder}score-{w.study}-{w.name}", [table])
        return {"stamp": stamp, "outcomes": self.outcomes([table])}

    def score(self, job: Job) -> None:
        from ..scripts import score

        w = job.wildcards
        table = self[w.folder].by_name[w.study, w.name]
        job.run(score.table, self.cells(table), job.outputs, table.design, brief=not w.folder)

    def summary_inputs(self, w: Any) -> dict[str, Any]:
        tables = self[w.folder].tables
        pieces = [self.piece(w.folder, table, w.kind) for table in tables]
        return {"stamp": self.stamp(f"{w.folder}summarise-{w.kind}", tables), "pieces": pieces}

    def summarise(self, job: Job) -> None:
        from ..scripts import score

        job.run(score.joined, job.inputs("pieces"), job.outputs[0])

    def ranks_inputs(self, w: Any) -> dict[str, Any]:
        tables = self[w.folder].tables
        return {"stamp": self.stamp(f"{w.folder}ranks", tables), "outcomes": self.outcomes(tables)}

    def list_ranks(self, job: Job) -> None:
        from ..scripts import score

        tables = [(t.design, self.cells(t)) for t in self[job.wildcards.folder].tables]
        job.run(score.ranks, tables, job.outputs[0])

    # Tables

    def gap_inputs(self, w: Any) -> dict[str, Any]:
        cases = {name: t.design.cases for name, t in self[w.folder].gap_tables.items()}
        return {"stamp": self._project.stamp(f"{w.folder}gap_values", cases)}

    def tabulate_gaps(self, job: Job) -> None:
        from ..scripts import tabulate_gaps

        tables = self[job.wildcards.folder].gap_tables
        job.run(tabulate_gaps.main, job.outputs[0], {name: t.design for name, t in tables.items()})

    def format_inputs(self, w: Any) -> dict[str, Any]:
        table, kind = self[w.folder].formats[w.name]
        shown = kind, table.caption, table.label, table.labels, table.gap_table
        source = self.piece(w.folder, table, "run_times" if kind == "run_time" else "accuracy")
        source = f"results/{w.folder}gap_values.csv" if kind == "gaps" else source
        return {"stamp": self.stamp(f"{w.folder}format-{w.name}", [table], shown), "source": source}

    def caption(self, w: Any) -> str:
        return self[w.folder].formats[w.name][0].caption

    def kind(self, w: Any) -> str:
        return self[w.folder].formats[w.name][1]

    def format(self, job: Job) -> None:
        from rankgap.report.study_tables import Layout

        from ..scripts import format_tables

        folder = job.wildcards.folder
        table, kind = self[folder].formats[job.wildcards.name]
        label = table.label if kind == "overview" else f"{table.label}-{kind.replace('_', '-')}"
        layout = Layout(table.design, table.caption, label, table.labels, printed=not folder)
        source = job.inputs("source")[0]
        job.run(format_tables.main, source, job.outputs, layout, kind, table.gap_table)

    # Figures

    def plot_inputs(
        self, folder: str, name: str, tables: list[Table], *more: Any
    ) -> dict[str, Any]:
        shown = [(t.caption, t.plot_labels, *look_content(t.look)) for t in tables]
        stamp = self.stamp(f"{folder}plot-{name}", tables, shown, *more)
        return {"stamp": stamp, "scores": [self.piece(folder, t, "accuracy") for t in tables]}

    def gap_figure_inputs(self, w: Any) -> dict[str, Any]:
        table = self[w.folder].gap_figures[w.name]
        content = table.design.cases, table.plot_labels, look_content(table.look)
        return {"stamp": self._project.stamp(f"{w.folder}plot-{w.name}", content)}

    def plot_gap_conditions(self, job: Job) -> None:
        from ..scripts import plot_rank

        t = self[job.wildcards.folder].gap_figures[job.wildcards.name]
        job.run(plot_rank.gap_conditions, job.outputs, t.design, t.plot_labels, t.look)

    def curve_inputs(self, w: Any) -> dict[str, Any]:
        return self.plot_inputs(w.folder, w.name, [self[w.folder].curves[w.name][0]])

    def plot_accuracy(self, job: Job) -> None:
        from ..scripts import plot_rank

        t, key = self[job.wildcards.folder].curves[job.wildcards.name]
        scores = job.inputs("scores")
        job.run(plot_rank.accuracy, scores, job.outputs, t.design, key, t.plot_labels, t.look)

    def heat_map_inputs(self, w: Any) -> dict[str, Any]:
        return self.plot_inputs(w.folder, w.name, self[w.folder].heat_maps[w.name])

    def plot_heat_map(self, job: Job) -> None:
        from ..scripts import plot_rank

        tables = self[job.wildcards.folder].heat_maps[job.wildcards.name]
        rows, first = [(t.design, t.caption) for t in tables], tables[0]
        scores = job.inputs("scores")
        job.run(plot_rank.heat_map, scores, job.outputs, rows, first.plot_labels, first.look)
