"""Sharing the blocks of a pass among the threads that BLAS is allowed.

BLAS's own threads would leave everything but the products to one core. NumPy's `@` lets other
threads run meanwhile and SciPy's BLAS does not, so tasks use the first.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
NARROW = 512  # up to this shorter side, threads gain more from a block each than within BLAS
MOST_THREADS = 8  # each holds a few blocks, and more would only wait for memory

_taking = Lock()
_taken: ContextVar[int] = ContextVar("threads", default=1)
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def own_threads() -> Iterator[None]:
    """Within this, BLAS keeps to one thread and `in_order` has its others.

    BLAS's limit is the whole process's, so only the first caller changes it and puts it back.
    """
    if not _taking.acquire(blocking=False):
        yield
        return
    try:
        allowed = [library.num_threads for library in _blas().lib_controllers] or [1]
        token = _taken.set(min(*allowed, MOST_THREADS))
        try:
            with _blas().limit(limits=1) if max(allowed) > 1 else nullcontext():
                yield
        finally:
            _taken.reset(token)
    finally:
        _taking.release()


@contextmanager
def kept_pool() -> Iterator[ThreadPoolExecutor]:
    """Within this, passes share one pool: a new thread takes milliseconds to find an idle core."""
    if pool := _pool.get():
        yield pool
        return
    with ThreadPoolExecutor(MOST_THREADS) as pool:
        token = _pool.set(pool)
        try:
            yield pool
        finally:
            _pool.reset(token)


def threads_for(side: int) -> AbstractContextManager[None]:
    """For work on a matrix with this shorter side.

    LAPACK gains nothing from threads on a narrow one, and once woken they spin beside ours.
    """
    return own_threads() if side <= NARROW else nullcontext()


def in_order(
    task: Callable[[Item], Result], items: Sequence[Item], take: Callable[[Item, Result], object]
) -> None:
    """Hand each item's result to `take`. The order keeps sums the same on any number of threads.

    Threads take the results themselves, since waking another for it costs as much as a light task.
    """
    waiting, turns, taking = deque(enumerate(items)), deque(range(len(items))), Lock()
    ready: dict[int, Result] = {}

    def work() -> None:
        try:
            while True:
                with taking:
                    while turns and turns[0] in ready:
                        take(items[turns[0]], ready.pop(turns.popleft()))
                    if not waiting:
                        return
                    place, item = waiting.popleft()
                ready[place] = task(item)
        finally:
            with taking:
                waiting.clear()  # after an error or an interrupt, the other threads stop too

    with own_threads():
        if (others := min(_taken.get(), len(items) // 2) - 1) < 1:
            return work()
        with kept_pool() as pool:
            helping = [pool.submit(copy_context().run, work) for _ in range(others)]
            try:
                work()
            finally:  # a pass within a pass may find the pool full, and must not wait for it
                helping = [future for future in helping if not future.cancel()]
                wait(helping)
        for future in helping:
            future.result()
