"""From labelled rows to a model: balance the classes, reduce the columns, train."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.errors import InputError
from csdt_lib.estimators.by_name import make_estimator
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.imbalance.recounting import recounted
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.summary import Balance
from csdt_lib.model.model import Model
from csdt_lib.rough_sets.reducer import RoughSetReducer
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.rough_sets.verdict import judge_reduct
from csdt_lib.settings import RecipeSettings
from csdt_lib.tables.columns import Flags, Floats, feature_names

__all__ = [
    "Balance",
    "Balanced",
    "FittedRecipe",
    "Reduction",
    "balance",
    "costs_of",
    "fit_recipe",
    "reduce_columns",
    "train",
]

MIN_ROWS_PER_CLASS_TO_REDUCE = 15
QUICK_ROWS_PER_CLASS = 50_000


class FittedRecipe(NamedTuple):
    model: Model
    balance: Balance
    reduction: Reduction


def fit_recipe(
    features: pd.DataFrame,
    labels: pd.Series,
    settings: RecipeSettings,
    positive: Label,
    weights: Floats | None = None,
) -> FittedRecipe:
    """All three stages, learning from these rows alone."""
    balanced = balance(features, labels, settings, positive, weights)
    reduction = reduce_columns(balanced, settings, positive)
    return FittedRecipe(train(balanced, reduction, settings, positive), balanced.summary, reduction)


def balance(
    features: pd.DataFrame,
    labels: pd.Series,
    settings: RecipeSettings,
    positive: Label,
    weights: Floats | None = None,
) -> Balanced:
    """Plan the resampling, if any. The rows themselves are made only to train on."""
    rows = Rows(features, labels, weights)
    actual = rows.actual(positive)
    if actual.all() or not actual.any():
        raise InputError(f"Training needs rows labelled {positive!r} and rows labelled otherwise.")
    if settings.imbalance == "threshold":
        return Balanced(rows, None, Balance.of(settings.imbalance, actual, actual))

    from csdt_lib.imbalance.samplers import plan_resampling  # Only now is imblearn worth loading.

    learnable = features[list(_learnable(features, settings))]
    plan = plan_resampling(learnable, actual, settings.imbalance, settings.seed)
    return Balanced(rows, plan, Balance.of(settings.imbalance, actual, actual[plan.parent]))


def reduce_columns(balanced: Balanced, settings: RecipeSettings, positive: Label) -> Reduction:
    """Search for a reduct on two thirds of the real rows, and judge it in money on the rest."""
    columns = _learnable(balanced.real.features, settings)
    actual = balanced.real.actual(positive)
    if not settings.reduce:
        return Reduction(kept=columns, why="All columns are kept, as reduction is turned off.")
    if min(actual.sum(), (~actual).sum()) < MIN_ROWS_PER_CLASS_TO_REDUCE:
        why = "All columns are kept, as the rare class has too few rows to judge a reduct."
        return Reduction(kept=columns, why=why)

    learning, held_out = _hold_out_a_third(balanced.real, actual, settings.seed)
    reducer = RoughSetReducer(settings.seed).fit(
        learning.features[list(columns)], learning.actual(positive)
    )
    reduct = tuple(columns[position] for position in reducer.get_support(indices=True))
    if len(reduct) in (0, len(columns)):
        why = f"All columns are kept, as the search found {'each' if reduct else 'none'} useful."
        return Reduction(kept=columns, reduct=reduct, why=why)

    def flagged_by(kept: tuple[str, ...]) -> Flags:
        model = _fit(learning, kept, _judge(settings), positive)
        return np.asarray(model.predict(held_out.features, settings.n_jobs) == positive)

    costs = costs_of(settings).per_row(held_out.features)
    return judge_reduct(
        columns, reduct, costs, held_out.actual(positive), flagged_by(reduct), flagged_by(columns)
    )


def train(
    balanced: Balanced, reduction: Reduction, settings: RecipeSettings, positive: Label
) -> Model:
    """Fit the chosen learner to the balanced rows and the kept columns."""
    rows = balanced.resampled(positive, costs_of(settings).columns)
    model = _fit(rows, reduction.kept, settings, positive)
    if balanced.plan is not None and model.form == "tree":
        return recounted(model, balanced.real)
    return model


def costs_of(settings: RecipeSettings) -> Costs:
    return Costs(**settings.costs.model_dump())


def _judge(settings: RecipeSettings) -> RecipeSettings:
    """The learner whose quick fits decide whether a reduct costs money."""
    return settings.model_copy(update={"model": "tree"})


def _fit(rows: Rows, kept: tuple[str, ...], settings: RecipeSettings, positive: Label) -> Model:
    # Dropped columns are ignored rather than removed, as the costs may still need them.
    dropped = [name for name in _learnable(rows.features, settings) if name not in kept]
    estimator = make_estimator(settings, positive, [*settings.ignore, *dropped])
    model: Model = estimator.fit(rows.features, rows.labels, sample_weight=rows.weights).model_
    return model


def _learnable(features: pd.DataFrame, settings: RecipeSettings) -> tuple[str, ...]:
    columns = tuple(feature_names(features, settings.ignore))
    if not columns:
        raise InputError("No column is left to learn from: all are ignored, or are times.")
    return columns


def _hold_out_a_third(rows: Rows, actual: Flags, seed: int) -> tuple[Rows, Rows]:
    """Split each class. A large class learns from a weighted sample, to keep the fits quick."""
    random = np.random.default_rng(seed)
    held_out, times = np.zeros(len(actual), bool), np.zeros(len(actual))
    for in_class in (actual, ~actual):
        members = random.permutation(np.flatnonzero(in_class))
        held, rest = np.split(members, [len(members) // 3])
        held_out[held] = True
        times[rest[:QUICK_ROWS_PER_CLASS]] = max(len(rest) / QUICK_ROWS_PER_CLASS, 1)
    learning = np.flatnonzero(times)
    return rows.take(learning, times[learning]), rows.take(np.flatnonzero(held_out))
