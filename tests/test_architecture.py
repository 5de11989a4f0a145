"""Imports point one way."""

import ast
from pathlib import Path

import rankgap

LAYERS = [
    "errors", "core", "theory", "io", "prepare", "factor", "likelihood", "auto", "methods",
    "pipeline", "simulate", "study", "train", "report", "api", "transformer", "cli", "__init__",
    "__main__",
]  # fmt: skip
LEVEL = {name: level for level, name in enumerate(LAYERS)}


def imports():
    root = Path(rankgap.__file__).parent
    for path in root.rglob("*.py"):
        own = path.relative_to(root).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from ((own, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((own, alias.name) for alias in node.names)


def test_a_module_imports_only_from_lower_layers():
    pairs = {(own, name.split(".")[1]) for own, name in imports() if name.startswith("rankgap.")}
    assert len(pairs) > 30
    assert [(a, b) for a, b in pairs if a != b and LEVEL[b] >= LEVEL[a]] == []


def test_the_library_does_not_import_snakemake():
    assert [own for own, name in imports() if name.startswith(("snakemake", "scripts"))] == []
