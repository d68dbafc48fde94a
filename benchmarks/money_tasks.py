"""The nine money tasks and their protocol: fixed folds or dates, test rows pooled."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from csdt_lib import Costs, read_table
from csdt_lib.costs.row_costs import savings

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Task:
    name: str
    table: pd.DataFrame
    actual: np.ndarray
    costs: Costs
    ignore: list[str]
    spec: dict

    def splits(self, seed: int = 0) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if "time" in self.spec:
            yield self.rows_between(*self.spec["train"]), self.rows_between(*self.spec["test"])
        else:
            folds = StratifiedKFold(5, shuffle=True, random_state=seed)
            yield from folds.split(self.actual, self.actual)

    def rows_between(self, start: str, end: str) -> np.ndarray:
        time = self.table[self.spec["time"]]
        return np.flatnonzero((time >= start) & (time < end))

    def pooled_savings(self, decide: Callable, seed: int = 0) -> float:
        """`decide(train table, train labels, test table)` says which test rows to flag."""
        tested, flagged = [], []
        for train, test in self.splits(seed):
            tested.append(test)
            flagged.append(
                decide(self.table.iloc[train], self.actual[train], self.table.iloc[test])
            )
        rows = np.concatenate(tested)
        costs = self.costs.per_row(self.table).take(rows)
        return savings(costs, self.actual[rows], np.concatenate(flagged).astype(bool))


def task_names() -> list[str]:
    return list(_specs())


def load_task(name: str) -> Task:
    spec = _specs()[name]
    table = read_table(next((SHARED / "data").glob(f"{name}.*")))
    table = table[table[spec["target"]].notna()].reset_index(drop=True)
    actual = (table.pop(spec["target"]) == spec["positive"]).to_numpy(bool)
    return Task(name, table, actual, Costs(**spec["costs"]), spec["ignore"], spec)


def _specs() -> dict:
    return json.loads((SHARED / "money_tasks.json").read_text())
