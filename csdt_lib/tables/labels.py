"""Split a table into its features and a clean two-class label."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError, nearest_hint, require_columns
from csdt_lib.tables.reading import match_columns
from csdt_lib.tables.spellings import FALSE, MISSING, TRUE, folded

Label = bool | int | float | str
Meaning = float | str


@dataclass(frozen=True)
class Labelled:
    """The rows that have a label, numbered from 0, and a count of those that have none."""

    features: pd.DataFrame
    labels: pd.Series
    positive: Label
    negative: Label
    unlabelled: int


def labelled_rows(table: pd.DataFrame, target: str, positive: str | None = None) -> Labelled:
    """Take `target` out of the table. Unless it is named, the rarer class is the positive one.

    >>> table = pd.DataFrame({"amount": [5, 9, 7, 2], "fraud": ["no", "Yes", " NO", None]})
    >>> labelled = labelled_rows(table, "fraud")
    >>> labelled.labels.tolist(), labelled.positive, labelled.unlabelled
    (['no', 'Yes', 'no'], 'Yes', 1)
    """
    table = match_columns(table, [target])
    require_columns([target], table.columns, "the target")
    codes, spellings = pd.factorize(table[target])
    spelt = [_plain(spelling) for spelling in spellings.tolist()]
    classes = _classes(spelt, np.bincount(codes[codes >= 0]).tolist())
    _require_two_classes(classes, target, len(table))

    chosen = _rarer(classes, target) if positive is None else _named(classes, target, positive)
    (other,) = (group for group in classes if group is not chosen)
    is_positive = np.isin(codes, chosen.codes)
    has_label = is_positive | np.isin(codes, other.codes)
    features = table.drop(columns=target)
    if not has_label.all():
        features = features[has_label]
    labels = pd.Series([other.label, chosen.label], name=target).take(
        is_positive[has_label].astype(np.intp)
    )
    return Labelled(
        features=features.reset_index(drop=True),
        labels=labels.reset_index(drop=True),
        positive=chosen.label,
        negative=other.label,
        unlabelled=len(table) - len(labels),
    )


@dataclass(frozen=True)
class _Class:
    """All the spellings of one class. The commonest is its label."""

    label: Label
    codes: list[int]
    rows: int


def _classes(spellings: list[Label], counts: list[int]) -> list[_Class]:
    groups: dict[Meaning, Counter[int]] = {}
    for code, spelling in enumerate(spellings):
        groups.setdefault(_meaning(spelling), Counter())[code] = counts[code]
    classes = groups.keys() - MISSING
    if len(classes) == 1:  # beside "fraud" alone, "none" is the other class
        classes |= {"none"}
    return [
        _Class(spellings[codes.most_common(1)[0][0]], list(codes), codes.total())
        for meaning, codes in groups.items()
        if meaning in classes
    ]


def _plain(label: object) -> Label:
    if isinstance(label, float):
        return int(label) if label.is_integer() else label
    return label if isinstance(label, int) else str(label).strip()


def _meaning(label: Label) -> Meaning:
    """Equal for all spellings of one label: "Yes ", "TRUE", "1" and 1.0 all mean 1."""
    text = folded(label)
    if text in TRUE | FALSE:
        return float(text in TRUE)
    if text not in MISSING:
        with suppress(ValueError):
            return float(text)
    return text


def _require_two_classes(classes: list[_Class], target: str, rows: int) -> None:
    if not classes:
        raise InputError(f"No row has a label in the target column {target!r}.")
    if len(classes) == 1:
        unlabelled = rows - classes[0].rows
        aside = f" The {unlabelled:,} rows with no label are not a class." if unlabelled else ""
        raise InputError(
            f"The target column {target!r} has only one class, {classes[0].label!r}. "
            f"Training needs rows of two classes.{aside}"
        )
    if len(classes) > 2:
        raise InputError(
            f"The target column {target!r} has {len(classes):,} classes{_listed(classes)}. "
            "Training needs exactly two; leave the label blank where it is not known."
        )


def _listed(classes: list[_Class]) -> str:
    """Only a handful are quoted: a column with many values may be a private one."""
    if len(classes) > 6:
        return ""
    return ": " + ", ".join(f"{group.label!r} ({group.rows:,})" for group in classes)


def _rarer(classes: list[_Class], target: str) -> _Class:
    rarer, commoner = sorted(classes, key=lambda group: (group.rows, _meaning(group.label) != 1))
    if rarer.rows == commoner.rows and _meaning(rarer.label) != 1:
        raise InputError(
            f"The classes of {target!r} are equally common{_listed(classes)}. "
            "Name the positive one."
        )
    return rarer


def _named(classes: list[_Class], target: str, positive: str) -> _Class:
    for group in classes:
        if _meaning(group.label) == _meaning(positive):
            return group
    first, second = (group.label for group in classes)
    raise InputError(
        f"The positive class {positive!r} is not in the target column {target!r}, which holds "
        f"{first!r} and {second!r}.{nearest_hint(positive, [first, second])}"
    )
