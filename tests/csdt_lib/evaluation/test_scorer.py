import pytest
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from csdt_lib.costs.costs import Costs
from csdt_lib.costs.row_costs import savings
from csdt_lib.evaluation.scorer import savings_scorer
from csdt_lib.simulator import simulate_payments


def test_any_classifier_is_scored_by_the_costs_of_each_folds_own_rows():
    payments = simulate_payments(3000, fraud_rate=0.05)
    table, actual = payments[["amount", "hour"]], payments.is_fraud.to_numpy(bool)
    costs, tree = Costs(fn="amount", fp=5, tp=5), DecisionTreeClassifier(random_state=0)
    scores = cross_val_score(tree, table, actual, scoring=savings_scorer(costs, True), cv=KFold(2))
    flagged = tree.fit(table[:1500], actual[:1500]).predict(table[1500:])
    assert scores[1] == pytest.approx(savings(costs.per_row(table[1500:]), actual[1500:], flagged))
