"""One column at a time: numbers, dates, booleans and text, as people write them."""

import numpy as np
import pandas as pd
import pytest

from csdt_lib.errors import InputError
from csdt_lib.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    """The values of a column of these cells, with None for the missing ones."""

    def read_cells(cells, name="x", separator=",", beside="a"):
        path = tmp_path / "data.csv"
        pd.DataFrame({name: cells, "other": beside}).to_csv(path, sep=separator, index=False)
        return [None if pd.isna(value) else value for value in read_table(path)[name].tolist()]

    return read_cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1 234,5", "1\N{NARROW NO-BREAK SPACE}000"], [1234.5, 1000]),
        (["1'234.50", "12,34,567.5"], [1234.5, 1234567.5]),
        (["$5.50", "-$3", "$-3", "($2.25)", "$ (4)", "7"], [5.5, -3, -3, -2.25, -4, 7]),
        (["5,50 €", "\N{MINUS SIGN}3 €", "4,5-"], [5.5, -3, -4.5]),
        (["EUR 5", "6 EUR"], [5, 6]),
        (["7%", "12.5 %"], [0.07, 0.125]),
        (["+1", " 2 ", "1E-9", "1.5e+3", ".5", "-inf"], [1, 2, 1e-9, 1500, 0.5, -np.inf]),
        (["1,5E-3", "2"], [0.0015, 2]),
        (["07", "12", "00"], [7, 12, 0]),
        (["1", "", " ", "NA", "n/a", "NULL", "None", "?", "-", "#N/A", "nan"], [1] + [None] * 10),
        (["NA", "NA"], [None, None]),
        ([str(2**60 + 1), "NA"], [2**60 + 1, None]),
    ],
)
def test_numbers(read, cells, expected):
    assert read(cells) == expected


@pytest.mark.parametrize("mark", ".,")
def test_floats_are_exact(read, mark):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=2000) * 10.0 ** rng.integers(-20, 20, 2000)).tolist()
    assert read([repr(value).replace(".", mark) for value in values]) == values


def test_another_column_can_settle_the_decimal_mark(read):
    assert read(["1,234", "5"], beside="0.5") == [1234, 5]
    assert read(["1.234", "5"], separator=";", beside="0,5") == [1234, 5]
    assert read(["1.234", "5"], separator=";", beside="0.5") == [1.234, 5]
    with pytest.raises(InputError, match="'x' is ambiguous"):
        read(["1.234", "5"], separator=";")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["01234", "12345"]),
        ("x", ["12345678901234567890123", "1"]),
        ("x", ["0x1F", "0x20"]),
        ("card_id", ["07", "12"]),
        ("card_id", ["12e3", "1e10"]),
        ("card_id", ["1", "2", "3", "A4"]),
        ("post_code", ["1", "2", "3", "A4"]),
        ("x", ["NA", "EU", "None", "null"]),
        ("x", ["1 vehicle", "2 vehicles", "none", "more than 5"]),
        ("x", ["1", "2", "3", "4", "more than 5"]),
        ("x", ["Monday", "0", "Tuesday"]),
        ("x", ["0"] * 50 + ["a", "b", "c"]),
        ("x", ["yes", "no"]),
        ("x", ["Jan", "May"]),
        ("x", [f"E{n}.9" for n in range(20)]),
        ("phone", ["+4930123", "+4930124"]),
        ("x", ["1.2.3", "1.2.10"]),
    ],
)
def test_text_stays_as_written(read, name, cells):
    assert read(cells, name) == cells


def test_a_quantity_under_the_name_of_a_code(read):
    assert read(["12,50", "1.000"], "avg_ticket") == [12.5, 1000]


def test_blank_text_is_missing(read):
    assert read(["a", "", "  ", " b "]) == ["a", None, None, "b"]


def test_booleans(read):
    values = read(["TRUE", "false", "", "1"])
    assert values == [True, False, None, True]
    assert isinstance(values[0], bool)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2026-04-03", "NA"], ["2026-04-03", None]),
        (["2026/4/3 9:05"], ["2026-04-03 09:05"]),
        (["03/04/2026", "13/04/2026"], ["2026-04-03", "2026-04-13"]),
        (["4/3/26 1:05 PM", "4/13/99"], ["2026-04-03 13:05", "1999-04-13"]),
        (["03.04.2026 10:00:01"], ["2026-04-03 10:00:01"]),
        (["3 April 2026", "Apr 3rd, 2026", "03-Apr-26", "03APR2026"], ["2026-04-03"] * 4),
        (["2026-04-03T12:00:00+02:00", "2026-04-03 10:00 UTC"], ["2026-04-03 10:00Z"] * 2),
        (
            ["4/13/26 12:30 AM", "13APR2026:00:30:00", "2026-4-13 0:30:00,0"],
            ["2026-04-13 00:30"] * 3,
        ),
        (["2026/04/03 15:30:00.25+0530"], ["2026-04-03 10:00:00.25Z"]),
        (["2026-04-03 12:00 CEST", "2026-04-03 05:00 GMT-5"], ["2026-04-03 10:00Z"] * 2),
    ],
)
def test_dates(read, cells, expected):
    assert read(cells) == [time and pd.Timestamp(time) for time in expected]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,234", "12"], "ambiguous: .*'1,234' on line 2"),
        (["1.5", "2,5"], "mixes decimal points"),
        (["$5", "€6"], "mixes units"),
        (["5%", "6"], "mixes units"),
        (["1.5", "2.5", "abc"], "holds numbers, but has 'abc' on line 4"),
        (["0", "0", "0", "#DIV/0!"], "'#DIV/0!' on line 5"),
        (["1", "2"] + ["unknown"] * 5, "'unknown' on line 4"),
        (["1.5", "2.5", "1,23,4"], "'1,23,4' on line 4"),
        ([*map(str, range(40)), ">100"], "'>100' on line 42"),
        ([f"{n}.5 kg" for n in range(20)], "has a unit"),
        ([f"{n},50zł" for n in range(20)], "has a unit"),
        ([f"MXN{n}.50" for n in range(400)], "has a unit"),
        ([f"Rs. {n}.50" for n in range(20)], "has a unit"),
        (["03/04/2026", "05/04/2026"], "ambiguous: '03/04/2026' on line 2"),
        (["13/04/2026", "04/13/2026"], "mixes dates"),
        (["2026-04-03", "2026-02-30"], "does not exist: '2026-02-30' on line 3"),
        (["2026-04-03 25:00"], "does not exist"),
        (["2026-04-03", "2026-13-04"], "does not exist"),
        (["2026-04-03", "2026-04-04", "soon"], "holds dates, but has 'soon'"),
        (["2026-04-03 10:00Z", "2026-04-03 10:00"], "mixes times"),
        (["2026-04-03 10:00 CST"], "time zone"),
    ],
)
def test_what_cannot_be_told_is_refused(read, cells, cause):
    with pytest.raises(InputError, match=f"Column 'x' .*{cause}") as refusal:
        read(cells, beside="secret")
    assert "secret" not in str(refusal.value)
