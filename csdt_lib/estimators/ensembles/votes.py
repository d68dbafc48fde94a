"""How much say each member of a committee has."""

from collections.abc import Sequence

from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Floats, Integers

VOTES = ("soft", "hard", "savings")


def savings_on(training: Training, rows: Integers, chances: Floats) -> float | None:
    stakes = training.stakes.take(rows)
    stakes = stakes._replace(by_decision=stakes.by_decision * training.row_weights[rows])
    return stakes.savings(stakes.incurred(training.decide(chances, rows)))


def says_by_savings(savings: Sequence[float | None]) -> list[float]:
    """A member that saves nothing has no say, unless none saves anything.

    >>> says_by_savings([0.4, -0.1, 0.1]), says_by_savings([None, 0])
    ([1.0, 0.0, 0.25], [1.0, 1.0])
    """
    floored = [max(0.0, each or 0.0) for each in savings]
    return [round(each / max(floored), 3) if any(floored) else 1.0 for each in floored]
