"""Watching what the code in this process imports and opens.

The process outlives its jobs, and a module or a cached file is loaded only once. So this keeps a
graph of which source file loaded what, and a job depends on all that its code can reach there.
This module must not import the library, whose imports are yet to be watched.
"""

import builtins
import importlib
import importlib.util
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from .fingerprints import LIBRARY, WORKFLOW, Snapshot, of_file, of_package, portable

OURS = (f"{LIBRARY}/", f"{WORKFLOW}/")
WATCHERS = f"{WORKFLOW}/worker/"
STANDARD = tuple(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "platstdlib"))
WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
# The pipeline imports only the type of auto's answer, and runs it through the registry.
TYPE_ONLY = (f"{LIBRARY}/pipeline/", f"{LIBRARY}/methods/auto.py")


@cache
def _absolute(file: str) -> str:
    return file if file.startswith("<") else os.path.abspath(file)  # noqa: PTH100


@cache
def _package(path: str) -> str | None:
    """The installed package that a file belongs to."""
    parts = Path(path).parts
    found = [i for i, part in enumerate(parts) if part in ("site-packages", "dist-packages")]
    return str(Path(*parts[: found[-1] + 2])) if found else None


@cache
def _owner(path: str) -> str:
    """ "ours" for the library and the workflow, "user", or "other"."""
    if path.startswith(OURS):
        return "other" if path.startswith(WATCHERS) else "ours"
    system = path.startswith(("<", "/proc/", "/sys/", *STANDARD))
    return "other" if system or _package(path) else "user"


def _callers(frame: FrameType | None) -> Iterator[tuple[str, str]]:
    """The files and functions on the stack that are ours or the user's, innermost first."""
    while frame is not None:
        file, function = _absolute(frame.f_code.co_filename), frame.f_code.co_name
        # A package that loads its names on first use does so for whoever asked.
        if _owner(file) != "other" and not (function == "__getattr__" and _owner(file) == "ours"):
            yield file, function
        frame = frame.f_back


