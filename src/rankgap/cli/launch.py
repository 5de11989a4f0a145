"""Starting the workflow that ships with the package."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from rankgap.errors import InputError

STARTERS = ("config/examples", "config/lrt_full.yaml", "config/README.md", "profiles/slurm")


def reproduce(
    context: typer.Context,
    directory: Annotated[Path, Argument(metavar="DIR", help="Where to write; made if missing.")],
) -> None:
    """Run the workflow in DIR. Further arguments go to Snakemake."""
    run_workflow(directory, context.args)


def workflow_root() -> Path:
    """The folder with the Snakefile: in the installed package, or else the checkout."""
    package = Path(__file__).parents[1]
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def run_workflow(directory: Path, arguments: list[str]) -> None:
    """Become Snakemake, working in `directory`, which also gets the files that users edit."""
    if directory.name.startswith("-") or (directory.exists() and not directory.is_dir()):
        raise InputError(f"{str(directory)!r} is not a folder; name the results' folder first.")
    root = workflow_root()
    _copy_starters(root, directory)
    own = [f"--snakefile={root / 'Snakefile'}", f"--directory={directory}"]
    if not any(
        word.startswith(("--profile", "--workflow-profile", "--exec", "-e", "--jobs", "-j"))
        for word in arguments
    ):
        own.append("--cores=all")  # a later --cores overrides it
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if not os.access(
        next(path for path in (cache, *cache.parents) if os.access(path, os.F_OK)), os.W_OK
    ):
        # Snakemake, Matplotlib and Numba all keep files there, and Snakemake cannot do without.
        os.environ["XDG_CACHE_HOME"] = str(directory.resolve() / ".snakemake" / "cache")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *own, *arguments])


def _copy_starters(root: Path, directory: Path) -> None:
    """Without their modes, so that a read-only install gives editable copies."""
    for starter in (root / name for name in STARTERS):
        for source in filter(Path.is_file, [starter, *starter.glob("*")]):
            target = directory / source.relative_to(root)
            try:
                if not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, target)
            except OSError as error:
                raise InputError(
                    f"Cannot write in {str(directory)!r} ({error.strerror}); name another folder."
                ) from None
