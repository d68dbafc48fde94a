from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from csdt_lib import DecisionTable, InputError

ROWS = pd.DataFrame({"a": [0, 0, 1, 1, 2, 2], "b": [0, 1, 0, 1, 0, 0], "c": [0, 1, 0, 1, 1, 1]})
EXAMPLE = DecisionTable(ROWS, [0, 0, 0, 1, 1, 0])


def numbered(flags):
    return (np.flatnonzero(flags) + 1).tolist()


def test_blocks_approximations_and_the_positive_region_of_the_worked_example():
    assert EXAMPLE.blocks(["b", "c"]).tolist() == [0, 1, 0, 1, 2, 2]
    assert numbered(EXAMPLE.lower_approximation(1)) == [4]
    assert numbered(EXAMPLE.upper_approximation(1)) == [4, 5, 6]
    assert numbered(EXAMPLE.lower_approximation(0, ["a"])) == [1, 2]
    assert numbered(EXAMPLE.positive_region()) == [1, 2, 3, 4]
    assert EXAMPLE.class_dependency() == {0: 3 / 4, 1: 1 / 2}


@pytest.mark.parametrize(
    ("names", "sixths"),
    [("abc", 4), ("ab", 4), ("ac", 4), ("a", 2), ("c", 2), ("bc", 2), ("b", 0), ("", 0)],
)
def test_dependency_in_the_worked_example(names, sixths):
    assert EXAMPLE.dependency(list(names)) == pytest.approx(sixths / 6)


def test_significance_core_and_reducts_of_the_worked_example():
    assert EXAMPLE.significance() == pytest.approx({"a": 2 / 6, "b": 0, "c": 0})
    assert (EXAMPLE.core(), EXAMPLE.reduct()) == (["a"], ["a", "b"])
    assert EXAMPLE.all_reducts() == [["a", "b"], ["a", "c"]]


def test_variable_precision_and_entropy_in_the_worked_example():
    assert EXAMPLE.dependency(["b"], beta=0.75) == pytest.approx(4 / 6)
    assert EXAMPLE.dependency(["b"], beta=0.76) == 0
    assert EXAMPLE.conditional_entropy() == pytest.approx(2 / 6)


@pytest.mark.parametrize("seed", range(30))
def test_the_core_and_every_reduct_equal_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    size = random.integers(5, 25)
    rows = pd.DataFrame(random.choice(["x", "y", None], (size, 6)), columns=[*"abcdef"])
    labels = random.integers(2 + seed % 2, size=size)

    records = rows.fillna("?").to_dict("records")

    def settled(names):
        keys = [tuple(record[name] for name in names) for record in records]
        seen = {key: {d for k, d in zip(keys, labels, strict=True) if k == key} for key in keys}
        return sum(len(seen[key]) == 1 for key in keys)

    subsets = [set(each) for n in range(7) for each in combinations("abcdef", n)]
    enough = [each for each in subsets if settled(each) == settled("abcdef")]
    reducts = [sorted(each) for each in enough if not any(other < each for other in enough)]
    table = DecisionTable(rows, labels)
    assert sorted(table.all_reducts()) == sorted(reducts)
    assert table.core() == sorted(set.intersection(*map(set, reducts)))
    assert table.reduct() in reducts


def test_noise_settles_every_row_and_a_rare_class_hides_in_the_overall_figure():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.random((20_000, 7))).add_prefix("x")
    table = DecisionTable(noise, random.random(20_000) < 0.002, "width", bins=10)
    four = table.columns[:4]
    assert table.dependency() == pytest.approx(1, abs=0.001)
    assert table.dependency(four) > 0.99
    assert table.class_dependency(four)[True] < 0.3


def test_a_wide_table_is_not_enumerated():
    rows = np.random.default_rng(0).integers(3, size=(30, 40))
    with pytest.raises(InputError, match="too many to list"):
        DecisionTable(rows, np.arange(30) % 2).all_reducts()


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: EXAMPLE.dependency(["z"]), "no column 'z'"),
        (lambda: EXAMPLE.dependency(beta=0.5), "beta"),
        (lambda: EXAMPLE.lower_approximation(7), "not one of the classes"),
        (lambda: DecisionTable(ROWS, [0, 1]), "6 rows and there are 2 labels"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()
