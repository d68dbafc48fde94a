"""From what `fit` is given to checked training rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from csdt_lib.costs.costs import Costs, Label, plain
from csdt_lib.costs.leaks import refuse_leaking_costs
from csdt_lib.errors import InputError, require_columns
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Floats, Integers, feature_names, is_text
from csdt_lib.tables.limits import MAX_CLASSES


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
    return training


def check_costs(training: Training) -> None:
    classes = [training.positive_index] if training.is_binary else range(len(training.labels))
    for code in classes if training.costs.columns else ():
        refuse_leaking_costs(training.costs, training.table, training.codes == code)
    if training.is_binary:
        _ = training.row_costs  # refuses missing costs before any work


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
    if found.dtype.kind not in "biu":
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
