from itertools import permutations
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from csdt.tasks.scoring_job import score_data
from csdt_lib import (
    C50Classifier,
    Costs,
    CostSensitiveTreeClassifier,
    Model,
    PriceAwareTreeClassifier,
    ScorecardClassifier,
    load_model,
    replay,
)
from csdt_lib.lookups.billing import billed, under_each_strategy
from csdt_lib.settings import RecipeSettings
from csdt_lib.settings.lookups import Strategy
from csdt_lib.settings.scoring import ScoreSettings

BLOOD = {"group": "blood", "shared": 1}
LOOKUPS = {"B": {"price": 5, "delay": 4, **BLOOD}, "E": {"price": 4, "delay": 6, **BLOOD}}
COSTS = Costs(fn="amount", fp=10)


def two_tests(going_on, miss=1000, **terms):
    """Of 900 rows, this many go on from B to E, which tells the class."""

    def node(rows, risk, column=None, left=None):
        split = column and {"column": column, "cut": 0.5, "left": left}
        return {"rows": rows, "value": [1 - risk, risk], "split": split}

    nodes = [
        node(900, going_on / 1800, "B", 1),
        node(900 - going_on, 0),
        node(going_on, 0.5, "E", 3),
        node(going_on / 2, 0),
        node(going_on / 2, 1),
    ]
    model = Model(
        format_version=1,
        form="tree",
        classes=(0, 1),
        positive=1,
        costs=Costs(fn=miss, fp=1000),
        columns=[{"name": name, "kind": "number"} for name in LOOKUPS],
        trees=[{"nodes": nodes}],
        tariff={"lookups": LOOKUPS, "time_price": 1} | terms,
    )
    return model, pd.DataFrame({"B": 1.0 * (np.arange(900) < going_on), "E": np.arange(900) % 2})


@pytest.mark.parametrize("declines", [False, True])
@pytest.mark.parametrize("going_on", [100, 498, 502, 800])
def test_the_worked_example(going_on, declines):
    def said(strategy):
        return replay(*two_tests(going_on, strategy=strategy, declines=declines))

    share, batch = going_on / 900, said("batch")
    assert said("sequential").fees.mean() == pytest.approx(9 + 9 * share)
    assert (batch.prices.mean(), batch.waiting.mean()) == (8, 6)
    assert said("combined").fees.mean() == pytest.approx(14 if share > 5 / 9 else 9 + 9 * share)
    assert not said("no-tests").fees.any()


def test_turney_batches_only_at_a_delayed_test():
    immediate = LOOKUPS | {"B": {"price": 5, **BLOOD}}
    assert replay(*two_tests(90, strategy="batch-when-delayed")).bought["E"].all()
    said = replay(*two_tests(90, strategy="batch-when-delayed", lookups=immediate))
    assert said.bought["E"].sum() == 90


@pytest.mark.parametrize(("going_on", "fetch"), [(4, "B"), (8, "B, E")])
def test_a_selective_batch_adds_what_saves_more_than_its_price(going_on, fetch):
    model, _ = two_tests(going_on, strategy="selective-batch")  # E saves 500 a row, and costs 3
    assert model.score_rows(pd.DataFrame(index=[0])).fetch.tolist() == [fetch]


def test_with_no_tests_a_row_stops_or_mixes():
    row = pd.DataFrame({"E": [1]})
    for strategy, risk in {"no-tests": 0.1, "no-tests-mixed": 0.2}.items():
        model, _ = two_tests(180, strategy=strategy)
        assert model.score_rows(row).probability[0] == pytest.approx(risk)


def test_an_empty_cell_is_unfetched_unless_its_flag_says_otherwise():
    model, _ = two_tests(180, strategy="sequential")
    rows = pd.DataFrame({"B": [np.nan, np.nan, 1, 0], "B_fetched": [False, True, None, None]})
    scores = model.score_rows(rows)
    assert scores.fetch.tolist() == ["B", "E", "E", ""]
    assert scores.probability.tolist() == pytest.approx([0.1, 0.5, 0.5, 0])
    assert scores.reason[[0, 3]].tolist() == ["B is awaited", "B <= 0.5"]
    assert list(model.score_rows(rows[:0])) == list(scores)


