"""Write to the terminal. Text from the user's data is never markup or a control code."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.status import Status
from rich.text import Text

CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(*lines: str, style: str = "", error: bool = False) -> None:
    console = Console(stderr=error, soft_wrap=True)
    for line in lines:
        console.print(_plain(line, style))


@contextmanager
def showing_progress(first_step: str) -> Iterator[None]:
    """A spinner for the stage in hand, and a line for each one that is done."""
    logger = logging.getLogger("csdt.progress")
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    with Status(first_step, console=Console(soft_wrap=True)) as status:
        handler = _ProgressHandler(status)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)


class _ProgressHandler(logging.Handler):
    def __init__(self, spinner: Status) -> None:
        super().__init__()
        self.spinner = spinner

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.DEBUG:
            self.spinner.update(_plain(record.getMessage()))
        else:
            self.spinner.console.print(_plain(f"  {record.getMessage()}", "dim"))


def _plain(line: str, style: str = "") -> Text:
    return Text(CONTROL_CODES.sub(lambda code: repr(code[0])[1:-1], line), style)
