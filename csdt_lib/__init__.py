"""Small, readable decision models that minimise the money lost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csdt_lib.costs.costs import Costs
    from csdt_lib.errors import InputError
    from csdt_lib.estimators.boosted import BoostedTreesClassifier
    from csdt_lib.estimators.ensembles.adaboost import AdaBoostTreesClassifier
    from csdt_lib.estimators.ensembles.committees import StackedClassifier, VotedClassifier
    from csdt_lib.estimators.ensembles.forests import BaggedTreesClassifier, ForestClassifier
    from csdt_lib.estimators.ensembles.multiclass import MulticlassClassifier
    from csdt_lib.estimators.readable import ReadableClassifier, ScorecardClassifier
    from csdt_lib.estimators.rule_sets import rules_from
    from csdt_lib.estimators.textbook.c50 import C50Classifier
    from csdt_lib.estimators.textbook.classic import ClassicTreeClassifier
    from csdt_lib.estimators.textbook.price_aware import PriceAwareTreeClassifier
    from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
    from csdt_lib.evaluation.estimate import evaluate_model
    from csdt_lib.evaluation.scorer import savings_scorer
    from csdt_lib.imbalance.classifier import BalancedClassifier
    from csdt_lib.lookups.billing import replay
    from csdt_lib.model.model import Model, load_model
    from csdt_lib.rough_sets.decision_table import DecisionTable
    from csdt_lib.rough_sets.reducer import RoughSetReducer
    from csdt_lib.tables.reading import read_table
    from csdt_lib.tables.spellings import Hints

__all__ = [
    "AdaBoostTreesClassifier",
    "BaggedTreesClassifier",
    "BalancedClassifier",
    "BoostedTreesClassifier",
    "C50Classifier",
    "ClassicTreeClassifier",
    "CostSensitiveTreeClassifier",
    "Costs",
    "DecisionTable",
    "ForestClassifier",
    "Hints",
    "InputError",
    "Model",
    "MulticlassClassifier",
    "PriceAwareTreeClassifier",
    "ReadableClassifier",
    "RoughSetReducer",
    "ScorecardClassifier",
    "StackedClassifier",
    "VotedClassifier",
    "evaluate_model",
    "load_model",
    "read_table",
    "replay",
    "rules_from",
    "savings_scorer",
]

# Imported on first use, so that `csdt --help` and `csdt score` load only what they need.
_HOMES = {
    "AdaBoostTreesClassifier": "estimators.ensembles.adaboost",
    "BaggedTreesClassifier": "estimators.ensembles.forests",
    "BalancedClassifier": "imbalance.classifier",
    "BoostedTreesClassifier": "estimators.boosted",
    "C50Classifier": "estimators.textbook.c50",
    "ClassicTreeClassifier": "estimators.textbook.classic",
    "CostSensitiveTreeClassifier": "estimators.tree",
    "Costs": "costs.costs",
    "DecisionTable": "rough_sets.decision_table",
    "ForestClassifier": "estimators.ensembles.forests",
    "Hints": "tables.spellings",
    "InputError": "errors",
    "Model": "model.model",
    "MulticlassClassifier": "estimators.ensembles.multiclass",
    "PriceAwareTreeClassifier": "estimators.textbook.price_aware",
    "ReadableClassifier": "estimators.readable",
    "RoughSetReducer": "rough_sets.reducer",
    "ScorecardClassifier": "estimators.readable",
    "StackedClassifier": "estimators.ensembles.committees",
    "VotedClassifier": "estimators.ensembles.committees",
    "evaluate_model": "evaluation.estimate",
    "load_model": "model.model",
    "read_table": "tables.reading",
    "replay": "lookups.billing",
    "rules_from": "estimators.rule_sets",
    "savings_scorer": "evaluation.scorer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
