"""One round of ordering for a table's rows, under any form of model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from csdt_lib.engine.threads import blocks
from csdt_lib.model.fetching.lookahead import Lookahead
from csdt_lib.model.fetching.strategies import Stop
from csdt_lib.model.scorer import Scorer
from csdt_lib.model.tariff import Tariff
from csdt_lib.settings.lookups import NO_TESTS
from csdt_lib.tables.columns import Flags, Floats, Integers

NO_STOP = -1
_CHANCES_IN_A_BLOCK = 2**17


class Clerk:
    """It never reads a value that is not `known`. Whoever fetches one sets its flag.

    A tree asks for values along each row's path. Any other model needs all of its own at once.
    """

    def __init__(self, scorer: Scorer, tariff: Tariff, table: pd.DataFrame, known: Flags) -> None:
        self._scorer, self._model, self._tariff = scorer, scorer.model, tariff
        self._table, self.known = table, known
        self._ahead = Lookahead(scorer, tariff, table, known) if self._is_a_tree else None
        self.stops: Integers = np.full(len(table), NO_STOP)
        """The node at which each row lacked a value when it was last asked."""

    def orders(self, rows: Integers) -> Flags:
        """A line for each row of the table, though only these `rows` are asked."""
        orders = np.zeros_like(self.known)
        if self._ahead is None:
            if self._tariff.strategy not in NO_TESTS:
                orders[rows] = self._tariff.flags(self._model.columns_needed) & ~self.known[rows]
            return orders
        self.stops[rows] = NO_STOP
        for node, own in self._ahead.stops(rows):
            own = own[self.stops[own] == NO_STOP]  # a tree that mixes has a row in many places
            if len(own):
                self.stops[own], orders[own] = node, Stop(self._ahead, node, own).order()
        return orders

    def chances(self) -> Floats:
        """From what each row knew when it was last asked."""
        if self._ahead is None:
            flags = zip(self._tariff.lookups, self.known.T, strict=True)
            needed = self._model.columns_needed
            hidden = {name: self._table[name].where(own) for name, own in flags if name in needed}
            return self._scorer.probabilities(self._table.assign(**hidden))
        chances = self._scorer.probabilities(self._table)
        rows = np.flatnonzero(self.stops != NO_STOP)
        if self._tariff.strategy == "no-tests":
            values = np.array([node.value for node in self._model.trees[0].nodes])
            chances[rows] = values[self.stops[rows]]
        else:
            chances[rows] = self._ahead.chances(0, rows)
        return chances

    @property
    def _is_a_tree(self) -> bool:
        return self._model.form == "tree"


def clerks(scorer: Scorer, tariff: Tariff, table: pd.DataFrame, known: Flags) -> Iterator[Clerk]:
    """One for each block of rows, as looking ahead holds arrays for every level of the tree."""
    size = _CHANCES_IN_A_BLOCK // len(scorer.model.classes)
    for rows in blocks(len(table), size) or [slice(0, 0)]:
        yield Clerk(scorer, tariff, table.iloc[rows], known[rows])
