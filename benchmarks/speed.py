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
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, log_loss
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from timing import print_table, take_turns
from xgboost import XGBClassifier

from csdt_lib import (
    BoostedTreesClassifier,
    Costs,
    CostSensitiveTreeClassifier,
    ForestClassifier,
    ReadableClassifier,
)

TASKS = ["creditcard_ulb", "handbook"]
WARM_UP_ROWS = 5000
HUNDRED_TREES = {"n_estimators": 100, "learning_rate": 0.1}
LEAVES = 32
# Our booster's L2, cap on a leaf's step and share of columns. Uncapped, a rare class diverges.
STEADY = {"reg_lambda": 5, "max_delta_step": 3, "colsample_bytree": 0.7, "random_state": 0}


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
            best = best_times(runs, repeats)
            ours = best.pop("csdt")
            for peer, theirs in best.items():
                figures = f"{ours:.4f}", peer, f"{theirs:.4f}", f"{theirs / ours:.1f}"
                yield [name, job.title, *figures]


def boosting_rows(tasks: list[str], repeats: int) -> Iterator[list[str]]:
    """Each learns from the same stratified 80% of the rows, and is judged on the rest."""
    for name, (table, actual, costs) in zip(tasks, map(load, tasks), strict=True):
        train, test, learnt, held_out = train_test_split(
            table, actual, test_size=0.2, stratify=actual, random_state=0
        )
        peers = boosting_peers()
        models = {
            "csdt, 100 trees": BoostedTreesClassifier(costs, max_leaves=LEAVES, **HUNDRED_TREES),
            "csdt, a whole ReadableClassifier": ReadableClassifier(costs),
            **peers,
        }
        runs = {who: partial(model.fit, train, learnt) for who, model in models.items()}
        best = best_times(runs, repeats)
        loss = {who: log_loss(held_out, model.predict_proba(test)) for who, model in models.items()}
        fastest, least = (min(figure[peer] for peer in peers) for figure in (best, loss))
        for who in models:
            speed = f"{best[who]:.2f}", f"{fastest / best[who]:.1f}"
            yield [name, who, *speed, f"{loss[who]:.5f}", f"{loss[who] / least - 1:+.1%}"]


def forest_rows() -> Iterator[list[str]]:
    """One timed fit each, as scikit-learn's takes minutes. Both are judged on the same 30%."""
    table, actual, costs = load("creditcard_ulb")
    train, test, learnt, held_out = train_test_split(
        table, actual, test_size=0.3, stratify=actual, random_state=0
    )
    models = {
        "csdt": ForestClassifier(costs),
        "scikit-learn": RandomForestClassifier(n_jobs=-1, random_state=0),
    }
    ForestClassifier(n_estimators=1).fit(train, learnt)  # loads the kernels
    seconds = take_turns({who: partial(each.fit, train, learnt) for who, each in models.items()}, 1)
    for who, model in models.items():
        precision = average_precision_score(held_out, model.predict_proba(test)[:, 1])
        ratio = seconds["scikit-learn"][0] / seconds[who][0]
        yield [who, f"{seconds[who][0]:.1f}", f"{ratio:.1f}", f"{precision:.3f}"]


def boosting_peers() -> dict[str, Any]:
    settings = HUNDRED_TREES | STEADY
    leaf_wise = {"tree_method": "hist", "grow_policy": "lossguide", "max_depth": 0}
    return {
        "LightGBM, 100 trees": LGBMClassifier(num_leaves=LEAVES, verbose=-1, **settings),
        "XGBoost, 100 trees": XGBClassifier(max_leaves=LEAVES, **leaf_wise, **settings),
    }


def best_times(runs: dict[str, Run], repeats: int) -> dict[str, float]:
    take_turns(runs, 1)  # loads the kernels
    return {who: min(seconds) for who, seconds in take_turns(runs, repeats).items()}


def memory_row(name: str) -> list[str]:
    table, actual, costs = load(name)
    few = slice(None, None, len(table) // WARM_UP_ROWS + 1)
    CostSensitiveTreeClassifier(costs).fit(table[few], actual[few])
    added = added_peak(partial(CostSensitiveTreeClassifier(costs).fit, table, actual))
    size = table.memory_usage(deep=True).sum()
    return [name, f"{size / 1e6:.0f}", f"{added / 1e6:.0f}", f"{added / size:.2f}"]


def added_peak(run: Run) -> int:
    """Linux only: its kernel keeps the exact peak, where sampling would miss a short one."""
    release_freed_memory()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak_bytes()
    run()
    return peak_bytes() - before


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
    parser.add_argument("--forest", action="store_true", help="time 100 forest trees instead")
    options = parser.parse_args()
    if options.forest:
        print_table(["Forest", "Fit (s)", "Times faster", "Average precision"], forest_rows())
        return
    header = ["Table", "Job", "csdt (s)", "Peer", "Peer (s)", "Times faster"]
    print_table(header, time_rows(options.tasks, options.repeats))
    header = [
        "Table",
        "Model",
        "Fit (s)",
        "Times the faster peer",
        "Log loss",
        "Over the better peer",
    ]
    print_table(header, boosting_rows(options.tasks, options.repeats))
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        header = ["Table", "Size (MB)", "Peak added by fit (MB)", "Share"]
        print_table(header, fresh.map(memory_row, options.tasks))


if __name__ == "__main__":
    main()
