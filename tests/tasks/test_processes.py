import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from threading import Event

import psutil
import pytest

from csdt.tasks import processes
from csdt.tasks.processes import jobs_at_once, run_where_idle, spare_processes
from csdt_lib.errors import InputError, require_columns


@contextmanager
def busy_here():
    """Then a job must go to the one spare process."""
    began, may_end = Event(), Event()
    with ThreadPoolExecutor() as threads:
        threads.submit(copy_context().run, run_where_idle, lambda: (began.set(), may_end.wait()))
        began.wait()
        try:
            yield
        finally:
            may_end.set()


def spares_of(parent):
    return [each for each in parent.children() if "csdt.tasks.spare_process" in each.cmdline()]


def test_a_job_runs_here_unless_this_process_is_busy(tmp_path):
    note = partial(run_where_idle, exec, "import os; print(1); (to / str(os.getpid())).touch()")
    with spare_processes(1, "json"):
        assert jobs_at_once() == 2
        note({"to": tmp_path})
        with busy_here():
            note({"to": tmp_path})
        (spare,) = spares_of(psutil.Process())
    assert {int(path.name) for path in tmp_path.iterdir()} == {os.getpid(), spare.pid}
    assert not spare.is_running()
    assert jobs_at_once() == 1


def test_a_quick_block_starts_no_process(monkeypatch):
    monkeypatch.setattr(processes, "DELAY", 60)
    with spare_processes(3, "json"):
        assert not spares_of(psutil.Process())


def test_an_error_comes_back_as_it_was_raised_and_the_process_goes_on():
    with spare_processes(1, "json"), busy_here():
        for _ in range(2):
            with pytest.raises(InputError) as caught:
                run_where_idle(require_columns, ["b"], ["a"], "the test")
            assert str(caught.value) == "The table has no column 'b', named by the test."


def test_after_a_process_is_killed_the_next_try_runs_here():
    done = []
    with spare_processes(1, "json"):
        with busy_here(), pytest.raises(ChildProcessError, match="killed"):
            run_where_idle(signal.raise_signal, signal.SIGKILL)
        for number in range(2):
            run_where_idle(done.append, number)
    assert done == [0, 1]


def test_a_process_that_cannot_start_is_not_missed():
    done = []
    with spare_processes(1, "no_such_module"):
        for number in range(10):
            time.sleep(processes.DELAY / 4)
            run_where_idle(done.append, number)
    assert done == list(range(10))


ORPHANING = """
import contextvars, threading, time
from csdt.tasks.processes import run_where_idle, spare_processes

with spare_processes(1, "json"):
    threading.Thread(target=contextvars.copy_context().run, args=[run_where_idle, input]).start()
    time.sleep(0.1)
    run_where_idle(time.sleep, 0)
    print(flush=True)
    run_where_idle(time.sleep, 60)
"""


def test_a_killed_parent_leaves_no_process():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ORPHANING], **pipes) as parent:
        parent.stdout.readline()
        (spare,) = spares_of(psutil.Process(parent.pid))
        parent.kill()
    deadline = time.monotonic() + 20
    while psutil.pid_exists(spare.pid) and spare.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.02)
