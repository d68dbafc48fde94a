"""Tell someone of a bad night, through a notification block of Prefect's."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from typing import Any

from prefect import Flow
from prefect.blocks.abstract import NotificationBlock
from prefect.blocks.core import Block
from prefect.client.schemas.objects import FlowRun, State

from csdt_lib.errors import InputError


def require_notifier(slug: str | None) -> None:
    """A misspelt block must show on the first night, and not on the first bad one."""
    if slug:
        _notifier(slug)


def _notifier(slug: str) -> NotificationBlock:
    try:
        block = Block.load(slug)
    except ValueError as error:
        raise InputError(
            f"The Prefect server has no block {slug!r} to notify. Name one as TYPE/NAME."
        ) from error
    if not isinstance(block, NotificationBlock):
        raise InputError(f"The block {slug!r} cannot send notifications.")
    return block


def notify(slug: str | None, subject: str, *lines: str) -> None:
    if slug is None:
        return
    block = _notifier(slug)
    try:
        block.notify("\n".join([subject, *lines]), subject)  # type: ignore[unused-coroutine]
    except Exception as error:  # each block has its own, which may quote a secret address
        raise ConnectionError(
            f"The block {slug!r} could not send this ({type(error).__name__}): {subject}"
        ) from None


def notify_of_failure(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """A state hook. If the run's process was killed, its worker calls it."""
    slug = dict(flow_run.parameters["settings"]).get("notify")
    notify(slug, f"{flow.name} {state.name}: {flow_run.name}", state.message or "")
