"""Crossing a study's keys into its settings."""

import inspect
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rankgap.errors import InputError
from rankgap.simulate.arguments import check_pair, mentions, takes_list
from rankgap.simulate.flaws import FLAWS
from rankgap.simulate.registry import find_generator
from rankgap.simulate.setting import BUILT_IN, Setting, is_default, parameters_of
from rankgap.study.design import Case
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw

MAX_CASES = 100_000
COMMON = ("size", "n", "p", "r0", "model")

Laws = Mapping[str, NoiseLaw]


def read_law(name: str, spec: Mapping[str, Any]) -> NoiseLaw:
    """One entry of `noise_laws`."""
    if name in PAPER_LAWS:
        raise InputError("that is one of the paper's laws; choose another name")
    return NoiseLaw.from_spec(spec)


def find_law(name: Any, laws: Laws) -> NoiseLaw:
    if not isinstance(name, str) or name not in laws:
        raise InputError(f"unknown noise {name!r}; add it to noise_laws or use: {', '.join(laws)}")
    return laws[name]


def models_of(keys: Mapping[str, Any]) -> list[str]:
    return [find_generator(name).name for name in _choices("model", keys.get("model", "spiked"))]


def setting_keys(models: list[str]) -> list[str]:
    """The keys that describe settings, in the order of crossing: the last varies fastest."""
    own = (key for model in (*BUILT_IN, *models) for key in find_generator(model).keys)
    return sorted(dict.fromkeys((*COMMON, *own, *FLAWS)), key=lambda key: key == "lambda_r0")


def cross(keys: Mapping[str, Any], laws: Laws) -> Iterator[Case]:
    """One case for each distinct setting. A key applies to those of the models that take it."""
    if sorted(keys.keys() & {"size", "n", "p"}) not in (["size"], ["n", "p"]):
        raise InputError("give either size: [n, p], or both n and p")
    taken = {model: parameters_of(model) for model in models_of(keys)}
    grid = {}
    for key in filter(keys.__contains__, setting_keys(list(taken))):
        takers = [parameters[key] for parameters in taken.values() if key in parameters]
        if takers or key in COMMON:
            grid[key] = _choices(key, keys[key], *takers[:1])
        elif not _is_idle(key, keys[key], laws):
            find_generator(next(iter(taken))).check_keys([key])
    if math.prod(map(len, grid.values())) > MAX_CASES:
        raise InputError(f"its lists cross to more than {MAX_CASES:,} settings; shorten them")
    shown = [key for key in grid if len(grid[key]) > 1 and key not in ("size", "n", "p")]
    seen: set[str] = set()
    for values in itertools.product(*grid.values()):
        spec = dict(zip(grid, values, strict=True))
        model = spec.get("model", "spiked")
        spec = {key: spec[key] for key in spec if key in COMMON or key in taken[model]}
        varied = {key: spec.get(key, "") for key in shown if key != "lambda_r0"}
        if spec.get("r0") == 0 and model in BUILT_IN:  # every lambda_r0 is then the same setting
            spec.pop("lambda_r0", None)
        if "size" in spec:
            check_pair("size", spec["size"])
            spec["n"], spec["p"] = spec.pop("size")
        law = "H4" if model in BUILT_IN else ""
        if "noise" in spec and mentions(taken[model]["noise"], "NoiseLaw"):
            law, spec["noise"] = spec["noise"], find_law(spec["noise"], laws)
        setting = Setting.from_spec(spec)
        if setting.key not in seen:
            seen.add(setting.key)
            yield Case(len(seen), law, setting, varied)


def _is_idle(key: str, value: Any, laws: Laws) -> bool:
    """Whether it only sets another built-in model's key to its default, as a table may."""
    parameter = next(own[key] for own in map(parameters_of, BUILT_IN) if key in own)
    return is_default(parameter, laws.get(str(value)) if key == "noise" else value)


def _depth(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.ndim
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple) else 0


def _choices(key: str, value: Any, parameter: inspect.Parameter | None = None) -> list[Any]:
    """The values to cross. A key that takes a list is crossed by a list of lists."""
    depth = int(key == "size")
    if parameter and takes_list(parameter):
        depth = max(1, _depth(parameter.default))
    if value == [] and not depth:
        raise InputError(f"{key} is an empty list; give it a value")
    choices = value if _depth(value) > depth else [value]
    for choice in choices:
        either = parameter is not None and mentions(parameter, r"(float|int|str) \| \w+")
        if _depth(choice) != depth and not (_depth(choice) == 0 and (either or choice is None)):
            shape = "a list or a list of such lists" if depth else "a value or a flat list"
            raise InputError(f"{key} takes {shape}, not {choice}")
    return choices
