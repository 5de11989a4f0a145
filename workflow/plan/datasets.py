"""The plan for running the estimators on users' files."""

import re
from pathlib import Path
from typing import Any

from rankgap.errors import InputError
from rankgap.io.limits import GRAM_COPIES
from rankgap.methods.registry import METHODS
from rankgap.pipeline import Request

from .configuration import at
from .jobs import Job
from .project import Project, figure_files
from .shapes import bounds_of


class Datasets:
    """`specs` maps each data set's name to its config entry, with its paths found."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.specs: dict[str, dict[str, Any]] = {}
        for index, entry in enumerate(project.config.get("datasets", [])):
            with at(f"datasets.{index}"):
                self._add({"path": entry} if isinstance(entry, str) else dict(entry))

    def _add(self, spec: dict[str, Any]) -> None:
        path = self._project.config.path("datasets", spec["path"])
        stem = re.sub(r"[^A-Za-z0-9]+", "_", path.name.split(".")[0]).strip("_")
        name = spec.pop("name", stem)
        if not name or name in self.specs:
            raise InputError(f"{path} needs a name of its own; give it one with the key `name`")
        checked = spec.keys() & {"methods", "options", "transform", "correlation"}
        Request(**{key: spec[key] for key in checked})
        if spec.get("scale") == "auto":
            del spec["scale"]
        if "covariates" in spec:
            given = spec["covariates"]
            spec["covariates"] = list(
                map(self._covariate, [given] if type(given) is str else given)
            )
        self.specs[name] = spec | {"path": str(path)}

    def _covariate(self, name: str) -> str:
        """A file, if there is one of that name, and otherwise a column."""
        try:
            path = self._project.config.path("datasets", name)
        except InputError:
            return name
        return str(path) if path.is_file() else name

    def stamp(self, wildcards: Any) -> str:
        """The files' sizes and times are in the stamp, so that an older copy reruns it too."""
        spec = self.specs[wildcards.name]
        path = Path(spec["path"])
        files = [path, *path.glob("*"), *_companions(path), *map(Path, spec.get("covariates", ()))]
        states = [(f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(files) if f.is_file()]
        # A method that is new to the defaults has not been loaded yet.
        defaults = [name for name in METHODS if "methods" in spec or METHODS[name].default]
        offered = sorted(defaults) if "all" in spec.get("methods", ["all"]) else None
        unit = f"dataset-{wildcards.name}"
        return self._project.stamp(unit, spec, self._project.seed, states, offered)

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """The file as it is read, and copies of the Gram matrix of its smaller side."""
        held, side = bounds_of(Path(self.specs[wildcards.name]["path"]))
        return int(800 + (held + 8 * GRAM_COPIES * side**2) / 1e6) * 2 ** (attempt - 1)

    def estimate(self, job: Job) -> None:
        from ..scripts import estimate_dataset

        spec = self.specs[job.wildcards.name]
        job.run(estimate_dataset.main, job.outputs, spec, self._project.seed)

    def files(self) -> list[str]:
        return [
            file
            for name in self.specs
            for file in (
                f"results/datasets/{name}.csv",
                f"results/datasets/{name}.json",
                *figure_files(f"datasets/{name}"),
            )
        ]


def _companions(path: Path) -> list[Path]:
    """The files that are read with a PLINK or a 10x matrix."""
    if path.suffix == ".bed":
        return [path.with_suffix(".bim"), path.with_suffix(".fam")]
    prefix, found, _ = path.name.rpartition("matrix.mtx")
    names = tuple(f"{prefix}{name}.tsv" for name in ("barcodes", "features", "genes"))
    return [file for file in path.parent.iterdir() if file.name.startswith(names)] if found else []
