"""Whether a reduct may replace the full set of columns: only if it costs no money."""

import numpy as np

from csdt_lib.costs.row_costs import RowCosts, savings
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.tables.columns import Flags

# The reduct must save no less on the held-out rows, and with 95% confidence lose at most this
# much savings on others. With no margin at all, even equal models could never be told equal.
MARGIN = 0.005
_ONE_SIDED_95 = 1.645


def judge_reduct(
    columns: tuple[str, ...],
    reduct: tuple[str, ...],
    costs: RowCosts,
    actual: Flags,
    flagged_by_reduct: Flags,
    flagged_by_all: Flags,
) -> Reduction:
    """Compare two models' decisions on the same held-out rows, and keep all columns if unsure."""
    with_reduct = savings(costs, actual, flagged_by_reduct)
    with_all = savings(costs, actual, flagged_by_all)
    if np.isnan(with_all):
        why = "All columns are kept: these costs leave no savings to judge a reduct by."
        return Reduction(kept=columns, reduct=reduct, why=why)

    if with_reduct < with_all:
        adopted, verdict = False, "All columns are kept, as the reduct lost money."
    elif with_reduct <= 0:
        adopted, verdict = False, "All columns are kept, as the reduct saved nothing."
    elif _worst_loss(costs, actual, flagged_by_reduct, flagged_by_all) > MARGIN:
        adopted, verdict = False, "All columns are kept, as chance could hide a loss."
    else:
        adopted, verdict = True, "The reduct is kept, as it costs no money."

    kept = reduct if adopted else columns
    return Reduction(
        kept=kept,
        dropped=tuple(name for name in columns if name not in kept),
        why=f"{verdict} On held-out training rows, savings were {with_reduct:z.1%} with its "
        f"{len(reduct)} of {len(columns)} columns and {with_all:z.1%} with all.",
        reduct=reduct,
        savings_with_reduct=with_reduct,
        savings_with_all=with_all,
    )


def _worst_loss(
    costs: RowCosts,
    actual: Flags,
    flagged_by_reduct: Flags,
    flagged_by_all: Flags,
) -> float:
    """The upper confidence limit of the savings that the reduct gives up, paired by row."""
    if_passed = costs.incurred(actual, False)
    if_flagged = costs.incurred(actual, True)
    extra = costs.incurred(actual, flagged_by_reduct) - costs.incurred(actual, flagged_by_all)
    # Agreement on a few rare rows proves little, so allow for one typical row of disagreement.
    regret = np.abs(if_passed - if_flagged)
    unseen = max(regret[actual].mean(), regret[~actual].mean())
    error = np.sqrt(len(extra) * extra.var() + unseen**2)
    return float((extra.sum() + _ONE_SIDED_95 * error) / min(if_passed.sum(), if_flagged.sum()))
