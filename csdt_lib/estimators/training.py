"""What every estimator learns from: checked rows, their labels, weights and costs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from csdt_lib.costs.costs import Costs, Label, plain
from csdt_lib.costs.leaks import refuse_leaking_costs
from csdt_lib.costs.row_costs import RowCosts
from csdt_lib.errors import InputError, require_columns
from csdt_lib.model.definition import FORMAT_VERSION, Form
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Column, Tree
from csdt_lib.tables.columns import Flags, Floats, Integers, feature_names, is_text

MAX_CLASSES = 255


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

    @property
    def stat_order(self) -> list[int]:
        """The classes with the positive one second, where the engine looks for risk."""
        order = [code for code in range(len(self.labels)) if code != self.positive_index]
        order.insert(1, self.positive_index)
        return order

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
        codes = self.codes[rows]
        member: Integers | slice = slice(None)
        if self.groups is not None:
            _, first, member = np.unique(self.groups[rows], return_index=True, return_inverse=True)
            codes = codes[first]
        order = generator.permutation(len(codes))
        folds = np.empty(len(codes), np.uint8)
        folds[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(codes)) % count
        return folds[member]

    def model(
        self, form: Form, columns: Sequence[Column], trees: Sequence[Tree], **sums: Any
    ) -> Model:
        return Model(
            format_version=FORMAT_VERSION,
            form=form,
            classes=self.classes,
            positive=self.classes[self.positive_index],
            costs=self.costs,
            columns=tuple(columns),
            trees=tuple(trees),
            **sums,
        )

    @property
    def row_weights(self) -> Floats:
        return np.broadcast_to(1.0, len(self.codes)) if self.weights is None else self.weights


def prepare(
    table: pd.DataFrame,
    labels: Any,
    sample_weight: Any,
    groups: Any,
    costs: Costs | None,
    ignore: Any,
    positive: Any,
    monotone: Mapping[str, int] | None,
) -> Training:
    if costs is not None and not isinstance(costs, Costs):
        raise InputError("`costs` must be Costs(fn=..., fp=...) or Costs.matrix({...}).")
    if not isinstance(labels, pd.Series):
        labels = column_or_1d(labels, warn=True)
    if len(labels) != len(table) or not len(table):
        raise InputError(f"The table has {len(table):,} rows and there are {len(labels):,} labels.")
    weights = _checked_weights(sample_weight, len(table))
    groups = _checked_groups(groups, len(table))
    if weights is not None and not weights.all():
        kept = weights > 0
        groups = None if groups is None else groups[kept]
        table, labels, weights = table[kept], labels[kept], weights[kept]
    codes, classes = _encode(labels)
    class_weights = np.bincount(codes, weights).astype(np.float64)
    known = [plain(label) for label in classes]
    index = _positive_index(positive, known, class_weights)
    names_outcomes = costs is not None and not costs.cells
    if names_outcomes and index != _positive_index(positive, known, np.bincount(codes)):
        raise InputError(
            "The weights change which class is the rarer, which would turn the costs round. "
            "Name the class that an alert is for, with positive=."
        )
    training = Training(
        table,
        _directions(table, feature_names(table, ignore), monotone or {}),
        classes,
        codes.astype(np.uint8),
        weights,
        class_weights,
        index,
        (costs or Costs()).for_classes(known, known[index]),
        groups,
    )
    if monotone and not training.is_binary:
        raise InputError(f"`monotone` suits two classes, but the labels have {len(classes)}.")
    if training.is_binary:
        refuse_leaking_costs(training.costs, table, training.actual)
        _ = training.row_costs  # refuses missing costs before any work
    else:
        for code in range(len(classes)):
            refuse_leaking_costs(training.costs, table, codes == code)
    return training


def _checked_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight needs one number for each of the {n_rows:,} rows.")
    if not np.isfinite(weights).all() or weights.min() < 0 or weights.max() == 0:
        raise InputError("Sample weights must be finite and not negative, and not all zero.")
    # A weight counts rows. Shares that sum to 1 would otherwise look like a single row.
    return weights / min(1.0, weights.max())


def _checked_groups(groups: Any, n_rows: int) -> Integers | None:
    if groups is None:
        return None
    codes, found = pd.factorize(column_or_1d(groups), use_na_sentinel=False)
    if len(codes) != n_rows or len(found) < 2:
        raise InputError(f"groups needs a value for each of the {n_rows:,} rows, not all the same.")
    return np.asarray(codes)


def _encode(labels: Any) -> tuple[Integers, NDArray[Any]]:
    codes, found = pd.factorize(labels)
    blanks = [code for code, label in enumerate(found) if not str(label).strip()]
    if codes.min() < 0 or blanks:
        raise InputError(
            f"{np.isin(codes, [-1, *blanks]).sum():,} labels are missing (y contains NaN or "
            "blanks). Leave unlabelled rows out."
        )
    found = np.asarray(found)
    if found.dtype == object and not any(isinstance(label, str) for label in found):
        found = np.array(found.tolist())
    if found.dtype == object and not all(isinstance(label, str) for label in found):
        raise InputError("The labels mix text with other values.")
    check_classification_targets(np.repeat(found, 2))
    if len(found) < 2:
        raise InputError(f"The labels hold only one class, {plain(found[0])!r}.")
    if len(found) > MAX_CLASSES:
        raise InputError(f"The labels hold {len(found):,} classes; the limit is {MAX_CLASSES}.")
    order = np.argsort(found)
    in_order = (order == np.arange(len(order))).all()
    return codes if in_order else np.argsort(order)[codes], found[order]


def _positive_index(positive: Any, classes: list[Label], class_weights: NDArray[Any]) -> int:
    if positive is None:
        return len(classes) - 1 - int(class_weights[::-1].argmin())
    if positive not in classes:
        raise InputError(f"positive={positive!r} is not one of the classes {classes}.")
    return classes.index(positive)


def _directions(
    table: pd.DataFrame, names: list[str], monotone: Mapping[str, int]
) -> dict[str, int]:
    if not names:
        raise InputError("No column is left to learn from.")
    require_columns(monotone, table.columns, "`monotone`")
    for name, direction in monotone.items():
        if direction not in (-1, 1):
            raise InputError(f"monotone[{name!r}] must be 1 (risk rises) or -1 (risk falls).")
        if is_text(table[name]):
            raise InputError(f"Risk cannot rise or fall with {name!r}: it holds text.")
    return {name: monotone.get(name, 0) for name in names}
