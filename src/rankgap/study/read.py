"""Reading a study, as a config or `run_study` gives it, into one design for each table."""

import difflib
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from rankgap.errors import InputError
from rankgap.simulate.registry import find_generator
from rankgap.study.cases import Laws, cross, models_of, setting_keys
from rankgap.study.design import Design, Run
from rankgap.study.runs import TREATMENT, TRUE_MEAN, read_runs
from rankgap.theory.laws import NoiseLaw

DEFAULTS = {"seed": 2024, "replicates": 500}
SCORING = ("methods", "options", "max_rank", "scale", "replicates", "max_replicates", "baseline")
SHOWING = ("caption", "label", "labels", "figures", "against", "gap_table", "gap_figure")
RESERVED = (*SCORING, "draws", "size", "model", "tables", "target", "extends", "seed")
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"


def normalised(value: Any) -> Any:
    """Plain lists, mappings and numbers, in which 1.0 is 1, so that equal studies are equal."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): normalised(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [normalised(item) for item in value]
    if not (value is None or isinstance(value, str | int | float)):
        raise InputError(f"a study holds numbers, text, lists and mappings, not {value!r}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def tables_of(spec: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each table's keys, laid over the study's. By default there is one table, "1"."""
    tables = spec.get("tables", {"1": {}})
    if not (tables and isinstance(tables, dict) and all(type(t) is dict for t in tables.values())):
        raise InputError("tables maps each table's name to its keys, as in {a: {r0: 2}}")
    shared = {key: value for key, value in spec.items() if key != "tables"}
    return {name: shared | own for name, own in tables.items()}


def read_design(study: str, name: str, keys: Mapping[str, Any], laws: Laws) -> Design:
    """One table's checked design. The keys in `SHOWING` are left to whoever shows it."""
    models = models_of(keys)
    own = {key for model in models for key in find_generator(model).keys}
    for key in own & {*RESERVED, *SHOWING}:
        raise InputError(f"{key} is a key of every study; rename that argument of the generator")
    known = setting_keys(models)
    _check_names(keys, [*known, *SCORING, *SHOWING, *TREATMENT, "draws"])
    draws = keys.get("draws", "eigenvalues")
    if draws not in ("eigenvalues", "matrices"):
        raise InputError(f"draws is {draws!r}; give eigenvalues or matrices")
    cases = tuple(cross(keys, laws))
    runs = tuple(read_runs({key: keys[key] for key in keys.keys() - own}, draws))
    if any(TRUE_MEAN in run.options.values() for run, _ in runs):
        for case in cases:
            if not case.law and not isinstance(case.setting.arguments.get("noise"), NoiseLaw):
                raise InputError(f"model {case.setting.model} has no noise law for {TRUE_MEAN}")
    baseline = _baseline(keys.get("baseline"), [run for run, _ in runs])
    return Design(study, name, draws, cases, runs, baseline)


def _check_names(keys: Collection[str], known: list[str]) -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            remedy = f"did you mean {close[0]}?" if close else "see config/README.md"
            raise InputError(f"{key!r} is no key of a study or of its model; {remedy}")


def _baseline(given: Any, runs: list[Run]) -> str:
    def bare(name: str) -> str:
        return re.sub(r"\s", "", name).lower()

    for run in runs:
        if given is None or bare(str(given)) == bare(run.name):
            return run.name
    names = "; ".join(run.name for run in runs)
    raise InputError(f"baseline is {given!r}; give one of the study's methods: {names}")
