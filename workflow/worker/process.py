"""A worker process: it starts once, and then runs one script after another."""

import gc
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

from .fingerprints import Snapshot
from .loads import Loads

LOADS = Loads()

_used: dict[str, tuple[str, Snapshot]] = {}
_before_rename: list[Callable[[], None]] = []


def start(parent: int, own_files: Sequence[tuple[Path, Sequence[Path]]]) -> None:
    """Watch from the library's first import, and load the user's files."""
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    # Imports and figures make many lasting objects, so full collections are made rare.
    gc.set_threshold(700, 10, 200)
    LOADS.watch()
    sys.addaudithook(_on_rename)
    from . import own_code

    with _logging_to(Path(os.devnull)):  # Snakemake has shown what they print
        for file in own_files:
            own_code.load(own_code.OwnFile(*file))
    for key, entry in own_code.registered().items():
        home = own_code.home_of(key)
        snapshot = own_code.snapshot_of(key, LOADS.snapshot(str(home)))
        folder = home.parent if key in own_code.ORIGINS else None
        noted = _noting(entry.function, key, (str(home), snapshot), folder)
        own_code.REGISTRIES[key.partition(":")[0]][entry.name] = replace(entry, function=noted)


def _noting(
    function: Callable[..., Any], key: str, use: tuple[str, Snapshot], folder: Path | None
) -> Callable[..., Any]:
    from .own_code import beside

    @wraps(function)
    def noted(*args: Any, **keywords: Any) -> Any:
        _used[key] = use
        with LOADS.inside(), beside(folder) if folder else nullcontext():
            return function(*args, **keywords)

    return noted


def call(stamp: str, log: str, script: Callable[[], object]) -> str | None:
    """Run a `functools.partial`, and record beside the stamp what it loaded.

    What it prints goes to the log. If it fails, so does the traceback, and the cause is returned.
    """
    from rankgap.errors import InputError

    file = str(sys.modules[script.func.__module__].__file__)  # type: ignore[attr-defined]
    _used.clear()
    LOADS.begin_job()
    # An output that outlived a kill without its record would pass for current after any edit.
    _before_rename.append(lambda: _record(stamp, file))
    with _logging_to(Path(log)):
        try:
            script()
            _before_rename.pop()()
        except InputError as error:
            return str(error)
        except BaseException as error:  # sys.exit() in an estimator must fail its job, too
            traceback.print_exc()
            return f"{type(error).__name__}: {error}"
    return None


def _on_rename(event: str, args: tuple[Any, ...]) -> None:
    if event == "os.rename" and _before_rename and str(args[0]).endswith(".partial"):
        record = _before_rename.pop()
        record()
        _before_rename.append(record)


def _record(stamp: str, script: str) -> None:
    LOADS.forget_scratch()
    loaded = LOADS.reached(script, [home for home, _ in _used.values()])
    with LOADS.paused():
        write_record(stamp, loaded | {key: snapshot for key, (_, snapshot) in _used.items()})


def write_record(stamp: str, loaded: dict[str, Snapshot]) -> None:
    """Named by its content, so that jobs on many machines need no lock, and equal ones share it."""
    from rankgap.core.files import write_text
    from rankgap.core.streams import digest

    record = {key: [loaded[key].exact, loaded[key].meaning] for key in sorted(loaded)}
    if not (path := Path(f"{stamp}.{digest(record)}.json")).exists():
        write_text(path, json.dumps(record, indent=0))


@contextmanager
def _logging_to(log: Path) -> Iterator[None]:
    """By file descriptor, which also catches the programs that an estimator starts."""
    saved = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
    with log.open("wb") as file:
        for stream in saved:
            os.dup2(file.fileno(), stream.fileno())
    try:
        yield
    finally:
        for stream, copy in saved.items():
            stream.flush()
            os.dup2(copy, stream.fileno())
            os.close(copy)


def _end_with(parent: int) -> None:
    """Stop when Snakemake is killed, so that no orphan writes into a later run."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
