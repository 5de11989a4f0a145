"""Checks on the values of arguments and options."""

from numbers import Real
from typing import Any

from rankgap.errors import InputError


def check_share(name: str, value: object, *, below: float = 1.0) -> None:
    """Refuse anything but a number strictly between 0 and `below`."""
    if not (isinstance(value, Real) and 0 < float(value) < below):
        raise InputError(f"{name} is {value!r}; give a number above 0 and below {below:g}")


def whole_number(name: str, value: Any, least: int) -> int:
    """`value` as an int, or an error that names it."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 or value < least:
        raise InputError(f"{name} is {value!r}; give a whole number of at least {least}")
    return int(value)  # type: ignore[call-overload]


def one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse anything but one of the `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; choose from: {', '.join(choices)}")
