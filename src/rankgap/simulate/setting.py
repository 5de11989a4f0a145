"""A simulation setting, as data."""

import inspect
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rankgap.core.checks import whole_number
from rankgap.core.streams import digest
from rankgap.errors import InputError
from rankgap.simulate.arguments import as_declared
from rankgap.simulate.flaws import FLAWS, check_flaws
from rankgap.simulate.registry import SHAPE, Generator, find_generator
from rankgap.simulate.strengths import Strengths
from rankgap.theory.laws import NoiseLaw

WITH_SPIKES = ("spiked", "factor")
BUILT_IN = (*WITH_SPIKES, "survey", "counts")


def parameters_of(model: str) -> dict[str, inspect.Parameter]:
    """The keys that a model takes. Its own key replaces a flaw of the same name."""
    own = find_generator(model).keys
    return own | {name: flaw for name, flaw in FLAWS.items() if name not in own}


def is_default(parameter: inspect.Parameter, value: Any) -> bool:
    same = as_declared(parameter, value) == as_declared(parameter, parameter.default)
    return not isinstance(parameter.default, np.ndarray) and bool(same)


@dataclass(init=False)
class Setting:
    """How to draw n x p data with r0 factors.

    `keys` holds the model's arguments and the flaws that differ from their defaults, so that a new
    argument changes no stream. `config/README.md` describes them.
    """

    n: int
    p: int
    r0: int
    model: str
    keys: dict[str, Any]

    def __init__(self, n: int, p: int, r0: int, model: str = "spiked", **keys: Any) -> None:
        self.n, self.p, self.r0, self.model = n, p, r0, model
        self.keys = {
            name: as_declared(parameter, keys[name])
            for name, parameter in parameters_of(model).items()
            if name in keys and not is_default(parameter, keys[name])
        }

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> "Setting":
        """The checked setting."""
        keys = dict(spec)
        model = keys.pop("model", "spiked")
        generator = find_generator(model)
        if model in WITH_SPIKES and keys.get("spikes"):
            keys.setdefault("r0", len(keys["spikes"]))
            Strengths(len(keys["spikes"]), spikes=tuple(keys["spikes"])).check()
            keys["spikes"] = sorted(keys["spikes"], reverse=True)
        if "r0" not in keys:
            raise InputError("give r0, the number of factors, or a list of spikes")
        n, p, r0 = (whole_number(name, keys.pop(name), int(name != "r0")) for name in SHAPE)
        if r0 >= min(p, n - 1):
            raise InputError(f"r0 = {r0} must be below both p = {p} and n - 1 = {n - 1}")
        generator.check_keys(key for key in keys if key in generator.keys or key not in FLAWS)
        setting = cls(n, p, r0, model, **keys)
        check_flaws(setting.flaws)
        if generator.check:
            generator.check(**setting.arguments)
        return setting

    @property
    def generator(self) -> Generator:
        return find_generator(self.model)

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """All that the generator is called with, defaults included."""
        own = {name: self.keys.get(name, key.default) for name, key in self.generator.keys.items()}
        return {"n": self.n, "p": self.p, "r0": self.r0} | own

    @cached_property
    def flaws(self) -> dict[str, Any]:
        return {name: value for name, value in self.keys.items() if name not in self.arguments}

    @cached_property
    def key(self) -> str:
        """The digest that names its files and its random streams."""
        content = {k: asdict(v) if isinstance(v, NoiseLaw) else v for k, v in self.keys.items()}
        content |= {} if self.model == "spiked" else {"model": self.model}
        return digest(content | {"n": self.n, "p": self.p, "r0": self.r0})

    @property
    def weakest(self) -> float | None:
        """lambda_r0, if the model has such a thing."""
        if self.model in WITH_SPIKES:
            return self.strengths.weakest
        own = self.arguments.get("lambda_r0")
        return own if isinstance(own, int | float) else None

    @property
    def plain(self) -> bool:
        """Whether this is the rank paper's model, without flaws."""
        return self.model == "spiked" and not self.flaws

    @property
    def has_shortcut(self) -> bool:
        """Whether its eigenvalues can be drawn without the rows."""
        return self.plain and not self.keys.keys() & {"entries", "literal"}

    @property
    def has_theory(self) -> bool:
        """Whether the gap conditions apply."""
        return self.plain and math.isfinite(self.noise.top)

    @property
    def noise(self) -> NoiseLaw:
        """The noise law, of a model that has one."""
        return self.arguments["noise"]

    @cached_property
    def noise_key(self) -> str:
        """Settings that differ only in their spikes share this, and so their noise draws."""
        return digest(asdict(self.noise), self.n, self.p - self.r0)

    @cached_property
    def strengths(self) -> Strengths:
        return Strengths.among(self.arguments)
