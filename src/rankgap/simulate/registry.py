"""The `generator` decorator, and what every data generator gets from being registered."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rankgap.core.arrays import Array
from rankgap.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

SHAPE = ("n", "p", "r0")


@dataclass(frozen=True)
class Generator:
    """A registered model. Calling it draws one checked n x p data set."""

    name: str
    function: Callable[..., Any]
    check: Callable[..., None] | None = None

    @cached_property
    def keys(self) -> dict[str, inspect.Parameter]:
        """Its keyword arguments, apart from n, p and r0."""
        _, *named = inspect.signature(self.function).parameters.values()
        variadic = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)
        return {k.name: k for k in named if k.name not in SHAPE and k.kind not in variadic}

    def check_keys(self, given: Iterable[str]) -> None:
        given = list(given)
        for key in given:
            if key not in self.keys:
                known = ", ".join(self.keys) or "none"
                raise InputError(
                    f"{key} does not apply to model {self.name}; its own keys are: {known}"
                )
        for key, parameter in self.keys.items():
            if parameter.default is parameter.empty and key not in given:
                raise InputError(f"model {self.name} has no default for {key}; give it a value")

    def __call__(self, rng: np.random.Generator, *, n: int, p: int, r0: int, **keys: Any) -> Array:
        drawn = self.function(rng, n=n, p=p, r0=r0, **keys)
        rows = np.asarray(drawn)
        if rows.shape != (n, p) or rows.dtype.kind not in "biuf":
            found = f"{rows.dtype} of shape {rows.shape}" if rows.ndim else type(drawn).__name__
            raise InputError(
                f"generator {self.name} returned {found}; it must return numbers of shape {n, p}"
            )
        if np.isinf(rows).any():
            raise InputError(f"generator {self.name} returned infinite cells; use NaN for missing")
        return rows.astype(float, copy=False)


GENERATORS: dict[str, Generator] = {}


def generator(
    name: str, *, check: Callable[..., None] | None = None
) -> Callable[[Function], Function]:
    """Register ``function(rng, *, n, p, r0, **keys)`` as a model that studies can draw from.

    The function returns an n x p array with r0 factors, and NaN in any missing cell. It must take
    all its randomness from `rng`. Its other keyword arguments become keys of a study.

    Parameters
    ----------
    name : str
        What a study gives as its ``model``: lower-case letters, digits and underscores.
    check : callable, optional
        Called before any draw with n, p, r0 and every key, by name. It raises `InputError` for
        values that the model cannot take.

    Returns
    -------
    callable
        A decorator that registers the function and returns it unchanged.

    Examples
    --------
    >>> import rankgap
    >>> @rankgap.generator("plain_factors")
    ... def plain_factors(rng, *, n, p, r0, strength=1.0):
    ...     signal = rng.standard_normal((n, r0)) @ rng.standard_normal((r0, p))
    ...     return strength * signal + rng.standard_normal((n, p))
    """
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]*", name)):
        raise InputError('name a generator in lower-case letters, digits and _: @generator("mine")')

    def register(function: Function) -> Function:
        if name in GENERATORS and GENERATORS[name].function.__module__ != function.__module__:
            raise InputError(f"a generator named {name!r} exists already; choose another name")
        try:
            inspect.signature(function).bind_partial(None, n=0, p=0, r0=0)
        except TypeError:
            raise InputError(f"generator {name} must take (rng, *, n, p, r0, ...)") from None
        GENERATORS[name] = Generator(name, function, check)
        return function

    return register


def find_generator(name: str) -> Generator:
    """The generator of that name."""
    if not isinstance(name, str) or name not in GENERATORS:
        raise InputError(f"unknown model {name!r}; choose from: {', '.join(sorted(GENERATORS))}")
    return GENERATORS[name]
