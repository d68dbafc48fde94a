"""The splits of a run, from its rows and its settings."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from csdt_lib.costs.costs import Label
from csdt_lib.errors import InputError, require_columns
from csdt_lib.evaluation.copies import originals
from csdt_lib.evaluation.plan import Plan, Split
from csdt_lib.evaluation.windows import out_of_time
from csdt_lib.settings import TrainSettings
from csdt_lib.tables.columns import Flags, Integers, feature_names
from csdt_lib.tables.drawing import group_numbers
from csdt_lib.tables.times import moments

HOLDOUT_PARTS = 3
MIN_PER_CLASS = 2
MIN_PER_CLASS_FOR_BOOTSTRAP = 10
MAX_LEFT_OUT = 20_000


def splits_of(
    features: pd.DataFrame, labels: pd.Series, settings: TrainSettings, positive: Label
) -> Plan:
    """The same rows and settings give the same splits, whatever the model."""
    require_columns(settings.columns, features.columns, "the evaluation")
    actual = pd.factorize(labels)[0]
    groups = group_numbers(features[settings.group]) if settings.group else None
    if settings.time and settings.method == "out-of-time":
        is_case = (labels == positive).to_numpy(bool)
        return out_of_time(moments(features[settings.time]), actual, is_case, groups, settings)
    if settings.budget:
        raise InputError("A daily alert budget needs whole days, and so out-of-time tests.")
    return _AT_RANDOM[settings.method](_Units.of(features, actual, groups, settings), settings)


@dataclass(frozen=True)
class _Units:
    """What a random split deals out whole: a group, a row with its copies, or a row."""

    of_row: Integers
    classes: Integers  # the rarest class in each unit
    name: str
    style: str
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        features: pd.DataFrame,
        actual: Integers,
        groups: Integers | None,
        settings: TrainSettings,
    ) -> "_Units":
        style = ", stratified" if settings.stratify else ""
        notes: tuple[str, ...] = ()
        if groups is not None:
            of_row, style = groups, f"{style}, grouped by {settings.group}"
        else:
            of_row = originals(features[feature_names(features, settings.ignore)])
            if copies := len(of_row) - of_row.max() - 1:
                notes = (f"Rows that repeat another row stay on its side of a split: {copies:,}.",)
        rarity = np.bincount(actual).argsort(kind="stable").argsort().astype(np.uint8)
        classes = np.full(of_row.max() + 1, rarity.max())
        np.minimum.at(classes, of_row, rarity[actual])
        return cls(of_row, classes, "rows" if groups is None else "groups", style, notes)

    def require(self, needed: int, method: str) -> int:
        """How many units the second largest class has: of two classes, the rare one."""
        rare = int(np.sort(np.bincount(self.classes, minlength=2))[-2])
        if rare < needed:
            raise InputError(
                f"{method} needs at least {needed} {self.name} of each of two classes, "
                f"and the rarer has {rare}."
            )
        return rare

    def folds(self, count: int, stratify: bool, seed: int) -> Integers:
        """Each row's fold."""
        splitter = (StratifiedKFold if stratify else KFold)(count, shuffle=True, random_state=seed)
        fold = np.empty(len(self.classes), np.uint8)
        # Of many classes, one may be too small to be in every fold, which is no fault.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            for number, (_, held_out) in enumerate(splitter.split(fold, self.classes)):
                fold[held_out] = number
        return fold[self.of_row]


def _kfold(units: _Units, settings: TrainSettings) -> Plan:
    count = min(settings.folds, units.require(MIN_PER_CLASS, "Cross-validation"))
    fold = units.folds(count, settings.stratify, settings.seed)
    fewer = f"The rare class has only {count} {units.name}, so there are {count} folds."
    return Plan(
        f"{count}-fold cross-validation{units.style}",
        count,
        lambda number: _holding_out(fold == number),
        units.notes + (fewer,) * (count < settings.folds),
    )


def _holdouts(units: _Units, settings: TrainSettings) -> Plan:
    units.require(HOLDOUT_PARTS, "Holding out a third")
    count = 1 if settings.method == "holdout" else settings.rounds
    seeds = np.random.SeedSequence(settings.seed).generate_state(count).tolist()
    name = "A holdout of a third" if count == 1 else f"The mean of {count} holdouts of a third"
    return Plan(
        f"{name} of the rows{units.style}",
        count,
        lambda n: _holding_out(units.folds(HOLDOUT_PARTS, settings.stratify, seeds[n]) == 0),
        units.notes,
    )


def _leave_one_out(units: _Units, settings: TrainSettings) -> Plan:
    units.require(MIN_PER_CLASS, "Leave-one-out")
    if (count := len(units.classes)) > MAX_LEFT_OUT:
        raise InputError(
            f"Leave-one-out would train {count:,} models, and the limit is {MAX_LEFT_OUT:,}. "
            "Use kfold."
        )
    return Plan(
        f"Leaving out each of {count:,} {units.name} in turn",
        count,
        lambda number: _holding_out(units.of_row == number),
        units.notes,
    )


def _bootstrap(units: _Units, settings: TrainSettings) -> Plan:
    """Draw with replacement, and hold out the rows that were not drawn.

    A row that every round draws (1 in 10,000 over 20 rounds) is held out of one round instead,
    so that the figures cover the whole table.
    """
    units.require(MIN_PER_CLASS_FOR_BOOTSTRAP, "The bootstrap")
    strata = units.classes * settings.stratify
    members = [np.flatnonzero(strata == each) for each in np.unique(strata)]

    def draw(number: int) -> Integers:
        random = np.random.default_rng([settings.seed, number])
        drawn = np.concatenate([random.choice(each, len(each)) for each in members])
        return np.bincount(drawn, minlength=len(strata))

    always_drawn = np.concatenate(members)
    for number in range(settings.rounds):
        always_drawn = always_drawn[draw(number)[always_drawn] > 0]

    def split(number: int) -> Split:
        times = draw(number)
        times[always_drawn[number :: settings.rounds]] = 0
        times = times[units.of_row]
        return _holding_out(times == 0)._replace(times=times[times > 0].astype(np.float64))

    name = ".632+" if settings.method == "bootstrap+" else ".632"
    method = f"The {name} bootstrap over {settings.rounds} rounds{units.style}"
    return Plan(method, settings.rounds, split, units.notes)


def _holding_out(held_out: Flags) -> Split:
    return Split(np.flatnonzero(~held_out), np.flatnonzero(held_out))


_AT_RANDOM: dict[str, Callable[[_Units, TrainSettings], Plan]] = {
    "kfold": _kfold,
    "holdout": _holdouts,
    "subsampling": _holdouts,
    "leave-one-out": _leave_one_out,
    "bootstrap": _bootstrap,
    "bootstrap+": _bootstrap,
}