class Loads:
    """The graph. Its nodes are absolute paths of files, and of installed packages."""

    def __init__(self) -> None:
        self._edges: dict[tuple[str, bool], set[str]] = defaultdict(set)
        self._snapshots: dict[str, Snapshot] = {}
        self._written: set[str] = set()
        self._read: set[str] = set()
        self._caches: set[Any] = set()
        self._statements: set[tuple[Any, ...]] = set()
        self._inside = self._busy = False

    def watch(self) -> None:
        """Start watching, for the life of the process."""
        import_statement, import_module = builtins.__import__, importlib.import_module

        def statement(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            module = import_statement(name, globals, locals, fromlist, level)
            file = _absolute(sys._getframe(1).f_code.co_filename)
            if _owner(file) != "other":
                full = module.__name__ if fromlist or level else name
                names = (full, *(f"{full}.{part}" for part in fromlist or ()))
                if (key := (file, self._inside, *names)) not in self._statements:
                    self._statements.add(key)
                    self._note_modules(file, names)
            return module

        def by_name(name: str, package: str | None = None) -> Any:
            module = import_module(name, package)
            frame = sys._getframe(1)
            if _owner(_absolute(frame.f_code.co_filename)) != "other" and (by := _loader(frame)):
                self._note_modules(by, [module.__name__])
            return module

        builtins.__import__, importlib.import_module = statement, by_name
        sys.addaudithook(self._audit)

    def begin_job(self) -> None:
        self._read.clear()
        for function in self._caches:
            function.cache_clear()

    @contextmanager
    def inside(self) -> Iterator[None]:
        """While a method or a generator runs. What it loads counts only for jobs that run one."""
        outer, self._inside = self._inside, True
        try:
            yield
        finally:
            self._inside = outer

    def snapshot(self, path: str) -> Snapshot:
        """As it was when this process first loaded it, which is what its results rest on."""
        if path not in self._snapshots:
            with self.paused():
                self._snapshots[path] = (of_package if _is_package(path) else of_file)(Path(path))
        return self._snapshots[path]

    @contextmanager
    def paused(self) -> Iterator[None]:
        outer, self._busy = self._busy, True
        try:
            yield
        finally:
            self._busy = outer

    def reached(self, script: str, homes: Iterable[str]) -> dict[str, Snapshot]:
        """What a script loads, and what the files of the functions that it ran load in turn."""
        found = {script} | self._read | self._closure([script], [False])
        found |= self._closure(homes, [False, True])
        return {
            f"{'package' if _is_package(path) else 'file'}:{portable(path)}": self.snapshot(path)
            for path in found
        }

    def forget_scratch(self) -> None:
        """Drop the user's files that have been deleted since they were read."""
        for path, snapshot in list(self._snapshots.items()):
            read = _owner(path) == "user" and not snapshot.source and snapshot.rest != "absent"
            if read and not Path(path).exists():
                del self._snapshots[path]
                for targets in self._edges.values():
                    targets.discard(path)

    def _closure(self, roots: Iterable[str], kinds: list[bool]) -> set[str]:
        found: set[str] = set()
        pending = list(roots)
        while pending:
            file = pending.pop()
            new = set().union(*(self._edges.get((file, kind), ()) for kind in kinds)) - found
            found |= new
            pending += new
        return found

    def _note(self, by: str, path: str) -> None:
        if path != by and not (by.startswith(TYPE_ONLY[0]) and path == TYPE_ONLY[1]):
            self.snapshot(path)
            self._edges[by, self._inside].add(path)

    def _note_modules(self, by: str, names: Iterable[str]) -> None:
        for name in names:
            while name:  # its packages run too
                file = getattr(sys.modules.get(name), "__file__", None)
                if file and _owner(path := _absolute(file)) != "other":
                    self._note(by, path)
                elif file and _owner(by) == "user" and (package := _package(path)):
                    self._note(by, package)
                name = name.rpartition(".")[0]

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if self._busy:
            return
        if event == "open":
            self._opened(args[0], writing=bool(args[2] & WRITING))
        elif event in ("sqlite3.connect", "ctypes.dlopen", "subprocess.Popen"):
            # A file that is named to another program is taken to be read by it.
            words = args[1] if event == "subprocess.Popen" else args[:1]
            for word in words if isinstance(words, list | tuple) else ():
                with suppress(TypeError):
                    if os.path.isfile(word):  # noqa: PTH113 (this one takes any text)
                        self._opened(word, writing=False)

    def _opened(self, name: Any, *, writing: bool) -> None:
        if isinstance(name, int):
            return
        path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100
        if "/__pycache__/" in path:
            if writing or not path.endswith(".pyc"):
                return
            path = f"{Path(path).parents[1]}/{Path(path).name.partition('.')[0]}.py"
        if writing:
            self._written.add(path)
        if path in self._written or _owner(path) == "other":
            return
        frame = sys._getframe()
        by = next((file for file, _ in _callers(frame) if _owner(file) == "user"), None)
        if path.endswith(".py"):
            self.snapshot(path)
            by = _loader(frame)
        elif _owner(path) == "ours" or (self._inside and not by):
            if caches := _caches(frame):
                # Emptied for each job, so that a job which needs the file is seen to read it.
                self._caches |= caches
                self._read.add(path)
                self.snapshot(path)
            else:
                by = _loader(frame)
        if by:  # with none, this is one of the job's own inputs
            self._note(by, path)


def _caches(frame: FrameType | None) -> set[Any]:
    """The library's functions on the stack whose results `functools` keeps."""
    found = set()
    while frame is not None:
        function = frame.f_globals.get(frame.f_code.co_name)
        if _owner(_absolute(frame.f_code.co_filename)) == "ours" and hasattr(
            function, "cache_clear"
        ):
            found.add(function)
        frame = frame.f_back
    return found


@cache
def _is_package(path: str) -> bool:
    return _owner(path) == "other" and path == _package(path)


def _loader(frame: FrameType) -> str | None:
    """The file that is loading something, unless a package is having its modules register."""
    file, function = next(_callers(frame), ("", ""))
    registering = file.startswith(OURS) and file.endswith("__init__.py") and function == "<module>"
    return None if registering or not file else file
