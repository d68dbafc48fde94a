"""Small, readable decision models that minimise the money lost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csdt_lib.costs.costs import Costs
    from csdt_lib.errors import InputError
    from csdt_lib.estimators.boosted import BoostedTreesClassifier
    from csdt_lib.estimators.readable import ReadableClassifier, ScorecardClassifier
    from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
    from csdt_lib.imbalance.classifier import BalancedClassifier
    from csdt_lib.model.model import Model, load_model
    from csdt_lib.rough_sets.decision_table import DecisionTable
    from csdt_lib.rough_sets.reducer import RoughSetReducer
    from csdt_lib.tables.reading import read_table

__all__ = [
    "BalancedClassifier",
    "BoostedTreesClassifier",
    "CostSensitiveTreeClassifier",
    "Costs",
    "DecisionTable",
    "InputError",
    "Model",
    "ReadableClassifier",
    "RoughSetReducer",
    "ScorecardClassifier",
    "load_model",
    "read_table",
]

# Imported on first use, so that `csdt --help` and `csdt score` load only what they need.
_HOMES = {
    "BalancedClassifier": "imbalance.classifier",
    "BoostedTreesClassifier": "estimators.boosted",
    "CostSensitiveTreeClassifier": "estimators.tree",
    "Costs": "costs.costs",
    "DecisionTable": "rough_sets.decision_table",
    "InputError": "errors",
    "Model": "model.model",
    "ReadableClassifier": "estimators.readable",
    "RoughSetReducer": "rough_sets.reducer",
    "ScorecardClassifier": "estimators.readable",
    "load_model": "model.model",
    "read_table": "tables.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
