"""AdaBoost and its cost-sensitive kin: each tree leans on the rows that the last got wrong."""

import math
from collections.abc import Iterator

import numpy as np

from csdt_lib.engine.features import Binned
from csdt_lib.engine.forest import leaves_of
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.binning import bin_training
from csdt_lib.estimators.ensembles.calibration import calibrated
from csdt_lib.estimators.ensembles.forests import MAX_TREES
from csdt_lib.estimators.ensembles.plain_trees import PlainGrower, PlainTree, sum_of_votes
from csdt_lib.estimators.options import MAX_LEAVES, one_of, whole_number
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model

ALGORITHMS = ("samme", "m1", "cost-start", "adac2")


@with_parameters
class AdaBoostTreesClassifier(Classifier):
    """Up to `n_estimators` trees of `max_leaves` leaves vote, and the votes are calibrated.

    algorithm: "samme"; "m1", which needs each tree right on half of the weight; "cost-start",
        SAMME from weights in proportion to each row's regret; or "adac2", which applies the
        regret again in every round.
    See `Classifier` for the other parameters.
    """

    algorithm: str = "samme"
    n_estimators: int = 50
    max_leaves: int = 8

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        algorithm = one_of(self.algorithm, "algorithm", ALGORITHMS)
        n_trees = whole_number(self.n_estimators, "n_estimators", 1, MAX_TREES)
        max_leaves = whole_number(self.max_leaves, "max_leaves", 2, MAX_LEAVES)

        def fit(rows: Training) -> Model:
            binned = bin_training(rows, workers)
            grower = PlainGrower(rows, binned, max_leaves, workers=workers)
            trees, says = zip(
                *rounds(rows, binned, grower, algorithm, n_trees, generator), strict=True
            )
            return sum_of_votes(rows, binned, trees, says)

        return calibrated(fit, training, generator)


def rounds(
    training: Training,
    binned: Binned,
    grower: PlainGrower,
    algorithm: str,
    count: int,
    generator: np.random.Generator,
) -> Iterator[tuple[PlainTree, float]]:
    """Each tree with its say. A first tree no better than chance stays, so that there is one."""
    total, says = training.class_weights.sum(), 0.0
    weights = training.mass if algorithm == "cost-start" else training.row_weights
    regrets = training.mass / training.row_weights if algorithm == "adac2" else 1.0
    bonus = math.log(len(training.labels) - 1) if algorithm in ("samme", "cost-start") else 0.0
    for _ in range(count):
        tree = grower.grow(weights * (total / weights.sum()), generator)
        weights = weights * regrets
        weights = weights / weights.sum()
        labels = tree.shares.argmax(axis=1).take(leaves_of(tree.routes, binned.bins))
        is_wrong = labels != training.codes
        error = float((weights * is_wrong).sum())
        if error < 1e-12:
            yield tree, says + 1  # flawless, so it outvotes all the others
            return
        say = math.log(max(1 - error, 1e-12) / error) + bonus
        if say < 1e-6:
            yield from [] if says else [(tree, 1.0)]
            return
        # AdaC2 halves the say and moves both kinds of row, which comes to the same.
        yield tree, say
        says += say
        weights = np.where(is_wrong, weights * math.exp(say), weights)
