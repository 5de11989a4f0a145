"""The prior: families of data sets, each a generator with a law for each of its keys."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rankgap.core.streams import digest
from rankgap.errors import InputError
from rankgap.simulate.arguments import mentions
from rankgap.simulate.setting import Setting, parameters_of

Laws = Mapping[str, Any]

VIEWS = ("rows", "covariance", "eigenvalues", "leading", "leading_components")
FORMS = {"log", "uniform", "choose"}
MODIFIERS = {"power", "plus", "times", "chance", "most"}
ATTEMPTS = 1000


@dataclass(frozen=True)
class Family:
    """One way in which data arise.

    Attributes
    ----------
    kind
        Families of one kind are left out together, to show how an unseen kind fares.
    count
        How many data sets it gives to the training.
    views
        The chance that one of them is shown in each form.
    cells
        The most that n p may be.
    disputed
        The chance that the line between major and minor components is drawn elsewhere.
    laws
        For `model` and each key of a setting, a value, a list of equally likely values, or a law.
    """

    name: str
    kind: str
    count: int
    views: Mapping[str, float]
    cells: float
    disputed: float
    laws: Laws

    @classmethod
    def of(cls, name: str, spec: Laws, per_weight: float, views: Mapping[str, float]) -> Self:
        laws = dict(spec)
        if absent := {"weight", "model", "n", "p", "r0"} - laws.keys():
            raise InputError(f"family {name} needs {', '.join(sorted(absent))}; add it")
        count = math.ceil(laws.pop("weight") * per_weight)
        defaults: Laws = {"kind": name, "views": views, "cells": math.inf, "disputed": 0.0}
        own = {key: laws.pop(key, default) for key, default in defaults.items()}
        family = cls(name=name, count=count, laws=laws, **own)
        for view in family.views.keys() - VIEWS:
            raise InputError(f"family {name} has a view {view!r}; choose from: {', '.join(VIEWS)}")
        for key, law in laws.items():
            if isinstance(law, Mapping) and (
                len(law.keys() & FORMS) != 1 or law.keys() - FORMS - MODIFIERS
            ):
                raise InputError(
                    f"in family {name}, {key} needs one of {', '.join(sorted(FORMS))}, "
                    f"and may have {', '.join(sorted(MODIFIERS))}"
                )
        family.setting(np.random.default_rng(0))  # so that a wrong key is found before any work
        return family

    @cached_property
    def key(self) -> str:
        """Names its draws, so that a change to one family redraws no other."""
        return digest(self.views, self.cells, self.disputed, self.laws)

    def setting(self, rng: np.random.Generator) -> Setting:
        """One value for each key, from the first draw whose size is within the family's limits."""
        for _ in range(ATTEMPTS):
            n, r0 = (int(_drawn(self.laws[key], rng)) for key in ("n", "r0"))
            p = round(_drawn(self.laws["p"], rng, r0))
            room = min(_most(self.laws["r0"], 1) * min(n - 1, p), n - 2, p - 1)
            if n * p <= self.cells and r0 <= room and p <= _most(self.laws["p"], math.inf):
                break
        else:
            raise InputError(f"family {self.name} never draws a size within its limits; widen them")
        keys, declared = {"n": n, "p": p, "r0": r0}, parameters_of(self.laws["model"])
        for key in sorted(self.laws.keys() - keys.keys()):
            if (value := _drawn(self.laws[key], rng, r0)) is not None:
                whole = key in declared and mentions(declared[key], "int")
                keys[key] = int(value) if whole else value
        return Setting.from_spec(keys)


def read_families(prior: Laws) -> list[Family]:
    """The families of a prior, as config/prior.yaml states it."""
    specs = {name: spec for name, spec in prior["families"].items() if spec is not None}
    per_weight = prior["data_sets"] / sum(spec.get("weight", 1) for spec in specs.values())
    return [Family.of(name, spec, per_weight, prior["views"]) for name, spec in specs.items()]


def _most(law: Any, otherwise: float) -> float:
    return law.get("most", otherwise) if isinstance(law, Mapping) else otherwise


def _drawn(law: Any, rng: np.random.Generator, r0: int = 1) -> Any:
    """A value from a law, or None where the generator's default is to stand."""
    if isinstance(law, list):
        law = {"choose": law}
    if not isinstance(law, Mapping):
        return law
    if rng.random() >= law.get("chance", 1):
        return None
    if "choose" in law:
        return law["choose"][rng.integers(len(law["choose"]))]
    share = rng.random() ** law.get("power", 1)
    low, high = law.get("log") or law["uniform"]
    value = low * (high / low) ** share if "log" in law else low + (high - low) * share
    return value * (r0 if "times" in law else 1) + law.get("plus", 0)
