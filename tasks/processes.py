"""Spare processes for stages that run side by side. Python's lock would make threads take turns.

multiprocessing would run the user's script again in each, and leave them behind after a kill.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread, Timer
from typing import IO, Any, Self, cast

from csdt.tasks.garbage import import_quickly
from csdt_lib.engine.threads import is_unwanted, stop_if_unwanted

DELAY = 0.3  # seconds. A run that is cached, or quick, is over before a process could help
Job = Callable[[], None]


class Processes:
    """Within the block, jobs wait for one of `count` spare processes, which first import `module`.

    Each process does one job at a time. So does this one, once it is told to `join_in`.
    """

    def __init__(self, count: int, module: str) -> None:
        self._idle, self._ended = SimpleQueue[Callable[[Job], None]](), Event()
        self._spares: list[subprocess.Popen[bytes]] = []
        self._thread = ThreadPoolExecutor(1)
        self._starter = Timer(DELAY, self._start, [count, module])

    def __enter__(self) -> Self:
        self._tokens = _current.set(self), is_unwanted.set(self._ended)
        self._starter.start()
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._tokens[0])
        is_unwanted.reset(self._tokens[1])
        self._ended.set()
        self._starter.cancel()
        self._starter.join()
        for process in self._spares:
            with suppress(OSError), process:
                process.kill()
        self.join_in()  # so that jobs still waiting find out
        self._thread.shutdown(wait=False)

    def join_in(self) -> None:
        self._idle.put(self._do_here)

    def run(self, job: Job) -> None:
        """If its process is killed, a task's next try takes another."""
        do, is_alive = self._idle.get(), True
        try:
            stop_if_unwanted()
            do(job)
        except ChildProcessError:
            is_alive = False
            stop_if_unwanted()
            raise
        finally:
            if is_alive:
                self._idle.put(do)

    def _do_here(self, job: Job) -> None:
        """Always on the same thread, as allocators keep what each thread has freed for itself."""
        self._thread.submit(copy_context().run, job).result()
        gc.collect()

    def _start(self, count: int, module: str) -> None:
        for _ in range(count):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "csdt.tasks.spare_process"],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                process_group=0,  # out of reach of Ctrl-C
            )
            self._spares.append(process)
            Thread(target=self._enlist, args=[partial(_do_in, process), module]).start()

    def _enlist(self, do: Callable[[Job], None], module: str) -> None:
        """No job waits for a process to start, and one that cannot start is not missed."""
        with suppress(Exception):
            do(partial(import_quickly, [module]))
            self._idle.put(do)


_current: ContextVar[Processes | None] = ContextVar("processes", default=None)


def run_where_idle(function: Callable[..., None], *args: Any) -> None:
    """Outside a block of `Processes`, as on a Dask worker, that is here and now."""
    processes, job = _current.get(), partial(function, *args)
    return processes.run(job) if processes else job()


def _do_in(process: subprocess.Popen[bytes], job: Job) -> None:
    jobs, answers = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))
    sent = pickle.dumps(job)
    try:
        jobs.write(sent)
        jobs.flush()
        error = pickle.load(answers)
    except (EOFError, BrokenPipeError, ValueError) as ending:  # the last, from a closed pipe
        raise ChildProcessError("A process was killed, perhaps for lack of memory.") from ending
    if error:
        raise error
