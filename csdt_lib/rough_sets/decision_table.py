"""Pawlak's rough sets, by column name."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Label, plain
from csdt_lib.errors import InputError, require_columns
from csdt_lib.rough_sets import measures
from csdt_lib.rough_sets.blocks import Blocks, blocks_of, class_counts
from csdt_lib.rough_sets.discretise import discretise
from csdt_lib.rough_sets.reducts import Search
from csdt_lib.settings.preparation import BINS, Discretiser
from csdt_lib.tables.columns import Flags, Integers, as_table, level_names

Names = Iterable[str] | None


class DecisionTable:
    """Rows of discrete columns, each with a class. Where `columns` is None, all are meant.

    Each distinct value is a level, and so is missing, unless a `discretiser` cuts the numbers.
    Every figure describes these rows alone, so noise looks useful: to choose columns for a model,
    use `RoughSetReducer`.

    >>> rows = pd.DataFrame({"a": [0, 0, 1, 1, 2, 2], "b": [0, 1, 0, 1, 0, 0]})
    >>> table = DecisionTable(rows.assign(c=[0, 1, 0, 1, 1, 1]), [0, 0, 0, 1, 1, 0])
    >>> table.core(), table.all_reducts()
    (['a'], [['a', 'b'], ['a', 'c']])
    """

    def __init__(
        self, table: Any, labels: Any, discretiser: Discretiser | None = None, bins: int = BINS
    ) -> None:
        table = as_table(table)
        self.columns: list[str] = list(table.columns)
        self._classes, self.classes = encoded(labels, len(table))
        self._codes: Integers
        if discretiser is None:
            levels = [level_names(column)[0] + 1 for _, column in table.items()]
            self._codes = np.array(levels, np.intp).reshape(table.shape[::-1])
        else:
            self._codes = discretise(table, self._classes, discretiser, bins)

    def blocks(self, columns: Names = None) -> Blocks:
        """A number for each row, shared by the rows that are equal on the columns, from 0."""
        return pd.factorize(blocks_of(self._codes[self._positions(columns)]))[0]

    def lower_approximation(self, label: Label, columns: Names = None) -> Flags:
        """The rows whose whole block is of this class."""
        return np.asarray(self._share_of(label, columns) == 1)

    def upper_approximation(self, label: Label, columns: Names = None) -> Flags:
        """The rows whose block has any row of this class."""
        return np.asarray(self._share_of(label, columns) > 0)

    def positive_region(self, columns: Names = None, beta: float = 1.0) -> Flags:
        """The rows in blocks of one class, or in which one class has a share of `beta`."""
        return measures.positive_region(self.blocks(columns), self._classes, checked_beta(beta))

    def dependency(self, columns: Names = None, beta: float = 1.0) -> float:
        """The share of rows in the positive region."""
        return float(self.positive_region(columns, beta).mean())

    def class_dependency(self, columns: Names = None) -> dict[Label, float]:
        """The share of each class that is in its lower approximation."""
        shares = measures.class_dependency(self.blocks(columns), self._classes)
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def conditional_entropy(self, columns: Names = None) -> float:
        """Of the class given the block, in bits."""
        return abs(measures.certainty(self.blocks(columns), self._classes))

    def significance(self, columns: Names = None) -> dict[str, float]:
        """The dependency that the columns lose without each one."""
        positions = self._positions(columns)
        lost = measures.significance(self._codes[positions], self._classes)
        return dict(zip(self._names(positions), lost, strict=True))

    def core(self) -> list[str]:
        """The columns that are in every reduct."""
        return self._names(self._search().core())

    def reduct(self) -> list[str]:
        """One minimal set of columns with the dependency of all."""
        return self._names(sorted(self._search().reduct()))

    def all_reducts(self) -> list[list[str]]:
        """Shortest first. The time doubles with each column outside the core."""
        reducts = self._search().all_reducts()
        if reducts is None:
            raise InputError(
                f"{len(self.columns)} columns of {len(self._classes):,} rows are too many to list "
                "every reduct. Use reduct() for one, or give fewer columns."
            )
        return [self._names(reduct) for reduct in reducts]

    def _search(self) -> Search:
        return Search(self._codes, partial(measures.dependency, classes=self._classes))

    def _share_of(self, label: Label, columns: Names) -> Any:
        if label not in self.classes:
            raise InputError(f"{label!r} is not one of the classes {self.classes}.")
        blocks = self.blocks(columns)
        counts = class_counts(blocks, self._classes)
        return (counts[self.classes.index(label)] / counts.sum(axis=0))[blocks]

    def _positions(self, columns: Names) -> list[int]:
        if columns is None:
            return list(range(len(self.columns)))
        names = [columns] if isinstance(columns, str) else list(columns)
        require_columns(names, self.columns, "`columns`")
        return [self.columns.index(name) for name in names]

    def _names(self, positions: list[int]) -> list[str]:
        return [self.columns[position] for position in positions]


def encoded(labels: Any, n_rows: int) -> tuple[Integers, list[Label]]:
    """Each row's position among the sorted classes, and those classes."""
    codes, classes = pd.factorize(pd.Series(labels, copy=False), sort=True, size_hint=256)
    if len(codes) != n_rows or not n_rows:
        raise InputError(f"The table has {n_rows:,} rows and there are {len(codes):,} labels.")
    if codes.min() < 0:
        raise InputError("Some rows have no label. Leave them out before reducing the columns.")
    return codes, [plain(label) for label in classes]


def checked_beta(beta: float) -> float:
    if not 0.5 < beta <= 1:
        raise InputError(f"beta must be above 0.5 and at most 1, not {beta!r}.")
    return beta
