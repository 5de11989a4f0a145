"""Importing the Python files that the config names under `estimators`."""

import importlib.util
import sys
from functools import cache
from pathlib import Path

from rankgap.core.streams import digest
from rankgap.errors import InputError
from rankgap.methods.registry import METHODS

SOURCES: dict[str, list[Path]] = {}
"""For each of the user's methods, its file and the modules beside it that the file loaded."""


@cache
def load(file: str) -> None:
    """Import a file, so that its `@method` functions register themselves."""
    path = Path(file).resolve()
    if not path.is_file():
        raise InputError(f"there is no file {file}; paths start from the working directory")
    spec = importlib.util.spec_from_file_location(f"estimators_{digest(str(path))}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    methods, modules = set(METHODS), set(sys.modules)
    sys.path.insert(0, str(path.parent))
    # Compiled afresh: a cached .pyc misses an edit that keeps the size within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    sys.path.append(sys.path.pop(sys.path.index(str(path.parent))))

    sources = [path]
    for name in sys.modules.keys() - modules:
        own = Path(getattr(sys.modules[name], "__file__", None) or "")
        if own.suffix == ".py" and own.with_suffix("").is_relative_to(
            path.parent / name.split(".")[0]
        ):
            sources.append(own)
            del sys.modules[name]  # another file's helper may have the same name
    SOURCES.update(dict.fromkeys(METHODS.keys() - methods, sources))
