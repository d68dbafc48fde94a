"""From labelled rows to a model: balance the classes, reduce the columns, train."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Label
from csdt_lib.costs.stakes import Stakes
from csdt_lib.errors import InputError, require_columns
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.by_name import make_estimator, make_judge
from csdt_lib.estimators.readable import Alternatives
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.imbalance.balancing import balance_rows
from csdt_lib.imbalance.fitting import fit_balanced, fit_planned, fit_with_alternatives
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.summary import Balance
from csdt_lib.imbalance.thresholds import summary_with_cutoff
from csdt_lib.lookups.billing import billed, replay
from csdt_lib.model.model import Model
from csdt_lib.rough_sets.reducer import PRICED_METHODS, RoughSetReducer, kept_positions
from csdt_lib.rough_sets.summary import Proposal, Reduction
from csdt_lib.rough_sets.verdict import Showing, judge_reduct
from csdt_lib.settings import RecipeSettings
from csdt_lib.tables.columns import Flags, Floats, Integers, feature_names
from csdt_lib.tables.drawing import group_numbers, undersample

MIN_RARE_ROWS_TO_REDUCE = 15
QUICK_ROWS_PER_CLASS = 30_000
JUDGED_ROWS_PER_CLASS = 1_000_000
_NEARLY_IMPOSSIBLE = 1e-12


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
    model = train(balanced, reduction, settings, positive)
    return FittedRecipe(model, summary_with_cutoff(model, balanced), reduction)


def balance(
    features: pd.DataFrame,
    labels: pd.Series,
    settings: RecipeSettings,
    positive: Label,
    weights: Floats | None = None,
) -> Balanced:
    """Settle how the rows are resampled, and set aside those that will place a threshold."""
    rows = training_rows(features, labels, settings, weights)
    if positive not in rows.classes or len(rows.classes) < 2:
        raise InputError(f"Training needs rows labelled {positive!r} and rows labelled otherwise.")
    learner = _learner(rows, _learnable(features, settings), settings, positive)
    return balance_rows(rows, learner, settings)


def reduce_columns(balanced: Balanced, settings: RecipeSettings, positive: Label) -> Reduction:
    """Search for a reduct on two thirds of the real rows, and judge it in money on the rest."""
    real = balanced.real
    columns = _learnable(real.features, settings)
    kept_positions(settings.must_keep, real.features, columns)  # refuses a name that cannot be kept
    if obstacle := _obstacle_to_reduction(real, settings):
        return Reduction(kept=columns, why=f"All columns are kept, as {obstacle}.")

    third = next(real.parts(3, settings.seed, settings.in_time_order))
    learning = real.take(*_thinned(real, ~third, QUICK_ROWS_PER_CLASS, settings.seed))
    # Only the default search is blind to the classes' sizes.
    searched = learning if settings.reduct == "held_out" else real.without(third)
    proposal = _propose(searched, columns, settings, positive)
    if len(proposal.reduct) in (0, len(columns)):
        found = "each" if proposal.reduct else "none"
        why = f"All columns are kept, as the search found {found} useful."
        return Reduction(kept=columns, proposal=proposal, why=why)

    judged, times = _thinned(real, third, JUDGED_ROWS_PER_CLASS, settings.seed)
    held_out = real.take(judged, times)
    costs, actual = settings.costs.build(), real.codes[judged]  # a tiny class may have no row here
    stakes = Stakes.of(costs, held_out.features, actual, real.classes, positive, held_out.weights)

    def verdict_of(make: Callable[[RecipeSettings, Label, list[str]], Classifier]) -> Reduction:
        learners = (make(settings, positive, _all_but(k, real)) for k in (proposal.reduct, columns))
        by_reduct, by_all = (
            _showing(fit_planned(learner, learning), held_out, stakes, settings)
            for learner in learners
        )
        return judge_reduct(columns, proposal, stakes, by_reduct, by_all, bool(settings.lookups))

    # A quick learner turns most reducts down. But idle columns can harm it more than they harm the
    # run's own learner, so that one has the last word.
    quick = verdict_of(make_judge)
    return verdict_of(make_estimator) if quick.dropped else quick


def train(
    balanced: Balanced, reduction: Reduction, settings: RecipeSettings, positive: Label
) -> Model:
    """Fit the chosen learner to the balanced rows and the kept columns."""
    learner = _learner(balanced.real, reduction.kept, settings, positive)
    return billed(fit_balanced(learner, balanced), settings)


def train_with_alternatives(
    balanced: Balanced, reduction: Reduction, settings: RecipeSettings, positive: Label
) -> tuple[Model, Alternatives | None]:
    """What `train` gives, and the smaller models and the black box of that fit, if it has them."""
    learner = _learner(balanced.real, reduction.kept, settings, positive)
    model, alternatives = fit_with_alternatives(learner, balanced)
    return billed(model, settings), alternatives


def training_rows(
    features: pd.DataFrame,
    labels: pd.Series,
    settings: RecipeSettings,
    weights: Floats | None = None,
) -> Rows:
    """The rows of one card or customer will share every inner fold."""
    if settings.group is None:
        return Rows(features, labels, weights)
    require_columns([settings.group], features.columns, "the group")
    return Rows(features, labels, weights, group_numbers(features[settings.group]))


def _learner(
    rows: Rows, columns: tuple[str, ...], settings: RecipeSettings, positive: Label
) -> Classifier:
    if settings.imbalance == "boosting" and settings.model not in ("auto", "boosted"):
        raise InputError(f"Undersampled boosting makes a boosted model, not a {settings.model}.")
    return make_estimator(settings, positive, _all_but(columns, rows))


def _all_but(kept: tuple[str, ...], rows: Rows) -> list[str]:
    """The columns to ignore. They are not removed, as the costs may still need them."""
    return [name for name in rows.features.columns if name not in kept]


def _learnable(features: pd.DataFrame, settings: RecipeSettings) -> tuple[str, ...]:
    columns = tuple(feature_names(features, settings.ignore))
    if not columns:
        raise InputError("No column is left to learn from: all are ignored, or are times.")
    return columns


def _obstacle_to_reduction(rows: Rows, settings: RecipeSettings) -> str | None:
    if not settings.reduce:
        return "reduction is turned off"
    if settings.lookups and settings.reduct not in PRICED_METHODS:
        # It could drop a cheap column for a dear one that tells the same.
        return f"look-ups have prices, which the {settings.reduct} reduct would overlook"
    if len(rows.codes) - np.bincount(rows.codes).max() < MIN_RARE_ROWS_TO_REDUCE:
        return "the rare class has too few rows to judge a reduct"
    return None


def _thinned(rows: Rows, among: Flags, most: int, seed: int) -> tuple[Integers, Floats]:
    """At most so many rows of each class, to be quick, and how many rows each stands for."""
    members = np.flatnonzero(among)
    sizes = np.bincount(rows.codes[members])
    wanted = np.minimum(sizes, most)
    drawn = members[undersample(rows.codes[members], wanted, np.random.default_rng(seed))]
    return drawn, (sizes / wanted.clip(1))[rows.codes[drawn]]


def _showing(model: Model, rows: Rows, stakes: Stakes, settings: RecipeSettings) -> Showing:
    said = replay(billed(model, settings), rows.features, settings.n_jobs)
    weights = rows.row_weights
    of_actual = said.chances[np.arange(len(weights)), stakes.actual].clip(_NEARLY_IMPOSSIBLE)
    paid = stakes.incurred(said.decisions) + said.fees * weights
    return Showing(paid, -float((np.log(of_actual) * weights).sum()))


def _propose(
    rows: Rows, columns: tuple[str, ...], settings: RecipeSettings, positive: Label
) -> Proposal:
    reducer = RoughSetReducer(
        settings.reduct,
        keep=settings.must_keep,
        ignore=_all_but(columns, rows),
        discretiser=settings.discretiser,
        bins=settings.bins,
        costs=settings.costs.build(),
        positive=positive,
        prices={name: lookup.price for name, lookup in settings.lookups.items()},
        random_state=settings.seed,
        **settings.reduct_options,
    ).fit(rows.features, rows.labels)
    left_out = [name for name in columns if name not in reducer.significance_]
    return Proposal(
        method=settings.reduct,
        significance=reducer.significance_,
        class_dependency=tuple(reducer.class_dependency_.items()),
        redundant=[name for name in left_out if name in reducer.informative_],
        uninformative=[name for name in left_out if name not in reducer.informative_],
    )
