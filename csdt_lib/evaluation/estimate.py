"""Estimate what a recipe saves on rows that it has not seen."""

import pandas as pd

from csdt_lib.costs.costs import Label
from csdt_lib.errors import InputError
from csdt_lib.evaluation.comparison import compare
from csdt_lib.evaluation.figures import Truth
from csdt_lib.evaluation.ranking import Ranking
from csdt_lib.evaluation.results import Evaluation
from csdt_lib.evaluation.rounds import flags, run_rounds
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.recipe import costs_of
from csdt_lib.settings import TrainSettings

OUT_OF_BAG_WEIGHT = 0.632
MIN_ROWS_PER_CLASS_FOR_FOLDS = 2
MIN_ROWS_PER_CLASS_FOR_BOOTSTRAP = 10


def evaluate(
    features: pd.DataFrame,
    labels: pd.Series,
    settings: TrainSettings,
    positive: Label,
    model: Model,
) -> Evaluation:
    """`model` is the one fitted to all these rows; only the bootstrap's formula looks at it."""
    rows = Rows(features, labels)
    truth = Truth.of(rows.actual(positive), costs_of(settings).per_row(features))
    if settings.estimation == "bootstrap":
        return _bootstrap(rows, truth, settings, positive, model)
    return _cross_validate(rows, truth, settings, positive)


def _cross_validate(
    rows: Rows, truth: Truth, settings: TrainSettings, positive: Label
) -> Evaluation:
    rare = _rare_rows(truth, MIN_ROWS_PER_CLASS_FOR_FOLDS, "Cross-validation")
    folds = min(settings.folds, rare)
    splits = splits_of(rows.features, rows.labels, settings, positive)
    held_out = run_rounds(rows, truth, splits, settings, positive)
    ranking = truth.ranking(held_out.risk)
    fewer = f"The rare class has only {rare} rows, so {folds} folds replace {settings.folds}."
    return Evaluation(
        **dict(truth.figures(held_out.flagged, ranking)),
        comparison=compare(held_out),
        estimation="kfold",
        method=f"Stratified {folds}-fold cross-validation, pooled over the held-out rows",
        folds=tuple(held_out.figures),
        gains=ranking.gains(),
        notes=(fewer,) if folds < settings.folds else (),
    )


def _bootstrap(
    rows: Rows, truth: Truth, settings: TrainSettings, positive: Label, model: Model
) -> Evaluation:
    _rare_rows(truth, MIN_ROWS_PER_CLASS_FOR_BOOTSTRAP, "The bootstrap")
    splits = splits_of(rows.features, rows.labels, settings, positive)
    held_out = run_rounds(rows, truth, splits, settings, positive)

    in_training = flags(model, rows.features, settings.n_jobs)
    ranked_in_training = truth.ranking(model.risk(rows.features, settings.n_jobs))
    weights = [OUT_OF_BAG_WEIGHT, 1 - OUT_OF_BAG_WEIGHT]
    flagged = weights[0] * held_out.flagged + weights[1] * in_training
    # Ranking rows by their mean risk would judge an ensemble of the rounds, not one model.
    out_of_bag = Ranking.mean(held_out.rankings)
    ranking = Ranking.mean([out_of_bag, ranked_in_training], weights)
    comparison = compare(held_out)
    saved_out_of_bag = comparison.model.money_saved
    return Evaluation(
        **dict(truth.figures(flagged, ranking)),
        comparison=comparison,
        estimation="bootstrap",
        method=f"The .632 bootstrap, stratified, over {settings.rounds} rounds",
        folds=tuple(held_out.figures),
        gains=ranking.gains(),
        notes=(
            "The .632 bootstrap takes 36.8% of each figure from the training rows, which flatters "
            f"a model that overfits. Out of bag alone, the money saved is {saved_out_of_bag:,.2f}.",
        ),
    )


def _rare_rows(truth: Truth, needed: int, method: str) -> int:
    rare = int(min(truth.actual.sum(), (~truth.actual).sum()))
    if rare < needed:
        raise InputError(
            f"{method} needs at least {needed} rows of each class, and the rare class has {rare}."
        )
    return rare
