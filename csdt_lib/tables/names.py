"""Match the names that are wanted to the names that a file has."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from csdt_lib.errors import InputError, require_columns
from csdt_lib.tables.limits import require_few_columns
from csdt_lib.tables.spellings import folded

_JOINT = re.compile(r"(?<!\d)[ _-]+|[ _-]+(?!\d)")  # x1_1 is not x11


def match_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Rename the columns that differ from a wanted name only as "Card Type" and card_type do."""
    renames = matching_names(table.columns, names)
    return table.rename(columns=renames) if renames else table


def matching_names(present: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """The wanted name of each present one that is spelt another way."""
    present, wanted = dict.fromkeys(present), dict.fromkeys(wanted)
    absent = [name for name in wanted if name not in present]
    spare: dict[str, list[str]] = {}
    for name in present if absent else ():
        if name not in wanted:
            spare.setdefault(name_key(name), []).append(name)
    renames = {}
    for name in absent:
        alike = spare.get(name_key(name), [])
        alike = [other for other in alike if folded(other) == folded(name)] or alike
        if len(alike) > 1:
            raise InputError(f"Both {alike[0]!r} and {alike[1]!r} could be the column {name!r}.")
        renames.update(dict.fromkeys(alike, name))
    return renames


def name_in(table: Iterable[Any], name: str) -> str:
    """A setting's column as the table spells it, if it has one."""
    return next(iter(matching_names(table, [name])), name)


def column_of(table: pd.DataFrame, name: str, role: str) -> pd.Series:
    require_columns([name := name_in(table, name)], table.columns, role)
    return table[name]


def name_key(name: str) -> str:
    return _JOINT.sub("", folded(name))


def require_good_names(names: list[str]) -> None:
    require_few_columns(len(names))
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}. Give each its own name.")
