"""Admit a table to training: settle its names, its columns, its contract and its classes."""

from collections.abc import Iterator, Mapping

import pandas as pd
from pydantic import BaseModel

from csdt.data_contracts.checking import check, has_rows, require_passed
from csdt.data_contracts.contract import Contract, Terms
from csdt.data_contracts.inferring import infer_terms
from csdt.data_contracts.roles import Roles
from csdt_lib.costs.costs import Costs
from csdt_lib.costs.expression import evaluate
from csdt_lib.costs.leaks import refuse_leaking_costs
from csdt_lib.errors import InputError
from csdt_lib.run_record import Check, LeftOut
from csdt_lib.settings import TrainSettings
from csdt_lib.tables.columns import is_text, kind_of, numbers
from csdt_lib.tables.labels import Label, Labelled, labelled_rows, meaning
from csdt_lib.tables.limits import MAX_LEVELS
from csdt_lib.tables.names import match_columns
from csdt_lib.tables.spellings import Spelling

Spelt = Mapping[str, Spelling] | None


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


def admit(
    table: pd.DataFrame, roles: Roles, given: Contract | None = None, spelt: Spelt = None
) -> Admission:
    """Check `table` against the given contract or an inferred one; raise if it cannot be used.

    An inferred contract remembers how the table's file `spelt` its columns.
    """
    table = match_columns(table, [given.target]) if given else table
    roles = roles.spelt_as_in(table)
    require_passed([has_rows(len(table))])
    costs = roles.costs.build()
    labelled = _labelled(table[[roles.target, *costs.columns]], roles, given)
    left_out = roles.left_out(table.drop(columns=roles.target), given)
    _refuse_countless_levels(table.drop(columns=[roles.target, *left_out]))
    terms = given or _inferred(table, roles, left_out, spelt)
    checks = check(table, terms, waived=[name for name in left_out if name not in costs.columns])
    require_passed(checks)

    notes = [*_on_columns(left_out, roles), *_on_rows(labelled, costs), *_vetted(costs, labelled)]
    return Admission(
        roles=roles,
        contract=given or _contract(terms, roles, labelled),
        checks=tuple(checks),
        classes=labelled.classes,
        negative=labelled.negative,
        rows=len(labelled.labels),
        positives=int((labelled.labels == labelled.positive).sum()),
        unlabelled=labelled.unlabelled,
        left_out=left_out,
        notes=tuple(notes),
    )


def draft_contract(table: pd.DataFrame, roles: Roles, spelt: Spelt) -> tuple[Contract, LeftOut]:
    """The contract that `admit` would infer, unchecked, and the columns that it would leave out."""
    roles = roles.spelt_as_in(table)
    left_out = roles.left_out(table.drop(columns=roles.target), None)
    terms = _inferred(table, roles, left_out, spelt)
    return _contract(terms, roles, _labelled(table[[roles.target]], roles, None)), left_out


def _inferred(table: pd.DataFrame, roles: Roles, left_out: LeftOut, spelt: Spelt) -> Terms:
    """Times are not learnt from, but later files are read by how this one spelt them."""
    amounts = roles.costs.build().columns
    unread = [name for name in left_out if name not in amounts and kind_of(table[name]) != "time"]
    return infer_terms(table.drop(columns=[roles.target, *unread]), amounts, spelt)


def _contract(terms: Terms, roles: Roles, labelled: Labelled) -> Contract:
    return Contract(
        format_version=1,
        target=roles.target,
        classes=labelled.classes,
        positive=labelled.positive,
        **dict(terms),
    )


def _refuse_countless_levels(features: pd.DataFrame) -> None:
    for name, column in features.items() if len(features) > MAX_LEVELS else ():
        if is_text(column) and (levels := column.nunique()) > MAX_LEVELS:
            raise InputError(
                f"Column {name!r} has {levels:,} levels; the limit is {MAX_LEVELS:,}. "
                "Leave it out with --ignore."
            )


def _labelled(table: pd.DataFrame, roles: Roles, given: Contract | None) -> Labelled:
    if given is None:
        return labelled_rows(table, roles.target, roles.positive)
    if given.target != roles.target:
        raise InputError(f"The contract is for the target {given.target!r}, not {roles.target!r}.")
    if roles.positive is not None and meaning(roles.positive) != meaning(given.positive):
        raise InputError(
            f"The contract's positive class is {given.positive!r}, not {roles.positive}."
        )
    return labelled_rows(table, roles.target, str(given.positive), given.classes)


def _vetted(costs: Costs, labelled: Labelled) -> Iterator[str]:
    """Refuse costs that are missing or leak, and say so if they make one decision always win."""
    is_binary = labelled.negative is not None
    if not is_binary and not costs.cells and costs != Costs():
        raise InputError(
            f"The target has {labelled.in_words}, and the four costs suit two. Leave a label "
            "blank until it is known, or give a [costs.matrix] in a --config file."
        )
    costs = costs.for_classes(labelled.classes, labelled.positive)
    for cost in costs.stated:
        evaluate(cost, labelled.features.set_axis(labelled.rows))
    for label in [labelled.positive] if is_binary else labelled.classes:
        refuse_leaking_costs(costs, labelled.features, (labelled.labels == label).to_numpy())
    if is_binary and (verdict := costs.per_row(labelled.features).verdict()):
        yield verdict


def _on_columns(left_out: LeftOut, roles: Roles) -> Iterator[str]:
    private = [repr(name) for name, why in left_out.items() if why == "private"]
    unknown = [repr(n) for n, why in left_out.items() if why == "ignored" and n not in roles.ignore]
    markers = [f"{n!r} ({why})" for n, why in left_out.items() if why in ("an id", "a raw time")]
    if private:
        yield f"Left out as private, unless allowed by name: {', '.join(private)}."
    if markers:
        yield f"Left out, as new rows will not share their values: {', '.join(markers)}."
    if unknown:
        yield f"Left out because the contract does not name them: {', '.join(unknown)}."


def _on_rows(labelled: Labelled, costs: Costs) -> Iterator[str]:
    if labelled.unlabelled:
        yield f"Rows left out because they have no label yet: {labelled.unlabelled:,}."
    for name in costs.columns:
        if refunds := int((numbers(labelled.features[name]) < 0).sum()):
            yield f"Rows with a negative {name!r}, such as refunds, kept as they are: {refunds:,}."
