"""Our models, with their defaults."""

from collections.abc import Callable
from functools import partial
from typing import Any

from csdt_lib import (
    BoostedTreesClassifier,
    C50Classifier,
    CostSensitiveTreeClassifier,
    ReadableClassifier,
    ScorecardClassifier,
)

# Each is called with `costs`, `ignore` and `random_state`, and gives an unfitted model.
OUR_MODELS: dict[str, Callable[..., Any]] = {
    "readable": partial(ReadableClassifier, positive=True),
    "scorecard": partial(ScorecardClassifier, positive=True),
    "taught": partial(CostSensitiveTreeClassifier, taught=True, positive=True),
    "tree": partial(CostSensitiveTreeClassifier, positive=True),
    "c50": partial(C50Classifier, positive=True),
    "boosted": partial(BoostedTreesClassifier, positive=True),
}
