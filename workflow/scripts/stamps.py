"""Stamps: empty files named by a digest of the code and config that a job depends on.

A job has its stamps as inputs. When the code changes, so does the name; the new stamp is made, and
everything older than it is stale. Unlike Snakemake's own records, this survives the loss of the
`.snakemake` folder.
"""

import ast
import inspect
from functools import cache
from pathlib import Path
from typing import Any

import rankgap
from rankgap.core.streams import digest
from rankgap.methods.registry import find
from scripts.own_estimators import SOURCES

SCRIPTS = Path(__file__).parent
ROOTS = (Path(rankgap.__file__).parent.parent, SCRIPTS.parent)
# What this describes reaches a job as its arguments, and so is in its file name or its stamp.
PLANNING = {SCRIPTS / "studies.py"}


def stamp(unit: str, script: str, *content: Any) -> str:
    """The stamp for a script, with all that it imports, and `content`."""
    return _named(unit, [SCRIPTS / f"{script}.py"], content)


@cache
def method_stamp(name: str) -> str:
    """A user's estimator may call any of the library's, so it depends on them all."""
    library = ROOTS[0] / "rankgap"
    if name in SOURCES:
        return _named(
            f"method-{name}",
            [*SOURCES[name], library / "api/counting.py", *library.glob("methods/*.py")],
        )
    return _named(f"method-{name}", [Path(inspect.getfile(find(name).function))])


def _named(unit: str, files: list[Path], content: Any = None) -> str:
    return f"results/work/stamps/{unit}/{digest(_code_digest(frozenset(files)), content)}"


def renew(path: str) -> None:
    """Create a stamp and remove its forerunners, so that going back to old code reruns too."""
    for old in Path(path).parent.iterdir():
        old.unlink()
    Path(path).touch()


@cache
def _code_digest(files: frozenset[Path]) -> str:
    seen, pending = set(), set(files)
    while pending:
        file = pending.pop()
        seen.add(file)
        pending |= _read(file)[1] - seen - PLANNING
    return digest(sorted(_read(file)[0] for file in seen))


@cache
def _read(path: Path) -> tuple[str, set[Path]]:
    """A file's digest, blind to comments and layout, and the project's files that it imports."""
    tree = ast.parse(path.read_bytes())
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    files = set()
    for module in modules:
        # A user's estimator may import a helper that lies beside it.
        roots = ROOTS if module.startswith(("rankgap.", "scripts.")) else (path.parent,)
        files |= {root / f"{module.replace('.', '/')}.py" for root in roots}
    return digest(ast.unparse(tree)), {file for file in files if file.is_file()}
