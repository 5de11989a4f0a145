"""Compiling a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """`njit` with these options. The machine code is kept on disk if any place is writable."""

    def compile_(function: Function) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # "no locator available": a read-only install without a home
            return njit(**options)(function)

    return compile_
