"""Each way to handle imbalance: savings, calibration and time, over the whole recipe."""

import argparse
from collections.abc import Iterator
from time import perf_counter
from typing import get_args

import numpy as np
import pandas as pd
from money_tasks import Task, load_task, task_names
from sklearn.model_selection import StratifiedKFold
from timing import print_table

from csdt_lib.costs.row_costs import savings
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import RecipeSettings
from csdt_lib.settings.preparation import Imbalance


def measure(task: Task, method: str, model: str, folds: int) -> list[str]:
    """Pooled over the held-out rows of stratified folds."""
    settings = RecipeSettings(
        costs=task.spec["costs"],
        ignore=task.ignore,
        imbalance=method,
        model="boosted" if method == "boosting" else model,
    )
    risk, flagged = np.zeros(len(task.actual)), np.zeros(len(task.actual), bool)
    start = perf_counter()
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=0).split(
        risk, task.actual
    ):
        fitted = fit_recipe(task.table.iloc[train], pd.Series(task.actual[train]), settings, True)
        risk[test] = fitted.model.risk(task.table.iloc[test])
        flagged[test] = fitted.model.predict(task.table.iloc[test])
    return [
        f"{savings(task.costs.per_row(task.table), task.actual, flagged):.3f}",
        f"{risk.mean() / task.actual.mean():.2f}",
        f"{(perf_counter() - start) / folds:.1f}",
    ]


def rows(tasks: list[str], methods: list[str], model: str, folds: int) -> Iterator[list[str]]:
    loaded = [load_task(name) for name in tasks]
    for method in methods:
        figures = (measure(task, method, model, folds) for task in loaded)
        yield [f"`{method}`", *(cell for cells in figures for cell in cells)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=task_names(), default=["creditcard_ulb"])
    parser.add_argument("--methods", nargs="+", default=get_args(Imbalance))
    parser.add_argument("--model", default="tree")
    parser.add_argument("--folds", type=int, default=5)
    options = parser.parse_args()
    figures = ("savings", "mean risk / base rate", "seconds a fit")
    header = [f"{task}: {figure}" for task in options.tasks for figure in figures]
    print_table(["imbalance", *header], rows(**vars(options)))


if __name__ == "__main__":
    main()
