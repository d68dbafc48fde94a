"""Savings as a scikit-learn scorer."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from csdt_lib.costs.costs import Costs, plain
from csdt_lib.evaluation.truth import Truth
from csdt_lib.lookups.billing import replay
from csdt_lib.tables.columns import as_table


def savings_scorer(costs: Costs, positive: Any) -> Callable[[Any, Any, Any], float]:
    """For `scoring=` in `cross_val_score` and `GridSearchCV`, with any classifier.

    The costs are read from each test fold's own rows. Undefined savings are NaN.
    """
    return partial(_savings, costs=costs, positive=plain(positive))


def _savings(estimator: Any, X: Any, y: Any, *, costs: Costs, positive: Any) -> float:
    classes = [plain(label) for label in estimator.classes_]
    truth = Truth.of(as_table(X), pd.Series(y), costs, classes, positive)
    if getattr(estimator, "lookups", None):
        said = replay(estimator.model_, X)
        _, savings = truth.saved(said.decisions, said.fees)
    else:
        _, savings = truth.saved(pd.Index(classes).get_indexer(estimator.predict(X)))
    return math.nan if savings is None else savings
