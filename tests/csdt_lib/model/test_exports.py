import json

import pytest

from csdt_lib import BoostedTreesClassifier, InputError, Model
from csdt_lib.model.combining import mean_of
from csdt_lib.model.exports import rules_json, rules_text


def test_rules_come_riskiest_first_as_text_and_as_data(content):
    model = Model(**content)
    first = json.loads(rules_json(model))["rules"][0]
    assert first["conditions"] == ["age <= 30.5 or missing", 'country is in {"FR", "l\'Île"}']
    assert (first["probability"], first["rows"]) == (0.5, 10)
    lines = rules_text(model).splitlines()
    assert lines[0].endswith('and country is in {"FR", "l\'Île"}: p = 0.5 (10 rows)')
    assert lines[6].startswith("Decide fraud if p * (amount - 5)")


def test_graphviz_has_an_edge_for_each_branch_and_keeps_text_as_text(content):
    content["trees"][0]["nodes"][1]["split"]["levels"] = ['\\N" &lt;']
    lines = Model(**content).to_graphviz().splitlines()
    assert sum(" -> " in line for line in lines) == 8
    assert r'  n1 -> n3 [label="country is \"\\N\" &amp;lt;\""]' in lines


def test_a_black_box_has_no_rules(content):
    booster = BoostedTreesClassifier(n_estimators=2).fit([[0], [1]] * 9, [0, 1] * 9).model_
    for model in (booster, mean_of([Model(**content)] * 2)):
        with pytest.raises(InputError, match="no rules to read"):
            model.to_graphviz()
