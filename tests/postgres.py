"""A real PostgreSQL on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

__all__ = ["postgres_url"]


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


@contextmanager
def running_postgres():
    """A SQLAlchemy URL, with its password, for a server that ends with the block."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
    password = secrets.token_hex(12)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder:

        def run(program, *words):
            command = [programs() / program, "--pgdata=data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        login = ["--username=csdt", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "--log=log", f"--options=-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql+psycopg://csdt:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@cache
def shared_postgres(config):
    """Cached, because each module that imports a session fixture gets its own copy of it."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    return stack.enter_context(running_postgres())


@pytest.fixture(scope="session")
def postgres_url(pytestconfig):
    if not programs():
        pytest.skip("needs PostgreSQL's initdb and pg_ctl")
    return shared_postgres(pytestconfig)
