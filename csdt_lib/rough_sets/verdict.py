"""Whether a reduct may replace the full set of columns: only if it costs no money."""

from typing import NamedTuple

from csdt_lib.costs.stakes import Stakes
from csdt_lib.rough_sets.summary import Proposal, Reduction
from csdt_lib.tables.columns import Floats

# The reduct must save no less on the held-out rows, and with 95% confidence lose at most this
# much savings on others. With no margin at all, even equal models could never be told equal.
MARGIN = 0.005
_ONE_SIDED_95 = 1.645
LOG_LOSS_SLACK = 2.0  # nats over all rows, within which two models count as equal


class Showing(NamedTuple):
    """How a model did on the held-out rows."""

    paid: Floats  # by each row
    log_loss: float  # summed


def judge_reduct(
    columns: tuple[str, ...],
    proposal: Proposal,
    stakes: Stakes,
    by_reduct: Showing,
    by_all: Showing,
    is_priced: bool = False,
) -> Reduction:
    """Compare two models on the same held-out rows, and keep all columns if unsure.

    A few large amounts can decide the money by luck, so the probabilities must be as good too,
    unless the reduct is meant to trade them against the columns' prices.
    """
    with_reduct, with_all = stakes.savings(by_reduct.paid), stakes.savings(by_all.paid)
    if with_reduct is None or with_all is None:
        why = "All columns are kept: these costs leave no savings to judge a reduct by."
        return Reduction(kept=columns, proposal=proposal, why=why)

    gain = stakes.gain(by_reduct.paid, by_all.paid)
    if gain.money < 0:
        adopted, verdict = False, "All columns are kept, as the reduct lost money."
    elif with_reduct <= 0:
        adopted, verdict = False, "All columns are kept, as the reduct saved nothing."
    elif _ONE_SIDED_95 * gain.error - gain.money > MARGIN * stakes.baseline:
        adopted, verdict = False, "All columns are kept, as chance could hide a loss."
    elif not is_priced and by_reduct.log_loss > by_all.log_loss + LOG_LOSS_SLACK:
        adopted, verdict = False, "All columns are kept, as the reduct's probabilities were worse."
    else:
        adopted, verdict = True, "The reduct is kept, as it costs no money."

    kept = proposal.reduct if adopted else columns
    return Reduction(
        kept=tuple(name for name in columns if name in kept),
        dropped=tuple(name for name in columns if name not in kept),
        why=f"{verdict} On held-out training rows, savings were {with_reduct:z.1%} with its "
        f"{len(proposal.reduct)} of {len(columns)} columns and {with_all:z.1%} with all.",
        proposal=proposal,
        savings_with_reduct=with_reduct,
        savings_with_all=with_all,
    )
