"""CHAID: the most significant chi-square test, after merging levels that are alike."""

from csdt_lib.engine.classic.chaid import Chaid
from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(
    splits=("grouped",), pruning="none", weighs_costs=False, by_significance=Chaid
)
