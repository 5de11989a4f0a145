"""Checking the config before any job starts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from rankgap.errors import InputError

SCHEMA = Path(__file__).parents[1] / "schemas" / "config.schema.yaml"


@contextmanager
def at(key: str) -> Iterator[None]:
    """Report bad input inside the block as a fault of that config key."""
    try:
        yield
    except InputError as error:
        raise WorkflowError(f"config key {key}: {error}") from None


def checked(config: dict[str, Any]) -> dict[str, Any]:
    """A copy of the config that has passed the schema."""
    config = _normalised(config)
    try:
        validate(config, str(SCHEMA), set_default=False)
    except WorkflowError as error:
        fault: Any = error.__cause__ or error.__context__
        with at(".".join(map(str, fault.absolute_path)) or "(top level)"):
            raise InputError(f"{fault.message}; see config/README.md") from None
    return config


def _normalised(value: Any, key: str = "") -> Any:
    """Undo YAML's surprises: it reads the key 4 as a number, 1e6 as text, and `on` as true."""
    if isinstance(value, dict):
        names = ("on" if name is True else str(name) for name in value)
        return {
            name: _normalised(item, name) for name, item in zip(names, value.values(), strict=True)
        }
    if isinstance(value, list):
        return [_normalised(item, key) for item in value]
    if value is True and key == "methods":
        return "on"
    if isinstance(value, str) and re.fullmatch(r"-?\d+\.?\d*[eE][-+]?\d+", value):
        value = float(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value
