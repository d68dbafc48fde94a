"""Time and memory, side by side with the peers, from the same DataFrame."""

import argparse
import ctypes
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow
from lightgbm import LGBMClassifier
from money_tasks import load_task
from sklearn.tree import DecisionTreeClassifier
from timing import print_table, take_turns

from csdt_lib import Costs, CostSensitiveTreeClassifier

TASKS = ["creditcard_ulb", "handbook"]
WARM_UP_ROWS = 5000


class Data(NamedTuple):
    table: pd.DataFrame
    actual: np.ndarray
    costs: Costs


Maker = Callable[[Costs], Any]
Run = Callable[[], object]


class Job(NamedTuple):
    title: str
    prepare: Callable[[Any, Data], Run]  # does the untimed work, and returns the timed part
    ours: Maker
    peers: dict[str, Maker]


def fitting(model: Any, data: Data) -> Run:
    return partial(model.fit, data.table, data.actual)


def predicting(model: Any, data: Data) -> Run:
    return partial(model.fit(data.table, data.actual).predict, data.table)


JOBS = [
    Job(
        "Fit one 32-leaf tree",
        fitting,
        CostSensitiveTreeClassifier,
        {"LightGBM": lambda _: LGBMClassifier(n_estimators=1, num_leaves=32, verbose=-1)},
    ),
    Job(
        "Predict (csdt with costs)",
        predicting,
        CostSensitiveTreeClassifier,
        {"scikit-learn": lambda _: DecisionTreeClassifier(max_leaf_nodes=32, random_state=0)},
    ),
]


def load(name: str) -> Data:
    task = load_task(name)
    return Data(task.table.drop(columns=task.ignore), task.actual, task.costs)


def time_rows(tasks: list[str], repeats: int) -> Iterator[list[str]]:
    for name, data in zip(tasks, map(load, tasks), strict=True):
        for job in JOBS:
            makers = {"csdt": job.ours, **job.peers}
            runs = {who: job.prepare(make(data.costs), data) for who, make in makers.items()}
            take_turns(runs, 1)  # loads the kernels
            best = {who: min(seconds) for who, seconds in take_turns(runs, repeats).items()}
            ours = best.pop("csdt")
            for peer, theirs in best.items():
                figures = f"{ours:.4f}", peer, f"{theirs:.4f}", f"{theirs / ours:.1f}"
                yield [name, job.title, *figures]


def memory_row(name: str) -> list[str]:
    """Linux only: its kernel keeps the exact peak, where sampling would miss a short one."""
    table, actual, costs = load(name)
    few = slice(None, None, len(table) // WARM_UP_ROWS + 1)
    CostSensitiveTreeClassifier(costs).fit(table[few], actual[few])
    release_freed_memory()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak_bytes()
    CostSensitiveTreeClassifier(costs).fit(table, actual)
    added, size = peak_bytes() - before, table.memory_usage(deep=True).sum()
    return [name, f"{size / 1e6:.0f}", f"{added / 1e6:.0f}", f"{added / size:.2f}"]


def release_freed_memory() -> None:
    """Or the fit would reuse what reading the file left behind, and seem to add nothing."""
    pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--repeats", type=int, default=5, help="the best time is shown")
    options = parser.parse_args()
    header = ["Table", "Job", "csdt (s)", "Peer", "Peer (s)", "Times faster"]
    print_table(header, time_rows(options.tasks, options.repeats))
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        header = ["Table", "Size (MB)", "Peak added by fit (MB)", "Share"]
        print_table(header, fresh.map(memory_row, options.tasks))


if __name__ == "__main__":
    main()
