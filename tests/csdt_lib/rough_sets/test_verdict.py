import numpy as np
import pandas as pd
import pytest

from csdt_lib.costs.costs import Costs
from csdt_lib.costs.stakes import Stakes
from csdt_lib.rough_sets.summary import Proposal
from csdt_lib.rough_sets.verdict import Showing, judge_reduct

PROPOSAL = Proposal(
    method="held_out", significance={"a": 1}, class_dependency=(), redundant=(), uninformative=["b"]
)


def judge(frauds, caught_by_reduct, caught_by_all, fn=100, log_losses=(0, 0)):
    rows = np.arange(10 * frauds)
    stakes = Stakes.of(Costs(fn=fn), pd.DataFrame({"a": rows}), (rows < frauds) * 1, [0, 1], 1)
    paid = (stakes.incurred(np.isin(rows, each) * 1) for each in (caught_by_reduct, caught_by_all))
    return judge_reduct(("a", "b"), PROPOSAL, stakes, *map(Showing, paid, log_losses))


def test_a_reduct_that_decides_alike_on_many_rows_is_kept():
    reduction = judge(1000, range(900), range(900), fn=5)
    assert (reduction.kept, reduction.dropped) == (("a",), ("b",))
    assert reduction.savings_with_reduct == reduction.savings_with_all == pytest.approx(0.9)
    assert "90.0% with its 1 of 2 columns and 90.0% with all" in reduction.why


@pytest.mark.parametrize(
    ("frauds", "by_reduct", "by_all", "why"),
    [
        (1000, range(899), range(900), "lost money"),
        (10, range(9), range(9), "chance"),
        (1000, range(500), range(505, 1000), "chance"),
        (1000, [], [], "saved nothing"),
    ],
)
def test_all_columns_stay_when_in_doubt(frauds, by_reduct, by_all, why):
    reduction = judge(frauds, by_reduct, by_all, fn=5)
    assert (reduction.kept, reduction.dropped, reduction.proposal) == (("a", "b"), (), PROPOSAL)
    assert why in reduction.why


def test_undefined_savings_are_not_recorded_as_numbers():
    reduction = judge(1000, range(900), range(900), fn=0)
    assert reduction.dropped == ()
    assert reduction.savings_with_all is None


def test_a_gain_in_money_is_not_believed_beside_worse_probabilities():
    reduction = judge(1000, range(950), range(900), fn=5, log_losses=(230, 200))
    assert reduction.dropped == ()
    assert "probabilities were worse" in reduction.why
