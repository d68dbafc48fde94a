"""Gradient boosting on the same engine: the black box that the readable models are held to."""

from collections.abc import Mapping
from numbers import Real

import numpy as np

from csdt_lib.engine.threads import Workers
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier, with_parameters
from csdt_lib.estimators.binning import bin_training, find_sizes, fine_bands, joined
from csdt_lib.estimators.options import MAX_LEAVES, whole_number
from csdt_lib.estimators.teacher import boost
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model

MAX_ROUNDS = 100_000


@with_parameters
class BoostedTreesClassifier(Classifier):
    """Calibrated gradient boosting for any number of classes, with nothing to tune.

    By default it blends a few styles of boosting, each stopped early on inner folds.
    `n_estimators` asks for one plain sequence of that many rounds instead. `max_leaves` and
    `learning_rate` replace the defaults in either case. See `Classifier` for the other parameters.
    """

    n_estimators: int | None = None
    max_leaves: int | None = None
    learning_rate: float | None = None
    monotone: Mapping[str, int] | None = None

    def _fit_model(
        self, training: Training, generator: np.random.Generator, workers: Workers
    ) -> Model:
        rounds, overrides = self.n_estimators, self._overrides()
        if rounds is not None:
            rounds = whole_number(rounds, "n_estimators", 1, MAX_ROUNDS)
        binned = bin_training(training, workers)
        sizes = find_sizes(binned, workers)
        binned = joined(binned, fine_bands(binned, sizes, training, generator, workers))
        return boost(
            training, binned, generator, workers, rounds=rounds, overrides=overrides
        ).frozen()

    def _overrides(self) -> dict[str, float]:
        overrides: dict[str, float] = {}
        if self.max_leaves is not None:
            overrides["max_leaves"] = whole_number(self.max_leaves, "max_leaves", 2, MAX_LEAVES)
        if (rate := self.learning_rate) is not None:
            if not isinstance(rate, Real) or not 0 < rate <= 1:
                raise InputError(f"learning_rate must be above 0 and at most 1, not {rate!r}.")
            overrides["rate"] = float(rate)
        return overrides
