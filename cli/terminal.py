"""Write to the terminal. Text from the user's data is never markup or a control code."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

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
    with Status(first_step, console=Console(soft_wrap=True)) as spinner:

        def show(record: logging.LogRecord) -> None:
            if record.levelno == logging.DEBUG:
                spinner.update(_plain(record.getMessage()))
            else:
                spinner.console.print(_plain(f"  {record.getMessage()}", "dim"))

        with _showing("csdt.progress", logging.DEBUG, show):
            yield


def showing_notices() -> AbstractContextManager[None]:
    """What the library says of a long wait, such as for its kernels to compile."""
    return _showing("csdt_lib", logging.INFO, lambda record: say(record.getMessage(), style="dim"))


@contextmanager
def _showing(name: str, level: int, show: Callable[[logging.LogRecord], None]) -> Iterator[None]:
    logger, handler = logging.getLogger(name), _Handler(show)
    logger.setLevel(level)
    logger.propagate = False
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = True


class _Handler(logging.Handler):
    def __init__(self, show: Callable[[logging.LogRecord], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record)


def _plain(line: str, style: str = "") -> Text:
    return Text(CONTROL_CODES.sub(lambda code: repr(code[0])[1:-1], line), style)
