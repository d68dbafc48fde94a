"""The tables that jobs are timed on: two public ones, and simulated ones of many shapes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from money_tasks import load_task

from csdt_lib import Costs


class Data(NamedTuple):
    table: pd.DataFrame
    labels: np.ndarray
    costs: Costs | None

    def at_most(self, cells: int) -> "Data":
        """Evenly spaced rows, for a peer that would take many minutes over all of them."""
        rows = slice(None, None, (self.table.size - 1) // cells + 1)
        return Data(self.table[rows].copy(), self.labels[rows].copy(), self.costs)

    def as_new(self) -> pd.DataFrame:
        """The table as another file would give it, with its own list of each column's levels."""
        texts = self.table.select_dtypes("category")
        own = {k: v.cat.reorder_categories(v.cat.categories[::-1]) for k, v in texts.items()}
        return self.table.assign(**own)


def public(name: str) -> Data:
    task = load_task(name)
    return Data(task.table.drop(columns=task.ignore), task.actual, task.costs)


def simulated(
    rows: int = 300_000,
    numbers: int = 30,
    texts: int = 0,
    levels: int = 20,
    missing: float = 0,
    classes: int = 2,
    rate: float = 0.01,
) -> Data:
    """The first few columns of each kind drive the label, with one interaction."""
    generator = np.random.default_rng(0)
    columns = {f"x{k}": generator.standard_normal(rows) for k in range(numbers - 1)}
    signal = columns["x0"] * columns["x1"] + columns["x2"] + generator.logistic(size=rows)
    for values in columns.values() if missing else ():
        values[generator.random(rows) < missing] = np.nan
    columns["amount"] = generator.lognormal(4, 1, rows).round(2)
    for k in range(texts):
        codes = generator.integers(levels, size=rows)
        columns[f"t{k}"] = pd.Categorical.from_codes(codes, [f"level {n}" for n in range(levels)])
        signal += generator.standard_normal(levels)[codes] * (k < 3)
    shares = [1 - rate] if classes == 2 else np.arange(1, classes) / classes
    costs = Costs(fn="amount", fp=5, tp=5) if classes == 2 else None
    labels = np.digitize(signal, np.quantile(signal, shares))
    return Data(pd.DataFrame(columns, copy=False), labels, costs)


PUBLIC = ("creditcard_ulb", "handbook")
SHAPES: dict[str, Callable[[], Data]] = {
    **{name: partial(public, name) for name in PUBLIC},
    "1,000 rows": partial(simulated, 1000, rate=0.1),
    "2 million rows": partial(simulated, 2_000_000),
    "20 million rows": partial(simulated, 20_000_000),
    "500 columns": partial(simulated, 100_000, numbers=500),
    "mostly text": partial(simulated, numbers=5, texts=25),
    "100,000 levels": partial(simulated, numbers=20, texts=2, levels=100_000),
    "half missing": partial(simulated, missing=0.5),
    "20 classes": partial(simulated, 100_000, classes=20),
    "balanced": partial(simulated, rate=0.5),
}
