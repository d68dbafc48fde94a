"""C4.5: the gain ratio, with missing values shared out."""

from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(
    splits=("multiway", "grouped", "binary"),
    pruning="pessimistic",
    weighs_costs=False,
    by_ratio=True,
)
