"""CART: the Gini index, with two branches."""

from csdt_lib.engine.criteria import gini
from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(pruning="cost-complexity", min_rows=1, impurity=gini, weighs_costs=False)
