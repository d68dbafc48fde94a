"""Find the columns that identify a person, a card or a row."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from csdt_lib.tables.spellings import FALSE, MISSING, TRUE, folded

_PARTY = (
    "card|cc|customer|cust|client|account|acct|acc|user|member|holder|payer|payee|beneficiary"
    "|sender|recipient|receiver|buyer|borrower|applicant|claimant|person|subscriber"
)
_KEY = "id|uuid|guid|key|ref|reference|number|num|nbr|no|nr|code|token|hash"
_RECORD = "transaction|trans|txn|tx|payment|order|claim|policy|invoice|loan|application|case|row"
_QUALIFIER = "hash|hashed|masked|orig|dest|from|to"

# Each pattern must end the name: what follows an id ("customer id nb tx") makes it a feature.
_PRIVATE_NAME = re.compile(
    rf"^((credit|debit|bank) ?)?({_PARTY}|name|first|last)( ({_QUALIFIER}))?$"
    rf"|\b((credit|debit|card|account|policy)?({_PARTY}) ?({_KEY}|name)"
    r"|(first|last|full|middle|given|family|sur) ?name|name on card|card ?holder|card last ?4"
    r"|e ?mail( ?addr(ess)?| id)?|(phone|mobile) ?(number|num|no)|pan|iban|ssn)"
    rf"( ({_QUALIFIER}|[0-9]))?$"
)
_ID_NAME = re.compile(rf"\b(id|uuid|guid|({_RECORD}) ?({_KEY})|(merchant|terminal|device)id)$")
_ABOUT = re.compile(r"^(is|has|n|nb|num|number of|count|days|age)\b|\b(per|same|since)\b")

_EMAIL = re.compile(r"[^\s@]@[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}")
_CARD = re.compile(r"[2-6][0-9]{12,18}")
_MASKED_CARD = re.compile(r"[0-9]{0,8}[*xX•#]{4,15}[0-9]{4}")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_SMALLEST_CARD = 10**12
_SAMPLE_ROWS = 1000


def private_columns(table: pd.DataFrame, allow: Iterable[str] = ()) -> list[str]:
    """Columns of card numbers, customer or account ids, names and e-mail addresses.

    >>> private_columns(pd.DataFrame(columns=["card_id", "card_age_days", "CustomerName"]))
    ['card_id', 'CustomerName']
    """
    allowed = {folded(name) for name in allow}
    return [
        name
        for name in table.columns
        if folded(name) not in allowed
        and (_is_private_name(name) or _holds_private_values(table[name]))
        and not _is_flag(table[name])
    ]


def id_columns(table: pd.DataFrame, allow: Iterable[str] = ()) -> list[str]:
    """Columns whose names say that they identify something, but for the private ones."""
    named = [name for name in table.columns if is_id_name(name)]
    private = private_columns(table[named], allow)
    return [name for name in named if name not in private]


def is_id_name(name: str) -> bool:
    """Whether a column of this name holds labels for rows or parties, not quantities."""
    return _is_private_name(name) or _is_named(_ID_NAME, name)


def _is_private_name(name: str) -> bool:
    return _is_named(_PRIVATE_NAME, name)


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    """Match on the name's words, so that CustomerID, customer_id and Customer-Id are alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(name)).replace(
        "#", " no"
    )
    words = " ".join(re.findall(r"[^\W_]+", spaced)).casefold()
    return bool(pattern.search(words)) and not _ABOUT.search(words)


def _is_flag(column: pd.Series) -> bool:
    """A yes-or-no column identifies nobody, whatever its name."""
    values = pd.Series(column.unique()).dropna()[: len(TRUE | FALSE)].tolist()
    return (
        len(values) > 0 and {folded(value).removesuffix(".0") for value in values} <= TRUE | FALSE
    )


def _holds_private_values(column: pd.Series) -> bool:
    if column.dtype.kind in "bmM":
        return False
    if column.dtype.kind in "iuf":
        return bool((column >= _SMALLEST_CARD).any()) and _holds_account_numbers(column)
    return _holds_an_email(_levels_or_cells(column)) or _holds_account_numbers(column)


def _levels_or_cells(column: pd.Series) -> pd.Series:
    return pd.Series(column.unique()) if column.dtype == "category" else column


def _holds_an_email(column: pd.Series) -> bool:
    text = column.astype(str)
    return any(map(_EMAIL.search, text[text.str.contains("@", regex=False, na=False)]))


def _holds_account_numbers(column: pd.Series) -> bool:
    """One long number in ten passes a card's checksum by chance, so most must pass."""
    cells = _sampled_cells(column)
    return sum(map(_is_account_number, cells)) > len(cells) / 2


def _sampled_cells(column: pd.Series) -> set[str]:
    """Distinct cells from all along the column, as text."""
    present = np.flatnonzero(column.notna())
    sample = column.iloc[present[:: len(present) // _SAMPLE_ROWS + 1]]
    cells = (f"{cell:.0f}" if isinstance(cell, float) else str(cell) for cell in sample)
    return {cell for cell in cells if folded(cell) not in MISSING}


def _is_account_number(cell: str) -> bool:
    compact = cell.replace(" ", "").replace("-", "")
    if _CARD.fullmatch(compact):
        return _passes_luhn_check(compact)
    if _IBAN.fullmatch(compact):
        return int("".join(str(int(sign, 36)) for sign in compact[4:] + compact[:4])) % 97 == 1
    return bool(_MASKED_CARD.fullmatch(compact))


def _passes_luhn_check(digits: str) -> bool:
    kept = sum(map(int, digits[::-2]))
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (kept + doubled) % 10 == 0
