"""What a job depended on, in a form that can be compared with the disk later.

A dependency has a key: "file:PATH", "package:PATH" for an installed package, or "method:NAME" and
"generator:NAME". This module must not import the library, whose imports are yet to be watched.
"""

import ast
import hashlib
import importlib.util
import os
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

LARGE = 2**25  # bytes, from which a file is known by its size and time and not by its content

LIBRARY = Path(importlib.util.find_spec("rankgap").origin).parent  # type: ignore[arg-type, union-attr]
WORKFLOW = Path(__file__).parents[1]
ANCHORS = {"<rankgap>": LIBRARY, "<workflow>": WORKFLOW, ".": Path.cwd()}


@cache
def portable(path: str | Path) -> str:
    """A path that still holds when the project or the installation is moved."""
    for name, anchor in ANCHORS.items():
        if Path(path).is_relative_to(anchor):
            return f"{name}/{Path(path).relative_to(anchor)}"
    return str(path)


@cache
def located(path: str) -> Path:
    name, _, rest = path.partition("/")
    return ANCHORS[name] / rest if name in ANCHORS else Path(path)


def _hash(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


@dataclass(frozen=True)
class Snapshot:
    """A dependency at one moment: Python `source`, and whatever else counts byte for byte.

    With `only`, the source's other registered functions do not count.
    """

    source: bytes = b""
    rest: str = ""
    only: str | None = None

    @cached_property
    def exact(self) -> str:
        """Quick, and changed by any edit."""
        return _hash(self.source, self.rest.encode())

    @cached_property
    def meaning(self) -> str:
        """Blind to comments, docstrings and layout."""
        return _hash(_code(self.source, self.only), self.rest.encode())


def of_file(path: Path) -> Snapshot:
    """An absent file counts too, since the code may do otherwise once it is there."""
    try:
        if (status := path.stat()).st_size >= LARGE:
            return Snapshot(rest=f"{status.st_size} {status.st_mtime_ns}")
        content = path.read_bytes()
    except OSError:
        return Snapshot(rest="absent")
    return Snapshot(source=content) if path.suffix == ".py" else Snapshot(rest=_hash(content))


def of_package(path: Path) -> Snapshot:
    """By its files' sizes and times: reading them all would slow every run."""
    files = [str(path)] if path.is_file() else []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name != "__pycache__"]
        files += [f"{folder}/{name}" for name in names]
    states = [(s.st_size, s.st_mtime_ns) for s in map(os.lstat, sorted(files))]
    return Snapshot(rest=_hash(repr(states).encode()))


def _code(source: bytes, only: str | None) -> bytes:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return source
    if only is not None:
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        tree.body = [node for node in tree.body if not _is_sibling(node, only, used)]
    _drop_docstrings(tree)
    return ast.dump(tree).encode()


def _drop_docstrings(node: ast.AST) -> None:
    for field in ("body", "orelse", "finalbody", "handlers"):
        if isinstance(body := getattr(node, field, None), list):
            body[:] = [
                child
                for child in body
                if not (isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant))
            ]
            for child in body:
                _drop_docstrings(child)


def _is_sibling(node: ast.stmt, only: str, used: set[str]) -> bool:
    """Whether it only defines another method or generator, which nothing here calls by name."""
    if not isinstance(node, ast.FunctionDef) or node.name in used:
        return False
    found = [_registration(ast.unparse(decorator)) for decorator in node.decorator_list]
    return any(found) and only not in found


@cache
def _registration(decorator: str) -> str | None:
    call = re.match(r"(?:\w+\.)*(method|generator)\('(\w+)'[,)]", decorator)
    return f"{call[1]}:{call[2]}" if call else None
