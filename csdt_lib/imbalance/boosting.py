"""Undersampled boosting: each round learns from all the rare rows and a fresh draw of the rest."""

import numpy as np

from csdt_lib.engine.boosting import Booster, BoostRules, Problem
from csdt_lib.engine.committee import Ensemble
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.binning import bin_training
from csdt_lib.estimators.boosted import BoostedTreesClassifier
from csdt_lib.estimators.teacher import Teacher
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model
from csdt_lib.tables.drawing import undersample

ROUNDS = 100
# Cautious, as every round meets the same rare rows and nothing is held out to stop on.
RULES = BoostRules(
    rate=0.1,
    max_leaves=6,
    ridge=10.0,
    min_weight=1.0,
    level_prior=20.0,
    luck=1.0,
    column_share=0.5,
    row_share=1.0,
)


class UndersampledBooster(BoostedTreesClassifier):
    """Its probabilities suit classes of equal size, until they are recounted."""

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        binned, codes = bin_training(training, workers), training.codes
        counts = np.bincount(codes)
        outputs = [training.positive_index] if training.is_binary else range(len(counts))
        targets = codes == np.array(outputs)[:, None]
        problem = Problem(binned, targets, np.zeros(len(codes)), np.zeros(len(targets)))
        columns = np.arange(len(binned.features), dtype=np.uint32)
        booster = Booster(problem, RULES, columns, generator, workers)
        for _ in range(ROUNDS):
            drawn = undersample(codes, np.full_like(counts, counts.min()), generator)
            problem.weights[:] = 0  # the booster scores such rows, but does not learn from them
            problem.weights[drawn] = training.row_weights[drawn]
            booster.advance(1)
        ensemble = Ensemble(problem.intercept, booster.steps, booster.scores)
        everyone = np.arange(len(codes))
        return Teacher(training, binned, everyone, training.row_weights, ensemble).frozen()
