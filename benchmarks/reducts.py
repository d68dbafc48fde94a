"""The default reducer: what it keeps among noise, and how long it takes beside its peers."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from money_tasks import Task, load_task
from timing import print_table, take_turns

from csdt_lib import RoughSetReducer
from csdt_lib.estimators.by_name import make_estimator
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import RecipeSettings

TASKS = ["creditcard_ulb", "gmsc_credit", "carclaims"]
NOISE = [f"noise{number}" for number in range(20)]


def with_noise(task: Task, seed: int) -> Task:
    noise = np.random.default_rng(seed).normal(size=(len(task.table), len(NOISE)))
    return replace(task, table=task.table.join(pd.DataFrame(noise, columns=NOISE)))


def measure(task: Task, model: str, seed: int) -> list[float]:
    """The most noise columns kept in any fold, and the savings of each way to choose columns."""
    settings = RecipeSettings(costs=task.spec["costs"], ignore=task.ignore, model=model, seed=seed)
    noise_kept = []

    def by_reducer(train: pd.DataFrame, actual: np.ndarray) -> object:
        reducer = RoughSetReducer(ignore=task.ignore, random_state=seed).fit(train, actual)
        noise_kept.append(np.isin(reducer.get_feature_names_out(), NOISE).sum())
        dropped = train.columns[~reducer.get_support()]
        return make_estimator(settings, True, list(dropped)).fit(train, actual)

    def by_flow(train: pd.DataFrame, actual: np.ndarray) -> object:
        return fit_recipe(train, pd.Series(actual), settings, True).model

    def savings(task: Task, fit: Callable) -> float:
        return task.pooled_savings(lambda train, y, test: fit(train, y).predict(test), seed)

    def unreduced(train: pd.DataFrame, actual: np.ndarray) -> object:
        return make_estimator(settings, True, task.ignore).fit(train, actual)

    tables = (task, with_noise(task, seed))
    reduced = [savings(each, fit) for fit in (by_reducer, by_flow) for each in tables]
    return [max(noise_kept), savings(task, unreduced), *reduced]


def noise_rows(model: str, seeds: list[int]) -> Iterator[list[str]]:
    def row(title: str, results: np.ndarray) -> list[str]:
        savings = (f"{mean:.3f}" for mean in results[:, 1:].mean(axis=0))
        return [title, f"{results[:, 0].max():.0f}", *savings]

    everything = []
    for task in map(load_task, TASKS):
        everything.append(np.array([measure(task, model, seed) for seed in seeds]))
        yield row(task.name, everything[-1])
    yield row("**all**", np.concatenate(everything))


def noise(options: argparse.Namespace) -> None:
    header = ["Task", "Most noise kept", "Clean, all columns", "Reducer, clean", "Reducer, noisy"]
    print_table([*header, "Flow, clean", "Flow, noisy"], noise_rows(options.model, options.seeds))


def speed(options: argparse.Namespace) -> None:
    from lightgbm import LGBMClassifier

    task = load_task("creditcard_ulb")
    table = task.table.drop(columns=task.ignore)
    runs = {
        "csdt, default reduct": lambda: RoughSetReducer().fit(table, task.actual),
        "LightGBM, 100 trees": lambda: LGBMClassifier(verbose=-1).fit(table, task.actual),
    }
    seconds = {name: median(times[1:]) for name, times in take_turns(runs, 4).items()}
    if options.peer_python:
        with tempfile.TemporaryDirectory() as folder:
            np.savez(Path(folder) / "rows.npz", table=table.to_numpy(), labels=task.actual)
            script = Path(__file__).with_name("reducts_peer.py")
            said = subprocess.check_output([options.peer_python, script, f"{folder}/rows.npz"])
        lines = (line.split("\t") for line in said.decode().splitlines())
        seconds |= {name: float(time) for name, time in lines}
    ours = seconds["csdt, default reduct"]
    rows = ([name, f"{time:.3f}", f"{time / ours:.0f}"] for name, time in seconds.items())
    print_table(["On creditcard_ulb", "Seconds", "Times ours"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["noise", "speed"])
    parser.add_argument("--model", default="tree")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2, 3, 4])
    parser.add_argument("--peer-python", help="a Python with scikit-rough and scikit-learn < 1.7")
    options = parser.parse_args()
    {"noise": noise, "speed": speed}[options.what](options)


if __name__ == "__main__":
    main()
