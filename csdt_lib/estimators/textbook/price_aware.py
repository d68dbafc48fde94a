"""A tree that counts what its columns cost to look up, and how long they take."""

import math
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from csdt_lib.engine.classic.hunt import MAX_DEPTH
from csdt_lib.engine.threads import Workers
from csdt_lib.errors import require_columns
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.options import number_between, one_of, whole_number
from csdt_lib.estimators.textbook.priced_nursery import PricedNursery
from csdt_lib.estimators.textbook.pruning import PRUNINGS
from csdt_lib.estimators.training import Training
from csdt_lib.lookups.billing import tariff_of
from csdt_lib.model.model import Model
from csdt_lib.model.tariff import Tariff
from csdt_lib.settings.lookups import Strategy
from csdt_lib.settings.models import PricedModel


@with_parameters
class PriceAwareTreeClassifier(Classifier):
    """`predict` takes every value as fetched; `model_.score_rows` says what to fetch next.

    lookups: `{column: {"price": ..., "delay": ..., "group": ..., "shared": ...}}`.
    time_price: what one unit of delay costs, for one row.
    strategy: how look-ups are ordered; by default "combined" or, with a budget, "sequential".
    lookup_budget: the most that one row may pay in prices.
    criterion: "price-aware", "ling", "yuan", "ni" or "liu".
    pruning: "cost-complexity", "money" and "money-in-training" count prices; the others do not.
    See `ClassicTreeClassifier` and `Classifier` for the other parameters.

    >>> import pandas as pd
    >>> from csdt_lib import Costs
    >>> table = pd.DataFrame({"bureau": [0, 1] * 20})
    >>> tree = PriceAwareTreeClassifier(Costs(fn=50, fp=50), lookups={"bureau": {"price": 2}})
    >>> model = tree.fit(table, table.bureau).model_
    >>> model.score_rows(pd.DataFrame({"bureau": [None, 1]})).fetch.tolist()
    ['bureau', '']
    """

    lookups: Mapping[str, Any] | None = None
    time_price: float = 0.0
    strategy: Strategy | None = None
    lookup_budget: float | None = None
    criterion: str = "price-aware"
    splits: str = "binary"
    pruning: str = "cost-complexity"
    min_records: float = 5
    max_depth: int = 8
    exact: bool = False

    def check_options(self) -> None:
        one_of(self.criterion, "criterion", get_args(PricedModel))
        one_of(self.splits, f"With {self.criterion}, splits", ("binary", "multiway"))
        one_of(self.pruning, "pruning", PRUNINGS)
        whole_number(self.max_depth, "max_depth", 1, MAX_DEPTH)
        number_between(self.min_records, "min_records", 1, math.inf)
        if self.lookup_budget is not None:
            number_between(self.lookup_budget, "lookup_budget", 0, math.inf)
        self.tariff()

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        tariff = self.tariff()
        require_columns(tariff.lookups, training.table.columns, "the lookups")
        nursery = PricedNursery(training, tariff, self.criterion, self.exact, generator, workers)
        budget = math.inf if self.lookup_budget is None else self.lookup_budget
        growers = nursery.growers(self.splits, self.min_records, self.max_depth, budget)
        tree = nursery.pruned(growers, self.pruning)
        return tree.replaced(tariff=tariff) if tariff.lookups else tree

    def tariff(self) -> Tariff:
        """Ni's prices are not in the errors' unit, so no row can weigh one against the other."""
        terms = self.lookups, self.time_price, self.strategy, self.costs, self.lookup_budget
        return tariff_of(*terms).replaced(declines=self.criterion != "ni")
