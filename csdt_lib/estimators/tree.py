"""One small tree with calibrated leaves, under which each row gets its cheapest decision."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from csdt_lib.costs.costs import Costs
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.base import Classifier, whole_number
from csdt_lib.estimators.binning import bin_training, with_bands
from csdt_lib.estimators.training import Training
from csdt_lib.estimators.tree_fitting import fit_tree
from csdt_lib.model.model import Model

MAX_LEAVES = 4096


class CostSensitiveTreeClassifier(Classifier):
    def __init__(
        self,
        costs: Costs | None = None,
        *,
        max_leaves: int = 32,
        ignore: Sequence[str] | None = None,
        positive: Any = None,
        monotone: Mapping[str, int] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.costs = costs
        self.max_leaves = max_leaves
        self.ignore = ignore
        self.positive = positive
        self.monotone = monotone
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        max_leaves = whole_number(self.max_leaves, "max_leaves", 1, MAX_LEAVES)
        binned = with_bands(bin_training(training, workers), training, generator)
        return fit_tree(training, binned, max_leaves, workers)
