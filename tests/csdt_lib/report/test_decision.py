import pytest

from csdt_lib.costs.costs import Costs
from csdt_lib.report.decision import alerts_at, by_amount, flat_costs, when_an_alert_pays


@pytest.mark.parametrize(
    ("costs", "when"),
    [
        (Costs(fn=2640, fp=203, tp=203), "when the risk is above 7.7%"),
        (Costs(fn=5, fp=0), "when the risk is above 0%"),
        (Costs(fn=5, fp=1, tp=5), "never"),
        (Costs(fn=0, fp=0), "never"),
        (Costs(fn=5, fp=-1), "always"),
        (Costs(fn=0, fp=0, tp=3, tn=1), "when the risk is below 25.0%"),
    ],
)
def test_the_threshold_follows_from_flat_costs(costs, when):
    assert when_an_alert_pays(flat_costs(costs)) == when


def test_the_threshold_falls_as_the_amount_rises():
    examples = by_amount(Costs(fn="amount", fp=20, tp=20))
    assert examples[10] == "never"
    assert examples[100] == "when the risk is above 20.0%"
    assert examples[1000] == "when the risk is above 2.0%"


@pytest.mark.parametrize(
    ("costs", "alerts"),
    [
        (Costs(fn="amount", fp=5, tp=5), ["above 5,000", "above 12.50"]),
        (Costs(fn=999, fp="amount"), ["below 1", "below 666"]),
        (Costs(fn="9 * amount", fp="amount"), ["never", "any"]),
        (Costs(fn=9, fp=1), ["pass", "flag"]),
        (Costs(fn="amount", fp="fee"), None),
    ],
)
def test_each_risk_has_its_amounts_that_alert(run, costs, alerts):
    assert alerts_at(run[1].model_copy(update={"costs": costs}), [0.001, 0.4]) == alerts


def test_a_threshold_decides_in_place_of_the_costs(run):
    assert alerts_at(run[1].model_copy(update={"threshold": 0.4}), [0.39, 0.4]) == ["pass", "flag"]


def test_examples_are_left_out_where_they_cannot_be_worked():
    assert list(by_amount(Costs(fn="1 / (amount - 10)"))) == [100, 1000, 10_000]
    assert by_amount(Costs(fn="amount", fp="fee")) == {}
