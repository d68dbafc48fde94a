"""Threads for kernels. Work is cut up by the data alone, so results never depend on `n_jobs`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from threading import Event
from typing import Generic, Self, TypeVar

import numba

from csdt_lib.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

is_unwanted: ContextVar[Event | None] = ContextVar("is_unwanted", default=None)
"""Ctrl-C reaches the main thread only. A fit on another stops soon after this event is set."""


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core, and -2 all but one, as in scikit-learn."""
    cores = int(numba.config.NUMBA_NUM_THREADS)
    if n_jobs is None:
        return cores
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def stop_if_unwanted() -> None:
    if (event := is_unwanted.get()) and event.is_set():
        raise CancelledError("The run ended first.")


class Workers:
    """A pool that lasts for one fit. The calling thread works too, which saves a wake-up."""

    def __init__(self, n_jobs: int | None) -> None:
        self.count = thread_count(n_jobs)
        self._pool = ThreadPoolExecutor(self.count - 1) if self.count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        stop_if_unwanted()
        tasks = list(enumerate(items))
        if not self._pool or len(tasks) == 1:
            return [function(item) for _, item in tasks]
        queue = iter(tasks)
        results: dict[int, Result] = {}

        def drain() -> None:
            try:
                for position, item in queue:
                    results[position] = function(item)
            finally:
                for _ in queue:  # after an error or Ctrl-C, the other threads stop too
                    pass

        others = [self._pool.submit(drain) for _ in range(min(self.count, len(tasks)) - 1)]
        drain()
        for other in others:
            other.result()
        return [results[position] for position, _ in tasks]


SERIAL = Workers(1)


class Borrowed(Generic[Item]):
    """Working memory for threads. One more is made whenever all are in use."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make, self._idle = make, list[Item]()

    @contextmanager
    def one(self) -> Iterator[Item]:
        try:
            item = self._idle.pop()
        except IndexError:
            item = self._make()
        yield item
        self._idle.append(item)


def blocks(n_rows: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
