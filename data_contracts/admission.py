"""Admit a table to training: settle its names, its columns, its contract and its classes."""

import re
from collections.abc import Iterator
from typing import Self

import pandas as pd
from pydantic import BaseModel

from csdt.data_contracts.checking import check, require_passed
from csdt.data_contracts.contract import Contract, blanks_as_missing
from csdt.data_contracts.inferring import infer_terms
from csdt_lib.costs.costs import Costs
from csdt_lib.costs.expression import evaluate
from csdt_lib.costs.leaks import refuse_leaking_costs
from csdt_lib.errors import InputError, require_columns
from csdt_lib.run_record import Check, LeftOut
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.base import Settings
from csdt_lib.settings.costs import CostSettings
from csdt_lib.tables.columns import kind_of
from csdt_lib.tables.labels import Label, Labelled, labelled_rows, meaning
from csdt_lib.tables.privacy import private_columns
from csdt_lib.tables.reading import match_columns


class Roles(Settings):
    """The settings that give columns and classes their parts."""

    target: str
    positive: str | None
    costs: CostSettings
    ignore: tuple[str, ...]
    allow: tuple[str, ...]
    rising: tuple[str, ...] = ()
    falling: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: TrainSettings) -> Self:
        return cls(**settings.model_dump(include=set(cls.model_fields)))


class Admission(BaseModel):
    """What is known of a table that has passed. Names are spelt as the table spells them."""

    roles: Roles
    contract: Contract
    checks: tuple[Check, ...]
    classes: tuple[Label, ...]
    negative: Label | None
    rows: int
    positives: int
    unlabelled: int
    left_out: LeftOut
    notes: tuple[str, ...]

    def applied_to(self, settings: TrainSettings) -> TrainSettings:
        """The settings to learn by: one positive class, and all that is left out ignored."""
        settled = {"positive": str(self.contract.positive), "ignore": tuple(self.left_out)}
        return settings.model_copy(update=dict(self.roles) | settled)


def admit(table: pd.DataFrame, roles: Roles, given: Contract | None = None) -> Admission:
    """Check `table` against the given contract or an inferred one; raise if it cannot be used."""
    roles = _spelt_as_in(table, roles)
    costs = roles.costs.build()
    features = table.drop(columns=roles.target)
    private = private_columns(features, roles.allow)
    left_out = _left_out(features, roles, private, given)
    _refuse_idle_directions(features, roles, left_out)
    unread = [name for name in left_out if name not in costs.columns]

    amounts = [name for name in costs.columns if name not in private]
    seen = blanks_as_missing(table.drop(columns=unread))
    terms = given or infer_terms(seen.drop(columns=roles.target), amounts)
    checks = check(seen, terms, waived=unread)
    require_passed(checks)

    labelled = _labelled(table, roles, given)
    actual = (labelled.labels == labelled.positive).to_numpy()
    verdict = _vet_costs(costs, labelled)
    classes = {"classes": labelled.classes, "positive": labelled.positive}
    return Admission(
        roles=roles,
        contract=given or Contract(**dict(terms), target=roles.target, **classes),
        checks=tuple(checks),
        classes=labelled.classes,
        negative=labelled.negative,
        rows=len(actual),
        positives=int(actual.sum()),
        unlabelled=labelled.unlabelled,
        left_out=left_out,
        notes=tuple(_notes(left_out, roles, labelled.unlabelled, verdict)),
    )


def _spelt_as_in(table: pd.DataFrame, roles: Roles) -> Roles:
    """Respell the settings, not the table, so that the model's SQL fits the user's own table."""

    def spelt(name: str, role: str) -> str:
        matched = match_columns(table.head(0), [name]).columns
        require_columns([name], matched, role)
        return str(table.columns[list(matched).index(name)])

    target = spelt(roles.target, "the target")
    in_costs = {name: spelt(name, "the costs") for name in roles.costs.build().columns}
    if target in in_costs.values():
        raise InputError(f"The costs read the target {target!r}, which is unknown when scoring.")
    return Roles(
        target=target,
        positive=roles.positive,
        costs=roles.costs.rewritten(lambda cost: _respelt(cost, in_costs)),
        ignore=tuple(spelt(name, "the columns to ignore") for name in roles.ignore),
        allow=tuple(spelt(name, "the columns to allow") for name in roles.allow),
        rising=tuple(spelt(name, "the rising columns") for name in roles.rising),
        falling=tuple(spelt(name, "the falling columns") for name in roles.falling),
    )


def _respelt(cost: float | str, spellings: dict[str, str]) -> float | str:
    if not isinstance(cost, str) or not spellings:
        return cost
    names = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)({names})(?!\w)", lambda found: spellings[found[0]], cost)


def _left_out(
    features: pd.DataFrame, roles: Roles, private: list[str], given: Contract | None
) -> LeftOut:
    """A column that a given contract does not know is unchecked, so it stays out as well."""
    left_out: LeftOut = {}
    for name in features.columns:
        if name in private and name not in roles.ignore:
            left_out[name] = "private"
        elif name in roles.ignore or (given and name not in given.columns):
            left_out[name] = "ignored"
    return left_out


def _refuse_idle_directions(features: pd.DataFrame, roles: Roles, left_out: LeftOut) -> None:
    for name in (*roles.rising, *roles.falling):
        if name == roles.target:
            why = "it is the target"
        elif name in left_out:
            why = f"it is left out as {left_out[name]}"
        elif (kind := kind_of(features[name])) in ("text", "time"):
            why = f"it is a {kind} column"
        else:
            continue
        raise InputError(f"Risk cannot be made to rise or fall with {name!r}: {why}.")


def _labelled(table: pd.DataFrame, roles: Roles, given: Contract | None) -> Labelled:
    if given is None:
        return labelled_rows(table, roles.target, roles.positive)
    if given.target != roles.target:
        raise InputError(f"The contract is for the target {given.target!r}, not {roles.target!r}.")
    labelled = labelled_rows(table, roles.target, str(given.positive), given.classes)
    if roles.positive is not None:
        asked = labelled_rows(table[[roles.target]], roles.target, roles.positive).positive
        if meaning(asked) != meaning(labelled.positive):
            raise InputError(f"The contract's positive class is {given.positive!r}, not {asked!r}.")
    return labelled


def _vet_costs(costs: Costs, labelled: Labelled) -> str | None:
    """Refuse costs that are missing or leak, and say so if they make one decision always win."""
    costs = costs.for_classes(labelled.classes, labelled.positive)
    is_binary = labelled.negative is not None
    for cost in costs.stated:
        evaluate(cost, labelled.features)
    for label in [labelled.positive] if is_binary else labelled.classes:
        refuse_leaking_costs(costs, labelled.features, (labelled.labels == label).to_numpy())
    return costs.per_row(labelled.features).verdict() if is_binary else None


def _notes(left_out: LeftOut, roles: Roles, unlabelled: int, verdict: str | None) -> Iterator[str]:
    private = [repr(name) for name, why in left_out.items() if why == "private"]
    unknown = [repr(n) for n, why in left_out.items() if why == "ignored" and n not in roles.ignore]
    if private:
        yield f"Left out as private, unless allowed by name: {', '.join(private)}."
    if unknown:
        yield f"Left out because the contract does not name them: {', '.join(unknown)}."
    if unlabelled:
        yield f"Rows left out because they have no label yet: {unlabelled:,}."
    if verdict:
        yield verdict
