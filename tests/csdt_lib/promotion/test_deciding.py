"""Each night here is the real recipe and the real trial, without the flow around them."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from nights import day, nightly, raw_payments

from csdt_lib.promotion import trial
from csdt_lib.promotion.deciding import decide
from csdt_lib.promotion.origin import Fingerprints, row_hashes
from csdt_lib.promotion.sides import Challenger, Champion
from csdt_lib.recipe import fit_recipe
from csdt_lib.tables.labels import labelled_rows

TWO = SimpleNamespace(by_class=(None, None), confusion=None)
GOOD = SimpleNamespace(auc=0.7, rows=5000, positives=400, money_saved=100, classification=TWO)
TIMELESS = {"time": None, "label_delay": None}
PAYMENTS = raw_payments(days=12).assign(is_vague=lambda rows: rows.risk > 0.6)
UNUSED = ["payment_id", "terminal_id", "card_id"]
BLIND = [*UNUSED, "risk"]


def days(first, end):
    return PAYMENTS[PAYMENTS.time.dt.date.between(day(first), day(end), "left")]


def challenger(rows, withheld=None, **changes):
    settings = nightly("data", "store", **{"ignore": UNUSED, "as_of": day(20)} | changes)
    labelled = labelled_rows(rows, "is_fraud")
    model = fit_recipe(labelled.features, labelled.labels, settings.recipe, 1).model
    return Challenger.of(model, settings, labelled, withheld, {})


def champion(rows, **changes):
    earlier = challenger(rows, **changes)
    return Champion(Path("earlier"), earlier.model, earlier.origin)


def test_a_first_model_goes_live_unless_a_person_must_approve():
    assert decide(challenger(days(0, 4)), None, GOOD).outcome == "promoted"
    assert decide(challenger(days(0, 4), approval=True), None, GOOD).outcome == "awaiting approval"


@pytest.mark.parametrize(
    ("figures", "failed", "reason"),
    [
        ({"auc": 0.54}, [], "does not beat chance"),
        ({"auc": None}, [], "cannot be shown"),
        ({"money_saved": -3}, [], "loses 3"),
        ({}, ["A column leaks."], "A column leaks."),
    ],
)
def test_a_first_model_must_pass_too(figures, failed, reason):
    verdict = decide(challenger(days(0, 4)), None, SimpleNamespace(**vars(GOOD) | figures), failed)
    assert verdict.outcome == "refused"
    assert reason in verdict.reasons[0]


@pytest.mark.parametrize(("others", "outcome"), [(0.95, "promoted"), (0.52, "refused")])
def test_of_many_classes_all_count_towards_beating_chance(others, outcome):
    by_class = [SimpleNamespace(auc=auc) for auc in (others, others, 0.6, None)]
    many = SimpleNamespace(by_class=by_class, confusion=[[300], [300], [3], [0]])
    figures = {"auc": 0.6, "rows": 603, "positives": 3, "classification": many}
    evaluation = SimpleNamespace(**vars(GOOD) | figures)
    assert decide(challenger(days(0, 4)), None, evaluation).outcome == outcome


def test_the_trial_prices_both_models_on_the_withheld_rows():
    live, new = champion(days(0, 8)), challenger(days(0, 9), days(9, 12), ignore=BLIND)
    verdict, rows = decide(new, live, GOOD), days(9, 12)
    baseline = min(rows.amount[rows.is_fraud == 1].sum(), 5 * len(rows))
    for side, model in [
        (verdict.trial.champion, live.model),
        (verdict.trial.challenger, new.model),
    ]:
        cost = np.where(model.predict(rows) == 1, 5, rows.amount * rows.is_fraud).sum()
        assert (side.money_saved, side.refitted) == (pytest.approx(baseline - cost), False)
    assert verdict.outcome == "refused"
    assert "The live model reads 'risk', now ignored" in verdict.reasons[-1]
    assert verdict.changes.columns_removed[0] == "risk"


@pytest.mark.parametrize(("price", "outcome"), [(0.01, "refused"), (40, "promoted")])
def test_the_live_model_pays_tonights_price_for_its_look_ups(price, outcome):
    live, rows = champion(days(0, 8), max_leaves=2), days(9, 12)
    new = challenger(days(0, 9), rows, ignore=BLIND, lookups={"risk": {"price": price}})
    verdict = decide(new, live, GOOD)
    baseline = min(rows.amount[rows.is_fraud == 1].sum(), 5 * len(rows))
    cost = np.where(live.model.predict(rows) == 1, 5, rows.amount * rows.is_fraud).sum()
    assert verdict.trial.champion.money_saved == pytest.approx(baseline - cost - price * len(rows))
    assert verdict.outcome == outcome


def test_the_margin_decides():
    live = champion(days(0, 8))

    def verdict(margin):
        return decide(challenger(days(0, 9), days(9, 12), ignore=BLIND, margin=margin), live, GOOD)

    gap = verdict(0).trial.champion.savings - verdict(0).trial.challenger.savings
    assert [verdict(gap + step).outcome for step in (-0.001, 0.001)] == ["refused", "promoted"]


def test_both_sides_are_held_to_the_budget():
    new = challenger(days(0, 9), days(9, 12), budget=4, group="card_id")
    tried = decide(new, champion(days(0, 8)), GOOD).trial
    assert tried.challenger.alerts == tried.champion.alerts == 3 * 4


@pytest.mark.parametrize(
    ("live", "new", "withheld", "settings", "refitted"),
    [
        ((0, 8), (0, 9), (9, 12), {}, (False, False)),
        ((0, 10), (0, 9), (9, 12), {}, (False, False)),
        ((0, 12), (0, 9), (9, 12), {}, (False, True)),
        ((0, 12), (0, 12), None, {}, (True, True)),
        ((0, 8), (0, 12), None, TIMELESS, (True, False)),
        ((0, 12), (0, 12), None, TIMELESS, (True, True)),
    ],
)
def test_no_side_is_judged_on_a_row_that_it_learnt_from(
    monkeypatch, live, new, withheld, settings, refitted
):
    earlier = champion(days(*live), **settings)
    tonight = challenger(days(*new), withheld and days(*withheld), max_leaves=8, **settings)
    learnt = {id(earlier.model): days(*live).payment_id, id(tonight.model): days(*new).payment_id}
    judged, judge = [], trial._decide

    def noting_fit(features, *more):
        fitted = fit_recipe(features, *more)
        learnt[id(fitted.model)] = features.payment_id
        return fitted

    def noting_judge(model, rows, challenger):
        judged.append(set(rows.features.payment_id))
        assert judged[-1].isdisjoint(learnt[id(model)])
        return judge(model, rows, challenger)

    monkeypatch.setattr(trial, "fit_recipe", noting_fit)
    monkeypatch.setattr(trial, "_decide", noting_judge)
    tried = trial.hold_trial(tonight, earlier)
    assert judged[0] == judged[1]
    assert (tried.challenger.refitted, tried.champion.refitted) == refitted


def test_a_worse_recipe_on_the_same_rows_is_refused_and_the_same_one_is_not():
    live = champion(PAYMENTS, **TIMELESS)
    assert decide(challenger(PAYMENTS, ignore=BLIND, **TIMELESS), live, GOOD).outcome == "refused"
    assert decide(challenger(PAYMENTS, **TIMELESS), live, GOOD).outcome == "promoted"


def spoilt(rows, column, spoil):
    last = rows.time.dt.date == day(11)
    return rows.assign(**{column: rows[column].mask(last, spoil(rows[column]))})


@pytest.mark.parametrize(
    ("tonight", "reason"),
    [
        (lambda: challenger(days(0, 6), as_of=day(8)), "the live model is newer"),
        (
            lambda: challenger(days(8, 10), days(10, 12), window="10d"),
            "stops on 2026-01-12, and should run to 2026-01-18",
        ),
        (
            lambda: challenger(
                days(0, 8).assign(is_fraud=lambda rows: rows.is_fraud * (rows.index % 10 < 3)),
                **TIMELESS,
            ),
            "training rows have",
        ),
        (lambda: challenger(days(0, 9), days(9, 12).assign(is_fraud=0)), "rows have 0 positives"),
        (lambda: challenger(days(0, 2), **TIMELESS), "may be cut short"),
        (
            lambda: challenger(days(0, 9), spoilt(days(9, 12), "amount", lambda x: x * 100)),
            "'amount' seems to change its unit",
        ),
        (
            lambda: challenger(
                days(0, 9), spoilt(days(9, 12), "is_fraud", lambda x: np.roll(x, 9))
            ),
            "chance on the rows of 2026-01-12",
        ),
        (
            lambda: challenger(days(0, 9).drop(columns="risk"), days(9, 12)),
            "cannot be tried against the live model: The table has no column 'risk'",
        ),
    ],
)
def test_a_bad_night_is_refused_by_name(tonight, reason):
    verdict = decide(tonight(), champion(days(0, 8)), GOOD)
    assert verdict.outcome == "refused"
    assert reason in verdict.reasons[0]


def test_rules_that_only_moved_are_told_from_new_ones():
    live = champion(days(0, 8), max_leaves=2)
    same = decide(challenger(days(0, 8), max_leaves=2), live, GOOD).changes
    assert (same.added, same.removed, same.moved, same.unchanged) == ((), (), (), 2)
    later = decide(challenger(days(4, 12), max_leaves=2), live, GOOD).changes
    assert (later.added, later.removed, len(later.moved)) == ((), (), 2)


def test_a_row_keeps_its_fingerprint_in_every_type_and_release():
    table = pd.DataFrame({"n": [1, None, 0], "t": ["a", None, "é"]})
    retyped = table.assign(n=table.n.astype("Int8"), t=table.t.astype("category"))
    assert (
        row_hashes(table).tolist()
        == row_hashes(retyped).tolist()
        == [4262518261, 1994323976, 3948328444]
    )
    stored = Fingerprints.model_validate_json(Fingerprints.of(table.head(2)).model_dump_json())
    assert stored.surely_new(retyped).tolist() == [False, False, True]
