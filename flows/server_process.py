"""The process behind `prefect_server`: Prefect's API on a socket that the parent has bound.

It writes one line when it is ready, and stops when its input closes. The system closes that
pipe however the parent ends, even by SIGKILL.
"""

import asyncio
import gc
import os
import socket
import sys
import threading
from pathlib import Path

from filelock import FileLock

SECONDS_TO_SAVE = 10
# One run needs no stored blocks, automations, live streams or UI.
UNUSED = (
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED",
    "PREFECT_SERVER_EVENTS_STREAM_OUT_ENABLED",
    "PREFECT_SERVER_UI_ENABLED",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START",
)


def main() -> None:
    listener = socket.socket(fileno=int(sys.argv[1]))
    serving, released = threading.Event(), threading.Event()
    threading.Thread(target=_watch_parent, args=(serving, released), daemon=True).start()
    is_lasting = "lasting" in sys.argv
    ui = {"PREFECT_UI_API_URL": "/api", "PREFECT_UI_STATIC_DIRECTORY": str(Path.cwd() / "ui")}
    os.environ.update(ui if is_lasting else dict.fromkeys(UNUSED, "false"))
    gc.disable()  # until the imports are done: they make many objects and little garbage
    asyncio.run(_serve(listener, is_lasting, serving, released))
    os._exit(0)  # all is saved, and the parent is waiting


def _watch_parent(serving: threading.Event, released: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    released.set()
    if serving.is_set():
        threading.Event().wait(SECONDS_TO_SAVE)
    os._exit(1)


async def _serve(
    listener: socket.socket, is_lasting: bool, serving: threading.Event, released: threading.Event
) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    await _migrate_once(Path(os.environ["PREFECT_HOME"]))
    app = create_app(ephemeral=not is_lasting)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    gc.freeze()
    gc.enable()

    async def stop_when_released() -> None:
        while not server.started:
            await asyncio.sleep(0.01)
        serving.set()
        print("ready", flush=True)
        while not released.is_set() or _has_unsaved_events():
            await asyncio.sleep(0.02)
        server.should_exit = True

    stopper = asyncio.create_task(stop_when_released())
    await server.serve([listener])
    stopper.cancel()


async def _migrate_once(home: Path) -> None:
    """Build the database under a lock, starting afresh if an earlier attempt was cut short."""
    from prefect.server.database import provide_database_interface

    finished = home / "migrated"
    with FileLock(home / "migration.lock"):
        if finished.exists() and (home / "prefect.db").exists():
            return
        for leftover in [finished, *home.glob("prefect.db*")]:
            leftover.unlink(missing_ok=True)
        await provide_database_interface().create_db()
        finished.touch()


def _has_unsaved_events() -> bool:
    """Task runs are written from a queue, which Prefect drops when it shuts down."""
    from prefect.server.utilities.messaging.memory import METRICS

    return METRICS["events"]["consumed"] < METRICS["events"]["published"]


if __name__ == "__main__":
    main()
