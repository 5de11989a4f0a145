"""The plan for running the estimators on users' files."""

import re
from pathlib import Path
from typing import Any

from rankgap.errors import InputError
from rankgap.methods.registry import METHODS, find
from scripts.configuration import at
from scripts.outputs import figure_files
from scripts.stamps import method_stamp, stamp


class Datasets:
    """`specs` maps each data set's name to its config entry."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.seed = config["seed"]
        self.specs: dict[str, dict[str, Any]] = {}
        for index, entry in enumerate(config.get("datasets", [])):
            with at(f"datasets.{index}"):
                self._add({"path": entry} if isinstance(entry, str) else entry)

    def _add(self, spec: dict[str, Any]) -> None:
        path = Path(spec["path"])
        if not path.is_file():
            raise InputError(f"there is no file {path}; paths start from the working directory")
        name = spec.get("name") or re.sub(r"[^A-Za-z0-9]+", "_", path.name.split(".")[0]).strip("_")
        if not name or name in self.specs:
            raise InputError(f"{path} needs a name of its own; give it one with the key `name`")
        for method in set(spec.get("methods", [])) - {"all"}:
            find(method)
        for method, options in spec.get("options", {}).items():
            find(method).check_options(options)
        self.specs[name] = spec

    def stamps(self, name: str) -> list[str]:
        """The file's size and time are in the stamp, so that an older copy reruns it too."""
        spec = self.specs[name]
        named = spec.get("methods", [key for key, method in METHODS.items() if method.default])
        used = METHODS if "all" in named else [*named, *spec.get("options", {})]
        file = Path(spec["path"]).stat()
        own = stamp(
            f"dataset-{name}", "estimate_dataset", spec, self.seed, file.st_size, file.st_mtime_ns
        )
        return [own, *dict.fromkeys(method_stamp(find(method).name) for method in used)]

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """Parsing text takes several times the file's size."""
        size = Path(self.specs[wildcards.name]["path"]).stat().st_size
        return int(800 + 8e-6 * size) * 2 ** (attempt - 1)

    def files(self) -> list[str]:
        return [
            file
            for name in self.specs
            for file in (
                *self.stamps(name),
                f"results/datasets/{name}.csv",
                f"results/datasets/{name}.json",
                *figure_files(f"datasets/{name}"),
            )
        ]
