"""Spare processes for stages that run side by side. Python's lock would make threads take turns.

multiprocessing would run the user's script again in each, and leave them behind after a kill.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from threading import Thread, Timer
from typing import IO, Any, cast

from csdt.tasks.importing import import_quickly

DELAY = 0.3  # seconds. A run that is cached, or quick, is over before a process could help
Job = Callable[[], None]


class _Pool:
    """This process and some others, each of which does one job at a time."""

    def __init__(self, count: int, module: str) -> None:
        self.size, self._is_closed = count + 1, False
        self._idle = SimpleQueue[Callable[[Job], None]]()
        self._idle.put(lambda job: job())
        self._processes: list[subprocess.Popen[bytes]] = []
        self._starter = Timer(DELAY, self._start, [module])
        self._starter.start()

    def run(self, job: Job) -> None:
        """If its process is killed, a task's next try takes another."""
        do, is_alive = self._idle.get(), True
        try:
            self._refuse_if_closed()
            do(job)
        except ChildProcessError:
            is_alive = False
            self._refuse_if_closed()
            raise
        finally:
            if is_alive:
                self._idle.put(do)

    def close(self) -> None:
        self._is_closed = True
        self._starter.cancel()
        self._starter.join()
        for process in self._processes:
            with suppress(OSError), process:
                process.kill()

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise RuntimeError("The flow has ended.")

    def _start(self, module: str) -> None:
        for _ in range(self.size - 1):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "csdt.tasks.spare_process"],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # out of reach of Ctrl-C
            )
            self._processes.append(process)
            Thread(target=self._enlist, args=[partial(_do_in, process), module]).start()

    def _enlist(self, do: Callable[[Job], None], module: str) -> None:
        """No job waits for a process to start, and one that cannot start is not missed."""
        with suppress(Exception):
            do(partial(import_quickly, [module]))
            self._idle.put(do)


_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)


@contextmanager
def spare_processes(count: int, module: str) -> Iterator[None]:
    """Within the block, `run_where_idle` may use so many more, which import `module` meanwhile."""
    pool = _Pool(count, module)
    token = _pool.set(pool)
    try:
        yield
    finally:
        _pool.reset(token)
        pool.close()


def jobs_at_once() -> int:
    pool = _pool.get()
    return pool.size if pool else 1


def run_where_idle(function: Callable[..., None], *args: Any) -> None:
    pool, job = _pool.get(), partial(function, *args)
    return pool.run(job) if pool else job()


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
