import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, InputError
from csdt_lib.costs.row_costs import savings

TABLE = pd.DataFrame({"amount": [900.0, 20.0, 100.0, 50.0]})
ACTUAL = np.array([True, True, False, False])


def test_each_outcome_pays_its_own_cost():
    costs = Costs(fn="amount", fp=7, tp=5, tn=-1).per_row(TABLE)
    assert costs.incurred(ACTUAL, np.array([False, True, True, False])).tolist() == [900, 5, 7, -1]


def test_a_small_risk_is_worth_a_review_only_of_a_large_amount():
    saving = Costs(fn="amount", fp=5, tp=5).per_row(TABLE).expected_saving(np.full(4, 0.03))
    assert saving == pytest.approx([22, -4.4, -2, -3.5])


@pytest.mark.parametrize(("fee", "saved"), [(5, 1 - 25 / 20), (500, 1 - 520 / 920)])
def test_savings_are_measured_against_the_cheaper_constant_decision(fee, saved):
    costs = Costs(fn="amount", fp=fee, tp=fee).per_row(TABLE)
    assert savings(costs, ACTUAL, np.array([True, False, False, False])) == pytest.approx(saved)


def test_savings_are_undefined_when_a_constant_decision_is_free():
    assert np.isnan(savings(Costs(fn=5, fp=0).per_row(TABLE), ACTUAL, ACTUAL))


@pytest.mark.parametrize(
    ("costs", "verdict"),
    [
        (Costs(fn=0, fp=0), "every row is passed"),
        (Costs(fn="amount", fp=1000, tp=1000), "every row is passed"),
        (Costs(fn="amount", fp=-1), "every row is flagged"),
        (Costs(fn=1, fp=0), "every row is flagged"),
    ],
)
def test_costs_under_which_one_decision_always_wins_are_named(costs, verdict):
    assert verdict in costs.per_row(TABLE).verdict()


def test_costs_that_leave_a_choice_on_some_row_get_no_verdict():
    assert Costs(fn="amount", fp=500, tp=500).per_row(TABLE).verdict() is None


def test_a_matrix_is_read_as_actual_then_predicted():
    matrix = Costs.matrix({("bad", "good"): 5, ("good", "good"): -2})
    assert matrix.for_classes(["bad", "good"], "bad") == Costs(fn=5, fp=1, tn=-2)
    assert matrix.for_classes(["bad", "good"], "good") == Costs(fn=1, fp=5, tp=-2)
    assert matrix.describe(None, None)[0] == "Predicting good for an actual bad costs 5."


def test_expected_costs_of_three_classes():
    costs = Costs.matrix({("c", "a"): "amount"}).for_classes("abc", "c")
    expected = costs.expected(TABLE[:1], np.array([[0.5, 0.3, 0.2]]), "abc")
    assert expected[0] == pytest.approx([0.3 + 0.2 * 900, 0.7, 0.8])


@pytest.mark.parametrize("cells", [[[0, 1], [5, 0]], np.eye(2), {0: {1: 5}}])
def test_a_matrix_without_named_cells_is_refused(cells):
    with pytest.raises(InputError, match="actual, predicted"):
        Costs.matrix(cells)


def test_costs_cannot_be_given_by_position():
    with pytest.raises(TypeError):
        Costs(5, 1)


def test_costs_must_suit_the_classes():
    with pytest.raises(InputError, match="The costs name '2'"):
        Costs.matrix({("2", 0): 5}).for_classes([0, 1], 1)
    assert Costs.matrix({("1", "0"): 5}).for_classes([0, 1], 1) == Costs(fn=5)
    with pytest.raises(InputError, match="suit two classes"):
        Costs(fn=5).for_classes([0, 1, 2], 1)


def test_costs_in_words():
    assert Costs(fn="amount", fp="2500", tp=0.5).describe("fraud", "ok") == [
        "A miss (actual fraud, passed) costs amount.",
        "A false alarm (actual ok, flagged) costs 2,500.",
        "A catch (actual fraud, flagged) costs 0.5.",
        "A rightful pass (actual ok, passed) costs 0.",
    ]
