"""C5.0, with its options by their usual names."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.ensembles.calibration import calibrated
from csdt_lib.estimators.options import number_between, one_of, whole_number
from csdt_lib.estimators.rule_sets import rule_set
from csdt_lib.estimators.textbook.c50_boosting import trials
from csdt_lib.estimators.textbook.c50_tree import C50, C50Grower, with_too_many_levels
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.estimators.textbook.usage import attribute_usage
from csdt_lib.estimators.training import Training
from csdt_lib.model.combining import mean_of
from csdt_lib.model.model import Model

MAX_TRIALS = MAX_FOLDS = 100
SIMPLE_MODES = {"accuracy": (75, 2), "generality": (85, 5)}  # severity, and minimum records


class Estimate(NamedTuple):
    mean: float
    standard_error: float


class CrossValidation(NamedTuple):
    error: Estimate
    cost: Estimate  # for each row
    size: Estimate  # leaves, or rules


@with_parameters
class C50Classifier(Classifier):
    """A C5.0 tree, rule set or boosted committee. It takes costs by row, and keeps probabilities.

    rules: give a rule set.
    trials: boost this many trees or rule sets; 10 is usual.
    grouping: let levels share a branch.
    winnow: first drop the columns that a tree on half the rows is no better for.
    favour, noise: the simple mode. Favour "accuracy" or "generality"; expect this percentage of
        wrong labels.
    severity, min_records: the expert mode, by default 75 and 2.
    pruning, global_pruning: the second is on by default unless there are costs or rules.
    fractional: a row with a missing value takes every branch, in parts; else missing is a value.
    cross_validate: folds for `cross_validation_`. The model is still fitted to all rows.
    exact: try every cut, and not only those between a column's 255 bins.
    name: the title of the model's text.
    See `Classifier` for the other parameters.
    """

    rules: bool = False
    trials: int = 1
    grouping: bool = True
    winnow: bool = False
    favour: str | None = None
    noise: float | None = None
    severity: float | None = None
    min_records: float | None = None
    pruning: bool = True
    global_pruning: bool | None = None
    fractional: bool = True
    cross_validate: int | None = None
    exact: bool = False
    name: str = ""

    def check_options(self) -> None:
        whole_number(self.trials, "trials", 1, MAX_TRIALS)
        if self.cross_validate is not None:
            whole_number(self.cross_validate, "cross_validate", 2, MAX_FOLDS)
        self._mode()

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        n_trials, folds, (severity, min_records) = self.trials, self.cross_validate, self._mode()

        def uncalibrated(rows: Training) -> Model:
            grower = self._grower(rows, severity, min_records, workers)
            if self.winnow and rows.can_hold_out:
                grower = grower.winnowed(generator)
            if n_trials > 1:
                members = list(trials(grower, n_trials, self.rules))
                return mean_of(members, says="vote by probability").replaced(costs=rows.costs)
            tree = grower.frozen(grower.tree(grower.nursery.examples.everyone))
            return rule_set(tree, rows) if self.rules else tree

        def fit(rows: Training) -> Model:
            return calibrated(uncalibrated, rows, generator) if n_trials > 1 else uncalibrated(rows)

        model = fit(training)
        if folds:
            splits = training.inner_splits(folds, generator)
            figures = [_judged(fit(training.take(a)), training, b) for a, b in splits if len(b)]
            errors = np.std(figures, axis=0, ddof=1) / math.sqrt(len(figures))
            estimates = map(Estimate, np.mean(figures, axis=0).tolist(), errors.tolist())
            self.cross_validation_ = CrossValidation(*estimates)
        return model.replaced(title=str(self.name), usage=attribute_usage(model, training))

    def _mode(self) -> tuple[float, float]:
        """The severity and the minimum records."""
        simple = [name for name in ("favour", "noise") if getattr(self, name) is not None]
        expert = [name for name in ("severity", "min_records") if getattr(self, name) is not None]
        if simple and expert:
            raise InputError(f"{simple[0]} is of the simple mode, which sets {expert[0]} itself.")
        if not self.pruning and (self.global_pruning or self.severity is not None):
            raise InputError("With pruning=False, severity and global_pruning have no meaning.")
        severity, records = SIMPLE_MODES[one_of(self.favour or "accuracy", "favour", SIMPLE_MODES)]
        records = max(records, math.ceil(number_between(self.noise or 0, "noise", 0, 100) / 2))
        given = {"severity": severity, "min_records": records} | {
            n: getattr(self, n) for n in expert
        }
        return (
            number_between(given["severity"], "severity", 0, 100),
            number_between(given["min_records"], "min_records", 1, math.inf),
        )

    def _grower(
        self, training: Training, severity: float, min_records: float, workers: Workers
    ) -> C50Grower:
        # With more than two classes, costs only pick each row's class.
        weighed = training if training.is_binary else training.without_costs()
        nursery = replace(Nursery.of(weighed, C50, self.exact, workers), training=training)
        return C50Grower(
            nursery,
            with_too_many_levels(nursery),
            self.grouping,
            min_records,
            severity if self.pruning else None,
            not (training.has_costs or self.rules)
            if self.global_pruning is None
            else self.global_pruning,
            bool(self.fractional),
        )


def _judged(model: Model, training: Training, rows: Any) -> tuple[float, float, float]:
    decisions, weights = model.decide(training.table.take(rows)), training.row_weights[rows]
    error = np.average(decisions != training.codes[rows], weights=weights)
    cost = np.average(training.stakes.take(rows).incurred(decisions), weights=weights)
    return float(error), float(cost), model.n_rules_ or model.n_leaves_
