"""Imports and calls point one way."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np

import rankgap
from samples import factor_data

LAYERS = [
    "errors", "core", "theory", "io", "prepare", "factor", "likelihood", "auto", "methods",
    "pipeline", "simulate", "study", "train", "report", "api", "transformer", "__init__", "cli",
    "__main__",
]  # fmt: skip
ROOT = Path(rankgap.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def level(module):
    return LAYERS.index([*module.split("."), "__init__"][1])


def imported(path):
    """Every module that a file imports, also inside a function or only for its types."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


IMPORTS = {module: set(imported(path)) for module, path in MODULES.items()}
OWN = {module: names & MODULES.keys() for module, names in IMPORTS.items()}


def test_a_module_imports_from_no_higher_layer():
    pairs = [(module, name) for module, names in OWN.items() for name in names]
    assert len(pairs) > 300
    assert [(a, b) for a, b in pairs if level(b) > level(a)] == []


def test_there_is_no_import_cycle():
    assert set(TopologicalSorter(OWN).static_order()) == MODULES.keys()


def test_no_layer_calls_up():
    """Callbacks and registries would hide this from the imports. `Rows` runs the steps and tasks
    that it is given, and `Deferred` the one result that waits; neither knows what they do."""
    pairs = set()

    def watch(frame, event, _):
        if event == "call" and frame.f_back:
            names = tuple(own.f_globals.get("__name__", "") for own in (frame.f_back, frame))
            caller = frame.f_back.f_code.co_qualname.partition(".<locals>")[0]
            if set(names) <= MODULES.keys() and caller not in RUNNERS:
                pairs.add(names)

    holed = np.where(
        np.random.default_rng(0).random((120, 12)) < 0.05, np.nan, factor_data(120, 12)
    )
    study = {"size": [60, 12], "r0": 1, "lambda_r0": 6, "missing": 0.05, "replicates": 2}
    sys.setprofile(watch)
    try:
        repr(rankgap.estimate(holed, methods=["auto", "gic", "lrt"]))
        repr(rankgap.estimate(holed, methods=["gic"]))
        rankgap.lrt(holed), rankgap.fit(holed), rankgap.gaps(60, 12, spike=6, replicates=2)
        rankgap.run_study(study | {"draws": "matrices", "methods": ["auto", "gic"]})
    finally:
        sys.setprofile(None)
    assert len(pairs) > 100
    assert [(a, b) for a, b in pairs if level(b) > level(a)] == []


RUNNERS = {"Rows._block", "Rows.visit", "Deferred.get"}


def test_the_library_does_not_import_the_workflow():
    outside = {name.split(".")[0] for names in IMPORTS.values() for name in names}
    assert "numpy" in outside
    assert not outside & {"snakemake", "rankgap_workflow"}
