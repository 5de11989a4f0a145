"""Prints reference.md, from the docstrings of the public names."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from numpydoc.docscrape import NumpyDocString

import rankgap
from rankgap.methods.registry import Method

HEAD = """# Reference

Every public name of `rankgap`. `make reference` writes this page from the docstrings, and the tests
run their examples.
"""
PUBLIC = sorted([*rankgap.__all__, "AutoPCA"], key=lambda name: (name[0].isupper(), name))


def markdown(lines: list[str], joint: str = "\n") -> str:
    text = re.sub(r"`([^`<]+?)\s*<(http[^>]+)>`_+", r"[\1](\2)", joint.join(lines))
    text = re.sub(r"(?m)^\.\. \[(\w+)\]", r"- [\1]", text)
    return re.sub(r"(\[\w+\])_", r"\1", text).replace("``", "`").strip()


def signature(name: str, thing: Any) -> str:
    own = inspect.signature(thing)
    bare = [key.replace(annotation=key.empty) for key in own.parameters.values()]
    return f"`rankgap.{name}{own.replace(parameters=bare, return_annotation=own.empty)}`"


def section(name: str) -> Iterator[str]:
    thing = getattr(rankgap, name)
    doc = NumpyDocString(inspect.getdoc(thing))
    if thing is rankgap.method:  # its keywords are the fields of a class that is not public
        doc["Parameters"][-1:] = NumpyDocString(inspect.getdoc(Method))["Attributes"]
    yield f"## {name}"
    if inspect.isfunction(thing) or doc["Parameters"]:
        yield signature(name, thing)
    yield from (markdown(doc[part]) for part in ("Summary", "Extended Summary") if doc[part])
    for part in ("Parameters", "Attributes", "Returns", "Raises"):
        rows = [
            (f"`{item.name}`" * bool(item.name), item.type, markdown(item.desc, " "))
            for item in doc[part]
        ]
        lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows]
        if lines:
            head = f"| {part.lower()} | type | meaning |\n|---|---|---|\n"
            yield head + "\n".join(f"| {line} |" for line in lines)
    if doc["Notes"]:
        yield markdown(doc["Notes"])
    yield "```pycon\n" + "\n".join(doc["Examples"]) + "\n```"
    if doc["References"]:
        yield markdown(doc["References"])


if __name__ == "__main__":
    contents = ", ".join(f"[{name}](#{name.lower()})" for name in PUBLIC)
    print("\n\n".join([HEAD.strip(), contents, *(part for x in PUBLIC for part in section(x))]))
