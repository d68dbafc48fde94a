from typing import get_args

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from csdt_lib import InputError, Model
from csdt_lib.estimators.by_name import make_estimator, refuse_unsuited
from csdt_lib.estimators.textbook.pruning import PRUNINGS
from csdt_lib.settings.learner import LearnerSettings
from csdt_lib.settings.models import MODEL_OPTIONS, ModelName, Pruning

COSTS = {"fn": 3, "fp": 1}
VALUES = {
    **dict.fromkeys(["max_splits", "max_leaves", "max_depth", "trials", "min_records"], 4),
    **dict.fromkeys(["taught", "rules", "exact", "grouping", "winnow", "fractional"], True),
    "trees": 20,
    "max_tables": 1,
    "pruning": "global",
    "severity": 80,
    "vote": "hard",
    "members": ["cart"],
}


@pytest.mark.parametrize("name", get_args(ModelName))
def test_every_model_learns_prints_saves_and_exports_with_its_options(name):
    generator = np.random.default_rng(0)
    table = pd.DataFrame({"x": generator.random(300), "shop": generator.choice(list("abcd"), 300)})
    labels = (table["x"] > 0.7) | (table["shop"] == "a")
    options = {key: VALUES[key] for key in MODEL_OPTIONS[name] if key in VALUES}
    costs = {} if name in ("ling", "yuan", "ni") else COSTS  # no one split here changes a decision
    settings = LearnerSettings(model=name, costs=costs, **options)
    estimator = make_estimator(settings, True, ()).fit(table, labels)
    assert estimator.score(table, labels) > 0.85
    assert Model.model_validate_json(estimator.to_json()).to_text() == estimator.to_text()
    assert '"shop"' in estimator.to_sql()


def test_every_pruning_has_its_setting():
    assert tuple(PRUNINGS) == get_args(Pruning)


@pytest.mark.parametrize(
    ("given", "n_classes", "cause"),
    [
        ({"model": "cs-gini"}, 3, "cs-gini takes two classes"),
        ({"model": "scorecard"}, 3, "scorecard takes two classes"),
        ({"model": "c50", "pruning": "money"}, 2, "With c50, pruning"),
        ({"model": "c50", "noise": 5, "min_records": 3}, 2, "simple mode"),
        ({"model": "quest", "splits": "multiway"}, 2, "With quest, splits"),
        ({"model": "codes", "members": ["tree", "c50"]}, 3, "copies of one member"),
        ({"model": "cart", "trials": 10}, 2, "applies when the model is c50"),
        ({"model": "forest", "rising": ["x"]}, 2, "holds only for"),
        ({"model": "tree", "rules": True, "falling": ["x"]}, 2, "not in rules"),
    ],
)
def test_a_senseless_choice_is_refused_before_any_rows_are_seen(given, n_classes, cause):
    with pytest.raises((InputError, ValidationError), match=cause):
        refuse_unsuited(LearnerSettings(**given), n_classes)
