"""Run a flow for someone who is watching."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from csdt.cli.terminal import showing_progress
from csdt.flows.server import prefect_server


@contextmanager
def watching(*modules: str) -> Iterator[None]:
    """We report progress and errors ourselves; the server still gets Prefect's full log.

    The `modules` are imported while the server starts.
    """
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with showing_progress("Start Prefect"), prefect_server(preload=modules):
        yield
