"""The plan of the target `train`. Nothing here is read until that target is asked for."""

import math
import re
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rankgap.core.streams import digest
from rankgap.errors import InputError

from ..worker.fingerprints import WORKFLOW
from .chunks import span
from .config_files import read_config
from .configuration import at
from .jobs import Job
from .project import Project

if TYPE_CHECKING:
    from rankgap.train.prior import Family

PRIOR, WORK = Path("config/prior.yaml"), "results/work/train"
WEIGHTS, LEFT_OUT = "results/train/weights.npz", "results/train/left_out.csv"
CHUNK = 2000  # data sets in one job
DRAW_SECONDS, FIT_SECONDS = 0.013, 3e-8  # for a data set; for an example's epoch and weight


class Training:
    """A network is named `member<i>`, `small`, or `without-<kind>`."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _prior(self) -> dict[str, Any]:
        """The working directory's own, if it has one."""
        with at(str(PRIOR), "file"):
            if not (find_spec("jax") and find_spec("optax")):
                raise InputError("training needs JAX and Optax; install rankgap's `train` extra")
            return read_config(PRIOR if PRIOR.exists() else WORKFLOW.parent / PRIOR)

    @cached_property
    def _families(self) -> dict[str, "Family"]:
        from rankgap.train.prior import read_families

        with at(str(PRIOR), "file"):
            return {family.name: family for family in read_families(self._prior)}

    @cached_property
    def _kinds(self) -> dict[str, str]:
        """The name of the network that goes without each kind."""
        return {f.kind: "without-" + re.sub(r"\W", "_", f.kind) for f in self._families.values()}

    def _drawn(self, family: "Family", start: int, stop: int) -> list[str]:
        folder = f"{WORK}/examples/{family.name}/{digest(family.key, self._prior['seed'])}"
        return [f"{folder}/{i}-{min(i + CHUNK, stop)}.npz" for i in range(start, stop, CHUNK)]

    def _part(self, family: "Family", key: str) -> int:
        """A family's share of the number of data sets under `left_out`."""
        return math.ceil(family.count * self._prior["left_out"][key] / self._prior["data_sets"])

    def _learnt_from(self, name: str) -> list[str]:
        """The small networks take the first of each family's data sets."""
        files = []
        for family in self._families.values():
            few = min(self._part(family, "data_sets"), family.count)
            if name != self._kinds[family.kind]:
                files += self._drawn(family, 0, few)
            if name.startswith("member"):
                files += self._drawn(family, few, family.count)
        return files

    def _fresh(self, kind: str) -> list[str]:
        """Data sets that no network has seen."""
        own = [family for family in self._families.values() if family.kind == kind]
        each = self._prior["left_out"]["scored_on"] / sum(family.count for family in own)
        return [x for f in own for x in self._drawn(f, f.count, math.ceil(f.count * (1 + each)))]

    def _sizes(self, name: str) -> dict[str, Any]:
        small = {} if name.startswith("member") else self._prior["left_out"]["network"]
        return self._prior["network"] | small

    def draw_seconds(self, w: Any) -> float:
        return DRAW_SECONDS * len(span(w.chunk))

    def fit_seconds(self, w: Any) -> float:
        sizes = self._sizes(w.name)
        data_sets = sum(len(span(Path(file).stem)) for file in self._learnt_from(w.name))
        return FIT_SECONDS * data_sets * sizes["epochs"] * sizes["depth"] * sizes["width"] ** 2

    def fit_minutes(self, wildcards: Any, attempt: int) -> int:
        return math.ceil(2 + 4 * self.fit_seconds(wildcards) / 60) * attempt

    def draw_stamp(self, _: Any) -> str:
        return self._project.stamp("train/draw")

    def draw(self, job: Job) -> None:
        from ..scripts import train

        family, replicates = self._families[job.wildcards.name], span(job.wildcards.chunk)
        job.run(train.draw, job.outputs[0], family, self._prior["seed"], replicates)

    def fit_inputs(self, w: Any) -> dict[str, Any]:
        drawn = self._learnt_from(w.name)
        stamp = self._project.stamp(f"train/fit-{w.name}", drawn, self._sizes(w.name))
        return {"stamp": stamp, "drawn": drawn}

    def fit(self, job: Job) -> None:
        from ..scripts import train

        name, seed = job.wildcards.name, self._prior["seed"]
        job.run(train.fit, job.outputs[0], job.inputs("drawn"), self._sizes(name), seed, name)

    def collect_inputs(self, _: Any) -> dict[str, Any]:
        members = [f"{WORK}/networks/member{i}.npz" for i in range(self._prior["members"])]
        return {"stamp": self._project.stamp("train/collect", self._prior), "members": members}

    def collect(self, job: Job) -> None:
        from ..scripts import train

        job.run(train.collect, job.outputs[0], job.inputs("members"), digest(self._prior))

    def table_inputs(self, _: Any) -> dict[str, Any]:
        fresh = {name: self._fresh(kind) for kind, name in self._kinds.items()}
        return {
            "stamp": self._project.stamp("train/tabulate", fresh),
            "weights": WEIGHTS,
            "small": f"{WORK}/networks/small.npz",
            "without": [f"{WORK}/networks/{name}.npz" for name in fresh],
            "fresh": [file for files in fresh.values() for file in files],
        }

    def tabulate(self, job: Job) -> None:
        from ..scripts import train

        without = dict(zip(self._kinds, job.inputs("without"), strict=True))
        root = self._project.root
        fresh = {kind: [str(root / file) for file in self._fresh(kind)] for kind in self._kinds}
        (weights,), (small,) = job.inputs("weights"), job.inputs("small")
        job.run(train.tabulate, job.outputs[0], weights, small, without, fresh)
