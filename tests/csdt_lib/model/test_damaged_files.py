"""Edit one value anywhere in a model file of any form: it is refused by name, or it still works."""

import json
import random
from contextlib import suppress

import pytest

from csdt_lib import InputError, load_model
from csdt_lib.estimators.by_name import ESTIMATORS
from csdt_lib.simulator import simulate_payments

EDITS = 120
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    300,
    2**31,
    2**70,
    0.5,
    -1e308,
    1e308,
    "",
    "x",
    [],
    [0],
    {},
]
FORMS = {
    "tree": ("tree", {"max_leaves": 6}),
    "scorecard": ("scorecard", {"max_splits": 4}),
    "boosted": ("boosted", {"n_estimators": 2, "max_leaves": 3}),
    "multiway": ("c50", {}),
    "rules": ("c50", {"rules": True}),
    "trials": ("c50", {"trials": 2}),
    "forest": ("forest", {"n_estimators": 2}),
    "ensemble": ("one-vs-one", {}),
}


def places(content):
    """Each container in the file, with each of its keys."""
    keys = content if isinstance(content, dict) else range(len(content))
    for key in keys:
        yield content, key
        if isinstance(content[key], dict | list):
            yield from places(content[key])


def edited(text, chance):
    content = json.loads(text)
    found = list(places(content))
    # Nodes far outnumber the other parts, so draw the kind of place first.
    kind = chance.choice(sorted({key if isinstance(key, str) else "" for _, key in found}))
    holder, key = chance.choice([each for each in found if each[1] == kind] or found)
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return json.dumps(content)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("form", FORMS)
def test_an_edited_model_is_refused_or_works(tmp_path, form):
    table = simulate_payments(400, 0, fraud_rate=0.2).drop(columns=["payment_id", "card_id"])
    labels = table.pop("is_fraud")
    if form == "ensemble":
        labels = labels + (table["hour"] < 9)
    name, options = FORMS[form]
    text = ESTIMATORS[name](**options).fit(table, labels).model_.to_json()
    chance = random.Random(0)
    for _ in range(EDITS):
        (tmp_path / "model.json").write_text(edited(text, chance))
        with suppress(InputError):
            model = load_model(tmp_path / "model.json")
            assert model.score_rows(table.head(30))["probability"].between(0, 1).all()
            assert model.to_text()
            assert model.to_sql()
