"""A first contract for a table, with guesses where the user has said nothing."""

import re
from typing import NamedTuple

import pandas as pd

from csdt.data_contracts.admission import draft_contract
from csdt.data_contracts.contract import Contract
from csdt.data_contracts.roles import Roles
from csdt_lib.errors import InputError
from csdt_lib.run_record import LeftOut
from csdt_lib.settings.costs import CostSettings
from csdt_lib.settings.intake import InitSettings
from csdt_lib.tables.columns import kind_of
from csdt_lib.tables.reading import read_described

_LABEL_NAME = re.compile(r"(?i)fraud|label|target|class$|churn|default$|outcome")
_AMOUNT_NAME = re.compile(r"(?i)(tx|txn|transaction|payment|claim)?[ _]?(amount|amt)")
_FEW_CLASSES = 20
_REVIEW_COST = 5


class Draft(NamedTuple):
    contract: Contract
    left_out: LeftOut
    costs: CostSettings
    rows: int
    columns: int


def draft_for(settings: InitSettings) -> Draft:
    table, spelt = read_described(settings.data, hints=settings.hints)
    target, costs = settings.target or _likely_target(table), settings.costs
    if costs == CostSettings() and (amount := _likely_amount(table, target)):
        costs = CostSettings(fn=amount, fp=_REVIEW_COST, tp=_REVIEW_COST)
    ignore = (*settings.ignore, *table.columns[table.count() == 0])
    roles = Roles(target=target, positive=settings.positive, ignore=ignore, costs=costs)
    return Draft(*draft_contract(table, roles, spelt), costs, *table.shape)


def _likely_target(table: pd.DataFrame) -> str:
    """The one column that is named as labels are, or else the last."""
    few = [name for name in table.columns if 2 <= table[name].nunique() <= _FEW_CLASSES]
    named = [name for name in few if _LABEL_NAME.search(name)]
    likely = named or [name for name in table.columns[-1:] if name in few]
    if len(likely) != 1:
        raise InputError("Cannot tell which column holds the labels. Name it with --target.")
    return str(likely[0])


def _likely_amount(table: pd.DataFrame, target: str) -> str | None:
    if target not in table.columns or table[target].nunique() != 2:
        return None
    for name, column in table.items():
        if _AMOUNT_NAME.fullmatch(str(name)) and kind_of(column) == "number":
            return str(name)
    return None
