"""Putting the config together, and checking it before any job starts."""

import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.common.configfile import load_configfile
from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from rankgap.errors import InputError
from rankgap.study.read import SCORING, SHOWING, normalised

from ..worker import own_code
from ..worker.fingerprints import WORKFLOW
from .config_files import TEXT, merged, read_config

SCHEMA = WORKFLOW / "schemas" / "config.schema.yaml"
SHIPPED = [WORKFLOW.parent / "config" / name for name in ("config.yaml", "literature.yaml")]


class ConfigError(SystemExit):
    """Python prints it as one message, where Snakemake would add a traceback to any other."""


@contextmanager
def at(key: str, what: str = "key") -> Iterator[None]:
    """Report bad input inside the block as a fault of that config key."""
    try:
        yield
    except InputError as error:
        raise ConfigError(f"Error in config {what} {key}: {error}") from None


class Config(dict[str, Any]):
    """The shipped config with the user's over it, once it has passed the schema.

    `given` is the user's as Snakemake has it: from `files` and `settings`, or from a workflow that
    uses this one as a module.
    """

    def __init__(
        self, given: dict[str, Any], files: Sequence[Path] = (), settings: Any = None
    ) -> None:
        layers = [_read(file) for file in files]
        self._folders = {k: f.parent for f, own in zip(files, layers, strict=True) for k in own}
        plain = not any(layer.get("__use_yte__") for layer in layers)
        if plain and given == merged(*map(load_configfile, files), dict(settings or {})):
            given = merged(*layers, dict(settings or {}))
        with at("(top level)"):
            shipped = normalised(merged(*(_read(file) for file in SHIPPED if file.exists())))
            super().__init__(merged(shipped, normalised(_as_typed(given))))
        try:
            validate(self, str(SCHEMA), set_default=False)
        except WorkflowError as error:
            fault: Any = error.__cause__ or error.__context__
            with at(".".join(map(str, fault.absolute_path)) or "(top level)"):
                raise InputError(f"{fault.message}; see config/README.md") from None
        for name, study in shipped["studies"].items():
            if study and "target" in study and self["studies"][name]:
                with at(f"studies.{name}"):
                    _check_same_settings(name, study, self["studies"][name])

    def path(self, key: str, name: str) -> Path:
        """A path given under a top-level key: from here, or else from its config file's folder."""
        places = [Path(name).expanduser()]
        places += [self._folders[key] / name] if key in self._folders else []
        for place in places:
            if place.exists():
                return place
        also = " or beside the config file" * (len(places) > 1)
        raise InputError(f"there is no file {name} in {Path.cwd()}{also}")

    def load_own_code(self) -> None:
        for key in ("generators", "estimators"):
            for entry in self.get(key, []):
                spec = {"path": entry} if isinstance(entry, str) else entry
                with at(key):
                    path = self.path(key, spec["path"]).resolve()
                    read = [self.path(key, name).resolve() for name in spec.get("reads", [])]
                    files = [file for top in read for file in [top, *sorted(top.rglob("*"))]]
                    _load(own_code.OwnFile(path, [file for file in files if file.is_file()]))


def _read(file: Path) -> dict[str, Any]:
    with at(str(file), "file"):
        return read_config(file)


def _load(file: own_code.OwnFile) -> None:
    try:
        own_code.load(file)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(sys.exc_info()[2])
        lines = [frame.lineno for frame in frames if frame.filename == str(file.path)]
        where = f"{file.path}, line {lines[-1]}" if lines else file.path
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"cannot load {where}: {kind}{error}") from None


def _as_typed(value: Any, key: str = "") -> Any:
    """What can be undone of YAML 1.1 after the fact: `on` read as true, and 1e6 as text."""
    if isinstance(value, dict):
        if any(name is False for name in value):
            raise InputError(f"a key under {key} was read as false; put its name in quotes")
        names = ("on" if name is True else str(name) for name in value)
        return {n: _as_typed(item, n) for n, item in zip(names, value.values(), strict=True)}
    if isinstance(value, list):
        return [_as_typed(item, key) for item in value]
    if value is True and key == "methods":
        return "on"
    number = isinstance(value, str) and re.fullmatch(r"-?\d+\.?\d*[eE][-+]?\d+", value)
    return float(value) if number and key not in TEXT else value


def _check_same_settings(name: str, shipped: dict[str, Any], own: dict[str, Any]) -> None:
    """Other settings under a paper's name would overwrite its tables."""

    def settings(keys: Any, path: str = "") -> dict[str, Any]:
        if not isinstance(keys, dict):
            return {path: keys}
        free = (*SCORING, *SHOWING, "tables")
        found = {path + key: value for key, value in keys.items() if key not in free}
        for table, inner in (keys.get("tables") or {}).items():
            found |= {f"tables.{table}": True} | settings(inner, f"tables.{table}.")
        return found

    before, after = settings(shipped), settings(own)
    if changed := [key for key in before | after if before.get(key) != after.get(key)]:
        raise InputError(
            f"{name} is a study of the target {shipped['target']}, and this changes its "
            f"{', '.join(changed[:4])}; give your study another name, with `extends: {name}` "
            "if it should start from that one"
        )
