"""Importing the Python files that the config names under `estimators` and `generators`."""

import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from rankgap.core.streams import digest
from rankgap.methods.registry import METHODS
from rankgap.simulate.registry import GENERATORS

from .fingerprints import Snapshot, of_file, portable

REGISTRIES: dict[str, dict[str, Any]] = {"method": METHODS, "generator": GENERATORS}


@dataclass(frozen=True)
class OwnFile:
    """A file of the user's, with the files that the config says it `reads`."""

    path: Path
    reads: Sequence[Path] = ()


LOADED: dict[Path, OwnFile] = {}
ORIGINS: dict[str, OwnFile] = {}
"""The file that registered each of the user's functions, under a key such as "method:mine"."""

_entered: list[Path] = []
_active: Path | None = None  # the folder whose helpers are in sys.modules
_helpers: dict[Path, dict[str, ModuleType]] = {}


def registered() -> dict[str, Any]:
    """Every `Method` and `Generator`, by its key."""
    return {f"{kind}:{name}": x for kind, own in REGISTRIES.items() for name, x in own.items()}


def load(file: OwnFile) -> None:
    """Import a file, so that its decorated functions register themselves."""
    if file.path in LOADED:
        return
    LOADED[file.path] = file
    spec = importlib.util.spec_from_file_location(f"own_{digest(str(file.path))}", file.path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    before = registered()
    with beside(file.path.parent):
        # Compiled afresh: a cached .pyc misses an edit that keeps the size within the same second.
        exec(compile(file.path.read_bytes(), file.path, "exec"), module.__dict__)
    ORIGINS.update(dict.fromkeys(registered().keys() - before, file))


@contextmanager
def beside(folder: Path) -> Iterator[None]:
    """Let the block import from that folder, though another one's helpers have the same names."""
    writes = sys.dont_write_bytecode
    _activate(folder)
    _entered.append(folder)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        _entered.pop()
        if _entered:
            _activate(_entered[-1])


def _activate(folder: Path) -> None:
    global _active
    if _active is not None and _active != folder:
        names = [name for name, module in [*sys.modules.items()] if _lies_in(_active, name, module)]
        _helpers[_active] = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(_helpers.get(folder, {}))
    _active = folder


def _lies_in(folder: Path, name: str, module: ModuleType) -> bool:
    """Whether the module was found by looking in that folder."""
    spec, top = getattr(module, "__spec__", None), f"{folder}/{name.partition('.')[0]}"
    place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    own = not name.startswith(("rankgap", "own_"))
    return own and isinstance(place, str) and f"{place}/".startswith((f"{top}.", f"{top}/"))


def home_of(key: str) -> Path:
    """The file that registered a method or a generator."""
    if key in ORIGINS:
        return ORIGINS[key].path
    return Path(str(sys.modules[registered()[key].function.__module__].__file__))


def snapshot_of(key: str, source: Snapshot | None = None) -> Snapshot:
    """A registered function: its file without its siblings, and what it is declared to read."""
    if key not in registered():
        return Snapshot(rest="absent")
    home, reads = home_of(key), ORIGINS[key].reads if key in ORIGINS else ()
    rest = [portable(home), *((portable(path), of_file(path).meaning) for path in reads)]
    return Snapshot((source or of_file(home)).source, repr(rest), key)
