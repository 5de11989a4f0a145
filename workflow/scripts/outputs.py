"""The plan of the rank studies' tables and figures.

An output folder is "" for the rank paper, "robustness/", or "studies/<name>/" for a user's study.
"""

from functools import cache
from pathlib import Path
from typing import Any

from rankgap.core.streams import digest
from rankgap.errors import InputError
from rankgap.theory.gaps import Regime
from rankgap.theory.laws import NoiseLaw
from scripts.configuration import at
from scripts.read_studies import find_law
from scripts.simulations import Simulations
from scripts.stamps import stamp
from scripts.studies import Table

PUBLISHED = Path(__file__).parents[2] / "config" / "published"
SCRIPTS = ("summarise", "tabulate_gaps", "format_tables", "plot_rank")


def figure_files(stem: str) -> list[str]:
    return [f"figures/{stem}.pdf", f"figures/{stem}.png"]


class Folder:
    """What is written for the tables of one output folder, keyed by file name."""

    def __init__(self, name: str, tables: list[Table], simulations: Simulations) -> None:
        self.name, self.tables, self.simulations = name, tables, simulations
        shown = [] if name == "robustness/" else tables  # it has a league table instead
        self.accuracy_tables = {t.name: t for t in shown}
        self.gap_tables = {t.gap_table: t for t in shown if t.gap_table}
        self.gap_figures = {t.gap_figure: t for t in shown if t.gap_figure}
        self.curves = {t.name: t for t in shown if t.has_curves}
        self.heat_maps: dict[str, list[Table]] = {}
        for table in shown:
            if not table.has_curves:
                self.heat_maps.setdefault(table.study, []).append(table)
        names = [t.name for t in shown] + [t.gap_table for t in shown if t.gap_table]
        for used in (names, [t.gap_figure for t in shown if t.gap_figure]):
            for clash in {name for name in used if used.count(name) > 1}:
                with at(f"studies.{tables[-1].study}"):
                    raise InputError(
                        f"two outputs are named {clash!r}; rename a gap_table or gap_figure"
                    )
        self.stamp = cache(self._stamp)

    def _stamp(self, script: str) -> str:
        return stamp(
            self.name.replace("/", "-") + script,
            script,
            digest(repr(self.tables), self.simulations.seed),
        )

    def table(self, name: str) -> Table:
        return (self.accuracy_tables | self.gap_tables)[name]

    def table_source(self, name: str) -> str:
        return f"results/{self.name}{'gap_values' if name in self.gap_tables else 'accuracy'}.csv"

    def cells(self) -> list[list[str]]:
        """The rank files of each cell."""
        ranks = self.simulations.ranks
        return [ranks(t, case, *run) for t in self.tables for case in t.cases for run in t.runs]

    def summary_inputs(self) -> list[str]:
        return [self.stamp("summarise"), *(file for cell in self.cells() for file in cell)]

    def figures(self) -> list[str]:
        """The figures, and all that they rest on.

        Naming the ranks and stamps matters: Snakemake takes an existing file as current when its
        inputs are merely missing, which is the state of a committed table in a fresh clone.
        """
        stems = [
            *self.gap_figures,
            *(f"table_{name}_accuracy" for name in self.curves),
            *(f"{study}_heat_map" for study in self.heat_maps),
        ]
        return [
            *self.simulations.files(self.tables),
            *map(self.stamp, SCRIPTS),
            f"results/{self.name}accuracy.csv",
            *(file for stem in stems for file in figure_files(self.name + stem)),
        ]

    def files(self) -> list[str]:
        names = [*self.gap_tables, *self.accuracy_tables]
        return [
            *self.figures(),
            *([f"results/{self.name}gap_values.csv"] if self.gap_tables else []),
            *(
                f"results/{self.name}tables/table_{n}.{end}"
                for n in names
                for end in ("csv", "tex")
            ),
        ]

    def leftovers(self) -> list[str]:
        """Files in a study's own folders that its config no longer makes."""
        found = (
            path for top in ("results", "figures") for path in Path(top, self.name).rglob("*.*")
        )
        return sorted(set(map(str, found)) - set(self.files()))


class RankPaper:
    """What only the rank paper has: Figure 1, and the comparison with the printed tables."""

    def __init__(self, spec: dict[str, Any], laws: dict[str, NoiseLaw], own: Folder | None) -> None:
        self.folder, self.printed_with = own, spec["printed_with"]
        example = spec["figure_1"]
        with at("rank_paper.figure_1"):
            self.regime = Regime(find_law(example["noise"], laws), *example["size"])
        self.spikes = example["lambda_r0"]
        self.published = {path.stem: str(path) for path in sorted(PUBLISHED.glob("*.csv"))}
        printed = [Path(path).read_text() for path in self.published.values()]
        self.check_stamp = stamp("reproduction", "check_reproduction", printed, self.printed_with)
        self.figure_stamp = stamp("figure_1", "plot_rank", repr(self.regime), self.spikes)

    def figures(self) -> list[str]:
        if self.folder is None:
            return []
        own = [self.check_stamp, self.figure_stamp, "results/reproduction.csv"]
        return self.folder.figures() + own + figure_files("figure_1") + figure_files("reproduction")

    def files(self) -> list[str]:
        if self.folder is None:
            return []
        gaps = ["results/gap_reproduction.csv"] if self.folder.gap_tables else []
        return self.figures() + self.folder.files() + gaps
