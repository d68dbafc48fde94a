"""ID3: information gain, with a branch for each level."""

from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(
    splits=("multiway", "grouped", "binary"), pruning="none", min_rows=1, weighs_costs=False
)
