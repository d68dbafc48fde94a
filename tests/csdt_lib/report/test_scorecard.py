import re

import numpy as np
import pytest

from csdt_lib.costs.costs import Costs
from csdt_lib.model.model import Model
from csdt_lib.report.scorecard import ladder, when_flagged


def totals_of(model, table):
    risk = model.risk(table)
    return np.rint((np.log(risk / (1 - risk)) - model.intercept[0]) / model.scale)


def test_the_ladder_is_short_and_agrees_with_the_model(scorecard_run, payments):
    model = scorecard_run[1]
    steps = ladder(model)
    assert 3 <= len(steps) <= 12
    totals, log_odds = zip(*((total, np.log(p / (1 - p))) for total, p in steps), strict=True)
    on_the_ladder = np.polyval(np.polyfit(totals, log_odds, 1), totals_of(model, payments))
    assert 1 / (1 + np.exp(-on_the_ladder)) == pytest.approx(model.risk(payments))


def test_a_small_scorecard_lists_its_very_totals(scorecard_run):
    model = scorecard_run[1].model_copy(update={"trees": scorecard_run[1].trees[:1]})
    assert [step.total for step in ladder(model)] == sorted({rule.value for rule in model.rules()})


def test_under_flat_costs_the_stated_total_decides_as_the_model_does(scorecard_run, payments):
    assert when_flagged(scorecard_run[1]) is None
    model = Model(**scorecard_run[1].model_dump() | {"costs": Costs(fn=9, fp=1)})
    (least,) = re.findall(r"at (\S+) points or more", when_flagged(model))
    flagged = totals_of(model, payments) >= int(least.replace("\N{MINUS SIGN}", "-"))
    assert 0 < flagged.sum() < len(payments)
    assert (flagged == model.predict(payments)).all()
