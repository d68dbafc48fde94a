"""Ranking on the Fraud Detection Handbook's published split, beside its published baselines."""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from models import OUR_MODELS
from money_tasks import Task, load_task
from sklearn.metrics import average_precision_score, roc_auc_score
from timing import mean_and_spread, print_table

TRAINING_DAYS = ("2018-07-25", "2018-08-01")  # up to the second, which is left out
TEST_DAYS = ("2018-08-08", "2018-08-15")
KNOWN_AFTER = pd.Timedelta(days=8)
PUBLISHED_COUNTS = [(67_240, 598), (58_264, 385)]  # rows and frauds, in training and in the test
PUBLISHED = {  # average precision and AUC
    "logistic regression": (0.606, 0.871),
    "tree of depth 2": (0.496, 0.763),
    "random forest": (0.658, 0.867),
    "XGBoost": (0.639, 0.862),
}


def published_split(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """A card leaves the test once a fraud on it, since training began, has become known."""
    train, test = task.rows_between(*TRAINING_DAYS), task.rows_between(*TEST_DAYS)
    day, card = task.table["TX_DATETIME"].dt.normalize(), task.table["CUSTOMER_ID"]
    first_fraud = day.where(task.actual & (day >= TRAINING_DAYS[0])).groupby(card).transform("min")
    is_blocked = (first_fraud + KNOWN_AFTER <= day).to_numpy()
    test = test[~is_blocked[test]]
    counts = [(len(rows), int(task.actual[rows].sum())) for rows in (train, test)]
    assert counts == PUBLISHED_COUNTS, f"not the published split: {counts}"
    return train, test


def rows(models: list[str], seeds: list[int]) -> Iterator[list[str]]:
    task = load_task("handbook")
    train, test = published_split(task)

    def measure(name: str, has_costs: bool, seed: int) -> list[float]:
        costs = task.costs if has_costs else None
        model = OUR_MODELS[name](costs=costs, ignore=task.ignore, random_state=seed)
        model.fit(task.table.iloc[train], task.actual[train])
        actual, risk = task.actual[test], model.model_.risk(task.table.iloc[test])
        return [average_precision_score(actual, risk), roc_auc_score(actual, risk), model.n_splits_]

    for name in models:
        for has_costs in (True, False):
            precision, auc, splits = np.transpose([measure(name, has_costs, s) for s in seeds])
            figures = mean_and_spread(precision), mean_and_spread(auc), f"{splits.mean():,.1f}"
            yield [name, "yes" if has_costs else "no", *figures]
    for name, (precision, auc) in PUBLISHED.items():
        yield [f"{name} (published)", "no", f"{precision:.3f}", f"{auc:.3f}", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=OUR_MODELS, default=list(OUR_MODELS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    options = parser.parse_args()
    print_table(["Model", "Costs", "Average precision", "AUC", "Splits"], rows(**vars(options)))
    print(f"Seeds {options.seeds}; ± is their standard deviation.")


if __name__ == "__main__":
    main()
