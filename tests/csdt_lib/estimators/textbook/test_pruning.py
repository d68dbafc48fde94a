from itertools import product

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from csdt_lib import ClassicTreeClassifier, Costs, InputError
from csdt_lib.engine.classic.held_out import prune_on
from csdt_lib.engine.classic.nodes import Cases
from csdt_lib.engine.classic.pessimistic import charged_errors
from csdt_lib.engine.classic.weakest_links import errors, prune_globally, weakest_links
from csdt_lib.engine.threads import SERIAL
from csdt_lib.estimators.checking import prepare
from csdt_lib.estimators.textbook.criteria import cart
from csdt_lib.estimators.textbook.nursery import Nursery
from csdt_lib.estimators.textbook.pruning import PRUNINGS
from csdt_lib.tables.columns import as_table


def noisy(seed, rows):
    generator = np.random.default_rng(seed)
    values = generator.random((rows, 3)).astype(np.float32)
    truth = (values[:, 0] > 0.5) & (values[:, 1] > 0.3)
    return values, (truth ^ (generator.random(rows) < 0.15)).astype(int)


def grown(values, labels, rows, depth, weights=None):
    training = prepare(as_table(values), labels, weights, None, None, None, None, None)
    nursery = Nursery.of(training, cart.CRITERION, True, SERIAL)
    cases = Cases(np.arange(rows, dtype=np.uint32))
    return nursery.examples, nursery.grow(cases, nursery.chooser("binary", 1), 1, depth)


def leaves(root):
    return [node for node in root.walk() if not node.children]


def test_the_charged_errors():
    assert charged_errors(6, 0, 0.25) == pytest.approx(1.238, abs=5e-4)
    assert charged_errors(16, 1, 0.25) == pytest.approx(2.476, abs=5e-4)
    ends = charged_errors(16, 0, 0.25), charged_errors(16, 1, 0.25)
    assert charged_errors(16, 0.5, 0.25) == pytest.approx(np.mean(ends))


def test_a_large_branch_is_raised_in_place_of_a_test_that_adds_little():
    """x0 wins at the root by a quirk of three rows, but x1 alone does as well."""
    kinds = [[0, 0]] * 3 + [[1, 0]] * 30 + [[1, 1]] * 30
    labels = [1] * 3 + [1] * 19 + [0] * 11 + [1] * 11 + [0] * 19
    kinds, labels = np.c_[kinds, np.arange(63) % 2], np.array(labels)
    whole, pruned = (
        ClassicTreeClassifier(criterion="c45", pruning=pruning).fit(kinds, labels).model_
        for pruning in ("none", "pessimistic")
    )
    assert whole.trees[0].splits[0].column == "x0"
    assert [(rule.text, rule.rows) for rule in pruned.rules()] == [
        ("x1 <= 0.5", 33),
        ("x1 > 0.5", 30),
    ]


def test_the_weakest_links_are_scikit_learns():
    values, labels = noisy(0, 1500)
    weights = np.random.default_rng(0).uniform(1, 2, len(labels))
    root = grown(values, labels, len(labels), 4, weights)[1]
    links = weakest_links(root, lambda node: node.size - (node.counts**2).sum() / node.size)
    path = DecisionTreeClassifier(max_depth=4).cost_complexity_pruning_path(values, labels, weights)
    assert [link.price / root.size for link in links] == pytest.approx(path.ccp_alphas[1:])


def test_global_pruning_adds_at_most_one_standard_error_and_could_not_go_on():
    root = grown(*noisy(1, 2000), 2000, 9)[1]
    before, size = sum(map(errors, leaves(root))), root.n_leaves
    prune_globally(root)
    added = sum(map(errors, leaves(root))) - before
    assert root.n_leaves < size
    assert (
        added <= np.sqrt(before * (1 - before / 2000)) < added + weakest_links(root, errors)[0].risk
    )


@pytest.mark.parametrize("seed", range(4))
def test_reduced_error_finds_the_smallest_of_the_best_subtrees(seed):
    examples, root = grown(*noisy(seed, 300), 200, 4)

    def wrong(node, cases):
        return (examples.codes[cases.rows] != node.counts.argmax()).sum()

    def subtrees(node, cases):
        """The errors and leaves of each, with the whole one last."""
        yield wrong(node, cases), 1
        below = [list(subtrees(*each)) for each in examples.descend(node, cases)]
        yield from (tuple(np.sum(each, axis=0)) for each in product(*below) if each)

    held_out = Cases(np.arange(200, 300, dtype=np.uint32))
    best = min(subtrees(root, held_out))
    prune_on(root, held_out, examples, wrong)
    assert list(subtrees(root, held_out))[-1] == best


@pytest.mark.parametrize("pruning", sorted(set(PRUNINGS) - {"none", "money-in-training"}))
def test_pruning_gives_a_smaller_tree_that_does_better_on_new_rows(pruning):
    whole, pruned = (
        ClassicTreeClassifier(pruning=p).fit(*noisy(0, 1500)) for p in ("none", pruning)
    )
    assert pruned.n_leaves_ < 0.6 * whole.n_leaves_
    assert pruned.score(*noisy(1, 5000)) > whole.score(*noisy(1, 5000)) + 0.02


def test_one_standard_error_finds_the_true_tree():
    assert ClassicTreeClassifier(pruning="cost-complexity-1se").fit(*noisy(0, 1500)).n_leaves_ == 3


def test_money_keeps_a_split_that_changes_no_label_but_saves_money():
    generator = np.random.default_rng(0)
    risky = generator.integers(2, size=(3000, 1))
    labels = generator.random(3000) < np.where(risky[:, 0], 0.3, 0.02)
    sizes = [
        ClassicTreeClassifier(Costs(fn=10), pruning=pruning).fit(risky, labels).n_leaves_
        for pruning in ("money", "money-in-training", "reduced-error")
    ]
    assert sizes == [2, 2, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"criterion": "gini"}, "criterion must be one of"),
        ({"criterion": "chaid", "splits": "binary"}, "With chaid, splits must be one of 'grouped'"),
        ({"criterion": "cart", "splits": "grouped"}, "With cart, splits"),
        ({"pruning": "mony"}, "Did you mean 'money'"),
        ({"severity": 50}, "severity suits pessimistic"),
        ({"min_records": 0}, "min_records"),
        ({"criterion": "cs-gini"}, "'cs-gini', and the labels have 3 classes"),
    ],
)
def test_options_that_make_no_sense_are_refused_by_name(options, cause):
    with pytest.raises(InputError, match=cause):
        ClassicTreeClassifier(**options).fit([[0], [1], [2]], [0, 1, 2])
