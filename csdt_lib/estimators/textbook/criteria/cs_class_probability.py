"""Sahin's CS-class probability: each regret times its class's share."""

from csdt_lib.engine.criteria import Impurity
from csdt_lib.estimators.textbook.sahin import cheaper_mistake, sahins
from csdt_lib.tables.columns import Floats


@Impurity
def _impurity(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    cheaper_mistake(sums, count, 1, out)


CRITERION = sahins(_impurity)
