"""A tree by any of the classic or cost-sensitive criteria."""

import math
from typing import Any

import numpy as np

from csdt_lib.engine.classic.hunt import MAX_DEPTH
from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.options import number_between, one_of, whole_number
from csdt_lib.estimators.rule_sets import rule_set
from csdt_lib.estimators.textbook.criterion import criterion_named
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.estimators.textbook.pruning import PRUNINGS, SEVERITY, Pruner
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model
from csdt_lib.settings.models import CRITERIA


@with_parameters
class ClassicTreeClassifier(Classifier):
    """The textbook's tree for a `criterion`. An option left at None follows the textbook.

    splits: "binary", "multiway" (a branch for each level) or "grouped".
    pruning: "none", "pessimistic", "global", "reduced-error", "cost-complexity",
        "cost-complexity-1se", "money" or "money-in-training".
    severity: of pessimistic and global pruning, from 0 to 100.
    min_records: the rows that two branches of a test must hold.
    exact: try every cut, and not only those between a column's 255 bins.
    rules: turn the tree into a rule set.
    See `Classifier` for the other parameters.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"card": ["debit", "credit", "prepaid"] * 4})
    >>> model = ClassicTreeClassifier(criterion="id3").fit(table, ["ok", "ok", "fraud"] * 4)
    >>> model.n_splits_, model.n_leaves_
    (1, 3)
    """

    criterion: str = "cart"
    splits: str | None = None
    pruning: str | None = None
    severity: float | None = None
    min_records: float | None = None
    max_depth: int = MAX_DEPTH
    exact: bool = False
    rules: bool = False

    def check_options(self) -> None:
        criterion = criterion_named(one_of(self.criterion, "criterion", CRITERIA))
        one_of(
            self.splits or criterion.splits[0], f"With {self.criterion}, splits", criterion.splits
        )
        pruning = one_of(self.pruning or criterion.pruning, "pruning", PRUNINGS)
        whole_number(self.max_depth, "max_depth", 1, MAX_DEPTH)
        if self.min_records is not None:
            number_between(self.min_records, "min_records", 1, math.inf)
        if self.severity is not None:
            number_between(self.severity, "severity", 0, 100)
            if pruning not in ("pessimistic", "global"):
                raise InputError(f"severity suits pessimistic and global pruning, not {pruning!r}.")

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        criterion = criterion_named(self.criterion)
        if criterion.two_classes_only and not training.is_binary:
            raise InputError(
                f"Only binary classification is supported by the criterion {self.criterion!r}, and "
                f"the labels have {len(training.labels)} classes. 'direct-cost' takes any number."
            )
        splits, pruning = self.splits or criterion.splits[0], self.pruning or criterion.pruning
        min_rows, depth = self.min_records or criterion.min_rows, self.max_depth
        severity = SEVERITY if self.severity is None else self.severity
        nursery = Nursery.of(training, criterion, self.exact, workers)
        choose = nursery.chooser(splits, min_rows)
        pruner = Pruner(
            nursery, lambda cases: nursery.grow(cases, choose, min_rows, depth), generator, severity
        )
        tree = nursery.freeze(PRUNINGS[pruning](pruner), mixes=criterion.by_ratio)
        return rule_set(tree, training) if self.rules else tree

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.criterion in CRITERIA:
            tags.classifier_tags.multi_class = not criterion_named(self.criterion).two_classes_only
        return tags
