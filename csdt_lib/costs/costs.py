"""Costs as users state them: numbers, or arithmetic on columns that follows its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.costs.expression import columns_of, evaluate, parse
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.errors import InputError
from csdt_lib.tables.columns import Floats

Cost = float | str
Label = bool | int | float | str


@dataclass(frozen=True)
class Cell:
    actual: Label
    predicted: Label
    cost: Cost


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The cost of a miss (`fn`), a false alarm (`fp`), a catch (`tp`) and a rightful pass (`tn`).

    Benefits are negative costs.

    >>> Costs(fn="amount", fp=5, tp=5).columns
    ('amount',)
    """

    fn: Cost = 1
    fp: Cost = 1
    tp: Cost = 0
    tn: Cost = 0
    cells: tuple[Cell, ...] = ()

    def __post_init__(self) -> None:
        for name in ("fn", "fp", "tp", "tn"):
            object.__setattr__(self, name, _checked(getattr(self, name)))

    @classmethod
    def matrix(cls, cells: Mapping[tuple[Any, Any], Cost]) -> "Costs":
        """Costs by `(actual, predicted)` class. Other cells are 1 if wrong and 0 if right."""
        if not isinstance(cells, Mapping) or not all(
            isinstance(key, tuple) and len(key) == 2 for key in cells
        ):
            raise InputError(
                "Name each cell of a cost matrix, as in {(actual, predicted): cost}, "
                "so that it cannot be read the other way round."
            )
        return cls(
            cells=tuple(
                Cell(plain(actual), plain(predicted), _checked(cost))
                for (actual, predicted), cost in cells.items()
            )
        )

    @property
    def stated(self) -> tuple[Cost, ...]:
        return tuple(cell.cost for cell in self.cells) or (self.fn, self.fp, self.tp, self.tn)

    @property
    def columns(self) -> tuple[str, ...]:
        written = (cost for cost in self.stated if isinstance(cost, str))
        names = (name for cost in written for name in columns_of(parse(cost)))
        return tuple(dict.fromkeys(names))

    def for_classes(self, classes: Sequence[Label], positive: Label) -> "Costs":
        """The same costs as four named ones for two classes, or as every cell for more."""
        if not self.cells and len(classes) == 2:
            return self
        if not self.cells and self != Costs():
            raise InputError(
                f"fn, fp, tp and tn suit two classes, but the labels have {len(classes)}. "
                "Use Costs.matrix({(actual, predicted): cost})."
            )
        given = {
            (_class_named(cell.actual, classes), _class_named(cell.predicted, classes)): cell.cost
            for cell in self.cells
        }
        full = {pair: given.get(pair, pair[0] != pair[1]) for pair in product(classes, classes)}
        if len(classes) > 2:
            return Costs.matrix(full)
        negative = next(label for label in classes if label != positive)
        return Costs(
            fn=full[positive, negative],
            fp=full[negative, positive],
            tp=full[positive, positive],
            tn=full[negative, negative],
        )

    def as_cells(self, classes: Sequence[Label], positive: Label) -> "Costs":
        """The reverse of `for_classes`: every cell by name, also for two classes."""
        if self.cells:
            return self
        negative = next(label for label in classes if label != positive)
        pairs = product((positive, negative), (positive, negative))
        return Costs.matrix(dict(zip(pairs, (self.tp, self.fn, self.fp, self.tn), strict=True)))

    def per_row(self, table: pd.DataFrame) -> RowCosts:
        if self.cells:
            raise InputError("A cost matrix needs its classes first: call `for_classes`.")
        return RowCosts(*(evaluate(cost, table) for cost in self.stated))

    def expected(
        self, table: pd.DataFrame, probabilities: Floats, classes: Sequence[Label]
    ) -> Floats:
        """Each row's expected cost of predicting each class, from the cells of a matrix."""
        probabilities = np.asfortranarray(probabilities)  # each is read once for every class
        total = np.zeros_like(probabilities)
        position = {label: index for index, label in enumerate(classes)}
        for cell in (cell for cell in self.cells if cell.cost != 0):
            cost = evaluate(cell.cost, table) if isinstance(cell.cost, str) else cell.cost
            total[:, position[cell.predicted]] += probabilities[:, position[cell.actual]] * cost
        return total

    def describe(self, positive: object, negative: object) -> list[str]:
        """The costs in words, one sentence each."""
        if self.cells:
            return [
                f"Predicting {cell.predicted} for an actual {cell.actual} costs {_say(cell.cost)}."
                for cell in self.cells
            ]
        return [
            f"A miss (actual {positive}, passed) costs {_say(self.fn)}.",
            f"A false alarm (actual {negative}, flagged) costs {_say(self.fp)}.",
            f"A catch (actual {positive}, flagged) costs {_say(self.tp)}.",
            f"A rightful pass (actual {negative}, passed) costs {_say(self.tn)}.",
        ]


def saving_of(choice: int, expected: Floats) -> Floats:
    """What predicting one class is worth against the best other, from `Costs.expected`."""
    others = np.arange(expected.shape[1]) != choice
    return np.asarray(expected[:, others].min(axis=1) - expected[:, choice])


def plain(label: Any) -> Label:
    """A label as a Python value that JSON can hold."""
    value = label.item() if isinstance(label, np.generic) else label
    if not isinstance(value, Label):
        raise InputError(f"Labels are text, numbers or booleans, not {type(value).__name__}.")
    return value


def _class_named(label: Label, classes: Sequence[Label]) -> Label:
    """A settings file can name a class only as text."""
    if label in classes:
        return label
    alike = [each for each in classes if str(each).casefold() == str(label).strip().casefold()]
    if len(alike) != 1:
        raise InputError(f"The costs name {label!r}, but the classes are {list(classes)}.")
    return alike[0]


def _checked(cost: Any) -> Cost:
    term = parse(cost)
    return term if isinstance(term, float) else cost.strip()


def _say(cost: Cost) -> str:
    return cost if isinstance(cost, str) else f"{cost:,.15g}"
