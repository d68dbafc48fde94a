"""One job, done by csdt and by its peers in turns."""

import ctypes
import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow
from timing import take_turns

Run = Callable[[], object]
OURS = "csdt"
MAX_TURNS = 30
LONG_ENOUGH = 2.0  # seconds, after which a side takes no more turns


class Race(NamedTuple):
    job: str
    ours: Run
    peers: Mapping[str, Run]
    goal: float | None = 2.0  # times as fast as the fastest peer
    note: Callable[[], str] = str  # asked afterwards, for what speed should not have cost
    peak: Callable[[], int] | None = None  # for a job that runs in other processes
    least_turns: int = 1


class Result(NamedTuple):
    job: str
    shape: str
    seconds: float
    peer: str
    peer_seconds: float
    goal: float | None
    peak_bytes: int
    note: str

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def share_of_goal(self) -> float:
        return self.ratio / self.goal if self.goal else math.inf

    def cells(self) -> list[str]:
        times = f"{self.seconds:.3g}", self.peer, f"{self.peer_seconds:.3g}"
        ratios = f"{self.ratio:.3g}", f"{self.goal:.2g}" if self.goal else ""
        return [self.job, self.shape, *times, *ratios, f"{self.peak_bytes / 1e6:,.0f}", self.note]


HEADER = ["Job", "Shape", "csdt (s)", "Peer", "Peer (s)", "Times faster", "Goal", "Peak MB", "Note"]


def run_race(shape: str, race: Race) -> Result:
    """Each side's best turn counts. Memory is that of our first."""
    _release_freed_memory()
    before = _peak_bytes()
    seconds = take_turns({OURS: race.ours}, 1) | {peer: [] for peer in race.peers}
    peak = race.peak() if race.peak else _peak_bytes() - before
    for _ in range(MAX_TURNS):
        for who, run in {**race.peers, OURS: race.ours}.items():
            if sum(seconds[who]) < LONG_ENOUGH or len(seconds[who]) < race.least_turns:
                seconds[who] += take_turns({who: run}, 1)[who]
    best = {who: min(times) for who, times in seconds.items()}
    peer = min(race.peers, key=best.__getitem__)
    return Result(race.job, shape, best[OURS], peer, best[peer], race.goal, peak, race.note())


def _release_freed_memory() -> None:
    """Or a job would reuse what an earlier one left behind, and seem to add nothing."""
    pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak


def _peak_bytes() -> int:
    """Linux only: its kernel keeps the exact peak, where sampling would miss a short one."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
