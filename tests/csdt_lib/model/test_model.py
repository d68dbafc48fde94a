import json
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

from csdt_lib import InputError, Model, load_model

ROWS = pd.DataFrame(
    {
        "age": [30.5, None, 31, 60, 61],
        "country": ["l'Île", "new", "FR", "FR", None],
        "shop": ["c", "c", "new", "b", "c"],
        "amount": [10, 1000, 1000, 24, 8],
    }
)
DAMAGE = [None, True, -1, 0, 1, 2, 70_000, 10**30, 0.5, float("nan"), "", "age", "a +", [], {}, [0]]


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "model.json").write_text(json.dumps(content))
        return load_model(tmp_path / "model.json")

    return load


def test_rows_are_scored_as_the_file_says(content, load):
    scored = load(content).score_rows(ROWS)
    assert scored["probability"].tolist() == [0.5, 0.01, 0.002, 0.25, 0.125]
    assert scored["expected_saving"].tolist() == pytest.approx([0, 5, -3, 1, -4])
    assert scored["decision"].tolist() == ["ok", "fraud", "ok", "fraud", "ok"]
    assert scored["reason"][0] == '(age <= 30.5 or missing) and country is in {"FR", "l\'Île"}'
    assert scored["reason"][3] == "30.5 < age <= 60 and shop is in bands 2 to 3 by risk"


def test_unseen_levels_are_counted_or_the_absent_column_is_named(content):
    model = Model(**content)
    assert model.unseen_levels(ROWS) == {"country": 1, "shop": 1}
    with pytest.raises(InputError, match="no column 'shop'"):
        model.unseen_levels(ROWS.drop(columns="shop"))


def test_an_unknown_dialect_is_refused(content):
    with pytest.raises(InputError, match="Did you mean 'sqlite'"):
        Model(**content).to_sql("sqlite3")


def test_a_newer_file_asks_for_an_upgrade(content, load):
    with pytest.raises(InputError, match="newer csdt"):
        load(content | {"format_version": 2, "novelty": 1})


@pytest.mark.parametrize(
    "raw", [b"", b"[]", b"{}", b'{"form": "tr', b"\x80\x04K", b"[" * 10**5], ids=len
)
def test_a_file_that_is_no_model_is_refused(raw, tmp_path):
    (tmp_path / "model.json").write_bytes(raw)
    with pytest.raises(InputError, match="not a csdt model, or is damaged"):
        load_model(tmp_path / "model.json")


def test_an_absent_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read the model"):
        load_model(tmp_path / "model.json")


def test_a_tree_that_adds_to_a_sum_it_lacks_is_refused(content, load):
    content["trees"][0]["output"] = 1
    with pytest.raises(InputError, match="damaged"):
        load(content)


def places(part):
    """Every (container, key) in nested JSON."""
    for key in part if isinstance(part, dict) else range(len(part)):
        yield part, key
        if isinstance(part[key], dict | list):
            yield from places(part[key])


def test_a_damaged_file_is_refused_clearly_or_still_works(content, load):
    whole, generator, survivors = (
        json.loads(load(content).model_dump_json()),
        np.random.default_rng(0),
        0,
    )
    for _ in range(3000):
        damaged = deepcopy(whole)
        container, key = (spots := list(places(damaged)))[generator.integers(len(spots))]
        if (kind := generator.integers(len(DAMAGE) + 1)) < len(DAMAGE):
            container[key] = DAMAGE[kind]
        else:
            del container[key]
        with suppress(InputError):
            model = load(damaged)
            assert model.to_text()
            assert model.to_sql()
            scored = model.score_rows(ROWS)
            assert scored["probability"].between(0, 1).all()
            assert set(scored["decision"]) <= set(model.classes)
            survivors += 1
    assert 0 < survivors < 1000


def test_loading_a_model_imports_no_scikit_learn():
    check = "import sys, csdt_lib.model.model; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
