"""Each worker runs this file first, with `ARGUMENTS` set. So does one that replaces another."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "load.py"))

from rankgap_workflow.worker.process import start  # noqa: E402

start(*globals()["ARGUMENTS"])
