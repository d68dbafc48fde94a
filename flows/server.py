"""A Prefect server for the length of a `with` block: the user's, or our own on loopback.

Prefect is imported late here, so that our server starts while the caller's imports load.
"""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import urlsplit

from csdt.data_contracts import no_telemetry
from csdt.tasks.garbage import import_quickly
from csdt.tasks.home import private_folder
from csdt_lib.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
# Only "*" stops httpx from preparing a SOCKS proxy, which fails without an extra package.
NO_PROXY = {"NO_PROXY": "*", "no_proxy": "*"}
SECONDS_TO_STOP = 20


class ServerError(ConnectionError):
    """The Prefect server did not start or did not answer."""


@contextmanager
def prefect_server(preload: Iterable[str] = (), port: int | None = None) -> Iterator[None]:
    """Run flows on the server at `PREFECT_API_URL`, or else on one that ends with the block.

    The modules in `preload` are imported while the server starts. Given a `port`, our own server
    also runs schedules and has a UI, and keeps its password from one start to the next.
    """
    url = os.environ.get("PREFECT_API_URL")
    with _named_server(url) if url else _own_server(port) as wait_until_ready:
        import_quickly(["prefect.context", *preload])
        _reload_prefect_settings()
        wait_until_ready()
        try:
            with _naming_server_faults():
                yield
        finally:
            _send_pending_records()
    _reload_prefect_settings()


def password_file() -> Path:
    """That of the server with a port of its own, in a folder that only its owner can open."""
    return private_folder("server") / "password"


@contextmanager
def _naming_server_faults() -> Iterator[None]:
    from prefect.exceptions import PrefectHTTPStatusError

    try:
        yield
    except PrefectHTTPStatusError as error:
        status = error.response.status_code
        hint = " Its disk may be full." * error.response.is_server_error
        raise ServerError(f"The Prefect server answered with error {status}.{hint}") from error


@contextmanager
def _named_server(url: str) -> Iterator[Callable[[], None]]:
    try:
        address = urlsplit(url)
    except ValueError as error:
        raise InputError(f"PREFECT_API_URL is not an address: {error}.") from error

    def greet() -> None:
        from prefect.client.orchestration import get_client

        try:
            with get_client(sync_client=True) as client:
                client.hello()
        except Exception as error:
            without_password = address._replace(netloc=address.netloc.rpartition("@")[2])
            raise ServerError(
                f"No Prefect server answers at PREFECT_API_URL={without_password.geturl()} "
                f"({type(error).__name__}). Start it, or unset PREFECT_API_URL to let csdt "
                "use its own."
            ) from error

    with _environment(NO_PROXY if address.hostname in LOOPBACK else {}):
        yield greet


@contextmanager
def _own_server(port: int | None) -> Iterator[Callable[[], None]]:
    home = password_file().parent if port else private_folder(f"prefect-{version('prefect')}")
    # Other users of this machine can reach loopback too.
    password = f"csdt:{secrets.token_urlsafe()}"
    if port:
        if not password_file().exists():
            password_file().write_text(password)
        password = password_file().read_text().strip()
    shared = {
        "PREFECT_HOME": str(home),
        "PREFECT_PROFILES_PATH": str(home / "profiles.toml"),
        **no_telemetry.SWITCHES,
        # Notifications may need the proxy.
        **(
            dict.fromkeys(NO_PROXY, f"{LOOPBACK[0]},{os.environ.get('no_proxy', '')}")
            if port
            else NO_PROXY
        ),
    }
    with TemporaryFile("w+", dir=home) as log:
        # The port is bound here and handed over, so nothing can take it in between.
        with socket.create_server((LOOPBACK[0], port or 0)) as listener:
            url = f"http://{LOOPBACK[0]}:{listener.getsockname()[1]}/api"
            settings = shared | {"PREFECT_SERVER_API_AUTH_STRING": password}
            process = _spawn(listener.fileno(), log.fileno(), home, settings, lasting=bool(port))

        def wait_until_ready() -> None:
            if not (process.stdout and process.stdout.readline()):
                log.seek(0)
                cause = log.read().strip().rpartition("\n\n")[2][-300:] or "Its disk may be full."
                raise ServerError(f"The local Prefect server did not start in {home}: {cause}")

        client = {
            "PREFECT_API_URL": url,
            "PREFECT_API_AUTH_STRING": password,
            "PREFECT_API_KEY": None,
            "PREFECT_PROFILE": None,
            "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
            "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
        }
        try:
            with _environment(shared | client):
                yield wait_until_ready
        finally:
            _stop(process)


def _spawn(
    listener: int, log: int, home: Path, settings: Mapping[str, str], lasting: bool
) -> subprocess.Popen[bytes]:
    """Start the server out of reach of the user's Prefect settings, `.env` files and Ctrl-C."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("PREFECT_")}
    return subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "csdt.flows.server_process",
            str(listener),
            *["lasting"] * lasting,
        ],
        env=inherited | dict(settings),
        cwd=home,
        pass_fds=[listener],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        start_new_session=True,
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Close the server's input, at which it saves its records and exits."""
    try:
        process.communicate(timeout=SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()


def _reload_prefect_settings() -> None:
    """Prefect reads the environment once, and may have been imported before we changed it."""
    from prefect.context import refresh_global_settings_context

    refresh_global_settings_context()


def _send_pending_records() -> None:
    """Task states and logs leave from background threads, which must outrun the server's end."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(SECONDS_TO_STOP, at_exit=False)
    EventsWorker.drain_all(SECONDS_TO_STOP, at_exit=False)


@contextmanager
def _environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    _set_environment(changes)
    try:
        yield
    finally:
        _set_environment(before)


def _set_environment(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
