"""Read dates and times as people write them, and never guess which field is the month."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.cells import Cells, as_mask

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:[12]\d{3}|9999)"
_YEAR_LAST = rf"\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
_DAY = (
    rf"(?:{_YEAR}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST}|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:{_ORDINAL}[- ]?{_MONTH}[- ]?|{_MONTH} {_ORDINAL},? )(?:{_YEAR}|\d\d))"
)
_TIME = r"(?:t|,? +)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_ZONE = r" ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)"

DATE = rf"{_DAY}(?:{_TIME}.{{0,30}})?"


def parse_dates(cells: Cells) -> pa.ChunkedArray:
    """The cells, all of which match DATE, as times. Those with a time zone are put in UTC."""
    zoned = cells.matching(_DAY + _TIME + _ZONE)
    local = cells.matching(rf"{_DAY}(?:{_TIME})?")
    if (unknown := cells.filled & ~zoned & ~local).any():
        raise cells.refusal(
            f"has a time zone that is not UTC or an offset like +02:00: {cells.quote(unknown)}."
        )
    if zoned.any() and local.any():
        raise cells.refusal(
            f"mixes times that have a zone ({cells.quote(zoned)}) with times that have none "
            f"({cells.quote(local)})."
        )
    text = _year_first(cells)
    parsed = pd.to_datetime(text.to_pandas(), format="mixed", errors="coerce", utc=True)
    # The parser would swap the fields of 2026-13-04 to make it a date.
    no_such_month = replace(cells, text=text).matching(r"\d{4}[-/.](?:1[3-9]|[2-9]\d).*")
    if (impossible := cells.filled & (parsed.isna().to_numpy() | no_such_month)).any():
        raise cells.refusal(f"has a date that does not exist: {cells.quote(impossible)}.")
    unit = pa.timestamp("us", "UTC" if zoned.any() else None)
    return pa.chunked_array([pa.array(parsed)]).cast(unit, safe=False)


def _year_first(cells: Cells) -> pa.ChunkedArray:
    fields = r"^(\d\d?)[-/.](\d\d?)[-/.]"
    if not cells.matching(fields + ".*").any():
        return cells.text
    order = r"\2-\1" if _is_day_first(cells) else r"\1-\2"
    text = cells.text
    # Two-digit years run from 1969 to 2068, as in POSIX.
    for century, year in (("", r"\d{4}"), ("19", r"69|[7-9]\d"), ("20", r"\d\d")):
        text = pc.replace_substring_regex(text, f"{fields}({year})", rf"{century}\3-{order}")
    return text


def _is_day_first(cells: Cells) -> bool:
    fields = pc.extract_regex(cells.text, r"^(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.]")
    first, second = (
        np.asarray(pc.struct_field(fields, name).cast(pa.int8()).fill_null(0)) for name in "ab"
    )
    day_first, month_first = first > 12, second > 12
    if day_first.any() and month_first.any():
        raise cells.refusal(
            f"mixes dates with the day first ({cells.quote(day_first)}) and with the month first "
            f"({cells.quote(month_first)}). Write them as 2026-04-03."
        )
    if day_first.any() or month_first.any():
        return bool(day_first.any())
    dotted = as_mask(pc.equal(pc.struct_field(fields, "mark"), "."))  # always day first
    if (unclear := (first != second) & ~dotted).any():
        raise cells.refusal(
            f"is ambiguous: {cells.quote(unclear)} could have the day or the month first. "
            "Write its dates as 2026-04-03."
        )
    return True
