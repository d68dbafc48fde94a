"""Infer terms from a table: loose enough for an ordinary next day, and tight for a broken one."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from csdt.data_contracts.contract import Expectation, Terms, blanks_as_missing, contract_kind
from csdt.data_contracts.tallies import FILLED, MEDIAN, ROWS, VARIED
from csdt_lib.tables.columns import Floats, level_names, numbers
from csdt_lib.tables.levels import FEW_LEVELS
from csdt_lib.tables.privacy import private_columns
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.values.inference import is_code

# A column emptier than this may halve on a quiet day, so it only has to hold something.
WELL_FILLED = 0.2
# How far the median of an amount may move beyond the quartiles. A change to cents is 100.
AMOUNT_DRIFT = 10
# More values than a year has days: such a column is not constant on any ordinary day.
MANY_VALUES = 400
SAMPLE_ROWS = 100_000


def infer_terms(
    table: pd.DataFrame, amounts: Collection[str] = (), spelt: Mapping[str, Spelling] | None = None
) -> Terms:
    """Terms for every column. The costs read the `amounts`; `spelt` is how a file wrote them."""
    expectations = [Expectation(type=ROWS, kwargs={"min_value": 1}, description="has rows")]
    columns = {}
    for name, column in blanks_as_missing(table, table.columns).items():
        columns[str(name)] = _spelling(column, (spelt or {}).get(str(name)))
        expectations.append(_filled(column))
        if columns[str(name)].kind == "number":
            expectations.extend(_on_numbers(column, is_amount=name in amounts))
    return Terms(columns=columns, expectations=tuple(expectations))


def _spelling(column: pd.Series, spelt: Spelling | None) -> Spelling:
    kind = contract_kind(column)
    spelt = spelt if spelt and spelt.kind == kind else Spelling(kind=kind)
    levels = level_names(column)[1] if kind == "text" and not is_code(str(column.name)) else []
    is_listed = len(levels) <= FEW_LEVELS and not private_columns(column.to_frame())
    return spelt.model_copy(update={"levels": tuple(levels) if is_listed else ()})


def _filled(column: pd.Series) -> Expectation:
    share = column.count() / max(len(column), 1)
    least = round(float(share) / 2, 2) if share >= WELL_FILLED else 0
    return Expectation(
        type=FILLED,
        kwargs={"column": column.name, "min_value": least, "strict_min": True},
        description=f"is filled in more than {least:.0%} of rows" if least else "has some values",
    )


def _on_numbers(column: pd.Series, is_amount: bool) -> Iterator[Expectation]:
    values = numbers(column.iloc[:: len(column) // SAMPLE_ROWS + 1]).astype(np.float64)
    values = values[np.isfinite(values)]
    counts = np.unique(values, return_counts=True)[1]
    is_measure = len(counts) > MANY_VALUES and 2 * counts.max() < len(values)
    if is_measure:  # a failed join leaves one filler
        kwargs = {"column": column.name, "min_value": 2}
        yield Expectation(type=VARIED, kwargs=kwargs, description="is not the same on every row")
    # Whole numbers may be counters, which grow without end.
    if len(values) and (is_amount or (is_measure and (values % 1).any())):
        yield from _same_unit(str(column.name), values)


def _same_unit(name: str, values: Floats) -> Iterator[Expectation]:
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    if lower < 0 or median == 0:
        return
    least, most = (float(f"{x:.1g}") for x in (lower / AMOUNT_DRIFT, upper * AMOUNT_DRIFT))
    yield Expectation(
        type=MEDIAN,
        kwargs={"column": name, "min_value": least, "max_value": most},
        description=f"has a median between {least:,.12g} and {most:,.12g}",
    )
