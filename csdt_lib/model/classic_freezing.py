"""From a textbook tree to a frozen one, in which a test with many branches is a chain of splits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from csdt_lib.engine.binning import FIRST_LEVEL_BIN, OTHER_BIN
from csdt_lib.engine.calibration import printable
from csdt_lib.engine.classic import nodes as grown
from csdt_lib.engine.features import Binned, TextFeature
from csdt_lib.model.freezing import Freezer
from csdt_lib.model.parts import Node, Split, Tree
from csdt_lib.tables.columns import Floats

Chances = Callable[[grown.Node], Floats]
_Link = tuple[dict[str, Any], int]  # a split's fields, and the branch on its left


class ClassicFreezer(Freezer):
    def __init__(self, binned: Binned, mixes: bool) -> None:
        super().__init__(binned)
        self._mixes = mixes

    def classic_tree(self, root: grown.Node, chances: Chances) -> Tree:
        # Each place: a node, the node that answers for it, and the branches still to be placed.
        places: list[tuple[grown.Node, grown.Node, tuple[list[_Link], int] | None]]
        places, rows, splits = [(root, root, None)], list[float](), list[Split | None]()
        for node, speaker, remaining in places:
            rows.append(node.size)
            if not node.test:
                splits.append(None)
                continue
            ((fields, branch), *later), last = remaining or self._links(node.test)
            below = node.children[branch], node.children[last]
            splits.append(Split(**fields, continues=bool(later), left=len(places)))
            places.append((below[0], below[0].speaker(speaker), None))
            rest = (node, speaker, (later, last)) if later else None
            places.append(rest or (below[1], below[1].speaker(speaker), None))
        values = printable(np.array([chances(speaker) for _, speaker, _ in places])).tolist()
        for number, split in reversed(list(enumerate(splits))):  # so that the printed rows add up
            rows[number] = round(
                sum(rows[split.left : split.left + 2]) if split else rows[number], 3
            )
        parts = zip(rows, values, splits, strict=True)
        return Tree(
            nodes=tuple(Node(rows=n, value=value, split=split) for n, value, split in parts)
        )

    def _use(self, index: int) -> float | None:
        return self._fills.setdefault(index, None) if self._mixes else super()._use(index)

    def _links(self, test: grown.Test) -> tuple[list[_Link], int]:
        """A link for each branch but one, and the branch that takes the rest."""
        feature, fill = self._binned.features[test.column], self._use(test.column)
        missing = test.missing if fill is None else int(test.branches(np.array([fill]))[0])
        tests: dict[int, dict[str, Any]]
        if isinstance(feature, TextFeature) and test.branch_of_bin is not None:
            last = int(test.branch_of_bin[OTHER_BIN])
            tests = {branch: {"levels": ()} for branch in range(test.n_branches)}
            branches = test.branch_of_bin[FIRST_LEVEL_BIN : feature.n_bins].tolist()
            for level, branch in zip(feature.named.tolist(), branches, strict=True):
                tests[branch]["levels"] += (feature.levels[level],)
            del tests[last]
        else:
            last = len(test.cuts)
            tests = {last + 1: {}} if test.n_branches > last + 1 else {}
            tests |= {branch: {"cut": cut} for branch, cut in enumerate(test.cuts)}
            missing = test.missing if last + 1 in tests else missing
        common = {"column": feature.column}
        return [(common | own | {"missing": k == missing}, k) for k, own in tests.items()], last
