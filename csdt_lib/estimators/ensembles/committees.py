"""Voting and stacking over different models, fitted by scikit-learn and then frozen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from csdt_lib.costs.costs import Costs
from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.boosted import BoostedTreesClassifier
from csdt_lib.estimators.ensembles.calibration import HOLD_OUT_ONE_IN, calibrated
from csdt_lib.estimators.ensembles.members import (
    by_row,
    relabelled,
    seed_from,
    with_the_same_classes,
)
from csdt_lib.estimators.ensembles.votes import VOTES, savings_on, says_by_savings
from csdt_lib.estimators.options import one_of
from csdt_lib.estimators.textbook.c50 import C50Classifier
from csdt_lib.estimators.training import Training
from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
from csdt_lib.model.combining import ensemble_of, mean_of, member
from csdt_lib.model.model import Model

STACKING_FOLDS = 5
Named = list[tuple[str, Classifier]]


@with_parameters
class VotedClassifier(Classifier):
    """`estimators` vote: by default a cost-sensitive tree, C5.0 and a small booster.

    vote: "soft" (the mean probability), "hard" (the majority, calibrated) or "savings" (the mean,
        weighted by what each saves on held-out rows).
    See `Classifier` for the other parameters.
    """

    estimators: Sequence[Classifier] | None = None
    vote: str = "soft"

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        vote, named = (
            one_of(self.vote, "vote", VOTES),
            _named(self.estimators, training, generator, workers),
        )

        def fit(rows: Training) -> list[Model]:
            return _fitted(named, rows)

        def majority(rows: Training) -> Model:
            voters = [model.replaced(costs=_mean_costs(rows)) for model in fit(rows)]
            return mean_of(voters, says="vote").replaced(costs=rows.costs)

        if vote == "hard":
            return calibrated(majority, training, generator)
        if vote == "soft" or not training.can_hold_out:
            return mean_of(fit(training))
        learnt, held_out = next(training.inner_splits(HOLD_OUT_ONE_IN, generator))
        chances = (
            m.predict_proba(training.table.take(held_out)) for m in fit(training.take(learnt))
        )
        return mean_of(
            fit(training), says_by_savings([savings_on(training, held_out, c) for c in chances])
        )


@with_parameters
class StackedClassifier(Classifier):
    """A logistic regression on the out-of-fold probabilities of `estimators`.

    The defaults are those of `VotedClassifier`. See `Classifier` for the other parameters.
    """

    estimators: Sequence[Classifier] | None = None

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        named = _named(self.estimators, training, generator, workers)
        if not training.can_hold_out:
            return mean_of(_fitted(named, training))
        folds = training.folds(STACKING_FOLDS, generator)
        splits = [
            (np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)
        ]
        if any(
            len(np.unique(training.codes[learnt])) < len(training.labels) for learnt, _ in splits
        ):
            raise InputError("Stacking needs every class in more than one row, or group of rows.")
        # StackingClassifier would do the same, but it hands the groups to the regression too.
        table, codes, given = training.table, training.codes, by_row(training)
        said = [
            cross_val_predict(each, table, codes, cv=splits, params=given, method="predict_proba")
            for _, each in named
        ]
        inputs = np.hstack([each[:, int(training.is_binary) :] for each in said])
        final = LogisticRegression(C=10, solver="newton-cg").fit(inputs, codes, training.weights)
        models = _fitted(named, training)
        weights, intercept = final.coef_.T.round(4), final.intercept_.round(4)
        if training.is_binary:  # it sees, and scores, only the second class
            weights = np.array([[0, each] for weight in weights[:, 0] for each in (0, weight)])
            intercept = np.array([0, *intercept])
        return ensemble_of(
            list(map(member, models, np.split(weights, len(models)))),
            classes=training.classes,
            positive=training.positive,
            costs=training.costs,
            intercept=intercept.tolist(),
        )


def _named(
    estimators: Any, training: Training, generator: np.random.Generator, workers: Workers
) -> Named:
    if estimators is None:
        booster = BoostedTreesClassifier(n_estimators=60, max_leaves=8, learning_rate=0.15)
        estimators = [CostSensitiveTreeClassifier(), C50Classifier(), booster]
    if not isinstance(estimators, list | tuple) or not estimators:
        raise InputError("estimators must be a list of csdt classifiers.")
    return [
        (
            f"member{number}",
            with_the_same_classes(each, training, seed_from(generator), workers.count),
        )
        for number, each in enumerate(estimators)
    ]


def _fitted(named: Named, training: Training) -> list[Model]:
    with config_context(enable_metadata_routing=True):
        asking = [
            (name, each.set_fit_request(sample_weight=True, groups=True)) for name, each in named
        ]
        voting = VotingClassifier(asking).fit(training.table, training.codes, **by_row(training))
    return [relabelled(each.model_, training) for each in voting.estimators_]


def _mean_costs(training: Training) -> Costs:
    """A vote should say how risky a row is, and not also how much is at stake in it."""
    classes, codes, weights = training.classes, training.codes, training.row_weights
    means = (
        np.bincount(codes, line * weights) / training.class_weights
        for line in training.stakes.by_decision
    )
    cells = {
        (actual, predicted): float(f"{cost:.6g}")
        for predicted, line in zip(classes, means, strict=True)
        for actual, cost in zip(classes, line, strict=True)
    }
    return Costs.matrix(cells).for_classes(classes, training.positive)
