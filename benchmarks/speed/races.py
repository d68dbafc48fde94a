"""One job, done by csdt and by its peers in turns."""

import ctypes
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow
from timing import take_turns

Run = Callable[[], object]
OURS = "csdt"
MAX_TURNS = 30
LONG_ENOUGH = 5.0  # seconds for all the turns of a race, unless one turn takes longer


class Race(NamedTuple):
    job: str
    ours: Run
    peers: Mapping[str, Run]
    goal: float = 2.0  # times as fast as the fastest peer
    note: Callable[[], str] = str  # asked afterwards, for what speed should not have cost
    peak: Callable[[], int] | None = None  # for a job that runs in other processes


class Result(NamedTuple):
    shape: str
    job: str
    seconds: float
    peer: str
    peer_seconds: float
    goal: float
    peak_bytes: int
    note: str

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    def cells(self) -> list[str]:
        times = f"{self.seconds:.3g}", self.peer, f"{self.peer_seconds:.3g}"
        ratios = f"{self.ratio:.3g}", f"{self.goal:.2g}" if self.goal else ""
        return [self.job, self.shape, *times, *ratios, f"{self.peak_bytes / 1e6:,.0f}", self.note]


HEADER = ["Job", "Shape", "csdt (s)", "Peer", "Peer (s)", "Times faster", "Goal", "Peak MB", "Note"]


def run_race(shape: str, race: Race) -> Result:
    """Each side's best turn counts. Ours runs once before, to load its kernels."""
    _release_freed_memory()
    before = _peak_bytes()
    race.ours()
    peak = race.peak() if race.peak else _peak_bytes() - before
    runs = {OURS: race.ours, **race.peers}
    best, spent = dict.fromkeys(runs, float("inf")), 0.0
    for _ in range(MAX_TURNS):
        for who, (seconds,) in take_turns(runs, 1).items():
            best[who], spent = min(best[who], seconds), spent + seconds
        if spent > LONG_ENOUGH:
            break
    peer = min(race.peers, key=best.__getitem__)
    return Result(shape, race.job, best[OURS], peer, best[peer], race.goal, peak, race.note())


def _release_freed_memory() -> None:
    """Or a job would reuse what an earlier one left behind, and seem to add nothing."""
    pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak


def _peak_bytes() -> int:
    """Linux only: its kernel keeps the exact peak, where sampling would miss a short one."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
