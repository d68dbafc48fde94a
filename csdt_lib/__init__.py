"""Small, readable decision models that minimise the money lost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csdt_lib.costs.costs import Costs
    from csdt_lib.errors import InputError
    from csdt_lib.estimators.tree import CostSensitiveTreeClassifier
    from csdt_lib.model.model import Model, load_model
    from csdt_lib.rough_sets.reducer import RoughSetReducer
    from csdt_lib.tables.reading import read_table

__all__ = [
    "CostSensitiveTreeClassifier",
    "Costs",
    "InputError",
    "Model",
    "RoughSetReducer",
    "load_model",
    "read_table",
]

# Imported on first use, so that `csdt --help` and `csdt score` load only what they need.
_HOMES = {
    "CostSensitiveTreeClassifier": "estimators.tree",
    "Costs": "costs.costs",
    "InputError": "errors",
    "Model": "model.model",
    "RoughSetReducer": "rough_sets.reducer",
    "load_model": "model.model",
    "read_table": "tables.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
