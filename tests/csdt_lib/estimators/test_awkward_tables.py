"""On tables at the edge of what can be learnt from, every estimator still gives a sound model."""

import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, InputError

ROWS = 150
_generator = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": _generator.normal(size=ROWS), "y": _generator.choice(["a", "b"], ROWS)})
FRAUD = (TABLE["x"] + _generator.logistic(size=ROWS) > 1.5).to_numpy()

CHANGES = {
    "two rows": {"X": TABLE[:2], "y": np.array([True, False])},
    "one rare row": {"y": np.arange(ROWS) < 1},
    "all null": {"X": TABLE.assign(x=np.nan, y=None)},
    "huge weights": {"sample_weight": np.full(ROWS, 1e12)},
    "fractional weights": {"sample_weight": np.linspace(1e-6, 0.01, ROWS)},
    "two groups": {"groups": np.arange(ROWS) % 2},
    "a group for each class": {"groups": FRAUD},
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_estimator_gives_a_model_or_names_the_cause(make, name, change):
    given = {"X": TABLE, "y": FRAUD} | CHANGES[change]
    if name == "stacking" and change in ("one rare row", "a group for each class"):
        with pytest.raises(InputError, match="every class in more than one row"):
            make().fit(**given)
        return
    model = make().fit(**given).model_
    assert model.score_rows(given["X"])["probability"].between(0, 1).all()
    assert "nan" not in model.to_text() + model.to_sql().replace("'NaN'", "")


@pytest.mark.parametrize("change", CHANGES)
def test_probabilities_keep_the_base_rate(make_untuned, change):
    given = {"X": TABLE, "y": FRAUD, "sample_weight": None} | CHANGES[change]
    scored = make_untuned(positive=True).fit(**given).model_.score_rows(given["X"])
    ours, true = np.average([scored["probability"], given["y"]], 1, given["sample_weight"])
    assert ours == pytest.approx(true, rel=0.15)


@pytest.mark.parametrize("costs", [Costs(fn=0, fp=1), Costs(fn=-1, fp=-1), Costs(fn="x", fp=1e-9)])
def test_costs_that_make_no_sense_of_an_alert_still_decide(make, costs):
    model = make(costs).fit(TABLE, FRAUD)
    risk = model.model_.risk(TABLE)
    assert risk.mean() == pytest.approx(FRAUD.mean(), rel=0.3)
    assert model.predict(TABLE).tolist() == list(costs.per_row(TABLE).expected_saving(risk) > 0)


def test_a_table_of_counts_is_learnt_from(make):
    model = make().fit([[0], [0], [1], [1]], [0, 1, 0, 1], sample_weight=[900, 10, 50, 80])
    assert model.predict([[0], [1]]).tolist() == [0, 1]
