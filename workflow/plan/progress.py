"""A calm run: one progress bar on the terminal, while the detail goes to Snakemake's log."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from snakemake.logging import LogEvent, logger

from rankgap.core.words import listing

DETAIL = {
    LogEvent.JOB_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.GROUP_INFO,
    LogEvent.PROGRESS,
}
SMALL_JOB, PLOT = 0.03, 1.5  # seconds
LINE_EVERY = 30  # seconds, where the output is no terminal


class Display(logging.Handler):
    """`seconds` maps a rule's name to what one of its jobs is expected to take."""

    def __init__(self, workflow: Any, seconds: Mapping[str, Callable[[Any], float]]) -> None:
        super().__init__()
        self._workflow, self._seconds = workflow, seconds
        self._screens = {h: h.stream for h in logger.handlers if h.name == "DefaultStreamHandler"}
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            console=Console(stderr=True),
            refresh_per_second=2,
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._weights: dict[int, float] = {}

    def start(self) -> None:
        """`--verbose` shows the detail in place of the bar, and `--quiet progress` neither."""
        dag, settings = self._workflow.dag, self._workflow.output_settings
        self._outputs = [str(file) for job in dag.jobs for file in job.output]
        if settings.verbose:
            return
        for screen in self._screens:
            screen.addFilter(_is_news)
        if {"ALL", "PROGRESS"} & {quiet.name for quiet in settings.quiet or ()}:
            return
        for job in dag.needrun_jobs():
            usual = PLOT if job.rule.name.startswith("plot") else SMALL_JOB
            own = self._seconds.get(job.rule.name)
            self._weights[job.jobid] = usual + (own(job.wildcards) if own else 0)
        self._jobs, self._work, self._done = len(self._weights), sum(self._weights.values()), 0.0
        self._started = self._printed = time.monotonic()
        self._task = self._bar.add_task(f"0 of {self._jobs:,} jobs", total=self._work)
        if not self._bar.disable:
            self._bar.start()
            for screen in self._screens:
                screen.setStream(sys.stderr)  # now Rich's stand-in, which writes above the bar
        logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "event", None) != LogEvent.JOB_FINISHED:
            return
        self._done += self._weights.pop(record.job_id, 0)  # type: ignore[attr-defined]
        now, share = time.monotonic(), self._done / self._work
        text = f"{self._jobs - len(self._weights):,} of {self._jobs:,} jobs"
        if share > 0.02:
            left = timedelta(seconds=round((now - self._started) * (1 - share) / share))
            text += f", about {left} left"
        self._bar.update(self._task, completed=self._done, description=text)
        if self._bar.disable and now - self._printed > LINE_EVERY:
            self._printed = now
            print(f"{share:.0%}: {text}", file=sys.stderr)

    def stop(self) -> None:
        logger.removeHandler(self)
        if self._bar.live.is_started:
            self._bar.stop()
        for screen, stream in self._screens.items():
            screen.removeFilter(_is_news)
            screen.setStream(stream)

    def finish(self) -> None:
        """Say where the outputs are."""
        self.stop()
        files = [file for file in self._outputs if not file.startswith("results/work/")]
        for top, what in (("results", "Tables"), ("figures", "Figures")):
            own = {str(Path(file).parent) for file in files if file.startswith(f"{top}/")}
            folders = sorted(f for f in own if not any(f.startswith(f"{g}/") for g in own - {top}))
            if folders:
                logger.info(f"{what} are in {listing([str(Path.cwd() / f) for f in folders])}")


def _is_news(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.WARNING:
        return True
    chatter = str(record.msg).startswith(("Select jobs", "Touching output", "Waiting"))
    return not (chatter or getattr(record, "event", None) in DETAIL)


def warn_of_leftovers(root: Path, made: Iterable[str]) -> None:
    """Name the results of studies and data sets that the config no longer makes."""
    files = {root / file for file in made}
    folders = {folder for file in files for folder in file.parents}

    def unmade(folder: Path) -> list[str]:
        found = []
        for path in sorted(folder.glob("[!.]*")):
            found += unmade(path) if path in folders else [str(path)] * (path not in files)
        return found

    tops = [root / top / kind for top in ("results", "figures") for kind in ("studies", "datasets")]
    if old := [path for top in tops for path in unmade(top)]:
        logger.warning(f"This config does not make these, so they may be stale: {listing(old, 12)}")
