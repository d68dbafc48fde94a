import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from csdt_lib.errors import InputError
from csdt_lib.rough_sets.reducer import RoughSetReducer


def noise(rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, 20))).add_prefix("noise"), random


def kept(table, labels):
    return set(RoughSetReducer().fit(table, labels).get_feature_names_out())


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks([RoughSetReducer(), RoughSetReducer("entropy")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rate", [0.002, 0.5])
def test_pure_noise_is_dropped_although_its_dependency_is_full(rate, seed):
    table, random = noise(20_000, seed)
    assert kept(table, random.random(len(table)) < rate) == set()


@pytest.mark.parametrize("seed", range(3))
def test_the_signal_of_a_rare_class_is_found_among_noise(seed):
    table, random = noise(60_000, seed)
    fraud = random.random(len(table)) < 0.002
    table["amount"] = random.normal(size=len(table)) + 2 * fraud
    table["abroad"] = random.random(len(table)) < np.where(fraud, 0.7, 0.1)
    assert kept(table, fraud) == {"amount", "abroad"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.2, 0.8), (0, 0.02)])
def test_both_columns_of_an_xor_are_kept(low, high, seed):
    table, random = noise(10_000, seed)
    table["a"], table["b"] = random.normal(size=(2, len(table)))
    chance = np.where((table.a > 0) ^ (table.b > 0), high, low)
    assert kept(table, random.random(len(table)) < chance) == {"a", "b"}


def test_a_copy_of_a_kept_column_is_redundant():
    table, _ = noise(2_000, 0)
    table["copy"] = table.noise3 * 2
    assert kept(table, table.noise3 > 0.4) == {"noise3"}


def test_text_and_nulls_are_used_and_passed_through_but_ids_are_not():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": [f"row {number}" for number in range(900)],
            "shop": pd.Categorical(random.choice(["web", "till", "phone"], 900)),
            "age": pd.array(random.choice([40, None], 900), "Int64"),
        }
    )
    labels = np.where(table.age.isna(), "unknown", np.where(table.shop == "web", "bad", "good"))
    reducer = RoughSetReducer().fit(table, labels)
    pd.testing.assert_frame_equal(reducer.transform(table), table[["shop", "age"]])
    assert reducer.dependency_ == 1


def test_an_array_gives_the_same_support_as_a_frame():
    table, _ = noise(1_000, 0)
    reducer = RoughSetReducer().fit(table.to_numpy(), table.noise7 > 0)
    assert reducer.get_support(indices=True).tolist() == [7]


@pytest.mark.parametrize(
    ("labels", "cause"), [([1, 1, 1], "one class"), ([0, 1, None], "no label")]
)
def test_unusable_labels_are_named(labels, cause):
    with pytest.raises(InputError, match=cause):
        RoughSetReducer().fit(pd.DataFrame({"x": [1, 2, 3]}), labels)


def test_named_columns_stay_and_ignored_ones_go():
    table, _ = noise(2_000, 0)
    table["copy"] = table.noise3 * 2
    reducer = RoughSetReducer(keep=["noise9"], ignore=["noise3"]).fit(table, table.noise3 > 0.4)
    assert reducer.get_feature_names_out().tolist() == ["noise9", "copy"]
    assert reducer.informative_ == ["copy"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "best"}, "method must be one of"),
        ({"discretiser": "guess"}, "discretiser must be one of"),
        ({"bins": 1}, "bins must be"),
        ({"keep": ["y"]}, "no column 'y'"),
        ({"keep": ["x"], "ignore": ["x"]}, "'x' cannot be kept"),
        ({"method": "test_cost"}, "needs a price"),
        ({"method": "test_cost", "prices": {"x": -1}}, "price of 'x'"),
        ({"method": "total_cost", "prices": {"y": 1}}, "no column 'y'"),
        ({"method": "decision_cost", "positive": 5}, "not one of the classes"),
    ],
)
def test_unusable_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        RoughSetReducer(**options).fit(pd.DataFrame({"x": [1, 2, 3]}), [0, 1, 1])
