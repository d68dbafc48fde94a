"""Whether a reduct may replace the full set of columns: only if it costs no money."""

from csdt_lib.costs.stakes import Stakes
from csdt_lib.rough_sets.summary import Proposal, Reduction
from csdt_lib.tables.columns import Floats

# The reduct must save no less on the held-out rows, and with 95% confidence lose at most this
# much savings on others. With no margin at all, even equal models could never be told equal.
MARGIN = 0.005
_ONE_SIDED_95 = 1.645


def judge_reduct(
    columns: tuple[str, ...],
    proposal: Proposal,
    stakes: Stakes,
    paid_with_reduct: Floats,
    paid_with_all: Floats,
) -> Reduction:
    """Compare what two models paid on the same held-out rows, and keep all columns if unsure."""
    with_reduct, with_all = stakes.savings(paid_with_reduct), stakes.savings(paid_with_all)
    if with_reduct is None or with_all is None:
        why = "All columns are kept: these costs leave no savings to judge a reduct by."
        return Reduction(kept=columns, proposal=proposal, why=why)

    gain = stakes.gain(paid_with_reduct, paid_with_all)
    if gain.money < 0:
        adopted, verdict = False, "All columns are kept, as the reduct lost money."
    elif with_reduct <= 0:
        adopted, verdict = False, "All columns are kept, as the reduct saved nothing."
    elif _ONE_SIDED_95 * gain.error - gain.money > MARGIN * stakes.baseline:
        adopted, verdict = False, "All columns are kept, as chance could hide a loss."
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
