"""Send the tasks that a piece of work submits to Dask, if the settings ask for it."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from csdt_lib.errors import InputError

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

R = TypeVar("R")


def require_dask(dask: str | None) -> None:
    if dask and not find_spec("prefect_dask"):
        raise InputError("--dask needs prefect-dask, which csdt's `dask` extra installs.")


def on_workers(dask: str | None, work: Callable[[], R]) -> R:
    """A flow's task runner is fixed before its parameters are read, so Dask takes a subflow."""
    if dask is None:
        return work()
    from prefect import flow

    @flow(name="csdt-dask", task_runner=_runner(dask), persist_result=False)
    def on_dask() -> R:
        return work()

    return on_dask()


def _runner(dask: str) -> "DaskTaskRunner":
    from prefect_dask.task_runners import DaskTaskRunner

    if not dask.isdigit():
        return DaskTaskRunner(address=dask)
    cluster = {
        "n_workers": int(dask),
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "security": True,  # one-time TLS keys: other users of this machine can reach loopback
        "silence_logs": "ERROR",
    }
    return DaskTaskRunner(cluster_kwargs=cluster)
