import os
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from threading import Event

import psutil
import pytest

from csdt.tasks import processes
from csdt.tasks.processes import Processes, run_where_idle
from csdt_lib.engine.threads import SERIAL
from csdt_lib.errors import InputError, require_columns


def spares_of(parent):
    return [each for each in parent.children() if "csdt.tasks.spare_process" in each.cmdline()]


def test_a_job_runs_in_a_spare_process_which_ends_with_the_block(tmp_path):
    note = partial(run_where_idle, exec, "import os; print(1); (to / str(os.getpid())).touch()")
    with Processes(1, "json"):
        note({"to": tmp_path})
        (spare,) = spares_of(psutil.Process())
    note({"to": tmp_path})
    assert {int(path.name) for path in tmp_path.iterdir()} == {os.getpid(), spare.pid}
    assert not spare.is_running()


def test_jobs_that_wait_or_run_elsewhere_stop_when_the_block_ends():
    with ThreadPoolExecutor() as threads, Processes(1, "json"):
        run_where_idle(time.sleep, 0)
        jobs = [threads.submit(copy_context().run, run_where_idle, time.sleep, 600) for _ in "abc"]
        time.sleep(0.1)
    assert [type(job.exception()) for job in jobs] == [CancelledError] * 3


def test_a_fit_in_this_process_stops_when_the_block_ends():
    began = Event()

    def fit():
        for _ in range(2000):
            SERIAL.map(time.sleep, [0.01])
            began.set()

    with ThreadPoolExecutor() as threads, Processes(0, "json") as pool:
        pool.join_in()
        job = threads.submit(copy_context().run, run_where_idle, fit)
        began.wait()
    assert isinstance(job.exception(), CancelledError)
    assert SERIAL.map(str, [1]) == ["1"]


def test_a_quick_block_starts_no_process(monkeypatch):
    monkeypatch.setattr(processes, "DELAY", 3600)  # which leaving the block must not wait for
    with Processes(3, "json"):
        time.sleep(0.2)
        assert not spares_of(psutil.Process())


def test_an_error_comes_back_as_it_was_raised_and_the_process_goes_on():
    with Processes(1, "json"):
        for _ in range(2):
            with pytest.raises(InputError) as caught:
                run_where_idle(require_columns, ["b"], ["a"], "the test")
            assert str(caught.value) == "The table has no column 'b', named by the test."


def test_after_a_process_is_killed_the_next_try_runs_here():
    done = []
    with Processes(1, "json") as pool:
        with pytest.raises(ChildProcessError, match="killed"):
            run_where_idle(signal.raise_signal, signal.SIGKILL)
        pool.join_in()
        for number in range(2):
            run_where_idle(done.append, number)
    assert done == [0, 1]


def test_a_process_that_cannot_start_is_not_missed():
    done = []
    with Processes(1, "no_such_module") as pool:
        pool.join_in()
        for number in range(10):
            time.sleep(processes.DELAY / 4)
            run_where_idle(done.append, number)
    assert done == list(range(10))


ORPHANING = """
import time
from csdt.tasks.processes import Processes, run_where_idle

with Processes(1, "json"):
    run_where_idle(time.sleep, 0)
    print(flush=True)
    run_where_idle(time.sleep, 60)
"""


def test_a_killed_parent_leaves_no_process():
    with subprocess.Popen([sys.executable, "-c", ORPHANING], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (spare,) = spares_of(psutil.Process(parent.pid))
        parent.kill()
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while spare.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)
