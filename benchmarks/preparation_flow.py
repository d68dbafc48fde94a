"""Every sampler and reduct through the whole flow: its time, and its AUC with shuffled labels."""

import argparse
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import get_args

import numpy as np
from money_tasks import Task, load_task, task_names
from timing import print_table

from csdt.flows.server import prefect_server
from csdt_lib.rough_sets.reducer import PRICED_METHODS
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.preparation import Imbalance, Reduct
from csdt_lib.store.runs import read_record


def choices(method: str, task: Task) -> dict:
    if method in get_args(Imbalance):
        return {"imbalance": method} | ({"model": "boosted"} if method == "boosting" else {})
    priced = task.table.columns.difference(task.ignore)[:5] if method in PRICED_METHODS else []
    return {"reduct": method, "lookups": {name: {"price": 0.01} for name in priced}}


def rows(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    from csdt.flows.training import train

    task = load_task(options.task)
    labels = np.random.default_rng(0).permutation(task.actual) if options.shuffle else task.actual
    task.table.assign(label=labels).to_parquet(folder / "rows.parquet")
    usual = {
        "data": folder / "rows.parquet",
        "target": "label",
        "costs": task.spec["costs"],
        "ignore": task.ignore,
        "model": options.model,
    }
    for method in options.methods:
        os.environ["CSDT_HOME"] = str(folder / method)  # so that no stage is cached
        start = perf_counter()
        run = train(TrainSettings(**usual | choices(method, task), out=folder / method / "store"))
        seconds, result = perf_counter() - start, read_record(run).evaluation
        figures = result.auc, result.savings, result.calibration.predicted / labels.mean()
        yield [f"`{method}`", *(f"{figure:.3f}" for figure in figures), f"{seconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=task_names(), default="creditcard_ulb")
    parser.add_argument("--methods", nargs="+", default=get_args(Imbalance) + get_args(Reduct)[1:])
    parser.add_argument("--model", default="tree")
    parser.add_argument("--shuffle", action="store_true")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as folder, prefect_server():
        header = ["Method", "AUC", "Savings", "Mean risk / base rate", "Seconds"]
        print_table(header, rows(options, Path(folder)))


if __name__ == "__main__":
    main()
