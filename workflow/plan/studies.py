"""The config's `studies`: where each one's outputs go, and how its tables are shown."""

import re
from dataclasses import dataclass
from typing import Any

from rankgap.errors import InputError
from rankgap.report.plots.labels import Labels
from rankgap.study.cases import Laws, read_law
from rankgap.study.design import Design
from rankgap.study.read import read_design, tables_of
from rankgap.theory.laws import PAPER_LAWS

from ..worker.own_code import ORIGINS
from .config_files import merged
from .configuration import Config, at

LEAGUES = ("robustness", "literature")
ALTERNATIVES = [({"size"}, {"n", "p"}), ({"spikes"}, {"r0", "lambda_r0", "lambda_1", "ratio"})]


@dataclass(frozen=True)
class Table:
    """A design, and how it is shown. `look` holds the fields of a `Look`."""

    design: Design
    caption: str
    label: str
    labels: Labels
    plot_labels: Labels
    look: dict[str, Any]
    against: list[str] | None
    gap_table: str | None
    gap_figure: str | None

    @property
    def name(self) -> str:
        return self.design.name

    @property
    def study(self) -> str:
        return self.design.study


def read_laws(config: Config) -> Laws:
    laws = dict(PAPER_LAWS)
    for name, spec in config.get("noise_laws", {}).items():
        with at(f"noise_laws.{name}"):
            laws[name] = read_law(name, spec)
    return laws


def by_folder(config: Config) -> dict[str, list[str]]:
    """The studies of each output folder: "" for the rank paper, or a name that ends in a slash."""
    folders: dict[str, list[str]] = {}
    studies = config["studies"]
    for name, spec in studies.items():
        if spec is None or ("target" in spec and studies.get(spec.get("extends"), {}) is None):
            continue
        target = spec.get("target", f"studies/{name}")
        folders.setdefault("" if target == "rank_paper" else f"{target}/", []).append(name)
    return folders


def read_tables(study: str, config: Config, laws: Laws) -> list[Table]:
    with at(f"studies.{study}"):
        spec = {"replicates": config["replicates"]} | _inherited(study, config["studies"])
        spec.pop("target", None)
        spec.pop("extends", None)
        tables = tables_of(spec)
    found = []
    for name, keys in tables.items():
        with at(f"studies.{study}" + f".tables.{name}" * ("tables" in spec)):
            own = spec.get("tables", {}).get(name, {})
            shown = merged(*({k: x.get(k, {}) for k in ("labels", "figures")} for x in (spec, own)))
            if "label" in spec and "label" not in own and len(tables) > 1:
                keys["label"] += f"-{name}"
            found.append(_table(read_design(study, name, keys, laws), keys | shown, config))
    return found


def read_look(config: Config, keys: dict[str, Any]) -> tuple[Labels, dict[str, Any]]:
    """The labels and the look of figures, with a study's `keys` over the top-level ones."""
    look = merged(config.get("figures", {}), keys.get("figures", {}))
    labels = config.get("labels", {}) | keys.get("labels", {}) | look.pop("labels", {})
    if "style" in look:
        top = "studies" if "style" in keys.get("figures", {}) else "figures"
        look["style"] = str(config.path(top, look["style"]))
    if look:
        from rankgap.report.plots.style import Look

        Look(**look).check()
    own = tuple(key.removeprefix("method:") for key in sorted(ORIGINS) if key.startswith("method:"))
    named = keys.get("methods", ())
    return Labels(labels), look | ({"own_methods": own} if set(own) & set(named) else {})


def _inherited(study: str, studies: dict[str, Any]) -> dict[str, Any]:
    """The study's keys over its parent's, also where the parent sets them in a table."""
    spec, parent = studies[study], studies[study].get("extends")
    if parent is None:
        return spec
    if not studies.get(parent) or "extends" in studies[parent]:
        raise InputError(
            f"extends {parent!r}, which must be a study that exists and extends no other"
        )
    replaced = {"target", "label", *spec}
    for one, other in ALTERNATIVES:
        replaced |= other if spec.keys() & one else set()
        replaced |= one if spec.keys() & other else set()

    def rest(keys: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in keys.items() if key not in replaced}

    inherited = rest(studies[parent])
    if "tables" in inherited:
        inherited["tables"] = {name: rest(keys) for name, keys in inherited["tables"].items()}
    return inherited | spec


def sweeps_of(design: Design) -> list[str]:
    """The keys and the options that accuracy can be drawn against."""
    return list(dict.fromkeys([*design.swept, *(k for run, _ in design.runs for k in run.swept)]))


def _table(design: Design, keys: dict[str, Any], config: Config) -> Table:
    against = keys.get("against")
    against = [against] if isinstance(against, str) else against
    for key in set(against or ()) - set(sweeps_of(design)):
        swept = ", ".join(sweeps_of(design)) or "none"
        raise InputError(f"against names {key}, which is not swept; the swept keys are: {swept}")
    label = keys.get("label", f"tab:{design.study}-{design.name}")
    if not re.fullmatch(r"[\w:.\-/]+", label, re.ASCII):
        raise InputError(f"label is {label!r}; use letters, digits and any of : . - _")
    gap_table = design.has_theory and keys.get("gap_table", f"{design.name}_gaps")
    gap_figure = design.has_theory and keys.get("gap_figure", f"table_{design.name}_gaps")
    return Table(
        design,
        keys.get("caption", design.study),
        label,
        Labels(config.get("labels", {}) | keys["labels"]),
        *read_look(config, keys),
        against,
        str(gap_table) if gap_table else None,
        str(gap_figure) if gap_figure else None,
    )
