"""The estimators that a run's settings ask for."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from sklearn.utils import get_tags

from csdt_lib.costs.costs import Label
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.boosted import BoostedTreesClassifier
from csdt_lib.estimators.ensembles.adaboost import AdaBoostTreesClassifier
from csdt_lib.estimators.ensembles.committees import StackedClassifier, VotedClassifier
from csdt_lib.estimators.ensembles.forests import BaggedTreesClassifier, ForestClassifier
from csdt_lib.estimators.ensembles.multiclass import SAYS, MulticlassClassifier
from csdt_lib.estimators.options import one_of
from csdt_lib.estimators.readable import ReadableClassifier, ScorecardClassifier
from csdt_lib.estimators.textbook.c50 import C50Classifier
from csdt_lib.estimators.textbook.classic import ClassicTreeClassifier
from csdt_lib.estimators.textbook.price_aware import PriceAwareTreeClassifier
from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
from csdt_lib.lookups.billing import tariff_of
from csdt_lib.settings.learner import LearnerSettings
from csdt_lib.settings.models import CRITERIA, PricedModel

_C50_PRUNINGS: dict[str | None, dict[str, Any]] = {
    None: {},
    "none": {"pruning": False},
    "pessimistic": {"global_pruning": False},
    "global": {"global_pruning": True},
}
_PRICED = get_args(PricedModel)
_PARAMETER_OF = {"trees": "n_estimators", "members": "estimators"}


def _c50(pruning: str | None = None, **options: Any) -> Classifier:
    return C50Classifier(
        **_C50_PRUNINGS[one_of(pruning, "With c50, pruning", _C50_PRUNINGS)] | options
    )


def _multiclass(strategy: str, estimators: Sequence[Classifier] = (), **options: Any) -> Classifier:
    if len(estimators) > 1:
        raise InputError(f"{strategy} makes copies of one member, and {len(estimators)} are named.")
    return MulticlassClassifier(
        estimator=next(iter(estimators), None), strategy=strategy, **options
    )


ESTIMATORS: dict[str, Callable[..., Classifier]] = {
    "auto": ReadableClassifier,
    "tree": CostSensitiveTreeClassifier,
    "scorecard": ScorecardClassifier,
    "boosted": BoostedTreesClassifier,
    "c50": _c50,
    **{name: partial(ClassicTreeClassifier, criterion=name) for name in CRITERIA},
    **{name: partial(PriceAwareTreeClassifier, criterion=name) for name in _PRICED},
    "bagging": BaggedTreesClassifier,
    "forest": ForestClassifier,
    "adaboost": AdaBoostTreesClassifier,
    "adaboost-m1": partial(AdaBoostTreesClassifier, algorithm="m1"),
    "cost-boosting": partial(AdaBoostTreesClassifier, algorithm="cost-start"),
    "adac2": partial(AdaBoostTreesClassifier, algorithm="adac2"),
    "voting": VotedClassifier,
    "stacking": StackedClassifier,
    **{name: partial(_multiclass, name) for name in SAYS},
}


def make_estimator(
    settings: LearnerSettings, positive: Label | None, ignore: Sequence[str]
) -> Classifier:
    options = {
        _PARAMETER_OF.get(name, name): value for name, value in settings.model_options.items()
    }
    if settings.model in _PRICED:
        options |= {name: getattr(settings, name) for name in ("lookups", "time_price", "strategy")}
    if settings.members:
        options["estimators"] = [ESTIMATORS[name]() for name in settings.members]
    return ESTIMATORS[settings.model](**_shared_parameters(settings, positive, ignore), **options)


def make_judge(settings: LearnerSettings, positive: Label, ignore: Sequence[str]) -> Classifier:
    """A quick learner that values columns as the chosen one would.

    A plain tree speaks for single trees. The others add up many weak columns, which it cannot see.
    """
    if settings.model == "tree" and not settings.taught:
        return make_estimator(settings, positive, ignore)
    shared = _shared_parameters(settings, positive, ignore)
    if settings.model in (*CRITERIA, *_PRICED, "c50") and (settings.trials or 1) == 1:
        return CostSensitiveTreeClassifier(**shared)
    return BoostedTreesClassifier(**shared, n_estimators=60, max_leaves=8, learning_rate=0.2)


def refuse_unsuited(settings: LearnerSettings, n_classes: int = 2) -> None:
    """Raise now what `fit` would raise about its options and the number of classes."""
    estimator = make_estimator(settings, None, ())
    estimator.check_options()
    tariff_of(settings.lookups, settings.time_price, settings.strategy, estimator.costs)
    if n_classes > 2 and not get_tags(estimator).classifier_tags.multi_class:
        raise InputError(
            f"The model {settings.model} takes two classes, and there are {n_classes}."
        )


def _shared_parameters(
    settings: LearnerSettings, positive: Label | None, ignore: Sequence[str]
) -> dict[str, Any]:
    return {
        "costs": settings.costs.build(),
        "ignore": ignore,
        "positive": positive,
        "n_jobs": settings.n_jobs,
        "random_state": settings.seed,
        **({"monotone": settings.monotone} if settings.monotone else {}),
    }
