"""Reading config files as their authors meant them.

Snakemake reads YAML 1.1, in which a repeated key wins silently, 0100 is 64, and `no` is false.
"""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from rankgap.errors import InputError

# The values of these keys are names or text, whatever they look like.
TEXT = {"name", "path", "extends", "methods", "model", "baseline", "against", "caption", "label"}
TEXT |= {"drop", "columns", "covariates", "sheet", "layer", "sep"}
STR, INT, FLOAT, NULL, MERGE = (
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "null", "merge")
)
NUMBERS = {INT: r"[-+]?\d[\d_]*", FLOAT: r"[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?"}


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def resolve(self, kind: type, value: str, implicit: Any) -> str:
        """Numbers are decimal, and there are no dates or times."""
        if kind is yaml.ScalarNode and implicit[0]:
            for tag, pattern in NUMBERS.items():
                if re.fullmatch(pattern, value):
                    return tag
        tag = super().resolve(kind, value, implicit)
        return STR if tag.endswith("timestamp") or (tag in NUMBERS and ":" in value) else tag

    def construct_whole(self, node: yaml.ScalarNode) -> int:
        decimal = re.fullmatch(NUMBERS[INT], node.value)
        return int(node.value.replace("_", "")) if decimal else self.construct_yaml_int(node)


_Loader.add_constructor(INT, _Loader.construct_whole)


def read_config(path: Path) -> dict[str, Any]:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        return json.loads(text, object_pairs_hook=_unique)
    loader = _Loader(text)
    try:
        if (root := loader.get_single_node()) is None:
            return {}
        _mend(root, (), set())
        return loader.construct_document(root)
    except yaml.YAMLError as error:
        raise InputError(" ".join(str(error).split())) from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    for key in {key for key in keys if keys.count(key) > 1}:
        raise InputError(f"the key {key} is given twice; merge the two, or rename one")
    return dict(pairs)


def _mend(node: yaml.Node, path: tuple[str, ...], seen: set[int]) -> None:
    """Refuse repeated keys, and keep keys and names as they were typed."""
    if isinstance(node, yaml.ScalarNode):
        named = path[-1:] != () and path[-1] in TEXT and "options" not in path
        if node.tag != NULL and (named or path[-2:-1] == ("labels",)):
            node.tag = STR
    elif id(node) not in seen:
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                _mend(item, path, seen)
            return
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(
                    f"the key {'.'.join((*path, name))} is given twice, on lines {lines[name]} "
                    f"and {line}; merge the two, or rename one"
                )
            if key.tag != MERGE:
                lines[name], key.tag = line, STR
            _mend(value, path if key.tag == MERGE else (*path, name), seen)


def merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Each layer over those before it: mappings merge, and anything else replaces."""
    whole: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            below = whole.get(key)
            both = isinstance(below, dict) and isinstance(value, dict)
            whole[key] = merged(below, value) if both else value  # type: ignore[arg-type]
    return whole