def test_a_look_up_is_worth_its_price_for_a_large_payment_only():
    model, _ = two_tests(180, miss="amount", strategy="sequential", declines=True)
    # Testing costs 9 + 9 * 0.2, and saves a tenth of the amount.
    scores = model.score_rows(pd.DataFrame({"amount": [107, 109]}))
    assert scores.fetch.tolist() == ["", "B"]
    assert scores.reason[0] == "B is not worth its price"


@pytest.fixture(scope="module")
def tree(payments, lookups):
    return PriceAwareTreeClassifier(COSTS, lookups=lookups, time_price=0.2).fit(*payments).model_


@pytest.mark.parametrize("strategy", get_args(Strategy))
def test_following_a_saved_model_s_advice_gives_the_replay(tree, payments, strategy, tmp_path):
    under_each_strategy(tree)[strategy].save(tmp_path / "model.json")
    model, whole = load_model(tmp_path / "model.json"), payments[0][:800]
    whole = whole.assign(bureau=whole.bureau.mask(whole.index % 7 == 0))
    bought = {name: np.zeros(len(whole), bool) for name in model.lookups}
    while True:
        values = {name: whole[name].where(own) for name, own in bought.items()}
        flags = {f"{name}_fetched": own for name, own in bought.items()}
        scores = model.score_rows(whole.assign(**values, **flags))
        if (scores.fetch == "").all():
            break
        for name, own in bought.items():
            own |= scores.fetch.str.contains(name).to_numpy()
    said = replay(model, whole)
    assert {"bureau", "device"} <= set(bought)
    assert scores.probability.to_numpy() == pytest.approx(said.chances[:, 1])
    assert (scores.decision == said.decisions).all()
    assert all((own == said.bought[name]).all() for name, own in bought.items())


@pytest.mark.parametrize("learner", [CostSensitiveTreeClassifier, C50Classifier])
def test_a_price_blind_tree_pays_along_each_path(learner, payments):
    table, labels = payments
    table = table.assign(score=table.score.mask(table.index % 9 == 0))
    settings = RecipeSettings(lookups={"score": {"price": 2}}, strategy="sequential")
    model = billed(learner(COSTS).fit(table, labels).model_, settings)
    said, reasons = replay(model, table), model.score_rows(table).reason
    whole_paths = ~reasons.str.contains("unknown")
    assert 0 < said.prices.mean() < 2
    assert (said.prices == 2 * reasons.str.contains("score"))[whole_paths].all()
    assert said.chances == pytest.approx(model.predict_proba(table))


def test_a_scorecard_orders_all_that_it_reads_at_once(payments, lookups):
    table, labels = payments
    fitted = ScorecardClassifier(COSTS, ignore=["dud"], max_splits=8).fit(table, labels)
    model = billed(fitted.model_, RecipeSettings(lookups=lookups, time_price=3))
    said = replay(model, table)
    assert (said.prices.mean(), said.waiting.mean()) == pytest.approx((1.1, 6))
    assert set(model.score_rows(table.drop(columns=[*lookups])).fetch) == {"bureau, device"}


def test_three_classes(payments, lookups):
    table, labels = payments
    labels = np.where(labels, "fraud", np.where(table.dud > 0.5, "late", "ok"))
    costs = Costs.matrix(
        dict.fromkeys(permutations(set(labels), 2), 9) | {("fraud", "ok"): "amount"}
    )
    model = PriceAwareTreeClassifier(costs, lookups=lookups).fit(table[:2000], labels[:2000]).model_
    said = replay(model, table)
    assert said.bought["dud"].any()
    assert said.chances.sum(axis=1) == pytest.approx(1)


def test_a_file_without_its_look_ups_is_told_what_to_fetch(tmp_path):
    two_tests(180, strategy="sequential")[0].save(model := tmp_path / "model.json")
    (data := tmp_path / "new.csv").write_text("B,B_fetched\n,no\n,yes\n0,\n")
    scored = score_data(ScoreSettings(model=model, data=data, out=tmp_path / "scores.parquet"))
    assert pd.read_parquet(tmp_path / "scores.parquet").fetch.tolist() == ["B", "E", ""]
    assert scored.waiting == 2
