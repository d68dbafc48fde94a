"""What makes a model readable, and how its form and size are chosen."""

import gc
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, InputError, ReadableClassifier, ScorecardClassifier


def drawn(generator, log_odds):
    return np.asarray(log_odds + generator.logistic(size=len(log_odds)) > 0)


@pytest.fixture(scope="module")
def rich():
    """More to learn than fits on a page: three wide text columns, and a term in five others."""
    generator, n_rows = np.random.default_rng(0), 12_000
    table = pd.DataFrame(generator.lognormal(4, 1, (n_rows, 5))).add_prefix("x")
    log_odds = 3 * (table > 30).all(axis=1) + np.log(table["x0"]) - 6
    for name, n_levels in {"shop": 80, "town": 60, "device": 50, "country": 30}.items():
        codes = generator.integers(n_levels, size=n_rows)
        table[name] = pd.Categorical(codes)
        log_odds += generator.normal(size=n_levels)[codes]
    return table, drawn(generator, log_odds)


@pytest.fixture(scope="module")
def scorecard(rich):
    return ScorecardClassifier(Costs(fn=4), keep_alternatives=True).fit(*rich)


@pytest.fixture(scope="module")
def readable(rich):
    return ReadableClassifier(Costs(fn=4), max_splits=12, keep_alternatives=True).fit(*rich)


def test_a_scorecard_has_whole_points_on_lines_of_one_to_three_conditions(scorecard):
    lines = [line for group in scorecard.model_.lines() for line in group]
    assert all(line.value == round(line.value) for line in lines)
    assert {len(line.conditions) for line in lines} == {1, 2, 3}
    assert all(line.rows > 0 for line in lines)


@pytest.mark.parametrize("fn", [1, 2, 4])
def test_no_total_is_a_tie_that_rounding_errors_would_decide(scorecard, rich, fn):
    risk = scorecard.model_.risk(rich[0])
    assert 1e-4 < np.abs(risk - 1 / (1 + fn)).min() < 0.01


def test_a_line_names_at_most_eight_levels(scorecard):
    named = [
        len(re.findall('"[^"]*"', condition))
        for rule in scorecard.model_.rules()
        for condition in rule.conditions
    ]
    assert 4 < max(named) <= 8


@pytest.mark.parametrize("max_tables", [0, 1, 2])
def test_tables_are_as_few_as_asked_and_have_five_bands(rich, max_tables):
    model = ReadableClassifier(max_splits=8, max_tables=max_tables).fit(*rich).model_
    assert len(model.level_tables()) == max_tables
    for table in model.level_tables():
        assert {*table.bands, table.default_band} <= {1, 2, 3, 4, 5}


def test_by_default_there_are_two_tables(scorecard):
    assert len(scorecard.model_.level_tables()) == 2


def test_every_limit_is_kept_and_more_splits_save_more(scorecard, readable, rich):
    table, fraud = rich
    assert list(scorecard.alternatives_.by_size) == [1, 2, 4, 8, 16, 32]
    assert list(readable.alternatives_.by_size) == [1, 2, 4, 8, 12]
    for fitted in (scorecard, readable):
        by_size, black_box = fitted.alternatives_
        assert all(limit / 2 < model.n_splits_ <= limit for limit, model in by_size.items())
        assert by_size[fitted.max_splits] == fitted.model_
        decisions = (model.predict(table) for model in (by_size[1], fitted.model_, black_box))
        smallest, largest, ceiling = (np.where(fraud, 4 * ~each, each).sum() for each in decisions)
        assert smallest > largest > ceiling


def test_a_scorecard_has_the_true_base_rate(scorecard, rich):
    assert scorecard.model_.risk(rich[0]).mean() == pytest.approx(rich[1].mean(), rel=0.02)


def test_cuts_are_short(scorecard):
    cuts = [split.cut for tree in scorecard.model_.trees for split in tree.splits if split.cut]
    assert all(float(f"{cut:.4g}") == cut for cut in cuts)
    assert np.mean([float(f"{cut:.3g}") == cut for cut in cuts]) > 0.9
    assert np.mean([float(f"{cut:.2g}") == cut for cut in cuts]) > 0.7


