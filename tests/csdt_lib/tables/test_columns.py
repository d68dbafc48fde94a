from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from csdt_lib.errors import InputError
from csdt_lib.tables.columns import as_table, feature_names, kind_of, level_names, numbers


def arrow(values):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values)), name="cells")


def spelled(column):
    codes, levels = level_names(column)
    return [levels[code] if code >= 0 else None for code in codes]


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (pd.Series([1, 0, np.nan]), "number"),
        (pd.Series([1, 0, None], dtype="Int8"), "number"),
        (pd.Series([1, 0.0, pd.NA], dtype=object), "number"),
        (pd.Series([Decimal(1), Decimal(0), None]), "number"),
        (pd.Series([1, 0, np.nan], dtype="Sparse[float]"), "number"),
        (arrow([1, 0, None]), "number"),
        (pd.Series([True, False, None]), "flag"),
        (pd.Series([True, False, None], dtype="boolean"), "flag"),
        (arrow([True, False, None]), "flag"),
        (pd.Series(["1", " 0.0", " "]), "text"),
        (pd.Series([1, 0, None], dtype="category"), "text"),
        (pd.Series([True, False, None], dtype="category"), "flag"),
        (pd.Series(pd.Categorical(["1", "0", None], ["0", "1", "unused"])), "text"),
    ],
)
def test_every_way_to_hold_one_zero_and_missing(column, kind):
    assert kind_of(column) == kind
    assert_array_equal(numbers(column), [1, 0, np.nan])


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint8", "bool"])
def test_numbers_are_read_in_place(dtype):
    column = pd.Series(np.ones(3, dtype))
    assert np.shares_memory(numbers(column), column.to_numpy())


@pytest.mark.parametrize(
    ("values", "cause"), [(["1", "n/a"], "'n/a'"), ([date(2020, 1, 1)], "dates or times")]
)
def test_what_is_no_number_is_refused(values, cause):
    with pytest.raises(InputError, match=f"'amount' must hold numbers, but holds {cause}"):
        numbers(pd.Series(values, name="amount"))


@pytest.mark.parametrize("dtype", [object, "string", "category", pd.ArrowDtype(pa.string())])
def test_blank_is_missing_and_padding_is_no_new_level(dtype):
    column = pd.Series(["b", "", " a ", None, "  ", "a", "B"], dtype=dtype)
    codes, levels = level_names(column)
    assert levels == ["B", "a", "b"]
    assert codes.tolist() == [2, -1, 1, -1, -1, 1, 0]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array(["7", None, "2.5"], pa.string_view()))),
        pd.Series(
            pd.arrays.ArrowExtensionArray(pa.array(["7", None, "2.5"]).dictionary_encode("encode"))
        ),
        pd.Series([7, None, 2.5]),
        pd.Series(["7", None, "2.5"]),
        pd.Series([np.float32(7), "", 2.5], dtype=object),
        arrow([7, float("nan"), 2.5]),
    ],
)
def test_a_code_has_one_spelling_whatever_its_type(column):
    assert spelled(column) == ["7", None, "2.5"]


def test_a_boolean_has_one_spelling_whatever_its_type():
    assert spelled(pd.Series([np.True_, False, "maybe"])) == ["true", "false", "maybe"]


@pytest.mark.parametrize("column", [pd.Series([[1], [2]], name="cells"), arrow([[1], [2]])])
def test_nested_values_are_refused(column):
    with pytest.raises(InputError, match="'cells' holds lists"):
        level_names(column)


def test_every_table_gets_text_names():
    assert list(as_table(np.zeros((1, 2)))) == ["x0", "x1"]
    assert list(as_table(pd.DataFrame({0: [1], "a": [2]}))) == ["0", "a"]
    assert as_table(pa.table({"a": [1, 2]}))["a"].tolist() == [1, 2]
    with pytest.raises(InputError, match="2 columns named '1'"):
        as_table(pd.DataFrame({1: [1], "1": [2]}))


def test_times_and_ignored_columns_are_no_features():
    table = pd.DataFrame({"card": [1], "at": pd.to_datetime(["2020-01-01"]), "amount": [2.0]})
    assert feature_names(table, None) == ["card", "amount"]
    assert feature_names(table, "card") == feature_names(table, ["card"]) == ["amount"]
    with pytest.raises(InputError, match="Did you mean 'card'"):
        feature_names(table, ["Card"])
