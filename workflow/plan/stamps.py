"""Stamps: files that are as old as the code and the config that some jobs depend on.

Each kind of job has a folder of them, and its jobs take the current one as an input. As they run,
they record beside it what they loaded. When any of that has changed, or the config has, planning
makes a new stamp, and everything older is stale. Unlike Snakemake's own records, this survives the
loss of the `.snakemake` folder, and it is not fooled by the committed tables of a fresh clone.
"""

import json
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from rankgap.core.files import write_text
from rankgap.core.streams import digest

from ..worker import own_code
from ..worker.fingerprints import Snapshot, located, of_file, of_package
from ..worker.process import write_record


class Stamps:
    """`root` is the folder that holds `results`. `touching` says whether this is `--touch`."""

    def __init__(self, root: Path, touching: Callable[[], bool]) -> None:
        self._root, self._touching = root, touching
        self._chosen: dict[str, str] = {}

    def __call__(self, unit: str, *content: Any) -> str:
        """The current stamp of the jobs called `unit`, whose results also depend on `content`.

        Call it from an input function, so that only the stamps of wanted jobs are looked at.
        """
        if unit not in self._chosen:
            folder = f"results/work/stamps/{unit.replace('/', '+')}"
            stamp = _current(self._root / folder, digest(repr(content)))
            if self._touching():
                _adopt(stamp)
            self._chosen[unit] = f"{folder}/{stamp.name}"
        return self._chosen[unit]


def retire_others(stamp: Path) -> None:
    """Once a job runs under one stamp, going back to the code of another must rerun it."""
    for file in stamp.parent.iterdir():
        if not file.name.startswith((stamp.name, ".")):
            file.unlink(missing_ok=True)


def _current(folder: Path, content: str) -> Path:
    """The oldest stamp that still holds, so that an edit undone after a dry run costs nothing."""
    stamps = [file for file in folder.glob("*") if "." not in file.name]
    for stamp in sorted(stamps, key=lambda file: file.stat().st_mtime_ns):
        if stamp.name.startswith(content) and all(
            _now(key).exact == exact or _now(key).meaning == meaning
            for record in folder.glob(f"{stamp.name}.*.json")
            for key, (exact, meaning) in json.loads(record.read_bytes()).items()
        ):
            return stamp
    folder.mkdir(parents=True, exist_ok=True)
    new = folder / f"{content}-{digest(sorted(stamp.name for stamp in stamps))}"
    # Snakemake ignores a newer input whose content it has seen before under that name.
    write_text(new, f"{time.time_ns()}\n")
    return new


def _adopt(stamp: Path) -> None:
    """No job will run to say what it loads, so take that from the earlier stamps' records."""
    records = [file for file in stamp.parent.glob("*.json") if not file.name.startswith(stamp.name)]
    if keys := {key for record in records for key in json.loads(record.read_bytes())}:
        write_record(str(stamp), {key: _now(key) for key in keys})
    retire_others(stamp)


@cache
def _now(key: str) -> Snapshot:
    kind, _, name = key.partition(":")
    if kind in own_code.REGISTRIES:
        return own_code.snapshot_of(key)
    return (of_package if kind == "package" else of_file)(located(name))
