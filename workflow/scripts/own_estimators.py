"""Importing the Python files that the config names under `estimators`."""

import importlib.util
import sys
from functools import cache
from pathlib import Path

from rankgap.errors import InputError
from rankgap.streams import digest


@cache
def load(file: str) -> None:
    """Import a file, so that its `@method` functions register themselves."""
    path = Path(file).resolve()
    if not path.is_file():
        raise InputError(f"there is no file {file}; paths start from the working directory")
    sys.path.append(str(path.parent))
    spec = importlib.util.spec_from_file_location(f"estimators_{digest(str(path))}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Compiled afresh: a cached .pyc misses an edit that keeps the size within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
