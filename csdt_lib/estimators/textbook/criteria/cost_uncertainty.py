"""The error, with each row weighted by what a mistake on it costs."""

from csdt_lib.engine.classic.candidates import ANY_SUBSET
from csdt_lib.engine.criteria import Impurity, first_class
from csdt_lib.estimators.textbook.criterion import Criterion
from csdt_lib.tables.columns import Floats


@Impurity
def _uncertainty(sums: Floats, count: int, ridge: float, out: Floats) -> None:
    """The weight outside the largest class."""
    first_class(sums, count, out)
    for k in range(count):
        for stat in range(1, len(sums)):
            out[k] = max(out[k], sums[stat, k])
        out[k] = sums[0, k] - out[k]


CRITERION = Criterion(impurity=_uncertainty, subsets=ANY_SUBSET, falls_back=True)
