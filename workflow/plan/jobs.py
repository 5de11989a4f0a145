"""Running a job's script in a worker process that later jobs reuse.

Most jobs take milliseconds, far less than starting Python and importing NumPy. A worker pays that
once. It also gives each job one BLAS thread, so that results do not depend on the core count.
"""

import gc
import os
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any, ParamSpec

from loky import BrokenProcessPool, ProcessPoolExecutor
from snakemake_interface_common.exceptions import WorkflowError

from ..worker import own_code, process
from ..worker.fingerprints import WORKFLOW
from .stamps import retire_others

P = ParamSpec("P")

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# glibc otherwise returns each freed array to the system, and faults it in again for the next.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
# loky would take the libraries that later jobs import for a leak, and restart the worker.
KEEP_MEMORY["LOKY_MAX_MEMORY_LEAK_SIZE"] = "2e9"

_idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()


@dataclass(frozen=True)
class Job:
    """What Snakemake gives a rule. One of the inputs must be named `stamp`."""

    input: Any
    output: Any
    log: Any
    wildcards: Any

    def inputs(self, name: str) -> list[str]:
        files = self.input[name]
        return [str(files)] if isinstance(files, str) else list(map(str, files))

    @property
    def outputs(self) -> list[str]:
        return list(map(str, self.output))

    def run(self, script: Callable[P, object], *args: P.args, **keywords: P.kwargs) -> None:
        """Call the script in a worker, with what it prints in the log."""
        stamp, call = self.inputs("stamp")[0], partial(script, *args, **keywords)
        retire_others(Path(stamp))
        worker = _worker()
        try:
            cause = worker.submit(process.call, stamp, str(self.log[0]), call).result()
        except BrokenProcessPool:
            cause = "its process died: it ran out of memory, crashed, or was told to exit"
        if cause is not None:
            worker.shutdown(kill_workers=True)
            with Path(self.log[0]).open("a") as log:
                log.write(f"{script.__module__.rpartition('.')[2]} failed: {cause}\n")
            raise WorkflowError(cause)
        _idle.put(worker)
        retire_others(Path(stamp))  # a dry run may have made one meanwhile


def lift_rate_limit(workflow: Any) -> None:
    """Snakemake limits how fast jobs start, which only a cluster needs and no option turns off.

    With the limit, each finished job leaves a timer that wakes the scheduler every second for the
    rest of the run. In a long run, that takes much of a core.
    """
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def spare_collector() -> None:
    """The plan lives as long as the run, so the garbage collector need not search it again."""
    gc.freeze()
    gc.set_threshold(20_000)


def _worker() -> ProcessPoolExecutor:
    try:
        return _idle.get_nowait()
    except Empty:
        files = [(file.path, file.reads) for file in own_code.LOADED.values()]
        start = str(WORKFLOW / "worker" / "start.py"), {"ARGUMENTS": (os.getpid(), files)}
        env = ONE_THREAD | KEEP_MEMORY
        return ProcessPoolExecutor(1, initializer=runpy.run_path, initargs=start, env=env)
