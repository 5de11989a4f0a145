"""Running a job's script in a worker process that later jobs reuse.

Most jobs take milliseconds, far less than starting Python and importing NumPy. A worker pays that
once. It also gives each job one BLAS thread, so that results do not depend on the core count.
"""

import importlib
import os
import threading
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

from loky import ProcessPoolExecutor
from snakemake_interface_common.exceptions import WorkflowError

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# glibc otherwise returns each freed array to the system, and faults it in again for the next.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}

_idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()


def run_script(name: str, log: Sequence[str], *args: Any) -> None:
    """Call `scripts.<module>.<function>(*args)`. If it fails, its traceback goes to the log."""
    try:
        worker = _idle.get_nowait()
    except Empty:
        env = ONE_THREAD | KEEP_MEMORY
        worker = ProcessPoolExecutor(1, initializer=_end_with, initargs=(os.getpid(),), env=env)
    try:
        worker.submit(_call, name, *args).result()
    except Exception as error:
        worker.shutdown()
        Path(log[0]).write_text(str(error.__cause__ or traceback.format_exc()))
        raise WorkflowError(f"{name} failed: {type(error).__name__}: {error}") from None
    _idle.put(worker)


def _call(name: str, *args: Any) -> None:
    module, function = name.split(".")
    getattr(importlib.import_module(f"scripts.{module}"), function)(*args)


def _end_with(parent: int) -> None:
    """Stop when Snakemake is killed, so that no orphan writes into a later run."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
