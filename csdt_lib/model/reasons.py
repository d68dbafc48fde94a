"""Why a row got its probability, in the model's own words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from csdt_lib.engine.binning import Bins
from csdt_lib.engine.compiling import kernel
from csdt_lib.engine.forest import Forest
from csdt_lib.model.rules import joined
from csdt_lib.model.scorer import Scorer
from csdt_lib.tables.columns import Floats, Integers

MAX_PARTS = 3
NOTHING_RAISES = "nothing raises the risk"
NO_RULE = "no rule holds"

# The texts that a reason is made of, and a function from bins to each row's choice of them.
Parts = tuple[list[str], Callable[[Bins], Integers]]


class Explainer:
    """A tree's rule, the strongest lines or rules that hold, or the weightiest columns of many
    trees. An ensemble gives the reason of the member that leans most to the positive class.
    """

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._model = scorer, scorer.model
        self._members = [Explainer(member) for member in scorer.members]
        if scorer.model.trees:
            self._texts, self._pick = _PARTS[scorer.model.form](scorer)

    def reasons(self, table: pd.DataFrame) -> "pd.Categorical[str]":
        if self._members:
            return self._of_the_keenest_member(table)
        if not self._model.trees:
            return pd.Categorical([NO_RULE]).take(np.zeros(len(table), np.intp))
        picks = self._scorer.by_blocks(table, lambda _, bins: self._pick(bins))
        shape = (len(self._texts) + 1,) * picks.shape[1]
        codes, distinct = pd.factorize(np.ravel_multi_index(tuple(picks.T + 1), shape))
        parts = np.transpose(np.unravel_index(distinct, shape)) - 1
        return pd.Categorical(list(map(self._spelled, parts.tolist()))).take(codes)

    def reason_of_one(self, bins: Bins) -> str:
        return self._spelled(self._pick(bins)[0].tolist())

    def _spelled(self, parts: list[int]) -> str:
        otherwise = NO_RULE if self._model.voting else NOTHING_RAISES
        return "; ".join(self._texts[part] for part in parts if part >= 0) or otherwise

    def _of_the_keenest_member(self, table: pd.DataFrame) -> "pd.Categorical[str]":
        pairs = zip(self._model.members, self._scorer.members, strict=True)
        added = (scorer.contribution(member, table, None) for member, scorer in pairs)
        keenest = np.argmax([a[self._model.positive_index] - a.mean(axis=0) for a in added], axis=0)
        reasons = np.empty(len(table), object)
        for number, member in enumerate(self._members):
            reasons[keenest == number] = member.reasons(table[keenest == number])
        return pd.Categorical(reasons)


def _rule(scorer: Scorer) -> Parts:
    model, tree = scorer.model, scorer.model.trees[0]
    texts = [""] * len(tree.nodes)
    for number, path in model.wording.paths(tree, leaves_only=not model.mixes):
        split = tree.nodes[number].split
        texts[number] = joined((*path, f"{split.column} is unknown") if split else path)
    return texts, lambda bins: scorer.stops(bins)[:, None]


def _lines(scorer: Scorer) -> Parts:
    model, texts = scorer.model, list[str]()
    strengths = [np.zeros(len(tree.nodes)) for tree in model.trees]
    lines = [np.zeros(len(tree.nodes), np.int64) for tree in model.trees]
    for number, rules in enumerate(model.rules_by_tree()):
        tree = model.trees[number]
        for rule in (rule for rule in rules if model.voting or rule.value > 0):
            strengths[number][rule.node] = tree.vote or rule.value
            lines[number][rule.node] = len(texts)
            says = f"for {model.classes[tree.output]}" if model.voting else f"{rule.value:+.0f}"
            texts.append(f"{rule.text} ({says})")
    return texts, _heaviest(scorer.forest, strengths, lines, len(texts))


def _columns(scorer: Scorer) -> Parts:
    """Each leaf's value is put down to the column whose split moved it most."""
    model = scorer.model
    names = {name: index for index, name in enumerate(model.columns_used)}
    values, blamed = [], []
    for tree in model.trees:
        is_one_sum = len(tree.nodes[0].value) == 1
        value = np.array([n.value[0 if is_one_sum else model.positive_index] for n in tree.nodes])
        largest, column = np.zeros(len(value)), np.zeros(len(value), np.int64)
        for number, node in enumerate(tree.nodes):
            for child in (node.split.left, node.split.left + 1) if node.split else ():
                largest[child], column[child] = largest[number], column[number]
                if node.split and (move := abs(value[child] - value[number])) >= largest[number]:
                    largest[child], column[child] = move, names[node.split.column]
        counts = model.is_binary or not is_one_sum or tree.output == model.positive_index
        values.append((value - value[0]) * counts)
        blamed.append(column)
    return list(names), _heaviest(scorer.forest, values, blamed, len(names))


_PARTS = {
    "tree": _rule,
    "scorecard": _lines,
    "rules": _lines,
    "boosted": _columns,
    "forest": _columns,
}


def _heaviest(
    trees: Forest, values: list[Floats], parts: Sequence[Integers], n_parts: int
) -> Callable[[Bins], Integers]:
    """Adds up leaf values by part, and picks the parts with the largest sums above zero."""
    forest = trees.revalued(values, np.concatenate(parts))

    def pick(bins: Bins) -> Integers:
        picks = np.empty((len(bins), MAX_PARTS), np.int64)
        _pick_largest(forest.sums(bins, n_parts + 1), picks)
        return picks

    return pick


@kernel
def _pick_largest(sums: Floats, picks: Integers) -> None:
    """For each row, its largest outputs above 0, and then -1."""
    for row in range(len(picks)):
        count, least = 0, 0.0
        for rank in range(MAX_PARTS):
            picks[row, rank] = -1
        for output in range(len(sums)):
            if sums[output, row] > least:
                rank = min(count, MAX_PARTS - 1)
                while rank and sums[picks[row, rank - 1], row] < sums[output, row]:
                    picks[row, rank] = picks[row, rank - 1]
                    rank -= 1
                picks[row, rank], count = output, count + 1
                least = sums[picks[row, MAX_PARTS - 1], row] if count >= MAX_PARTS else 0.0
