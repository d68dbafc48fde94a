"""The estimators that a run's settings ask for."""

from collections.abc import Callable, Sequence
from typing import Any

from csdt_lib.costs.costs import Label
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.boosted import BoostedTreesClassifier
from csdt_lib.estimators.readable import ReadableClassifier, ScorecardClassifier
from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
from csdt_lib.settings import RecipeSettings
from csdt_lib.settings.learner import ModelName

ESTIMATORS: dict[ModelName, Callable[..., Classifier]] = {
    "auto": ReadableClassifier,
    "tree": CostSensitiveTreeClassifier,
    "scorecard": ScorecardClassifier,
    "boosted": BoostedTreesClassifier,
}


def make_estimator(settings: RecipeSettings, positive: Label, ignore: Sequence[str]) -> Classifier:
    shared = _shared_parameters(settings, positive, ignore)
    return ESTIMATORS[settings.model](**shared, **settings.model_options)


def make_judge(settings: RecipeSettings, positive: Label, ignore: Sequence[str]) -> Classifier:
    """A quick learner that values columns as the chosen one would.

    A plain tree is its own judge. The others add up many weak columns, which a tree cannot see.
    """
    if settings.model == "tree" and not settings.taught:
        return make_estimator(settings, positive, ignore)
    shared = _shared_parameters(settings, positive, ignore)
    return BoostedTreesClassifier(**shared, n_estimators=60, max_leaves=8, learning_rate=0.2)


def _shared_parameters(
    settings: RecipeSettings, positive: Label, ignore: Sequence[str]
) -> dict[str, Any]:
    return {
        "costs": settings.costs.build(),
        "ignore": ignore,
        "positive": positive,
        "monotone": settings.monotone,
        "n_jobs": settings.n_jobs,
        "random_state": settings.seed,
    }
