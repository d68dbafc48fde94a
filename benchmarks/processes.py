"""Whole commands, with the memory of all their processes together."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

import psutil

from csdt.data_contracts.no_telemetry import SWITCHES
from csdt.flows.server import NO_PROXY

CSDT = Path(sys.executable).with_name("csdt")


class Command:
    """Runs without the user's Prefect settings, so that it starts a server of its own."""

    def __init__(self, home: Path, *words: str | Path) -> None:
        self._home, self._words, self._peak = home, words, 0

    def __call__(self, **variables: str) -> None:
        with TemporaryFile("w+") as said:
            process = psutil.Popen(
                self._words, env=environment(self._home) | variables, stdout=said, stderr=said
            )
            # Watched from aside, so that the end is noticed at once.
            Thread(target=self._watch, args=[process], daemon=True).start()
            process.communicate()
            if process.returncode:
                said.seek(0)
                sys.exit(said.read())

    def _watch(self, process: psutil.Popen) -> None:
        while process.returncode is None:
            self._peak = max(self._peak, resident(process))
            time.sleep(0.1)

    def peak(self) -> int:
        return self._peak


def environment(home: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("PREFECT_")}
    homes = {"PREFECT_HOME": str(home / "prefect"), "CSDT_HOME": str(home / "csdt")}
    return inherited | SWITCHES | NO_PROXY | homes


def resident(process: psutil.Process) -> int:
    """With its children, and with every page of a memory-mapped file."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            total += each.memory_info().rss
    return total
