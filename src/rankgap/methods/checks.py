"""Checks on the values of estimators' options."""

from numbers import Integral, Real

from rankgap.errors import InputError


def check_share(name: str, value: object, *, below: float = 1.0) -> None:
    """Refuse anything but a number strictly between 0 and `below`."""
    if not (isinstance(value, Real) and 0 < float(value) < below):
        raise InputError(f"{name} is {value!r}; give a number above 0 and below {below:g}")


def check_count(name: str, value: object) -> None:
    """Refuse anything but a positive whole number."""
    if isinstance(value, bool) or not (isinstance(value, Integral) and int(value) > 0):
        raise InputError(f"{name} is {value!r}; give a whole number of at least 1")
