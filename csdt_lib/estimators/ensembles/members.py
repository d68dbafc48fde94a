"""Other estimators as the members of an ensemble. They learn the classes by position."""

from typing import Any

import numpy as np
from sklearn.base import clone

from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.training import Training
from csdt_lib.model.model import Model


def enlisted(
    estimator: Any, training: Training, seed: int, n_jobs: int, **changes: Any
) -> Classifier:
    """A copy that learns from the ensemble's columns, and leaves the costs to the ensemble."""
    if not isinstance(estimator, Classifier):
        raise InputError(f"A member must be a csdt classifier, not {type(estimator).__name__}.")
    if (
        estimator.costs is not None
        and estimator.costs.for_classes(training.classes, training.positive) != training.costs
    ):
        raise InputError("Give the costs to the ensemble: a member's own would not decide.")
    own = [estimator.ignore] if isinstance(estimator.ignore, str) else list(estimator.ignore or ())
    settings = {"costs": None, "positive": None, "random_state": seed, "n_jobs": n_jobs}
    copy: Classifier = clone(estimator).set_params(
        ignore=training.ignored + own, **settings | changes
    )
    return copy


def with_the_same_classes(estimator: Any, training: Training, seed: int, n_jobs: int) -> Classifier:
    """Of two classes, it is also told the costs, which shape its trees."""
    costs = training.costs if training.is_binary else None
    return enlisted(
        estimator, training, seed, n_jobs, costs=costs, positive=training.positive_index
    )


def by_row(training: Training) -> dict[str, Any]:
    """What a member's `fit` gets beside the rows. Two groups are too few to part twice over."""
    groups = training.groups
    are_enough = groups is not None and len(np.unique(groups)) > 2
    given = {"sample_weight": training.weights, "groups": groups if are_enough else None}
    return {name: values for name, values in given.items() if values is not None}


def relabelled(model: Model, training: Training) -> Model:
    """A member of the same classes, under their own names."""
    return model.replaced(
        classes=training.classes, positive=training.positive, costs=training.costs
    )


def seed_from(generator: np.random.Generator) -> int:
    return int(generator.integers(2**31))
