"""With no tuning, each of our own models finds what is there, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from csdt_lib import Costs


def payments(seed, n_rows, rate):
    """A table, its labels and each row's true risk, whose mean is near `rate`."""
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.random((n_rows, 5))).add_prefix("x")
    table["amount"] = generator.lognormal(0, 1, n_rows)
    lift = np.where(table["x0"] > 0.6, np.where(table["x1"] > 0.5, 9, 5), 1) / 3.4
    risk = rate * lift / (1 - rate + rate * lift**0.5)
    risk = np.minimum(risk, 0.97)
    return table, generator.random(n_rows) < risk, risk


SIZES = [(300, 0.5), (1000, 0.15), (20_000, 0.02), (100_000, 0.5), (300_000, 0.001)]


@pytest.mark.parametrize(("n_rows", "rate"), SIZES)
def test_defaults_save_most_of_what_the_true_risk_saves_and_are_calibrated(
    make_untuned, n_rows, rate
):
    costs = Costs(fn=f"amount / {rate}", fp=1.5, tp=1.5)
    model = make_untuned(costs, positive=True).fit(*payments(0, n_rows, rate)[:2])
    table, _, truth = payments(1, 50_000, rate)
    worth = costs.per_row(table).expected_saving(truth)
    risk = model.predict_proba(table)[:, 1]
    blind = costs.per_row(table).expected_saving(np.full(len(table), truth.mean())) > 0
    gained, possible = (
        worth[flag].sum() - worth[blind].sum() for flag in (model.predict(table), worth > 0)
    )
    assert gained > 0.7 * possible
    for group in (table["x0"] > 0.6, table["x0"] <= 0.6):
        true_rate = truth[group].mean()
        standard_error = np.sqrt(true_rate * (1 - true_rate) / (n_rows * group.mean()))
        assert risk[group].mean() == pytest.approx(true_rate, abs=4 * standard_error)


def test_probabilities_hold_on_new_rows_at_every_level_of_risk(make_untuned):
    generator = np.random.default_rng(0)
    values = generator.normal(size=(120_000, 8))
    fraud = values[:, :4] @ [1.2, 1, 0.7, 0.5] + generator.logistic(size=len(values)) > 4
    model = make_untuned(Costs(fn=20)).fit(values[:20_000], fraud[:20_000])
    risk, fraud = model.predict_proba(values[20_000:])[:, 1], fraud[20_000:]
    groups = np.digitize(risk, [0.02, 0.1, 0.3])
    ratios = np.bincount(groups, risk) / np.bincount(groups, fraud)
    assert risk.mean() == pytest.approx(fraud.mean(), rel=0.1)
    assert ratios[1:] == pytest.approx(1, abs=0.2)
    # A tree picks its safest leaves for their luck too, and understates them by about 30%.
    assert ratios[0] == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize(("n_rows", "margin"), [(10_000, 1), (10_000, 0), (300_000, 1)])
def test_nine_separable_frauds_are_found_without_costs(make_untuned, n_rows, margin):
    values = np.random.default_rng(0).random((n_rows, 3))
    fraud = values[:, 1] >= np.sort(values[:, 1])[-9]
    values[fraud, 1] += margin
    assert_array_equal(make_untuned().fit(values, fraud).predict(values), fraud)


@pytest.mark.parametrize(("n_rows", "rate"), [(300, 0.5), (5000, 0.2), (50_000, 0.002)])
@pytest.mark.parametrize("fn", [1, 100])
def test_noise_teaches_nothing(make_untuned, n_rows, rate, fn):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(n_rows, 10)))
    for n_levels in (5, 30, 1000):
        table[f"of {n_levels}"] = pd.Categorical(generator.integers(n_levels, size=n_rows))
    labels = generator.random(n_rows) < rate
    model = make_untuned(Costs(fn=fn), positive=True).fit(table, labels).model_
    assert np.abs(model.risk(table) / labels.mean() - 1).mean() < 0.1
    assert model.form == "boosted" or model.n_splits_ <= 2


@pytest.mark.parametrize(
    "values",
    [
        np.arange(20) * 1e-10,
        2**24 + np.arange(20),
        1_700_000_000_000_000 + np.arange(20),
        1 + np.arange(20) * np.finfo(float).eps,
        np.where(np.arange(20) > 12, np.nan, np.arange(20)),
        np.where(np.arange(20) > 12, np.nan, 7),
    ],
    ids=["tiny", "ids", "microseconds", "last digit", "missing", "constant or missing"],
)
def test_classes_that_a_hair_or_a_gap_separates_are_separated(make_untuned, values):
    table, labels = pd.DataFrame({"x": values.repeat(30)}), np.arange(20).repeat(30) > 12
    model = make_untuned().fit(table, labels)
    assert_array_equal(model.predict(table), labels)
    if model.model_.form != "boosted":
        assert ("x is missing" in model.to_text()) == np.isnan(values).any()
        assert "inf" not in model.to_text()


@pytest.mark.parametrize(("n_columns", "used"), [(1, 0), (2, 1), (3, 2), (12, 1), (12, 10)])
def test_rules_name_the_right_column(make_untuned, n_columns, used):
    values = np.random.default_rng(0).integers(10, size=(500, n_columns))
    model = make_untuned().fit(values, values[:, used] > 6).model_
    assert f"x{used} <= 6" in {rule.conditions[0] for rule in model.rules() if rule.conditions}
    assert not model.is_readable or model.columns_used == (f"x{used}",)


@pytest.mark.parametrize("direction", [1, -1])
def test_risk_only_moves_the_way_that_is_required(make_untuned, direction):
    generator = np.random.default_rng(0)
    values = generator.random((20_000, 2))
    wave = direction * values[:, 0] + np.sin(9 * values[:, 0] + 5 * values[:, 1])
    labels = wave + generator.normal(size=len(values)) / 2 > 1
    model = make_untuned(monotone={"x0": direction}, positive=True).fit(values, labels)
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 50)] * 2), axis=-1).reshape(-1, 2)
    steps = direction * np.diff(model.predict_proba(grid)[:, 1].reshape(50, 50))
    assert steps.min() >= 0 < steps.max()


def test_a_column_of_card_numbers_does_not_give_the_rare_rows_away(make_untuned):
    generator = np.random.default_rng(0)
    cards, x = generator.integers(5000, size=20_000), generator.normal(size=20_000)
    table = pd.DataFrame({"card": pd.Categorical(cards), "x": x})
    fraud = 1.5 * x + generator.logistic(size=len(x)) > 5
    model = make_untuned().fit(table[:10_000], fraud[:10_000]).model_
    assert model.risk(table[10_000:]).mean() == pytest.approx(fraud[:10_000].mean(), rel=0.07)
