"""Progress on standard error, and results on standard output."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any

from rankgap.core.progress import reporting


@contextmanager
def spinner(first: str = "reading") -> Iterator[Callable[[str], object]]:
    """A spinner with the current step, when standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console

    with Console(stderr=True).status(first) as status, reporting(status.update):
        yield status.update


def show(result: Any) -> None:
    """Characters that the output's encoding lacks, as in a column's name, are escaped."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if isinstance(result, dict | list):
        print(json.dumps(result, indent=2, allow_nan=False))
    elif isinstance(result, str):
        print(result)
    elif sys.stdout.isatty():
        from rich.console import Console

        Console().print(result)
    else:
        print(result.text())
