"""Starting the workflow that ships with the package."""

import os
import sys
from pathlib import Path

from rankgap.errors import InputError


def workflow_root() -> Path:
    """The folder with the Snakefile: in the installed package, or else the checkout."""
    package = Path(__file__).parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def run_workflow(directory: Path, arguments: list[str]) -> None:
    """Become Snakemake, working in `directory`. Later arguments override the defaults here."""
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{str(directory)!r} is a file; name a folder for the results.")
    directory.mkdir(parents=True, exist_ok=True)
    own = ["--snakefile", str(workflow_root() / "Snakefile"), "--directory", str(directory)]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *own, *arguments])
