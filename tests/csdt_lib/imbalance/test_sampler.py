import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import EditedNearestNeighbours, RandomUnderSampler, TomekLinks

from csdt_lib import Costs
from csdt_lib.imbalance.neighbours import points_of
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.sampler import Pool, sampler_named

METHODS = ["over", "smote", "under", "tomek", "enn", "hybrid", "smote_tomek", "smote_enn"]


def plan_resampling(table, classes, method, seed, ratio=None):
    real = Rows(table, pd.Series(np.asarray(classes, int)))
    (plan,) = sampler_named(method).plans(Pool(real, table, Costs(), 1, ratio, seed))
    return plan


def mixed_table(rows=400):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "amount": random.uniform(1, 100, rows),
            "score": np.where(random.random(rows) < 0.3, np.nan, random.normal(size=rows)),
            "items": pd.array(random.choice([1, 5, 20, None], rows), "Int64"),
            "small": random.normal(size=rows).astype(np.float32),
            "ratio": random.choice([0.5, 2.5, np.inf], rows),
            "abroad": random.random(rows) < 0.5,
            "shop": random.choice(["web", "till", None], rows),
            "kind": pd.Categorical(random.choice(["a", "b"], rows)),
            "empty": np.nan,
        },
        index=random.permutation(rows) // 2,
    )


@pytest.mark.parametrize(
    ("method", "rare", "expected"),
    [
        ("over", 80, (320, 320)),
        ("under", 80, (80, 80)),
        ("hybrid", 80, (160, 160)),
        ("smote", 10, (100, 390)),
        ("under", 10, (10, 39)),
        ("hybrid", 200, (200, 200)),
        ("under", 320, (80, 80)),
    ],
)
def test_classes_move_towards_equal_size_by_at_most_ten_times(method, rare, expected):
    actual = np.arange(400) < rare
    plan = plan_resampling(mixed_table(), actual, method, 0)
    assert tuple(np.bincount(~actual[plan.parent], plan.times)) == expected


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rare", [1, 3, 40])
@pytest.mark.parametrize("columns", [slice(None), ["shop", "kind"], ["empty"]])
def test_few_rare_rows_text_and_nulls_all_work(method, rare, columns):
    table, actual = mixed_table().loc[:, columns], np.arange(400) < rare
    plan = plan_resampling(table, actual, method, 0)
    assert plan.table(table, ()).dtypes.equals(table.dtypes)
    assert (actual[plan.parent] == actual[plan.partner]).all()
    assert set(actual[plan.parent]) == {False, True}


def test_synthetic_rows_lie_between_near_neighbours():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.permutation(1000) + 0.5})
    plan = plan_resampling(table, (table.x < 100).to_numpy(), "smote", 0)
    x, synthetic = table.x.to_numpy(), plan.parent != plan.partner
    assert synthetic.sum() == 800
    assert np.abs(x[plan.parent] - x[plan.partner]).max() <= 5
    assert plan.step[synthetic].mean() == pytest.approx(0.25, abs=0.02)


def test_synthetic_rows_are_those_that_imbalanced_learn_makes_by_itself():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)))
    rare = np.arange(200) < 40
    table = table / table[rare].std()
    theirs, _ = SMOTE(random_state=3).fit_resample(table, rare)
    pd.testing.assert_frame_equal(plan_resampling(table, rare, "smote", 3).table(table, ()), theirs)


@pytest.mark.parametrize(
    ("method", "theirs"), [("under", RandomUnderSampler), ("over", RandomOverSampler)]
)
def test_drawn_rows_are_those_that_imbalanced_learn_draws_by_itself(method, theirs):
    table, rare = pd.DataFrame({"row": range(200)}), np.arange(200) % 5 == 0
    drawn, _ = theirs(random_state=3).fit_resample(table, rare)
    plan = plan_resampling(table, rare, method, 3)
    assert np.repeat(plan.parent, plan.times.astype(int)).tolist() == sorted(drawn.row)


def test_the_seed_decides_the_plan():
    table, actual = mixed_table(), np.arange(400) < 30
    first, again, other = (plan_resampling(table, actual, "hybrid", seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("method", "ratio", "sizes"),
    [
        ("over", 0.5, [360, 180, 180]),
        ("under", 0.25, [16, 16, 4]),
        ("hybrid", 0.1, [120, 36, 12]),
        ("smote", 0.01, [360, 36, 4]),
    ],
)
def test_a_stated_ratio_is_met_with_any_number_of_classes(method, ratio, sizes):
    classes = np.repeat([0, 1, 2], [360, 36, 4])
    plan = plan_resampling(mixed_table(), classes, method, 0, ratio)
    assert np.bincount(classes[plan.parent], plan.times).tolist() == sizes


@pytest.mark.parametrize(("n_classes", "width"), [(2, 9), (3, 4)])
@pytest.mark.parametrize(
    ("method", "theirs"), [("tomek", TomekLinks()), ("enn", EditedNearestNeighbours())]
)
def test_cleaning_keeps_the_rows_that_a_search_of_every_pair_keeps(
    method, theirs, n_classes, width
):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(5000, width)))
    classes = np.digitize(table[0] + random.normal(size=5000), [2, 2.9][: n_classes - 1])
    theirs.fit_resample(points_of(table), classes)
    kept = plan_resampling(table, classes, method, 0).parent
    assert len(kept) < 5000
    assert kept.tolist() == sorted(theirs.sample_indices_)
