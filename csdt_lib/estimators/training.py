"""What every estimator learns from: checked rows, their labels, weights and costs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.costs.costs import Costs, Label, plain
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.costs.stakes import Stakes
from csdt_lib.engine.histograms import Rows
from csdt_lib.model.definition import FORMAT_VERSION, Form
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Column, Tree
from csdt_lib.tables.columns import Flags, Floats, Integers
from csdt_lib.tables.drawing import inner_folds

MIN_ROWS_TO_HOLD_OUT = 60


@dataclass(frozen=True)
class Training:
    table: pd.DataFrame
    directions: dict[str, int]  # the columns to learn from: 1 or -1 if monotone, else 0
    labels: NDArray[Any]  # the classes, as the user's array held them
    codes: NDArray[np.uint8]  # each row's position in `classes`
    weights: Floats | None
    class_weights: Floats
    positive_index: int
    costs: Costs
    groups: Integers | None

    @property
    def classes(self) -> tuple[Label, ...]:
        return tuple(map(plain, self.labels))

    @property
    def positive(self) -> Label:
        return self.classes[self.positive_index]

    @property
    def ignored(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.directions]

    @cached_property
    def has_costs(self) -> bool:
        """Whether some mistake is dearer than another."""
        if not self.is_binary:
            return self.costs != self.without_costs().costs
        gain, loss = self.row_costs.catch_gain, self.row_costs.alarm_loss
        return bool(gain[0] <= 0 or (gain != gain[0]).any() or (loss != gain[0]).any())

    @property
    def can_hold_out(self) -> bool:
        """Folds hold out whole rows, so a few rows are few however much they weigh."""
        return bool(min(len(self.codes), self.class_weights.sum()) >= MIN_ROWS_TO_HOLD_OUT)

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2

    @property
    def base_rate(self) -> float:
        return float(self.class_weights[self.positive_index] / self.class_weights.sum())

    @cached_property
    def actual(self) -> Flags:
        return np.asarray(self.codes == self.positive_index)

    @cached_property
    def rare(self) -> Flags:
        """The rows outside the most common class."""
        return np.asarray(self.codes != int(self.class_weights.argmax()))

    @cached_property
    def row_costs(self) -> RowCosts:
        return self.costs.per_row(self.table)

    @cached_property
    def stakes(self) -> Stakes:
        """What each decision would cost on each row, before its weight."""
        return Stakes.of(self.costs, self.table, self.codes, self.classes, self.positive)

    @cached_property
    def mass(self) -> Floats:
        """The weights times each row's regret, scaled to the same total."""
        weights = self.row_weights
        mass = weights * self.stakes.regret.clip(0) if self.has_costs else weights
        return mass * (weights.sum() / mass.sum()) if self.has_costs and mass.any() else weights

    def decide(self, chances: Floats, rows: Integers) -> Integers:
        """The rows' cheapest decisions, from a line of chances for each row or one for all."""
        chances = np.broadcast_to(chances, (len(rows), len(self.labels)))
        if self.is_binary:
            saving = self.row_costs.take(rows).expected_saving(chances[:, self.positive_index])
            return np.where(saving > 0, self.positive_index, 1 - self.positive_index)
        if not self.has_costs:
            return np.asarray(chances.argmax(axis=1))
        table = self.table[list(self.costs.columns)].take(rows)
        return np.asarray(self.costs.expected(table, chances, self.classes).argmin(axis=1))

    def paid(self, chances: Floats, rows: Integers) -> Floats:
        """What each of the rows costs if it is decided by these chances, before its weight."""
        return np.asarray(self.stakes.by_decision[self.decide(chances, rows), rows])

    def take(self, rows: Integers) -> "Training":
        """These rows alone, which must hold every class."""
        codes, weights = self.codes[rows], None if self.weights is None else self.weights[rows]
        return replace(
            self,
            table=self.table.take(rows),
            codes=codes,
            weights=weights,
            class_weights=np.bincount(codes, weights, len(self.labels)).astype(np.float64),
            groups=None if self.groups is None else self.groups[rows],
        )

    def without_costs(self) -> "Training":
        return replace(self, costs=Costs().for_classes(self.classes, self.positive))

    def inner_splits(
        self, count: int, generator: np.random.Generator
    ) -> Iterator[tuple[Rows, Rows]]:
        """Rows to learn from, with every class among them, and the rows held out."""
        folds = self.folds(count, generator)
        for fold in range(count):
            is_learnt = np.bincount(self.codes[folds != fold], minlength=len(self.labels)) > 0
            held_out = (folds == fold) & is_learnt[self.codes]
            yield _rows(~held_out), _rows(held_out)

    @property
    def stat_order(self) -> list[int]:
        """The classes with the positive one second, where the engine looks for risk."""
        order = [code for code in range(len(self.labels)) if code != self.positive_index]
        order.insert(1, self.positive_index)
        return order

    def by_class(self, risk: Floats) -> Floats:
        """Of two classes: a line for each row, with its probability of each."""
        return np.column_stack([1 - risk, risk] if self.positive_index else [risk, 1 - risk])

    @cached_property
    def cost_ratio(self) -> float:
        """What an alert gains on the mean positive row, over what it loses on the mean other."""
        gain = self._mean(self.actual, lambda costs: costs.catch_gain)
        loss = self._mean(~self.actual, lambda costs: costs.alarm_loss)
        return gain / loss if gain > 0 and loss > 0 else 1.0

    def _mean(self, members: Flags, regret: Callable[[RowCosts], Floats]) -> float:
        rows = np.flatnonzero(members)
        rows = rows[:: len(rows) // 100_000 + 1]
        values = regret(self.row_costs.take(rows)).clip(0)
        return float(np.average(values, weights=self.row_weights[rows]))

    def folds(
        self, count: int, generator: np.random.Generator, rows: Any = slice(None)
    ) -> Integers:
        """An inner fold for each of the rows, with classes spread evenly and groups kept whole."""
        groups = None if self.groups is None else self.groups[rows]
        return inner_folds(self.codes[rows], groups, count, generator)

    def model(
        self, form: Form, columns: Sequence[Column], trees: Sequence[Tree], **sums: Any
    ) -> Model:
        return Model(
            format_version=FORMAT_VERSION,
            form=form,
            classes=self.classes,
            positive=self.positive,
            costs=self.costs,
            columns=tuple(columns),
            trees=tuple(trees),
            **sums,
        )

    @cached_property
    def row_weights(self) -> Floats:
        return np.broadcast_to(1.0, len(self.codes)) if self.weights is None else self.weights


def _rows(flags: Flags) -> Rows:
    return np.flatnonzero(flags).astype(np.uint32)
