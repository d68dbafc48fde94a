"""Split a table into its features and a clean label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError, nearest_hint, require_columns
from csdt_lib.tables.columns import Integers
from csdt_lib.tables.limits import MAX_CLASSES
from csdt_lib.tables.names import match_columns
from csdt_lib.tables.spellings import FALSE, MISSING, TRUE, folded

Label = bool | int | float | str
Meaning = float | str

_CLASSES_QUOTED = 6  # a column with more values may be a private one


@dataclass(frozen=True)
class Labelled:
    """The rows that have a label, numbered from 0, and a count of those that have none."""

    features: pd.DataFrame
    labels: pd.Series
    classes: tuple[Label, ...]  # sorted, as a model's are
    positive: Label
    unlabelled: int
    rows: Integers  # where each stood in the table

    @property
    def negative(self) -> Label | None:
        """The other class, if there are only two."""
        others = [label for label in self.classes if label != self.positive]
        return others[0] if len(others) == 1 else None

    @property
    def in_words(self) -> str:
        return f"{len(self.classes)} classes{_listed(self.labels.value_counts().to_dict())}"


def labelled_rows(
    table: pd.DataFrame, target: str, positive: str | None = None, known: Sequence[Label] = ()
) -> Labelled:
    """Take `target` out of the table. Unless it is named, the rarest class is the positive one.

    If classes are `known`, the labels are spelt as they are, and any other class is refused.

    >>> table = pd.DataFrame({"amount": [5, 9, 7, 2], "fraud": ["no", "Yes", " NO", None]})
    >>> labelled = labelled_rows(table, "fraud")
    >>> labelled.labels.tolist(), labelled.positive, labelled.unlabelled
    (['no', 'Yes', 'no'], 'Yes', 1)
    """
    table = match_columns(table, [target])
    require_columns([target], table.columns, "the target")
    codes, spellings = pd.factorize(table[target])
    classes = _classes(spellings, np.bincount(codes[codes >= 0]).tolist(), target)
    if known:
        classes = _respelt(classes, known, target)
    _require_classes(classes, target, len(table))
    classes.sort(key=lambda group: group.label)
    chosen = _rarest(classes, target) if positive is None else _named(classes, target, positive)

    class_of_code = np.full(len(spellings) + 1, -1)
    for index, group in enumerate(classes):
        class_of_code[group.codes] = index
    has_label = (class_of_row := class_of_code[codes]) >= 0
    features = table.drop(columns=target)
    if not has_label.all():
        features = features[has_label]
    names = tuple(group.label for group in classes)
    labels = pd.Series(names, name=target).take(class_of_row[has_label])
    return Labelled(
        features=features.reset_index(drop=True),
        labels=labels.reset_index(drop=True),
        classes=names,
        positive=chosen.label,
        unlabelled=len(table) - len(labels),
        rows=np.flatnonzero(has_label),
    )


def is_class(labels: pd.Series, label: Label) -> pd.Series:
    """Which rows are of this class, however it is spelt. NA where there is no label yet.

    >>> is_class(pd.Series(["Yes", "0", "?"]), 1).tolist()
    [True, False, <NA>]
    """
    codes, spellings = pd.factorize(labels)
    meanings = [meaning(_plain(spelling)) for spelling in spellings.tolist()]
    classes = _class_meanings({*meanings, meaning(label)})
    answers = [each == meaning(label) if each in classes else None for each in meanings]
    return pd.Series(pd.array([*answers, None], dtype="boolean")[codes], index=labels.index)


def meaning(label: Label) -> Meaning:
    """Equal for all spellings of one label: "Yes ", "TRUE", "1" and 1.0 all mean 1."""
    text = folded(label)
    if text in TRUE | FALSE:
        return float(text in TRUE)
    if text not in MISSING:
        with suppress(ValueError):
            return float(text)
    return text


@dataclass(frozen=True)
class _Class:
    """All the spellings of one class. The commonest is its label."""

    label: Label
    codes: list[int]
    rows: int


def _classes(found: pd.Index, counts: list[int], target: str) -> list[_Class]:
    if len(found) > 10 * MAX_CLASSES:  # more than other spellings could account for
        raise _too_many(len(found), target)
    spellings = [_plain(spelling) for spelling in found.tolist()]
    if any(isinstance(spelling, str) for spelling in spellings):
        spellings = [str(spelling) for spelling in spellings]
    groups: dict[Meaning, Counter[int]] = {}
    for code, spelling in enumerate(spellings):
        groups.setdefault(meaning(spelling), Counter())[code] = counts[code]
    classes = _class_meanings(set(groups))
    return [
        _Class(spellings[codes.most_common(1)[0][0]], list(codes), codes.total())
        for each, codes in groups.items()
        if each in classes
    ]


def _class_meanings(meanings: set[Meaning]) -> set[Meaning]:
    """Beside "skimming" or "mild", "None" is a class. Beside yes and no, it is no answer."""
    classes = meanings - MISSING
    return classes if all(isinstance(each, float) for each in classes) else classes | {"none"}


def _plain(label: object) -> Label:
    if isinstance(label, float):
        return int(label) if label.is_integer() else label
    return label if isinstance(label, int) else str(label).strip()


def _respelt(classes: list[_Class], known: Sequence[Label], target: str) -> list[_Class]:
    spelling = {meaning(label): label for label in known}
    if "none" not in spelling:
        classes = [group for group in classes if meaning(group.label) != "none"]
    for group in classes:
        if meaning(group.label) not in spelling:
            raise InputError(
                f"The target column {target!r} holds {str(group.label)[:40]!r} on {group.rows:,} "
                "rows, which is not a class in the contract. Leave a label blank until it is "
                f"known, or add the class.{nearest_hint(group.label, known)}"
            )
    return [replace(group, label=spelling[meaning(group.label)]) for group in classes]


def _require_classes(classes: list[_Class], target: str, rows: int) -> None:
    if not classes:
        raise InputError(f"No row has a label in the target column {target!r}.")
    if len(classes) == 1:
        unlabelled = rows - classes[0].rows
        aside = f" The {unlabelled:,} rows with no label are not a class." if unlabelled else ""
        raise InputError(
            f"The target column {target!r} has only one class, {classes[0].label!r}. "
            f"Training needs rows of two classes.{aside}"
        )
    if len(classes) > MAX_CLASSES:
        raise _too_many(len(classes), target)
    if len(classes) > 2 and 2 * len(classes) > sum(group.rows for group in classes):
        raise InputError(
            f"The target column {target!r} has {len(classes):,} classes"
            f"{_listed(_rows_of(classes))}, with fewer than two rows for each. "
            "Is it the column of labels?"
        )


def _too_many(classes: int, target: str) -> InputError:
    return InputError(
        f"The target column {target!r} has {classes:,} classes; the limit is {MAX_CLASSES}. "
        "Is it the column of labels?"
    )


def _listed(rows: Mapping[Any, int]) -> str:
    if len(rows) > _CLASSES_QUOTED:
        return ""
    return ": " + ", ".join(f"{label!r} ({count:,})" for label, count in rows.items())


def _rows_of(classes: list[_Class]) -> dict[Label, int]:
    return {group.label: group.rows for group in classes}


def _rarest(classes: list[_Class], target: str) -> _Class:
    """Of two equal classes, a wrong guess would turn the costs round. Of more, costs are named."""
    rarest, next_rarest, *more = sorted(
        classes, key=lambda group: (group.rows, meaning(group.label) != 1)
    )
    if not more and rarest.rows == next_rarest.rows and meaning(rarest.label) != 1:
        raise InputError(
            f"The classes of {target!r} are equally common{_listed(_rows_of(classes))}. "
            "Name the positive one, with --positive."
        )
    return rarest


def _named(classes: list[_Class], target: str, positive: str) -> _Class:
    for group in classes:
        if meaning(group.label) == meaning(positive):
            return group
    raise InputError(
        f"The positive class {positive!r} is not among the {len(classes)} classes of {target!r}"
        f"{_listed(_rows_of(classes))}.{nearest_hint(positive, [group.label for group in classes])}"
    )
