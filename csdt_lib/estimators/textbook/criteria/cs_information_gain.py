"""Sahin's CS-information gain: each regret times the bits of its class's share."""

from csdt_lib.engine.criteria import Impurity
from csdt_lib.estimators.textbook.sahin import BY_BITS, cheaper_mistake, sahins
from csdt_lib.tables.columns import Floats


@Impurity
def _impurity(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    cheaper_mistake(sums, count, BY_BITS, out)


CRITERION = sahins(_impurity)
