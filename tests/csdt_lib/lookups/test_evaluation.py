import numpy as np
import pandas as pd
import pytest

from csdt_lib import evaluate_model
from csdt_lib.evaluation.estimate import evaluate
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import RecipeSettings, TrainSettings

RUN = {"data": "d.csv", "out": "store", "target": "y", "costs": {"fn": 100, "fp": 100}}
TERMS = {"lookups": {"bureau": {"price": 3, "delay": 2}}, "time_price": 0.5}


def test_look_ups_make_the_price_aware_tree_the_default():
    assert RecipeSettings(**TERMS).model == "price-aware"
    assert RecipeSettings(**TERMS, model="auto").model == "auto"
    with pytest.raises(ValueError, match="name the look-ups"):
        RecipeSettings(strategy="batch")


@pytest.mark.parametrize("name", ["price-aware", "tree"])
def test_savings_are_after_prices_and_waiting(name):
    labels = pd.Series(np.arange(200) % 2)
    table = pd.DataFrame({"bureau": labels})
    settings = TrainSettings(**RUN, **TERMS, model=name)
    model = fit_recipe(table, labels, settings, 1).model
    held_out = evaluate(table, labels, settings, 1, model)
    for result in (held_out, evaluate_model(model, table, labels)):
        assert (result.prices, result.waiting, result.model_cost) == (600, 200, 800)
        assert result.money_saved == result.comparison.model.money_saved == 10_000 - 800
        assert result.intervals.money_saved[1] <= 10_000 - 800
        gains = result.ranked.gains
        assert (gains.profit[0], max(gains.profit), gains.outlay[0]) == (-800, 10_000 - 800, 800)
        assert min(result.ranked.cost_at_threshold) == result.model_cost
    assert held_out.fetched == {"bureau": 1}
    assert held_out.comparison.cost_blind.prices == 600
    assert held_out.comparison.by_strategy["no-tests"].money_saved == 0
