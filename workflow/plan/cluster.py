"""Sharing out short jobs among a few submissions, so that a cluster spends its time on the work."""

from collections.abc import Callable
from typing import Any

from snakemake_interface_executor_plugins.settings import ExecMode

MOST_MEMBERS = 150  # they are all named on one command line


class Cluster:
    """Gives the heavy rules their `group` and `localrule`."""

    def __init__(self, workflow: Any, seconds: float) -> None:
        self._workflow, self._seconds = workflow, seconds
        # Inside a submission its members are local jobs, which share one worker. Otherwise each
        # would get an `srun` and a Snakemake of its own, at several seconds apiece.
        self.inside = workflow.exec_mode == ExecMode.REMOTE
        self._groups: dict[tuple[str, ...], str] = {}
        self._open: dict[str, tuple[int, int, float]] = {}

    def group(self, stage: str, seconds_of: Callable[[Any], float]) -> Callable[[Any], str] | None:
        """No job of a stage reads another's output, so no group can wait for itself."""

        def name(wildcards: Any) -> str:
            if (job := (stage, *wildcards)) not in self._groups:
                number, members, seconds = self._open.get(stage, (1, 0, 0.0))
                more = seconds_of(wildcards)
                if members == MOST_MEMBERS or (members and seconds + more > self._seconds):
                    number, members, seconds = number + 1, 0, 0.0
                self._open[stage] = number, members + 1, seconds + more
                self._groups[job] = f"{stage}_{number}"
                # Snakemake joins only connected jobs, unless it is told how many others may join.
                if settings := self._workflow.group_settings:
                    sizes = {self._groups[job]: MOST_MEMBERS, **settings.group_components}
                    settings.group_components = sizes
            return self._groups[job]

        return None if self.inside else name
