"""Reading a study's methods, with their options and sweeps."""

import inspect
import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from rankgap.core.checks import whole_number
from rankgap.core.spectrum import WHOLE_SPECTRUM, RowsSpectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import Method, find
from rankgap.pipeline import Request
from rankgap.pipeline.request import JUDGE_UNITS
from rankgap.pipeline.scale import is_scaled
from rankgap.simulate.arguments import takes_list
from rankgap.study.design import Run

TREATMENT = ("transform", "correlation")
TRUE_MEAN = "true_mean"
MAX_REPLICATES = 10**7
MAX_SWEEP = 1000


def is_ours(function: Any) -> bool:
    """Whether an estimator or a generator ships with the library."""
    return str(function.__module__).startswith("rankgap.")


def read_runs(keys: Mapping[str, Any], draws: str) -> Iterator[tuple[Run, int]]:
    """Each method, once for each value of its swept options, with its number of replicates."""
    names = keys.get("methods")
    if not names or not isinstance(names, list):
        raise InputError("give methods, such as [gic, ed]")
    treatment = {key: keys[key] for key in TREATMENT if key in keys}
    request = Request(max_rank=keys.get("max_rank"), options=keys.get("options"), **treatment)
    sweeps = {name: _sweep(find(name), given) for name, given in (request.options or {}).items()}
    scale = keys.get("scale")
    if not (scale is None or isinstance(scale, bool) or scale == "auto"):
        raise InputError(f"scale is {scale!r}; give true, false or auto, or leave it out")
    others = bool(scale)
    if scale == "auto":
        first = {name: _with_unit_noise(sweep[0]) for name, sweep in sweeps.items()}
        others = draws == "matrices" and is_scaled(_toy(), Request(options=first))
    caps, replicates = _caps(keys), _replicates("replicates", keys["replicates"])
    for method in map(find, dict.fromkeys(str(name).lower() for name in names)):
        if draws == "eigenvalues":
            _check_eigenvalues_do(method, others, treatment)
        judges = method.name in JUDGE_UNITS or others
        own = (None if scale == "auto" else scale) if judges else False
        count = min(replicates, caps.get(method.name, caps.get("all", replicates)))
        sweep = sweeps.get(method.name, [{}])
        swept = tuple(key for key in sweep[0] if any(o[key] != sweep[0][key] for o in sweep))
        for options in sweep:
            yield Run(method.name, options, request.max_rank, own, treatment, swept), count


def _check_eigenvalues_do(method: Method, scale: bool, treatment: dict[str, str]) -> None:
    wanted = [f"{key} needs the rows" for key in treatment]
    wanted += ["scale: true needs the rows"] * scale
    wanted += [f"{method.name} needs {method.needs}"] * (method.needs not in WHOLE_SPECTRUM)
    if wanted:
        raise InputError(f"{wanted[0]}, but the study draws only eigenvalues; set draws: matrices")


def _replicates(name: str, value: Any) -> int:
    if whole_number(name, value, 1) > MAX_REPLICATES:
        raise InputError(f"{name} is {value:,}; give at most {MAX_REPLICATES:,}")
    return int(value)


def _caps(keys: Mapping[str, Any]) -> dict[str, int]:
    caps = keys.get("max_replicates", {})
    if not isinstance(caps, Mapping):
        raise InputError("max_replicates goes by method, as in {bema: 20, all: 200}")
    return {
        name if name == "all" else find(name).name: _replicates(f"max_replicates.{name}", cap)
        for name, cap in caps.items()
    }


def _sweep(method: Method, given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The options once for each combination of the lists among them."""
    parameters, grid = inspect.signature(method.function).parameters, {}
    for option, value in given.items():
        values = (
            value if isinstance(value, list) and not takes_list(parameters[option]) else [value]
        )
        if not values or len(set(map(str, values))) < len(values):
            raise InputError(f"{method.name}'s option {option} is {value}; sweep distinct values")
        grid[option] = values
    if math.prod(map(len, grid.values())) > MAX_SWEEP:
        raise InputError(f"{method.name}'s options cross to more than {MAX_SWEEP:,}; sweep fewer")
    sweep = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    # The library's methods check their options' values as they run, so run each on a toy.
    for options in sweep if is_ours(method.function) and given else ():
        with suppress(CannotAnswer):
            try:
                method.select(_toy(), None, 0, **_with_unit_noise(options))
            except TypeError:
                raise InputError(f"{method.name} cannot take the options {options}") from None
    return sweep


def _with_unit_noise(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: 1.0 if value == TRUE_MEAN else value for key, value in options.items()}


def _toy() -> RowsSpectrum:
    return RowsSpectrum.of(np.random.default_rng(0).standard_normal((20, 8)))
