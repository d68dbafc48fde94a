"""QUEST: the most significant column, cut by a discriminant."""

from csdt_lib.engine.classic.quest import Quest
from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(
    splits=("binary",), pruning="cost-complexity", weighs_costs=False, by_significance=Quest
)
