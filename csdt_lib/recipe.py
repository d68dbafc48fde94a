"""From labelled rows to a model: balance the classes, reduce the columns, train."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.by_name import make_estimator, make_judge
from csdt_lib.estimators.readable import Alternatives, ReadableClassifier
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
    "train_with_alternatives",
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
        judge = make_judge(settings, positive, _all_but(kept, learning.features))
        judge.fit(learning.features, learning.labels, learning.weights)
        return np.asarray(judge.model_.predict(held_out.features, settings.n_jobs) == positive)

    costs = costs_of(settings).per_row(held_out.features)
    return judge_reduct(
        columns, reduct, costs, held_out.actual(positive), flagged_by(reduct), flagged_by(columns)
    )


def train(
    balanced: Balanced, reduction: Reduction, settings: RecipeSettings, positive: Label
) -> Model:
    """Fit the chosen learner to the balanced rows and the kept columns."""
    estimator = make_estimator(settings, positive, _all_but(reduction.kept, balanced.real.features))
    _fit(estimator, balanced, settings, positive)
    return _for_real_rows(estimator.model_, balanced, settings)


def train_with_alternatives(
    balanced: Balanced, reduction: Reduction, settings: RecipeSettings, positive: Label
) -> tuple[Model, Alternatives | None]:
    """What `train` gives, and the smaller models and the black box of that fit, if it has them."""
    estimator = make_estimator(settings, positive, _all_but(reduction.kept, balanced.real.features))
    if not isinstance(estimator, ReadableClassifier):
        return train(balanced, reduction, settings, positive), None
    _fit(estimator.set_params(keep_alternatives=True), balanced, settings, positive)
    found = estimator.alternatives_
    by_size = {n: _for_real_rows(model, balanced, settings) for n, model in found.by_size.items()}
    black_box = _for_real_rows(found.black_box, balanced, settings)
    return by_size[max(by_size)], Alternatives(by_size, black_box)


def costs_of(settings: RecipeSettings) -> Costs:
    return settings.costs.build()


def _fit(
    estimator: Classifier, balanced: Balanced, settings: RecipeSettings, positive: Label
) -> None:
    rows = balanced.resampled(positive, costs_of(settings).columns)
    # A synthetic row in another inner fold than its parent would give the parent's label away.
    families = None if balanced.plan is None else balanced.plan.parent
    estimator.fit(rows.features, rows.labels, rows.weights, groups=families)


def _for_real_rows(model: Model, balanced: Balanced, settings: RecipeSettings) -> Model:
    return model if balanced.plan is None else recounted(model, balanced.real, settings.monotone)


def _all_but(kept: tuple[str, ...], features: pd.DataFrame) -> list[str]:
    """The columns to ignore. They are not removed, as the costs may still need them."""
    return [name for name in features.columns if name not in kept]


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
