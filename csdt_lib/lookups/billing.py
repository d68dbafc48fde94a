"""What a model would have fetched for rows whose values are all on record, and at what cost."""

from typing import Any, NamedTuple, get_args

import numpy as np
from pydantic import ValidationError

from csdt_lib.costs.costs import Costs
from csdt_lib.errors import InputError, require_columns
from csdt_lib.model.fetching.clerk import Clerk, clerks
from csdt_lib.model.model import Model
from csdt_lib.model.tariff import Tariff
from csdt_lib.settings.learner import LearnerSettings
from csdt_lib.settings.lookups import Strategy, settled_strategy
from csdt_lib.tables.columns import Flags, Floats, Integers, as_table


class Replay(NamedTuple):
    """Each row's answer from the values that it bought, and its bill."""

    chances: Floats
    decisions: Integers  # positions in the model's classes
    prices: Floats
    waiting: Floats  # in money
    bought: dict[str, Flags]

    @property
    def fees(self) -> Floats:
        return self.prices + self.waiting


def replay(model: Model, table: Any, n_jobs: int | None = None) -> Replay:
    """Each row starts with none of its look-ups. One that brings an empty cell is paid for too."""
    table, scorer = as_table(table), model.scorer
    if model.tariff is None:
        chances, free = scorer.probabilities(table, n_jobs), np.zeros(len(table))
        return Replay(chances, scorer.decisions(table, chances), free, free, {})
    tariff = model.tariff.only(model.columns_needed)
    require_columns(model.columns_needed, table.columns, "the model")
    known = np.zeros((len(table), len(tariff.lookups)), bool)
    parts = [_served(clerk, tariff) for clerk in clerks(scorer, tariff, table, known)]
    chances, prices, waiting = map(np.concatenate, zip(*parts, strict=True))
    bought = dict(zip(tariff.lookups, known.T, strict=True))
    return Replay(chances, scorer.decisions(table, chances), prices, waiting, bought)


def _served(clerk: Clerk, tariff: Tariff) -> tuple[Floats, Floats, Floats]:
    known = clerk.known
    rows, waited = np.arange(len(known)), np.zeros(len(known))
    while len(rows):
        orders = clerk.orders(rows)
        waited += tariff.wait(orders)
        known |= orders
        rows = np.flatnonzero(orders.any(axis=1))
    prices = tariff.price(known, after=np.zeros(known.shape[1], bool))
    return clerk.chances(), prices, tariff.time_price * waited


def billed(model: Model, settings: LearnerSettings) -> Model:
    """The model at the run's prices. One that took no notice of them still pays for its columns."""
    if not settings.lookups:
        return model.replaced(tariff=None) if model.tariff else model
    tariff = tariff_of(settings.lookups, settings.time_price, settings.strategy, model.costs)
    if own := model.tariff:
        tariff = tariff.replaced(strategy=own.strategy, declines=own.declines)
    return model.replaced(tariff=tariff)


def under_each_strategy(model: Model) -> dict[Strategy, Model]:
    """Only a tree has a choice."""
    if not (tariff := model.tariff) or model.form != "tree":
        return {}
    return {
        each: model.replaced(tariff=tariff.replaced(strategy=each)) for each in get_args(Strategy)
    }


def tariff_of(
    lookups: Any,
    time_price: float,
    strategy: Strategy | None,
    costs: Costs | None,
    budget: float | None = None,
) -> Tariff:
    try:
        strategy = settled_strategy(strategy, budget)
        tariff = Tariff(lookups=lookups or {}, time_price=time_price, strategy=strategy)
    except ValidationError as error:
        first = error.errors()[0]
        place, why = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise InputError(f"Bad value for {place}: {why}.") from error
    except ValueError as error:
        raise InputError(f"Bad value for strategy: {error}.") from error
    for name in costs.columns if isinstance(costs, Costs) else ():
        if name in tariff.lookups:
            raise InputError(f"The costs read {name!r}, so it cannot be a look-up.")
    return tariff
