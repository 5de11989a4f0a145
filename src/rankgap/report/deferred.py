"""The one value that a result works out late.

When `methods` leaves out `auto`, the recommendation waits for its first use, so that asking for
other methods costs only those.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """The outcome of `work`, which is done once. Pickling does it, and keeps only the outcome."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work: Callable[[], Value] | None = work

    def get(self) -> Value:
        if (work := self._work) is not None:
            self._value, self._work = work(), None  # lets go of the data
        return self._value

    def __getstate__(self) -> dict[str, Any]:
        return {"_value": self.get(), "_work": None}
