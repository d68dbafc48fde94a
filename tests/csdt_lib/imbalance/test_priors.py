import math

import numpy as np
import pandas as pd
import pytest

from csdt_lib.imbalance.priors import corrected, tilted
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model

POINT = math.log(2) / 20
# 30% of the young are positive, and 10% of the old.
REAL = Rows(
    pd.DataFrame({"age": [20] * 1000 + [60] * 3000}),
    pd.Series([1] * 300 + [0] * 700 + [1] * 300 + [0] * 2700),
)


def recounted(model, real, monotone):
    return corrected(model, real, np.array([3400, 600]), monotone)


def split_on_age(form, young, old, **sums):
    split = {"column": "age", "cut": 40, "left": 1}
    return Model(
        format_version=1,
        form=form,
        classes=[0, 1],
        positive=1,
        costs={},
        columns=[{"name": "age", "kind": "number"}],
        trees=[{"nodes": [{"value": young, "split": split}, {"value": young}, {"value": old}]}],
        **sums,
    )


@pytest.mark.parametrize(
    ("monotone", "risks"), [({}, [0.3, 0.1]), ({"age": -1}, [0.3, 0.1]), ({"age": 1}, [0.15, 0.15])]
)
def test_a_tree_takes_the_real_shares_unless_they_break_a_direction(monotone, risks):
    model = recounted(split_on_age("tree", [0.6, 0.4], [0.5, 0.5]), REAL, monotone)
    assert [rule.value for rule in model.rules()] == pytest.approx(risks, abs=0.003)


def test_a_scorecard_moves_by_whole_points_and_counts_the_real_rows():
    before = split_on_age("scorecard", [39], [0], intercept=[-0.5 * POINT], scale=POINT)
    after = recounted(before, REAL, {})
    assert after.intercept[0] / POINT == pytest.approx(-63.5)  # odds of 1 to 9
    assert [(rule.value, rule.rows) for rule in after.rules()] == [(39, 1000), (0, 3000)]


@pytest.mark.parametrize("young", [1.0, 100.0])
def test_a_booster_takes_the_weighted_base_rate(young):
    real = Rows(REAL.features, REAL.labels, np.where(REAL.labels == 1, 10.0, 1.0))
    model = recounted(split_on_age("boosted", [young], [0], intercept=[2]), real, {})
    mean = np.average(model.risk(real.features), weights=real.weights)
    assert mean == pytest.approx(6000 / 9400, rel=0.01)


@pytest.mark.parametrize(
    "model",
    [
        split_on_age("tree", [0.6, 0.4], [0.5, 0.5], mixes=True),
        split_on_age("forest", [3, 1], [1, 1]),
        split_on_age("boosted", [1], [0], intercept=[-1]),
    ],
)
def test_tilting_multiplies_each_class_s_probability(model):
    factors = np.array([4, 0.5])
    wanted = model.predict_proba(REAL.features) * factors
    after = tilted(model, factors).predict_proba(REAL.features)
    assert after == pytest.approx(wanted / wanted.sum(axis=1, keepdims=True), rel=0.005)