@pytest.mark.parametrize("make", [ReadableClassifier, ScorecardClassifier])
@pytest.mark.parametrize("max_splits", [1, 32])
def test_one_threshold_takes_one_short_split(make, max_splits):
    generator = np.random.default_rng(0)
    values = generator.uniform(0, 1000, (4000, 4))
    fraud = drawn(generator, np.where(values[:, 2] > 700, 1.0, -4))
    model = make(Costs(fn=5), max_splits=max_splits).fit(values, fraud).model_
    (split,) = (split for tree in model.trees for split in tree.splits)
    assert (split.column, split.cut) == ("x2", 700)


def test_a_sum_of_effects_gets_a_scorecard():
    generator = np.random.default_rng(0)
    flags = generator.random((6000, 10)) < 0.4
    model = ReadableClassifier().fit(flags, drawn(generator, 1.2 * flags.sum(axis=1) - 5.5)).model_
    assert model.form == "scorecard"
    assert len(model.columns_used) == 10


def test_a_deep_interaction_gets_a_tree():
    generator = np.random.default_rng(0)
    flags = generator.random((6000, 8)) < 0.75
    fraud = drawn(generator, np.where(flags[:, :6].all(axis=1), 2.0, -3))
    model = ReadableClassifier().fit(flags, fraud).model_
    assert (model.form, model.n_splits_ <= 8) == ("tree", True)
    assert set(max(model.rules(), key=lambda rule: rule.value).conditions) >= {
        f"x{k} is true" for k in range(6)
    }


def test_a_scorecard_refuses_three_classes():
    with pytest.raises(InputError, match="ReadableClassifier takes any number"):
        ScorecardClassifier().fit([[0], [1], [2]], [0, 1, 2])


@pytest.mark.parametrize("settings", [{"max_splits": 0}, {"max_splits": 2.5}, {"max_tables": 3}])
def test_a_senseless_size_is_refused(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} must be a whole number"):
        ReadableClassifier(**settings).fit([[0], [1]], [0, 1])


@pytest.fixture(scope="module")
def with_a_useless_shop():
    generator, n_rows = np.random.default_rng(0), 30_000
    table = pd.DataFrame(generator.random((n_rows, 3))).add_prefix("x")
    table["shop"] = pd.Categorical(generator.integers(300, size=n_rows))
    noise = generator.random(n_rows) < 0.2
    return table, drawn(
        generator, 2 * (table.iloc[:, :3] < [0.1, 0.05, 0.03]).sum(axis=1) + noise - 4.5
    )


def test_a_useless_column_of_many_levels_is_not_learnt_by_heart(with_a_useless_shop):
    uses = ScorecardClassifier(Costs(fn=20)).fit(*with_a_useless_shop).model_.splits_by_column
    assert uses.pop("shop", 0) <= 1
    assert set(uses) == {"x0", "x1", "x2"}


def test_a_sure_sign_has_one_strong_line(with_a_useless_shop):
    table, fraud = with_a_useless_shop
    table = table.assign(stolen=fraud & (np.arange(len(table)) % 5 > 0))
    model = ScorecardClassifier(Costs(fn=20)).fit(table, fraud).model_
    texts = [line.text for group in model.lines() for line in group]
    assert len(texts) == len(set(texts))
    assert model.risk(table)[table["stolen"]].mean() > 0.97


def test_a_fit_leaves_little_that_only_the_garbage_collector_could_free():
    """The commands seldom collect, and fit many times."""
    generator = np.random.default_rng(0)
    values = generator.normal(size=(1000, 30))
    labels = values[:, :8].sum(axis=1) + generator.logistic(size=1000) > 3
    model = ReadableClassifier().fit(values, labels)
    gc.disable()
    tracemalloc.start()
    try:
        model.fit(values, labels)
        left, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left < 10_000_000
