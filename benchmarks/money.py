"""Savings on the nine money tasks, beside the peers' pinned figures."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from models import OUR_MODELS
from money_tasks import Task, load_task, task_names
from peers import PINNED_PEERS, PINNED_SAVINGS, TunedLightGBM
from timing import mean_and_spread, print_table

MODELS = {**OUR_MODELS, "lightgbm": TunedLightGBM}


def measure(name: str, task: Task, seed: int) -> tuple[float, float]:
    """Pooled savings, and the mean number of splits. The seed draws the folds and the model."""
    splits = []

    def decide(train: pd.DataFrame, actual: np.ndarray, test: pd.DataFrame) -> np.ndarray:
        model = MODELS[name](costs=task.costs, ignore=task.ignore, random_state=seed)
        splits.append(model.fit(train, actual).n_splits_)
        return model.predict(test)

    return task.pooled_savings(decide, seed), float(np.mean(splits))


def row(title: str, results: np.ndarray, pinned: Any) -> list[str]:
    """`results[model, seed]` holds savings and splits."""
    cells = [title]
    for savings, splits in results.transpose(0, 2, 1):
        cells += [mean_and_spread(savings), f"{splits.mean():,.1f}"]
    return cells + [f"{figure:.3f}" for figure in pinned]


def rows(models: list[str], tasks: list[str], seeds: list[int]) -> Iterator[list[str]]:
    results = []
    for task in map(load_task, tasks):
        results.append(np.array([[measure(name, task, seed) for seed in seeds] for name in models]))
        yield row(task.name, results[-1], PINNED_SAVINGS[task.name])
    pinned = np.mean([PINNED_SAVINGS[name] for name in tasks], axis=0)
    yield row("**mean**", np.mean(results, axis=0), pinned)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["readable", "boosted"])
    parser.add_argument("--tasks", nargs="+", choices=task_names(), default=task_names())
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="the protocol's is 0")
    options = parser.parse_args()
    measured = [title for name in options.models for title in (name, "splits")]
    print_table(["Task", *measured, *PINNED_PEERS], rows(**vars(options)))
    print(
        f"Seeds {options.seeds}; ± is their standard deviation. The last four columns are pinned."
    )


if __name__ == "__main__":
    main()
