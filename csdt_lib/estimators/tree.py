"""One small tree with calibrated leaves, under which each row gets its cheapest decision."""

from collections.abc import Mapping

import numpy as np

from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.binning import bin_training, joined, risk_bands
from csdt_lib.estimators.lesson import Lesson
from csdt_lib.estimators.options import MAX_LEAVES, whole_number
from csdt_lib.estimators.readability import MAX_TABLES
from csdt_lib.estimators.rule_sets import rule_set
from csdt_lib.estimators.training import Training
from csdt_lib.estimators.tree_fitting import fit_tree, taught_tree_drafts
from csdt_lib.model.model import Model


@with_parameters
class CostSensitiveTreeClassifier(Classifier):
    """A tree of at most `max_leaves` leaves, with at most `max_tables` tables of levels.

    With `taught=True` it learns from a booster's probabilities instead of the raw labels, which
    takes longer. `rules=True` turns it into a rule set, which has no tables. See `Classifier`
    for the other parameters.

    >>> import pandas as pd
    >>> from csdt_lib import Costs
    >>> table = pd.DataFrame({"amount": [20, 900] * 50, "abroad": [True] * 40 + [False] * 60})
    >>> labels = [1] * 8 + [0] * 92
    >>> model = CostSensitiveTreeClassifier(Costs(fn="amount", fp=5, tp=5)).fit(table, labels)
    >>> model.predict(table[:2]).tolist()  # the same risk is worth a review at 900, not at 20
    [0, 1]
    """

    max_leaves: int = 32
    taught: bool = False
    rules: bool = False
    max_tables: int = MAX_TABLES
    monotone: Mapping[str, int] | None = None

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        max_leaves = whole_number(self.max_leaves, "max_leaves", 1, MAX_LEAVES)
        max_tables = whole_number(self.max_tables, "max_tables", 0, MAX_TABLES)
        if self.rules and self.monotone:
            raise InputError("`monotone` cannot hold in a rule set, whose rules overlap.")
        if self.rules:
            max_tables = 0  # a rule counted on the rows that made a table would be too sure
        if self.taught:
            lesson = Lesson.prepare(training, max_leaves - 1, max_tables, generator, workers)
            draft = taught_tree_drafts(lesson, max_leaves, workers)[0]
        else:
            binned = bin_training(training, workers)
            binned = joined(binned, risk_bands(binned, training, generator, workers)[:max_tables])
            draft = fit_tree(training, binned, max_leaves, workers)
        return rule_set(draft.frozen(), training) if self.rules else draft.frozen()
