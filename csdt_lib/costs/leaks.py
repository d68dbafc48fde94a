"""A cost column that gives the label away leaks through the decision, even if it is ignored."""

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs
from csdt_lib.errors import InputError, require_columns
from csdt_lib.tables.columns import Flags, Floats, numbers

MIN_CLASS_ROWS = 5
FILLER_SHARE = 0.99  # of one class's rows hold the filler...
OTHER_SHARE = 0.5  # ...and at most this share of the other's do


def refuse_leaking_costs(costs: Costs, table: pd.DataFrame, actual: Flags) -> None:
    """Raise if a cost column is only filled in for one class, as a chargeback amount is."""
    require_columns(costs.columns, table.columns, "the costs")
    if not MIN_CLASS_ROWS <= np.count_nonzero(actual) <= len(actual) - MIN_CLASS_ROWS:
        return
    for name in costs.columns:
        values = numbers(table[name])
        for side, members in (("negative", ~actual), ("positive", actual)):
            filler = _filler(values, members)
            if filler is not None:
                raise InputError(
                    f"The cost column {name!r} gives the label away: it is {filler} on "
                    f"nearly all {side} rows and on few others. Costs must be known when a row "
                    "is scored, so use the amount at stake, not the amount that was lost."
                )


def _filler(values: Floats, members: Flags) -> str | None:
    """The value, in words, that marks the members out from the other rows, if there is one."""
    spread = slice(None, None, max(1, len(values) // 50_000))
    sample = values[spread][members[spread]]
    distinct, counts = np.unique(sample if len(sample) else values[members], return_counts=True)
    if counts.max() < FILLER_SHARE * counts.sum():
        return None
    usual = float(distinct[counts.argmax()])
    holds = np.isnan(values) if np.isnan(usual) else values == usual
    if holds[members].mean() < FILLER_SHARE or holds[~members].mean() > OTHER_SHARE:
        return None
    return "empty" if np.isnan(usual) else f"{usual:g}"
