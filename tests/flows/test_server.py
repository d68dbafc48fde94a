"""Each test starts real processes, with a home of its own and none of the shared server."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import psutil
import pytest

from csdt.flows.server import ServerError, prefect_server

RUN_TASKS = """
from csdt.flows.server import prefect_server
with prefect_server():
    from prefect import flow, task
    step = task(lambda number: number, name="step")
    flow(lambda: [step(number) for number in range(60)], name="many")()
"""
WAIT = """
from csdt.flows.server import prefect_server
with prefect_server():
    print("ready", flush=True)
    input()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("user")


@pytest.fixture
def start(home):
    mine = ("PREFECT_", "CSDT_", "XDG_", "NO_PROXY")
    environment = {k: v for k, v in os.environ.items() if not k.upper().startswith(mine)}

    def start_script(script, **variables):
        return subprocess.Popen(
            [sys.executable, "-c", script],
            env=environment | {"HOME": str(home)} | variables,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    return start_script


@pytest.fixture
def trap():
    """A port of our own, to see whether anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


def address(listener):
    return f"127.0.0.1:{listener.getsockname()[1]}"


def test_two_first_runs_keep_every_record_and_heed_no_profile_or_proxy(start, home, trap):
    profiles = home / ".prefect" / "profiles.toml"
    profiles.parent.mkdir()
    profiles.write_text(
        f'active = "cloud"\n[profiles.cloud]\nPREFECT_API_URL = "http://{address(trap)}/api"\n'
    )
    proxies = {"http_proxy": f"http://{address(trap)}", "ALL_PROXY": f"socks5://{address(trap)}"}

    for run in [start(RUN_TASKS, **proxies), start(RUN_TASKS, **proxies)]:
        output, _ = run.communicate(timeout=180)
        assert run.returncode == 0, output.decode()

    (database,) = home.glob(".cache/csdt/*/prefect.db")
    with closing(sqlite3.connect(database)) as records:
        states = records.execute("select state_name, count(*) from task_run group by 1").fetchall()
    assert states == [("Completed", 120)]
    assert list(profiles.parent.iterdir()) == [profiles]
    with pytest.raises(BlockingIOError):
        trap.accept()


def test_the_server_listens_on_loopback_and_ends_with_a_killed_parent(start):
    with start(WAIT) as run:
        assert run.stdout.readline() == b"ready\n"
        (server,) = psutil.Process(run.pid).children(recursive=True)
        assert {connection.laddr.ip for connection in server.net_connections()} == {"127.0.0.1"}
        run.send_signal(signal.SIGKILL)
    _, alive = psutil.wait_procs([server], timeout=10)
    # Where nothing reaps orphans, as in a bare container, one that has ended stays a zombie.
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_server_that_fails_is_reported_in_a_sentence(server):
    from prefect.exceptions import PrefectHTTPStatusError

    failure = PrefectHTTPStatusError("", request=None, response=httpx.Response(500))
    with pytest.raises(ServerError, match=r"error 500\. Its disk may be full"), prefect_server():
        raise failure


def test_a_named_server_that_does_not_answer_is_reported(server, monkeypatch):
    with socket.socket() as deaf, monkeypatch.context() as environment:
        deaf.bind(("127.0.0.1", 0))
        environment.setenv("PREFECT_API_URL", f"http://me:secret@{address(deaf)}/api")
        with pytest.raises(ServerError, match=f"=http://{address(deaf)}/api"), prefect_server():
            pass
    with prefect_server():  # back to the shared server
        pass
