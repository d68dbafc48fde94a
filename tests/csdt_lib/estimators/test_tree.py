import numpy as np
import pandas as pd
import pytest

from csdt_lib import CostSensitiveTreeClassifier, InputError


@pytest.mark.parametrize("max_leaves", [1, 2, 7, 32])
def test_a_tree_fills_its_leaves_but_no_more(max_leaves):
    values = np.random.default_rng(0).normal(size=(20_000, 4))
    tree = CostSensitiveTreeClassifier(max_leaves=max_leaves).fit(values, values.sum(axis=1) > 0)
    assert len(tree.model_.rules()) == tree.n_splits_ + 1 == max_leaves


@pytest.mark.parametrize("max_leaves", [0, 2.5, None, 10**6])
def test_a_senseless_size_is_refused(max_leaves):
    with pytest.raises(InputError, match="max_leaves must be a whole number"):
        CostSensitiveTreeClassifier(max_leaves=max_leaves).fit([[0], [1]], [0, 1])


def test_growth_passes_through_a_split_that_gains_nothing():
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).repeat(50, axis=0)
    labels = corners[:, 0] ^ corners[:, 1]
    assert CostSensitiveTreeClassifier().fit(corners, labels).score(corners, labels) == 1


def test_a_rule_counts_the_rows_that_meet_it():
    generator = np.random.default_rng(0)
    table = pd.DataFrame({"x": generator.normal(size=5000), "y": generator.normal(size=5000)})
    labels = table["x"] * table["y"] + generator.normal(size=5000) > 1.5
    table = table.mask(generator.random(table.shape) < 0.1)
    model = CostSensitiveTreeClassifier().fit(table, labels).model_
    assert np.bincount(model.rule_of(table)).tolist() == [rule.rows for rule in model.rules()]


def test_a_test_names_at_most_eight_levels():
    codes = np.arange(30).repeat(100)
    table = pd.DataFrame({"shop": pd.Categorical(codes)})
    tree = CostSensitiveTreeClassifier().fit(table, codes % 2)
    assert max(len(split.levels) for split in tree.model_.trees[0].splits) == 8
    assert tree.score(table, codes % 2) == 1
