"""What a function's signature says about the values that a config may give it."""

import inspect
import math
import re
from numbers import Real
from typing import Any

import numpy as np

from rankgap.errors import InputError

_LISTS = r"\b(list|tuple|set|frozenset|sequence|iterable|collection|ndarray|\w*array|arraylike)\b"


def _annotation(parameter: inspect.Parameter) -> str:
    """As text, which is all that there is under `from __future__ import annotations`."""
    if parameter.annotation is parameter.empty:
        return type(parameter.default).__name__
    return re.sub(r"Literal\[.*?\]", "str", inspect.formatannotation(parameter.annotation))


def mentions(parameter: inspect.Parameter, kind: str) -> bool:
    """Whether its annotation, or without one its default's type, matches that pattern."""
    return bool(re.search(rf"\b{kind}\b", _annotation(parameter), re.IGNORECASE))


def takes_list(parameter: inspect.Parameter) -> bool:
    default = parameter.default
    return isinstance(default, list | tuple | np.ndarray | range) or mentions(parameter, _LISTS)


def as_declared(parameter: inspect.Parameter, value: Any) -> Any:
    """The value in the parameter's own type, so that 1 and 1.0 are the same setting."""
    if isinstance(value, list | tuple):
        items = [as_declared(parameter, item) for item in value]
        return tuple(items) if mentions(parameter, "tuple") else items
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    if mentions(parameter, "float"):
        return float(value)
    return int(float(value)) if mentions(parameter, "int") and value % 1 == 0 else value


def check_range(
    name: str, value: Any, low: float, below: float = math.inf, *, strict: bool = False
) -> None:
    """Refuse a number, or a tuple's member, outside [low, below). `strict` excludes `low`."""
    for item in value if isinstance(value, tuple) else [value]:
        number = isinstance(item, int | float) and not isinstance(item, bool)
        if not (number and low <= item < below) or (strict and item == low):
            upper = f" and below {below:g}" if below < math.inf else ""
            lower = f"above {low:g}" if strict else f"of at least {low:g}"
            raise InputError(f"{name} is {item!r}; give a number {lower}{upper}")


def check_pair(name: str, value: Any) -> None:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"{name} takes two numbers, not {value}")
