"""Total cost on the Cleveland heart data at Turney's prices: by criterion, strategy and wait."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, get_args

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from money_tasks import SHARED
from sklearn.model_selection import RepeatedStratifiedKFold
from timing import print_table

from csdt_lib import Costs, CostSensitiveTreeClassifier, Model, PriceAwareTreeClassifier, replay
from csdt_lib.lookups.billing import billed, under_each_strategy
from csdt_lib.model.tariff import Tariff
from csdt_lib.settings import RecipeSettings
from csdt_lib.settings.models import PricedModel

ERROR_COSTS = (50, 100, 200, 500, 1000, 2000, 5000)
TIME_PRICES = (0, 0.25, 1, 2, 4, 8, 16, 32, 64, 256, 1024)  # for an hour
TIMED_ERROR_COST, TIMED_STRATEGIES = 5000, ("sequential", "batch", "combined")
DEFAULT, BLIND, CONSTANT = "price-aware", "price-blind tree", "best constant"

# The prices are Turney's. He says only which results are delayed, so the hours are ours.
_BLOOD = {"group": "blood", "shared": 2.1, "delay": 4}
_THALLIUM = {"price": 102.9, "group": "thallium", "shared": 101.9, "delay": 24}
_EXERCISE = {"price": 87.3, "group": "exercise", "shared": 86.3, "delay": 8}
LOOKUPS: dict[str, Any] = {
    **{name: {"price": 1} for name in ("age", "sex", "cp", "trestbps")},
    "chol": {"price": 7.27, **_BLOOD},
    "fbs": {"price": 5.2, **_BLOOD},
    "restecg": {"price": 15.5, "delay": 1},
    **dict.fromkeys(["thalach", "thal"], _THALLIUM),
    **dict.fromkeys(["exang", "oldpeak", "slope"], _EXERCISE),
    "ca": {"price": 100.9, "delay": 24},
}
DELAYS = {
    "Each test has its own delay": LOOKUPS,
    "Every result takes a day": {name: each | {"delay": 24} for name, each in LOOKUPS.items()},
}

Part = tuple[pd.DataFrame, pd.Series]


def folds(repeats: int) -> Iterator[tuple[Part, Part]]:
    table = pd.read_parquet(SHARED / "data" / "heart_cleveland.parquet")
    labels = table.pop("disease")
    splitter = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=0)
    for learnt, held_out in splitter.split(table, labels):
        yield (
            (table.take(learnt), labels.take(learnt)),
            (table.take(held_out), labels.take(held_out)),
        )


def total(model: Model, table: pd.DataFrame, labels: pd.Series) -> Any:
    said = replay(model, table)
    return said.fees + model.costs.per_row(table).incurred(
        labels.to_numpy(bool), said.decisions == 1
    )


def fit(part: Part, error: float, criterion: str = DEFAULT) -> Model:
    costs = Costs(fn=error, fp=error)
    return PriceAwareTreeClassifier(costs, lookups=LOOKUPS, criterion=criterion).fit(*part).model_


def by_error_cost(error: float, repeats: int) -> dict[str, float]:
    """Time is free here."""
    paid = defaultdict(list)
    for learnt, held_out in folds(repeats):
        models = {name: fit(learnt, error, name) for name in get_args(PricedModel)}
        models |= under_each_strategy(models[DEFAULT]).items()
        blind = CostSensitiveTreeClassifier(models[DEFAULT].costs).fit(*learnt).model_
        models[BLIND] = billed(blind, RecipeSettings(lookups=LOOKUPS))
        for name, model in models.items():
            paid[name].extend(total(model, *held_out))
        paid[CONSTANT].extend(error * (held_out[1] != learnt[1].mode()[0]))
    return {name: float(np.mean(each)) for name, each in paid.items()}


def by_time_price(repeats: int) -> dict[str, pd.DataFrame]:
    """Each fold's one tree, bought to its leaves, so that only the bills differ."""
    paid = defaultdict(list)
    for learnt, held_out in folds(repeats):
        tree = fit(learnt, TIMED_ERROR_COST)
        for key in product(DELAYS, TIME_PRICES, TIMED_STRATEGIES):
            tariff = Tariff(lookups=DELAYS[key[0]], time_price=key[1], strategy=key[2])
            paid[key].extend(total(tree.replaced(tariff=tariff), *held_out))
    means = pd.Series({key: np.mean(each) for key, each in paid.items()})
    return {name: means[name].unstack()[[*TIMED_STRATEGIES]] for name in DELAYS}


def draw_error_costs(costs: pd.DataFrame, path: Path) -> None:
    criteria = [*get_args(PricedModel)]
    strategies = [name for name in costs if name not in (*criteria, BLIND, CONSTANT)]
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.6), sharey=True, layout="constrained")
    titles = {"Each criterion": criteria, "The price-aware tree, under each strategy": strategies}
    for panel, (title, names) in zip(panels, titles.items(), strict=True):
        for name, marker in zip(names, "os^vD+x", strict=False):
            is_default = name in (DEFAULT, "combined")
            panel.plot(costs[name], marker=marker, ms=4, lw=2.5 if is_default else 1, label=name)
        panel.plot(costs[BLIND], "k--", label=BLIND)
        panel.plot(costs[CONSTANT], "k:", label=CONSTANT)
        panel.set(title=title, xscale="log", yscale="log", xlabel="Cost of an error")
        panel.set_xticks(ERROR_COSTS, [f"{each:,}" for each in ERROR_COSTS])
        panel.set_yticks(ticks := (20, 50, 100, 200, 500, 1000, 2000), map("{:,}".format, ticks))
        panel.legend(fontsize=8, frameon=False, loc="lower right")
    panels[0].set_ylabel("Total cost for one patient, held out")
    figure.savefig(path, dpi=80)


def draw_time_prices(timed: dict[str, pd.DataFrame], path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True, layout="constrained")
    for panel, (title, costs) in zip(panels, timed.items(), strict=True):
        excess = 100 * (costs.div(costs.min(axis=1), axis=0) - 1)
        excess.set_axis([f"{each:g}" for each in costs.index]).plot(
            ax=panel, style=["s-", "^-", ".--"], title=title, xticks=range(len(costs))
        )
        panel.set(xlabel="Price of an hour's wait", ylabel="% above the cheapest, which is at 0")
    figure.savefig(path, dpi=80)


def show(corner: str, costs: pd.DataFrame) -> None:
    lines = ([str(name), *(f"{each:,.1f}" for each in line)] for name, line in costs.items())
    print_table([corner, *(f"{each:g}" for each in costs.index)], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="of 10-fold cross-validation")
    parser.add_argument("--images", type=Path, default=Path("docs/images"))
    arguments = parser.parse_args()
    arguments.images.mkdir(parents=True, exist_ok=True)

    costs = pd.DataFrame({each: by_error_cost(each, arguments.repeats) for each in ERROR_COSTS}).T
    show("Cost of an error", costs)
    print("Means:", costs[[DEFAULT, BLIND, CONSTANT]].mean().round(1).to_dict())
    worst = (costs[DEFAULT] / costs[[BLIND, CONSTANT]].min(axis=1)).max()
    print(f"At worst, the default costs {worst:.3f} times the better of the other two.\n")
    draw_error_costs(costs, arguments.images / "lookups-error-costs.png")

    timed = by_time_price(arguments.repeats)
    for name, each in timed.items():
        show(name, each)
    draw_time_prices(timed, arguments.images / "lookups-time-prices.png")


if __name__ == "__main__":
    main()
