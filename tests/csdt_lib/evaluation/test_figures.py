import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from csdt_lib.costs.costs import Costs
from csdt_lib.evaluation.bootstrap import blend
from csdt_lib.evaluation.figures import Judged, calibration, classification, figures, wrong_costs
from csdt_lib.evaluation.truth import Truth


def judged(actual, flagged, amount):
    table, costs = pd.DataFrame({"amount": amount}), Costs(fn="amount", fp=5, tp=5)
    truth, flagged = Truth.of(table, pd.Series(actual), costs, [0, 1], 1), np.array(flagged)
    return Judged(truth, flagged, np.eye(2)[flagged], np.zeros((len(flagged), 2)))


WORKED = judged(
    [1] * 5 + [0] * 95, [1, 1, 1, 0, 0] + [1] * 7 + [0] * 88, [100, 100, 100, 60, 40] + [10] * 95
)


def test_the_worked_example():
    result, found = figures(WORKED), classification(WORKED)
    rates = found.by_class[1]
    assert found.confusion == ((88, 7), (2, 3))
    assert (found.error, result.accuracy, result.alerts) == (0.09, 0.91, 10)
    assert (rates.recall, rates.precision, rates.f1) == (0.6, 0.3, 0.4)
    assert (rates.specificity, rates.false_positive_rate) == (88 / 95, 7 / 95)
    assert (result.recall, result.precision, rates.false_negative_rate) == (0.6, 0.3, 0.4)
    assert (result.baseline, result.baseline_cost, result.model_cost) == (0, 400, 150)
    assert (result.money_saved, result.savings, result.money_caught) == (250, 0.625, 0.75)


def test_wrong_costs_reprice_the_misses_and_the_baseline():
    # At four times, flagging all 100 rows (500) is the baseline, and the two misses cost 400.
    assert [each.money_saved for each in wrong_costs(WORKED)] == [25, 100, 250, 250, 50]


def test_the_baseline_is_the_cheaper_constant_decision():
    result = figures(judged([1, 0, 0, 0], [1, 0, 0, 0], [100] * 4))
    assert (result.baseline, result.baseline_cost, result.savings) == (1, 20, 0.75)


def test_rows_without_positives_give_undefined_figures_not_zeros():
    result = figures(judged([0, 0, 0], [0, 0, 0], [10] * 3))
    undefined = " ".join(name for name, figure in result if figure is None)
    assert undefined == "savings precision recall money_caught auc average_precision"


def test_a_refund_does_not_push_the_money_caught_above_one():
    assert figures(judged([1, 1, 0], [1, 0, 0], [100, -40, 10])).money_caught == 1


def noisy_answers(classes):
    """With many tied probabilities, and weights as the bootstrap gives them."""
    random = np.random.default_rng(0)
    chances = random.dirichlet(np.ones(classes), 30)[random.integers(30, size=900)]
    actual = random.multinomial(1, chances).argmax(axis=1)
    truth = Truth.of(pd.DataFrame(index=range(900)), pd.Series(actual), Costs(), range(classes), 1)
    return Judged(
        truth.take(slice(None), random.random(900)),
        chances.argmax(axis=1),
        chances,
        np.zeros((900, 2)),
    )


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("average", [None, "macro", "micro"])
def test_every_rate_agrees_with_scikit_learn(classes, average):
    answers = noisy_answers(classes)
    found, weighted = classification(answers), {"sample_weight": answers.truth.weights}
    decided = answers.truth.actual, answers.decisions
    scored = np.eye(classes)[answers.truth.actual], answers.chances
    how = {"average": average, **weighted}
    theirs = {
        "precision": metrics.precision_score(*decided, **how),
        "recall": metrics.recall_score(*decided, **how),
        "f1": metrics.f1_score(*decided, **how),
        "f2": metrics.fbeta_score(*decided, beta=2, **how),
        "f_half": metrics.fbeta_score(*decided, beta=0.5, **how),
        "auc": metrics.roc_auc_score(*scored, **how),
        "average_precision": metrics.average_precision_score(*scored, **how),
    }
    ours = [getattr(found, average)] if average else found.by_class
    for name, figure in theirs.items():
        assert [getattr(each, name) for each in ours] == pytest.approx(np.atleast_1d(figure))
    assert np.allclose(found.confusion, metrics.confusion_matrix(*decided, **weighted))
    assert 1 - found.error == pytest.approx(metrics.accuracy_score(*decided, **weighted))


def test_calibration_agrees_with_scikit_learn_and_with_the_rows_of_a_bin():
    answers = noisy_answers(2)
    actual, risk, weights = answers.truth.actual, answers.risk, answers.truth.weights
    found = calibration(answers)
    assert found.brier == pytest.approx(
        metrics.brier_score_loss(actual, risk, sample_weight=weights)
    )
    within = (risk >= 0.4) & (risk < 0.6)
    (middle,) = (each for each in found.bins if 0.4 <= each.predicted < 0.6)
    assert middle.observed == pytest.approx(np.average(actual[within], weights=weights[within]))


@pytest.mark.parametrize(
    ("errors", "plus", "weight", "estimate"),
    [
        ((0.1, 0.2, 0.5), False, 0.632, 0.1632),
        ((0.1, 0.2, 0.5), True, 0.632 / 0.908, 0.1 + 0.0632 / 0.908),
        ((0.0, 0.6, 0.5), True, 1, 0.5),
        ((0.3, 0.2, 0.5), True, 0.632, 0.2368),
    ],
)
def test_the_632_formulas(errors, plus, weight, estimate):
    found = blend(*errors, plus)
    assert (found.weight, found.estimate) == pytest.approx((weight, estimate))
