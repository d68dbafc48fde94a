"""Give payments the labels that were known on a date, and turn them into events."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.sources.features import LABELLED, REPORTED, TIME
from csdt_lib.sources.files import naming
from csdt_lib.sources.plan import Plan
from csdt_lib.tables.columns import Flags, Integers, is_text, level_names
from csdt_lib.tables.labels import Label, is_class
from csdt_lib.tables.names import column_of, name_in
from csdt_lib.tables.reading import read_table
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.times import local_times

_ID, _IS_FRAUD = "id", "is_fraud"


@dataclass(frozen=True)
class Chargebacks:
    """By payment id: when it was first called a fraud, and whether the last word is that it is."""

    reported: pd.Series
    stands: Flags

    @classmethod
    def read(cls, files: list[Path], plan: Plan, ids: Spelling, before: datetime) -> Self:
        reports = pd.concat([_reports(file, plan, ids) for file in files], ignore_index=True)
        known = reports[reports[TIME] < before].sort_values(TIME, kind="stable")
        reported = known[known[_IS_FRAUD]].groupby(_ID)[TIME].first()
        return cls(reported, known.groupby(_ID)[_IS_FRAUD].last()[reported.index].to_numpy(bool))

    def find(self, table: pd.DataFrame, plan: Plan) -> Integers:
        """Each payment's place in this table, or -1."""
        return self.reported.index.get_indexer(pd.Index(_ids(table, plan)))


def labels_of(table: pd.DataFrame, plan: Plan, chargebacks: Chargebacks | None) -> pd.Series:
    """A payment without a chargeback is good. One that was blocked never showed what it was."""
    if chargebacks:
        is_fraud = np.append(chargebacks.stands, False)[chargebacks.find(table, plan)]
        labels = pd.Series(is_fraud.astype(np.int8), table.index)
    else:
        labels = column_of(table, plan.target, "the target")
    if plan.blocked and name_in(table, plan.blocked) in table:
        is_blocked = _yes_or_no(column_of(table, plan.blocked, "--blocked"), blank=False)
        return labels.convert_dtypes().mask(is_blocked) if is_blocked.any() else labels
    return labels


def with_labels(table: pd.DataFrame, plan: Plan, chargebacks: Chargebacks | None) -> pd.DataFrame:
    labels = labels_of(table, plan, chargebacks).rename(target := name_in(table, plan.target))
    return pd.concat([table.drop(columns=target, errors="ignore"), labels], axis=1)


def events_of(
    table: pd.DataFrame, plan: Plan, chargebacks: Chargebacks | None, positive: Label
) -> pd.DataFrame:
    """What `history_features` needs of these rows. They need not have labels yet."""
    events = pd.DataFrame(
        {name: column_of(table, name, "[features]") for name in plan.features.columns},
        index=table.index,
    )
    events[TIME] = local_times(column_of(table, str(plan.time), "--time"), plan.timezone)
    events[LABELLED], events[REPORTED] = False, events[TIME].where(np.zeros(len(table), bool))
    if plan.features.fraud_rates and (chargebacks or name_in(table, plan.target) in table):
        is_fraud = is_class(labels_of(table, plan, chargebacks), positive)
        events[LABELLED] = is_fraud.notna()
        if chargebacks:
            times = chargebacks.reported.array.take(chargebacks.find(table, plan), allow_fill=True)
            events[REPORTED] = pd.Series(times, table.index).where(is_fraud.notna())
        else:
            events[REPORTED] = events[TIME].where(is_fraud.fillna(False))
    return events


def _reports(file: Path, plan: Plan, ids: Spelling) -> pd.DataFrame:
    """Each line is a fraud, unless a column named as the target says that it is not."""
    table = read_table(
        file, {str(plan.label_id): ids}, hints=plan.hints.model_copy(update={"kinds": {}})
    )
    with naming(file):
        has_verdicts = name_in(table, plan.target) in table
        times = local_times(column_of(table, str(plan.label_time), "--label-time"), plan.timezone)
        verdicts = (
            _yes_or_no(column_of(table, plan.target, ""), blank=True) if has_verdicts else True
        )
        return pd.DataFrame({_ID: _ids(table, plan), TIME: times, _IS_FRAUD: verdicts})


def _ids(table: pd.DataFrame, plan: Plan) -> pd.Series:
    ids = column_of(table, str(plan.label_id), "--label-id")
    if not is_text(ids):
        return ids
    codes, levels = level_names(ids)
    return pd.Series(np.array([*levels, None])[codes], ids.index, dtype=object)


def _yes_or_no(column: pd.Series, blank: bool) -> Flags:
    yes, no = (is_class(column, answer) for answer in (True, False))
    if (~yes & ~no).any():
        raise InputError(f"Column {column.name!r} must hold true or false, yes or no, or 1 or 0.")
    return np.asarray(yes.to_numpy(bool, na_value=blank))
