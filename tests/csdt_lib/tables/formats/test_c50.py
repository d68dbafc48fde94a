"""C5.0's names, data and costs files."""

from contextlib import suppress
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csdt_lib.errors import InputError
from csdt_lib.tables.formats.c50.names import read_costs, read_names
from csdt_lib.tables.reading import read_table

NAMES = r"""
verdict.            | the target

amount due:         continuous.
items:              continuous
per item:=          amount due / items.
shop:               Smith\, Sons, A.B,
                    web.  grade: [ordered] low, high.
postcode:           discrete 99.
note:               ignore.
day:                date.
hour:               time.
verdict:            good, bad.
ref:                label.
attributes excluded: items.
"""
DATA = r"""| two cases
10.5, 2, Smith\,  Sons, low, 01234, x, 2026/04/03, 01:00:05, good, 007.
?,N/A,A.B,?,      | goes on
  AB1,y,2026-04-05,23:00:00,bad,008
"""


@pytest.fixture
def read(saved):
    def read_files(names, data, name="loans.data"):
        saved(names, "loans.names")
        return read_table(saved(data, name))

    return read_files


@pytest.mark.parametrize("name", ["loans.data", "loans.test", "loans.cases"])
def test_every_kind_of_attribute(read, name):
    table = read(NAMES, DATA, name)
    assert table.iloc[0].to_dict() == {
        "amount due": 10.5,
        "items": 2,
        "per item": 5.25,
        "shop": "Smith, Sons",
        "grade": "low",
        "postcode": "01234",
        "day": datetime(2026, 4, 3),
        "hour": 3605,
        "verdict": "good",
        "ref": "007",
    }
    assert list(table.columns[table.iloc[1].isna()]) == ["amount due", "items", "per item", "grade"]


def test_the_names_file_stands_for_its_data_and_gives_the_roles(read, tmp_path):
    assert read(NAMES, DATA).equals(read_table(tmp_path / "loans.names"))
    names = read_names(tmp_path / "loans.names")
    assert (names.target, names.unused) == ("verdict", ["items", "ref"])


def test_listed_classes_come_last_and_thresholds_cut_a_number(read):
    assert read("yes, no.\nx: continuous.", "1,no\n").to_dict("list") == {"x": [1], "class": ["no"]}
    ages = read("age: 12, 19.5.\nage: continuous.", "12\n13\n19.5\n20\n?\n")["age"]
    assert ages[:4].tolist() == ["age <= 12", *["12 < age <= 19.5"] * 2, "age > 19.5"]
    assert pd.isna(ages[4])


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-x ^ 2 + x1 % 4 * (1 + 1)", [-3, None]),
        ("int(exp(log(x1)) / 2)", [3, 0]),
        ('pay kind = "web shop" or x1 <> 7', ["t", "t"]),
        ("x > 1 and x1 >= 8", ["f", None]),
        ("(d-1 + 1) % 7 + 1", [5, 7]),  # a Friday and a Sunday
        ("d-1 - 2026/04/01", [2, 4]),
        ("1 / (x1 - 7)", [None, -1 / 6]),
    ],
)
def test_formulas(read, formula, expected):
    names = (
        f"a,b.\nx: continuous.\nx1: continuous.\npay kind: discrete 9.\nd-1: date.\nf := {formula}."
    )
    values = read(names, "3,7,web shop,2026/04/03,a\n?,1,till,2026/04/05,b\n")["f"]
    assert [None if pd.isna(value) else value for value in values] == expected


@pytest.mark.parametrize(
    ("names", "data", "cause"),
    [
        ("a,b.\nx: continuous.", "1,a\n\n2\n", "line 3 has 1 values, but .* calls for 2"),
        ("a,b.\nx: continuous.", "1,a\nten,b\n", "'x' has 'ten' on line 2"),
        ("a,b.\nx: continuous.", "1,c\n", "'class' has 'c' on line 1, unlike the values listed"),
        ("a,b.\nx: date.", "2026/02/30,a\n", "'x' has '2026/02/30'"),
        ("a,b.\nx: p,q.\nx: p,q.", "", "Line 3 defines 'x' a second time"),
        ("a,b.\nThis is prose.", "", "Line 2 should be a name, a colon"),
        ("labl.\nlabel: a,b.", "", "Did you mean 'label'"),
        ("x.\nx: continuous.", "", "must be discrete"),
        ("x: 5, 2.\nx: continuous.", "", "numbers that rise"),
        ("a,b.\nx: continuous.\nf := __import__(x).", "1,a", "Cannot work out the formula of 'f'"),
        ("a,b.\nx: continuous.\nf := " + "x+" * 300 + "x.", "1,a", "limit of 500"),
    ],
    ids=range(11),
)
def test_faults_are_named(read, names, data, cause):
    with pytest.raises(InputError, match=cause):
        read(names, data or "1")


def test_cases_without_their_names(saved):
    with pytest.raises(InputError, match=r"no file .*loans\.names"):
        read_table(saved(DATA, "loans.data"))


def test_costs_name_the_predicted_class_first(saved):
    costs = saved("| dear\ngood, bad: 7.5\nbad,good:2.\n", "loans.costs")
    assert read_costs(costs) == {"bad": {"good": 7.5}, "good": {"bad": 2}}
    with pytest.raises(InputError, match="line 2 is not"):
        read_costs(saved("a, b: 1\na, b: -1", "loans.costs"))


PIECES = st.sampled_from(
    [
        *'.,:|\\?\n\r "()^%=<>-é1',
        ":=",
        ". ",
        "continuous",
        "ignore",
        "date",
        "timestamp",
        "label",
        "items",
        "verdict",
        "day",
        " and ",
        "log(",
        "1e999",
        "[ordered]",
        "attributes included:",
    ]
)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.lists(PIECES, max_size=3)), max_size=3
)


def edited(text, edits):
    for place, length, pieces in edits:
        start = int(place * len(text))
        text = text[:start] + "".join(pieces) + text[start + length :]
    return text


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(EDITS, EDITS, EDITS)
def test_edited_files_are_read_or_refused(tmp_path_factory, in_names, in_data, in_costs):
    stem = tmp_path_factory.getbasetemp() / "edited"
    for suffix, text, edits in [
        (".names", NAMES, in_names),
        (".data", DATA, in_data[:1]),
        (".costs", "good, bad: 5\n", in_costs),
    ]:
        stem.with_suffix(suffix).write_bytes(edited(text, edits).encode())
    with suppress(InputError):
        assert read_names(stem.with_suffix(".names")).target in read_table(
            stem.with_suffix(".data")
        )
    with suppress(InputError):
        matrix = read_costs(stem.with_suffix(".costs"))
        assert all(cost >= 0 for line in matrix.values() for cost in line.values())
