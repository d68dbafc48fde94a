"""Any of our classifiers, with its rows resampled or its threshold moved."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.base import clone
from sklearn.utils import get_tags

from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.training import Training
from csdt_lib.imbalance.balancing import balance_rows
from csdt_lib.imbalance.fitting import fit_balanced
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.thresholds import summary_with_cutoff
from csdt_lib.model.model import Model
from csdt_lib.settings.preparation import Imbalance, PreparationSettings, Threshold


def _estimator_s(parameter: str) -> Any:
    return property(lambda self: getattr(self.estimator, parameter))


class BalancedClassifier(Classifier):
    """Resample inside `fit`, and give the model back at the true base rate.

    The costs, the ignored columns, the positive class and the seed are the `estimator`'s. The other
    parameters are the settings of the same names. After `fit`, `balance_` says what was done.

    >>> from csdt_lib import Costs, CostSensitiveTreeClassifier
    >>> table, labels = pd.DataFrame({"abroad": [True] * 40 + [False] * 60}), [1] * 8 + [0] * 92
    >>> tree = CostSensitiveTreeClassifier(Costs(fn=9, fp=1))
    >>> model = BalancedClassifier(tree, "smote", threshold="theoretical").fit(table, labels)
    >>> [(each.before, each.after) for each in model.balance_.classes], model.model_.threshold
    ([(92, 92), (8, 80)], 0.1)
    """

    costs = _estimator_s("costs")
    ignore = _estimator_s("ignore")
    positive = _estimator_s("positive")
    monotone = _estimator_s("monotone")
    n_jobs = _estimator_s("n_jobs")
    random_state = _estimator_s("random_state")

    def __init__(
        self,
        estimator: Classifier,
        imbalance: Imbalance = "auto",
        *,
        class_ratio: float | None = None,
        threshold: Threshold = "per_row",
        alert_share: float | None = None,
        in_time_order: bool = False,
    ) -> None:
        self.estimator = estimator
        self.imbalance = imbalance
        self.class_ratio = class_ratio
        self.threshold = threshold
        self.alert_share = alert_share
        self.in_time_order = in_time_order

    def check_options(self) -> None:
        if not isinstance(self.estimator, Classifier):
            raise InputError("The estimator must be one of csdt's classifiers.")
        self.estimator.check_options()
        self._settings()

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        learner = clone(self.estimator).set_params(
            positive=training.classes[training.positive_index],
            random_state=int(generator.integers(2**31)),
        )
        labels = pd.Series(training.labels[training.codes])
        rows = Rows(training.table, labels, training.weights, training.groups)
        balanced = balance_rows(rows, learner, self._settings())
        model = fit_balanced(learner, balanced)
        self.balance_ = summary_with_cutoff(model, balanced)
        return model

    def _settings(self) -> PreparationSettings:
        given = self.get_params(deep=False)
        del given["estimator"]
        try:
            return PreparationSettings(**given)
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ")
            raise InputError(f"Bad value for {first['loc'][0]}: {reason}.") from error

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        takes_many = get_tags(self.estimator).classifier_tags.multi_class
        tags.classifier_tags.multi_class = takes_many and self.threshold == "per_row"
        return tags
