"""The expectations that csdt infers, counted up batch by batch without Great Expectations."""

import math
from numbers import Real

import numpy as np
import pandas as pd

from csdt.data_contracts.contract import Expectation
from csdt_lib.tables.columns import numbers

ROWS = "expect_table_row_count_to_be_between"
FILLED = "expect_column_proportion_of_non_null_values_to_be_between"
MEDIAN = "expect_column_median_to_be_between"
VARIED = "expect_column_unique_value_count_to_be_between"

# A handful of rows may well be all blank, all dear or all alike.
ENOUGH_ROWS = 50
# Counting all the values of a long column takes seconds, and so many rows nearly always suffice.
FIRST_ROWS = 1_000

_BOUNDS = {
    ROWS: {"min_value"},
    FILLED: {"min_value", "strict_min"},
    MEDIAN: {"min_value", "max_value"},
    VARIED: {"min_value"},
}


def has_inferred_form(expectation: Expectation) -> bool:
    """Whether csdt could have written it, though its bounds may have been edited since."""
    bounds = {key: value for key, value in expectation.kwargs.items() if key != "column"}
    return (
        bounds.keys() == _BOUNDS.get(expectation.type)
        and all(isinstance(value, Real) for value in bounds.values())
        and (expectation.column is None) == (expectation.type == ROWS)
    )


class Tally:
    """What must be kept of one column to tell, in the end, whether it met one expectation."""

    def __init__(self, expectation: Expectation) -> None:
        self.expectation = expectation
        self._least = expectation.kwargs["min_value"]
        self._rows = self._filled = self._below = self._above = 0
        self._values: set[object] = set()

    def add(self, column: pd.Series) -> None:
        self._rows += len(column)
        self._filled += column.count()
        if self.expectation.type == MEDIAN:
            values = numbers(column)
            self._below += int(np.count_nonzero(values < self._least))
            self._above += int(np.count_nonzero(values > self.expectation.kwargs["max_value"]))
        elif self.expectation.type == VARIED and len(self._values) < self._least:
            needed = math.ceil(self._least)
            first = column.head(FIRST_ROWS).dropna().unique()
            self._values.update(
                (first if len(first) >= needed else column.dropna().unique())[:needed]
            )

    @property
    def passed(self) -> bool:
        if self.expectation.type == FILLED:
            # A column that is seldom filled may be empty in any one file.
            is_telling = self._least > 0 and self._rows >= ENOUGH_ROWS
            return not is_telling or self._is_enough(self._filled / self._rows)
        if self._filled < ENOUGH_ROWS:
            return True
        if self.expectation.type == MEDIAN:
            return 2 * max(self._below, self._above) <= self._filled
        return self._is_enough(len(self._values))

    def _is_enough(self, figure: float) -> bool:
        is_strict = self.expectation.kwargs.get("strict_min")
        return bool(figure > self._least if is_strict else figure >= self._least)
