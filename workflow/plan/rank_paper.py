"""What only the rank paper has: Figure 1, and the comparison with the printed tables."""

from typing import Any

from rankgap.study.cases import find_law
from rankgap.theory.gaps import Regime

from ..worker.fingerprints import WORKFLOW, of_file
from .configuration import at
from .folders import Folders, look_content
from .jobs import Job
from .project import Project, figure_files
from .studies import read_look

PUBLISHED = WORKFLOW.parent / "config" / "published"


class RankPaper:
    def __init__(self, project: Project, folders: Folders) -> None:
        spec = project.config["rank_paper"]
        self._stamp, self._printed_with = project.stamp, spec["printed_with"]
        self._folder = folders.get("")
        law, size, spikes = (spec["figure_1"][key] for key in ("noise", "size", "lambda_r0"))
        with at("rank_paper.figure_1"):
            self._example = law, Regime(find_law(law, project.laws), *size), spikes
        with at("figures"):
            self._labels, self._look = read_look(project.config, {})

    def figures(self) -> list[str]:
        if self._folder is None:
            return []
        return self._folder.figures() + figure_files("figure_1") + figure_files("reproduction")

    def files(self) -> list[str]:
        if self._folder is None:
            return []
        gaps = ["results/gap_reproduction.csv"] if self._folder.gap_tables else []
        return [*self.figures(), *self._folder.files(), "results/reproduction.csv", *gaps]

    def example_stamp(self, _: Any) -> str:
        return self._stamp("plot-figure_1", self._example, self._labels, look_content(self._look))

    def plot_example(self, job: Job) -> None:
        from ..scripts import plot_rank

        job.run(plot_rank.example, job.outputs, *self._example, self._labels, self._look)

    def reproduction_stamp(self, _: Any) -> str:
        return self._stamp("plot-reproduction", look_content(self._look))

    def plot_reproduction(self, job: Job) -> None:
        from ..scripts import plot_rank

        job.run(plot_rank.reproduction, job.inputs("cells")[0], job.outputs, self._look)

    def check_stamp(self, _: Any) -> str:
        printed = [of_file(path).exact for path in sorted(PUBLISHED.glob("*.csv"))]
        return self._stamp("reproduction", printed, self._printed_with)

    def check_accuracy(self, job: Job) -> None:
        from ..scripts import check_reproduction

        files = job.inputs("ours")[0], str(PUBLISHED / "accuracy.csv"), job.outputs[0]
        job.run(check_reproduction.accuracy, *files, self._printed_with)

    def check_gap_values(self, job: Job) -> None:
        from ..scripts import check_reproduction

        files = job.inputs("ours")[0], str(PUBLISHED / "gap_values.csv"), job.outputs[0]
        job.run(check_reproduction.gap_values, *files)
