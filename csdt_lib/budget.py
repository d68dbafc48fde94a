"""A daily alert budget: scoring, evaluation and promotion all spend it in this one way."""

import numpy as np
import pandas as pd

from csdt_lib.tables.columns import Flags, Floats
from csdt_lib.tables.times import days_of


def within_budget(
    saving: Floats, budget: int, times: pd.Series | None = None, cards: pd.Series | None = None
) -> Flags:
    """Which rows to alert: each day's `budget` best by expected saving, one for each card.

    An alert that does not pay is never raised. Ties go to the earlier row. Without `times` all
    rows are of one day, and a row without a card is a case of its own.

    >>> within_budget(np.array([5.0, 9, 7, -1]), 3, cards=pd.Series(list("abbc"))).tolist()
    [True, True, False, False]
    """
    paying = np.flatnonzero(saving > 0)
    best_first = paying[np.argsort(-saving[paying], kind="stable")]
    cases = pd.DataFrame({"day": 0, "card": np.nan}, index=best_first)
    if times is not None:
        cases["day"] = days_of(times.take(best_first)).array
    if cards is not None:
        cases["card"] = cards.take(best_first).array
    cases = cases[cases["card"].isna() | (cases["card"] == "") | ~cases.duplicated()]
    chosen = np.zeros(len(saving), bool)
    chosen[cases.index[cases.groupby("day", dropna=False).cumcount() < budget]] = True
    return chosen
