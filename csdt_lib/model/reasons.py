"""Why a row got its probability, in the model's own words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.routing import Forest, leaves_of
from csdt_lib.model.definition import Definition
from csdt_lib.model.predictor import Predictor
from csdt_lib.tables.columns import Floats, Integers

MAX_PARTS = 3
NOTHING_RAISES = "nothing raises the risk"

# The texts that a reason is made of, and a function from bins to each row's choice of them.
Explainer = tuple[list[str], Callable[[Bins], Integers]]


def reasons(model: Definition, predictor: Predictor, table: pd.DataFrame) -> "pd.Categorical[str]":
    """A tree's rule, a scorecard's lines of most points, or a booster's weightiest columns."""
    explainer = {"tree": _rule, "scorecard": _lines, "boosted": _columns}[model.form]
    texts, pick = explainer(model, predictor)
    picks = np.concatenate(predictor.map_blocks(table, lambda _, bins: pick(bins), None))
    shape = (len(texts) + 1,) * picks.shape[1]
    codes, distinct = pd.factorize(np.ravel_multi_index(tuple(picks.T + 1), shape))
    spelled = [
        "; ".join(texts[part - 1] for part in parts if part) or NOTHING_RAISES
        for parts in zip(*np.unravel_index(distinct, shape), strict=True)
    ]
    return pd.Categorical(spelled).take(codes)


def _rule(model: Definition, predictor: Predictor) -> Explainer:
    texts = [""] * len(model.trees[0].nodes)
    for rule in model.rules():
        texts[rule.node] = rule.text
    return texts, lambda bins: leaves_of(predictor.routes[0], bins)[:, None]


def _lines(model: Definition, predictor: Predictor) -> Explainer:
    texts: list[str] = []
    points = [np.zeros(len(tree.nodes)) for tree in model.trees]
    lines = [np.zeros(len(tree.nodes), np.int64) for tree in model.trees]
    for tree, rules in enumerate(model.rules_by_tree()):
        for rule in (rule for rule in rules if rule.value > 0):
            points[tree][rule.node], lines[tree][rule.node] = rule.value, len(texts)
            texts.append(f"{rule.text} ({rule.value:+.0f})")
    return texts, _heaviest(predictor, points, lines, len(texts))


def _columns(model: Definition, predictor: Predictor) -> Explainer:
    """Each leaf's value is put down to the column whose split moved it most."""
    names = {name: index for index, name in enumerate(model.columns_used)}
    values, blamed = [], []
    for tree in model.trees:
        value = np.array([node.value[0] for node in tree.nodes])
        largest, column = np.zeros(len(value)), np.zeros(len(value), np.int64)
        for number, node in enumerate(tree.nodes):
            for child in (node.split.left, node.split.left + 1) if node.split else ():
                largest[child], column[child] = largest[number], column[number]
                if node.split and (move := abs(value[child] - value[number])) >= largest[number]:
                    largest[child], column[child] = move, names[node.split.column]
        counts = model.is_binary or tree.output == model.positive_index
        values.append((value - value[0]) * counts)
        blamed.append(column)
    return list(names), _heaviest(predictor, values, blamed, len(names))


def _heaviest(
    predictor: Predictor, values: list[Floats], parts: Sequence[Integers], n_parts: int
) -> Callable[[Bins], Integers]:
    """Adds up leaf values by part, and picks the parts with the largest sums above zero."""
    forest = Forest.of(predictor.routes, values, [0] * len(values))
    forest = forest._replace(outputs=np.concatenate(parts))

    def pick(bins: Bins) -> Integers:
        sums = forest.sums(bins, max(1, n_parts)).T
        order = np.argsort(-sums, axis=1, kind="stable")[:, :MAX_PARTS]
        return np.where(np.take_along_axis(sums, order, axis=1) > 0, order, -1)

    return pick
