"""Infer terms from a table: loose enough for an ordinary next day, and quoting no cell."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from csdt.data_contracts.contract import Terms, contract_kind

# A column emptier than this may halve on a quiet day, so it only has to hold something.
WELL_FILLED = 0.2
# How far the median of an amount may move beyond the quartiles. A change to cents is 100.
AMOUNT_DRIFT = 10


def infer_terms(table: pd.DataFrame, amounts: Collection[str] = ()) -> Terms:
    """Terms for every column of `table`; `amounts` are the columns that the costs read."""
    expectations = [_expect("table_row_count_to_be_between", "has rows", min_value=1)]
    for name, column in table.items():
        expectations.append(_filled(column))
        if name in amounts and contract_kind(column) == "number":
            expectations.extend(_same_unit(column))
    return Terms(
        columns={str(name): contract_kind(column) for name, column in table.items()},
        expectations=tuple(expectations),
    )


def _filled(column: pd.Series) -> dict[str, Any]:
    share = column.count() / max(len(column), 1)
    least = round(float(share) / 2, 2) if share >= WELL_FILLED else 0
    return _expect(
        "column_proportion_of_non_null_values_to_be_between",
        f"is filled in more than {least:.0%} of rows" if least else "has some values",
        column=column.name,
        min_value=least,
        strict_min=True,
    )


def _same_unit(column: pd.Series) -> Iterator[dict[str, Any]]:
    lower, upper = column.astype(float).quantile([0.25, 0.75])
    if 0 < lower <= upper < float("inf"):
        least, most = (float(f"{x:.1g}") for x in (lower / AMOUNT_DRIFT, upper * AMOUNT_DRIFT))
        yield _expect(
            "column_median_to_be_between",
            f"has a median between {least:,.12g} and {most:,.12g}",
            column=column.name,
            min_value=least,
            max_value=most,
        )


def _expect(what: str, description: str, **kwargs: object) -> dict[str, Any]:
    return {"type": f"expect_{what}", "kwargs": kwargs, "description": description}
