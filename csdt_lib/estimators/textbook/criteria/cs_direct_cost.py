"""Sahin's CS-direct cost: the cheaper of the two mistakes' regrets."""

from csdt_lib.engine.criteria import Impurity
from csdt_lib.estimators.textbook.sahin import cheaper_mistake, sahins
from csdt_lib.tables.columns import Floats


@Impurity
def _impurity(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    cheaper_mistake(sums, count, 0, out)


CRITERION = sahins(_impurity)
