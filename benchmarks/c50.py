"""C50Classifier against R's C50: accuracy and size on the same folds, and time side by side.

R comes from: micromamba create -y -p DIR -c conda-forge r-c50 r-data.table
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from money_tasks import SHARED, load_task
from sklearn.model_selection import StratifiedKFold
from timing import print_table, take_turns

from csdt_lib import C50Classifier, read_table
from csdt_lib.tables.columns import is_text

TARGETS = {
    "german_credit": "class",
    "hypothyroid": "class",
    "soybean": "class",
    "vote": "class",
    "pima_diabetes": "class",
    "mlc_churn": "churn",
    "credit_data": "Status",
    "hpc_data": "class",
    "heart_cleveland": "disease",
}
VARIANTS = {"Tree": {}, "Rule set": {"rules": True}, "10 trials": {"trials": 10}}
# By seed and table: the accuracy and size of each variant in C50 0.2.0, as printed by
# python c50.py --rscript DIR/bin/Rscript --seeds SEED
PINNED = json.loads(Path(__file__).with_suffix(".json").read_text())


def load(name: str, seed: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    table = read_table(SHARED / "data" / f"{name}.parquet")
    labels, folds = table.pop(TARGETS[name]).to_numpy(), np.empty(len(table), int)
    splitter = StratifiedKFold(10, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(table, labels)):
        folds[test] = fold
    return table, labels, folds


def ours(table: pd.DataFrame, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    def measure(options: dict, test: np.ndarray) -> tuple[int, int]:
        model = C50Classifier(**options).fit(table[~test], labels[~test])
        return (model.predict(table[test]) == labels[test]).sum(), model.n_rules_ or model.n_leaves_

    tests = [folds == fold for fold in np.unique(folds)]
    sums = np.sum([[measure(options, test) for test in tests] for options in VARIANTS.values()], 1)
    return sums / [len(table), len(tests)]


def in_r(
    rscript: str, job: str, table: pd.DataFrame, labels: np.ndarray, folds: object
) -> np.ndarray:
    """Names and levels are replaced by plain ones, as C50 fails on many characters.

    It fails on constant columns too.
    """

    def plain(column: pd.Series) -> pd.Series:
        codes = pd.Series(pd.factorize(column, sort=True)[0])
        return ("v" + codes.astype(str)).where(codes >= 0)

    columns = {".label": plain(pd.Series(labels)), ".fold": folds}
    for number, (_, column) in enumerate(table.loc[:, table.nunique() > 1].items()):
        columns[f"x{number}"] = plain(column) if is_text(column) else column.astype(float)
    with TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_csv(file := Path(folder, "rows.csv"), index=False)
        command = [rscript, Path(__file__).with_suffix(".R"), job, file]
        return np.loadtxt(subprocess.check_output(command, text=True).splitlines())


def accuracy_rows(rscript: str | None, seeds: list[int]) -> Iterator[list[str]]:
    def row(title: str, pair: np.ndarray) -> list[str]:
        return [title, *(f"{a:.2%}, {size:.1f}" for a, size in pair.swapaxes(0, 1).reshape(-1, 2))]

    def both(name: str, seed: int) -> list:
        data = load(name, seed)
        return [ours(*data), in_r(rscript, "folds", *data) if rscript else PINNED[str(seed)][name]]

    pairs = []
    for name in TARGETS:
        pairs.append(np.mean([both(name, seed) for seed in seeds], axis=0))
        yield row(name, pairs[-1])
    yield row("**mean**", np.mean(pairs, axis=0))


def time_row(rscript: str) -> list[str]:
    task = load_task("creditcard_ulb")
    table = task.table.drop(columns=task.ignore)
    seconds = min(take_turns({"": partial(C50Classifier().fit, table, task.actual)}, 3)[""])
    theirs = float(in_r(rscript, "time", table, task.actual, 0))
    return [task.name, f"{seconds:.2f}", f"{theirs:.1f}", f"{theirs / seconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="run R, in place of the pinned figures")
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=list(map(int, PINNED)), help="of the folds"
    )
    parser.add_argument("--time", action="store_true", help="time one fit instead")
    options = parser.parse_args()
    if (options.time or not set(map(str, options.seeds)) <= set(PINNED)) and not options.rscript:
        parser.error("--time and other seeds need --rscript")
    if options.time:
        print_table(["Table", "csdt (s)", "R (s)", "Times faster"], [time_row(options.rscript)])
    else:
        titles = [f"{variant}: {who}" for variant in VARIANTS for who in ("csdt", "R")]
        print_table(["Accuracy, size", *titles], accuracy_rows(options.rscript, options.seeds))


if __name__ == "__main__":
    main()
