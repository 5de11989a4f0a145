"""Telling whoever listens how far a pass over stored data has come."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str], object]
BAR = 20  # characters

_listening: ContextVar[tuple[Listener, Iterator[int]] | None] = ContextVar("to", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    """Within this, each pass is numbered and reported to `listener` as a line with a bar."""
    token = _listening.set((listener, count(1)))
    try:
        yield
    finally:
        _listening.reset(token)


def tracked(items: Sequence[Item]) -> Iterator[Item]:
    """The items of one pass."""
    if (listening := _listening.get()) is None:
        yield from items
        return
    listener, number, shown = listening[0], next(listening[1]), None
    for done, item in enumerate(items):
        if shown != (shown := BAR * done // len(items)):
            listener(f"pass {number} over the data |{'#' * shown:<{BAR}}|")
        yield item
