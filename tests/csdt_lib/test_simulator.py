import pandas as pd
import pytest
from sklearn.metrics import average_precision_score
from sklearn.tree import DecisionTreeClassifier

from csdt_lib.errors import InputError
from csdt_lib.simulator import simulate_payments


def test_the_seed_fixes_the_table():
    pd.testing.assert_frame_equal(simulate_payments(500, 3), simulate_payments(500, 3))
    assert not simulate_payments(500, 3).equals(simulate_payments(500, 4))


@pytest.mark.parametrize(("rows", "rate", "frauds"), [(1, 0, 0), (5, 1, 5), (4000, 0.01, 40)])
def test_the_fraud_rate_is_met(rows, rate, frauds):
    table = simulate_payments(rows, 0, rate)
    assert (len(table), table["is_fraud"].sum()) == (rows, frauds)


def test_the_columns_are_plausible():
    table = simulate_payments(5000, 0)
    assert table["payment_id"].is_unique
    assert (table["amount"] > 0).all()
    assert table["hour"].between(0, 23).all()
    assert table["device_age_days"].isna().equals(table["channel"] != "online")
    assert table.groupby("card_id")["card_type"].nunique().max() == 1


def test_fraud_can_be_learnt_but_not_perfectly():
    table = simulate_payments(40_000, 0).drop(columns=["payment_id", "card_id"])
    labels, features = table.pop("is_fraud"), pd.get_dummies(table)
    tree = DecisionTreeClassifier(max_leaf_nodes=32, random_state=0)
    risk = tree.fit(features[:30_000], labels[:30_000]).predict_proba(features[30_000:])[:, 1]
    assert 0.3 < average_precision_score(labels[30_000:], risk) < 0.85


@pytest.mark.parametrize(("rows", "rate"), [(0, 0.1), (10, 1.5)])
def test_impossible_requests_are_refused(rows, rate):
    with pytest.raises(InputError, match="at least one row"):
        simulate_payments(rows, 0, rate)
