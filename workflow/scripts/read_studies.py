"""Turning the config's `studies` into tables of cases."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from rankgap.core.spectrum import WHOLE_SPECTRUM, RowsSpectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import find
from rankgap.simulate.setting import Setting
from rankgap.theory.laws import PAPER_LAWS, NoiseLaw
from scripts.configuration import at
from scripts.own_estimators import SOURCES
from scripts.studies import Case, Run, Table

LIST_VALUED = {"size", "spikes", "loadings", "wild_cells"}
ALTERNATIVES = [({"size"}, {"n", "p"}), ({"spikes"}, {"r0", "lambda_r0", "lambda_1", "ratio"})]
MAX_CASES = 100_000


def read_laws(config: dict[str, Any]) -> dict[str, NoiseLaw]:
    laws = dict(PAPER_LAWS)
    for name, spec in config.get("noise_laws", {}).items():
        with at(f"noise_laws.{name}"):
            if name in PAPER_LAWS:
                raise InputError("that is one of the paper's laws; choose another name")
            laws[name] = NoiseLaw.from_spec(spec)
    return laws


def find_law(name: str, laws: dict[str, NoiseLaw]) -> NoiseLaw:
    if name not in laws:
        raise InputError(f"unknown noise {name!r}; add it to noise_laws or use: {', '.join(laws)}")
    return laws[name]


def read_studies(config: dict[str, Any], laws: dict[str, NoiseLaw]) -> dict[str, list[Table]]:
    """The tables of each output folder: "" for the rank paper, or a name that ends in a slash."""
    studies = {name: spec for name, spec in config["studies"].items() if spec is not None}
    left_out = config["studies"].keys() - studies.keys()
    folders: dict[str, list[Table]] = {}
    for study in studies:
        if "target" in studies[study] and studies[study].get("extends") in left_out:
            continue
        with at(f"studies.{study}"):
            spec = _inherited(study, studies)
        folder = {"rank_paper": "", "robustness": "robustness/"}.get(
            spec.get("target", ""), f"studies/{study}/"
        )
        tables = folders.setdefault(folder, [])
        for name, own in spec.get("tables", {"1": {}}).items():
            with at(f"studies.{study}" + f".tables.{name}" * ("tables" in spec)):
                if any(table.name == name for table in tables):
                    raise InputError("another study of this target has a table of that name")
                keys = {"replicates": config["replicates"]} | spec | own
                tables.append(_table(study, name, keys, laws))
    return folders


def _inherited(study: str, studies: dict[str, Any]) -> dict[str, Any]:
    """The study's keys over its parent's, also where the parent sets them in a table."""
    spec, parent = studies[study], studies[study].get("extends")
    if parent is None:
        return spec
    if parent not in studies or "extends" in studies[parent]:
        raise InputError(
            f"extends {parent!r}, which must be a study that exists and extends no other"
        )
    replaced = {"target", *spec}
    for one, other in ALTERNATIVES:
        replaced |= (other if spec.keys() & one else set()) | (
            one if spec.keys() & other else set()
        )

    def rest(keys: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in keys.items() if key not in replaced}

    inherited = rest(studies[parent])
    if "tables" in inherited:
        inherited["tables"] = {name: rest(keys) for name, keys in inherited["tables"].items()}
    return inherited | spec


def _table(study: str, name: str, keys: dict[str, Any], laws: dict[str, NoiseLaw]) -> Table:
    cases = tuple(_cases(keys, laws))
    has_gaps = all(case.setting.has_theory and case.setting.r0 for case in cases)
    gap_table = keys.get("gap_table", f"{name}_gaps")
    gap_figure = keys.get("gap_figure", f"table_{name}_gaps")
    draws = keys.get("draws", "eigenvalues")
    return Table(
        study,
        name,
        keys.get("caption", study),
        draws,
        cases,
        tuple(_runs(keys, draws)),
        str(gap_table) if has_gaps and gap_table else None,
        str(gap_figure) if has_gaps and gap_figure else None,
    )


def _cases(keys: dict[str, Any], laws: dict[str, NoiseLaw]) -> Iterator[Case]:
    if sorted(keys.keys() & {"size", "n", "p"}) not in (["size"], ["n", "p"]):
        raise InputError("give either size: [n, p], or both n and p")
    others = [key for key in Setting.__dataclass_fields__ if key != "lambda_r0"]
    grid = {}
    for key in ("size", *others, "lambda_r0"):
        if key in keys:
            value = keys[key]
            many = isinstance(value, list) and (key not in LIST_VALUED or type(value[0]) is list)
            grid[key] = value if many else [value]
            for item in grid[key]:
                _check_shape(key, item)
    if math.prod(map(len, grid.values())) > MAX_CASES:
        raise InputError(f"its lists cross to more than {MAX_CASES:,} settings; shorten them")
    shown = [key for key in others if len(grid.get(key, ())) > 1 and key not in ("n", "p")]
    seen: set[str] = set()
    for values in itertools.product(*grid.values()):
        spec = dict(zip(grid, values, strict=True))
        if spec.get("r0") == 0:  # then every lambda_r0 gives the same setting
            spec.pop("lambda_r0", None)
        varied = {key: spec[key] for key in shown}
        if "size" in spec:
            spec["n"], spec["p"] = spec.pop("size")
        law = spec.get("noise", "H4")
        setting = Setting.from_spec(spec | {"noise": find_law(law, laws)})
        if setting.key not in seen:
            seen.add(setting.key)
            yield Case(len(seen), law, setting, varied)


def _check_shape(key: str, value: Any) -> None:
    if key not in LIST_VALUED:
        if isinstance(value, list):
            raise InputError(f"{key} takes a value or a flat list of values, not {value}")
    elif not isinstance(value, list) or any(isinstance(item, list) for item in value):
        raise InputError(f"{key} takes a list of numbers or a list of such lists, not {value}")
    elif key != "spikes" and len(value) != 2:
        raise InputError(f"{key} takes two numbers, not {value}")


def _runs(keys: dict[str, Any], draws: str) -> Iterator[tuple[Run, int]]:
    if "methods" not in keys:
        raise InputError("give methods, such as [gic, ed]")
    options = {find(name).name: given for name, given in keys.get("options", {}).items()}
    for name, given in options.items():
        find(name).check_options(given)
        _try_options(name, given)
    caps = {
        name if name == "all" else find(name).name: cap
        for name, cap in keys.get("max_replicates", {}).items()
    }
    scale = keys.get("scale", False)
    for method in map(find, dict.fromkeys(name.lower() for name in keys["methods"])):
        if draws == "eigenvalues" and (scale or method.needs not in WHOLE_SPECTRUM):
            what = "scale: true needs the rows" if scale else f"{method.name} needs {method.needs}"
            raise InputError(f"{what}, but the study draws only eigenvalues; set draws: matrices")
        run = Run(method.name, options.get(method.name, {}), keys.get("max_rank"), scale)
        yield run, min(keys["replicates"], caps.get(run.method, caps.get("all", math.inf)))


def _try_options(name: str, options: dict[str, Any]) -> None:
    """The library's methods check their options' values as they run, so run one on a toy."""
    if name not in SOURCES:
        toy = RowsSpectrum.of(np.random.default_rng(0).standard_normal((20, 8)))
        with suppress(CannotAnswer):
            find(name).select(
                toy, None, 0, **Run(name, options).options_for(noise_mean=lambda: 1.0)
            )
