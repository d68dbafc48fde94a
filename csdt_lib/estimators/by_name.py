"""The estimator that a run's settings ask for."""

from collections.abc import Sequence

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
from csdt_lib.settings import RecipeSettings


def make_estimator(settings: RecipeSettings, positive: Label, ignore: Sequence[str]) -> Classifier:
    return CostSensitiveTreeClassifier(
        Costs(**settings.costs.model_dump()),
        max_leaves=settings.max_leaves,
        ignore=ignore,
        positive=positive,
        n_jobs=settings.n_jobs,
        random_state=settings.seed,
    )
