"""What settles an ambiguous file: a setting, the rows above, or how an earlier file was spelt."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from csdt_lib.errors import InputError
from csdt_lib.tables.reading import from_frame, read_batches, read_described, read_table
from csdt_lib.tables.spellings import Hints, Spelling

NUMBER, TEXT, TIME = (Spelling(kind=kind) for kind in ("number", "text", "time"))
APRIL_3, MARCH_4 = pd.Timestamp("2026-04-03"), pd.Timestamp("2026-03-04")


@pytest.fixture
def tonight(saved):
    """Column x of one file, read as another was."""

    def read(earlier, later):
        _, columns = read_described(saved(earlier, "earlier.csv"))
        return [None if pd.isna(x) else x for x in read_table(saved(later), columns)["x"]]

    return read


@pytest.mark.parametrize(
    ("content", "hint", "expected"),
    [
        ("x;y\n1,234;a\n", {"decimal": ","}, 1.234),
        ("x;y\n1,234;a\n", {"decimal": "."}, 1234),
        ("x\ty\n1.234\ta\n", {"decimal": ","}, 1234),
        ("x,y\n03/04/2026,a\n", {"date_order": "dmy"}, APRIL_3),
        ("x,y\n03/04/2026,a\n", {"date_order": "mdy"}, MARCH_4),
    ],
)
def test_the_message_names_the_setting_that_settles_it(saved, content, hint, expected):
    (setting,) = hint
    with pytest.raises(InputError, match=f"'x' is ambiguous.*--{setting.replace('_', '-')}"):
        read_table(saved(content))
    assert read_table(saved(content), hints=Hints(**hint))["x"][0] == expected


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("x;y\n1,234;0.5\n", {"decimal": ","}),
        ("x,y\n03/04/2026,4/13/2026\n", {"date_order": "dmy"}),
    ],
)
def test_a_setting_that_the_file_contradicts_is_not_followed(saved, content, hint):
    with pytest.raises(InputError, match="other columns contradict"):
        read_table(saved(content), hints=Hints(**hint))


def test_kinds_separators_and_encodings_can_be_stated(saved):
    content = "Grade~paid~city\n1~1775174400~Москва\nx~1775174400~Москва\n".encode("cp1251")
    hints = Hints(separator="~", encoding="cp1251", kinds={"grade": "text", "paid": "time"})
    table, columns = read_described(saved(content), hints=hints)
    assert table.iloc[0].tolist() == ["1", APRIL_3, "Москва"]
    assert read_table(saved(content.replace(b"~", b",")), columns)["city"][0] == "Москва"
    with pytest.raises(InputError, match=r"named by --as-text\. Did you mean 'amount'"):
        read_table(saved("amount,b\n1,2\n"), hints=Hints(kinds={"amuont": "text"}))


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("x;y\n0,125;a\n", "x;y\n1,234;a\n", [1.234]),
        ("x;y\n1.234,5;a\n", "x;y\n1.234;a\n", [1234]),
        ("x;y\n0,125;a\n", 'x,y\n"1,234.5",a\n', [1234.5]),
        ("x;y\n0,125;0,5\n", "x;y\n1,234;0.5\n", [1234]),
        ("x,y\n13/04/2026,a\n", "x,y\n03/04/2026,a\n", [APRIL_3]),
        ("x,y\n4/13/2026,a\n", "x,y\n3/4/2026,a\n", [MARCH_4]),
        (
            "x,y\n13/04/2026,a\n",
            "x,y\n04/13/2026,a\n03/04/2026,a\n",
            [APRIL_3.replace(day=13), MARCH_4],
        ),
        ("x,y\n2026-04-01,a\n", "x,y\n46115,a\n", [APRIL_3]),
        ("x,y\n2026-04-01,a\n", "x,y\n20260403,a\n", [APRIL_3]),
        ("x,y\n2026-04-01,a\n", "x,y\n1775174400000,a\n", [APRIL_3]),
        ("x,y\nA1,a\n", "x,y\n1.50,a\n007,a\n", ["1.50", "007"]),
        ("x,y\nGB,a\nNA,a\n", "x,y\ngb,a\nNA,a\nn/a,a\nFR,a\n", ["GB", "NA", None, "FR"]),
        ("x,y\nYes,a\nNo,a\n", "x,y\nTRUE,a\n0,a\n", ["Yes", "No"]),
        ("x,y\n1,a\n0,a\n", "x,y\nyes,a\nFALSE,a\n", [1, 0]),
        ("x,y\n1,a\n", "Y,X\na,007\n", [7]),
    ],
)
def test_tonight_is_read_as_the_earlier_file_was(tonight, earlier, later, expected):
    assert tonight(earlier, later) == expected


@pytest.mark.parametrize(
    ("earlier", "later", "cause"),
    [
        ("x;y\n0,125;a\n", 'x,y\n"1,234",a\n', "ambiguous"),
        ("x;y\n12,5;a\n", "x;y\n1,234;a\n", "ambiguous"),
        ("x\ty\n12.5\ta\n", "x\ty\n1.234\ta\n", "ambiguous"),
        ("x,y\n13/04/2026,a\n", "x,y\n3/4/2026,a\n", "ambiguous"),
        ("x,y\n13/04/2026,a\n", "x;y\n03/04/2026;a\n", "ambiguous"),
        ("x;y\n13/04/2026;0,5\n", "x;y\n03/04/2026;0.5\n", "ambiguous"),
        ("x,y\n1,a\n", "x,y\nlow,a\nhigh,a\n", "holds numbers, but has 'low' on line 2"),
        ("x,y\n1,a\n", "x,y\n2026-04-03,a\n", "numbers"),
        ("x,y\n2026-04-03,a\n", "x,y\n5,a\n", "must hold dates"),
    ],
)
def test_a_file_saved_another_way_is_not_read_by_habit(tonight, earlier, later, cause):
    with pytest.raises(InputError, match=f"'x' .*{cause}"):
        tonight(earlier, later)


def test_levels_take_their_commonest_spelling_but_codes_keep_theirs(saved):
    table = read_table(saved("country,token_id\nGB,a\ngb,A\nGB,a\nNULL,a\n"))
    assert table.fillna("").to_dict("list") == {
        "country": ["GB", "GB", "GB", ""],
        "token_id": ["a", "A", "a", "a"],
    }


@pytest.mark.parametrize("gap", ["", "NA", "null", "-"])
@pytest.mark.parametrize("cell", ["12", "1.5", "1,5", "2026-04-03 10:00", "2026-04-03 10"])
def test_a_gap_does_not_change_how_the_other_cells_are_read(saved, cell, gap):
    whole, columns = read_described(saved(f"x;y\n{cell};a\n"))
    gappy, gappy_columns = read_described(saved(f"x;y\n{cell};a\n{gap};a\n"))
    assert (gappy["x"][0], gappy_columns) == (whole["x"][0], columns)
    assert pd.isna(gappy["x"][1])


def test_day_numbers_under_the_name_of_a_date_are_dates(saved):
    table = read_table(saved("paid_at,salary,Time\n46115.5,46115.5,46115\n"))
    assert table.iloc[0].tolist() == [APRIL_3.replace(hour=12), 46115.5, 46115]


@pytest.mark.usefixtures("small_pieces")
class TestInBatches:
    def test_they_add_up_to_the_table(self, saved):
        rows = "".join(f'{n:03};{n},5;"a\n{n % 3}";13.04.2026\n' for n in range(200))
        table, columns = read_described(path := saved("id;x;note;day\n" + rows))
        batches = list(read_batches(path, columns))
        assert len(batches) > 5
        assert_frame_equal(pd.concat(batches), table)
        assert table.iloc[-1].tolist() == ["199", 199.5, "a\n1", APRIL_3.replace(day=13)]

    def test_unknown_columns_stay_as_written_and_unwanted_ones_are_not_read(self, saved):
        path = saved("id,x,junk\n" + "1.50,2,5\n" * 99 + "7,3,oops\n")
        table = pd.concat(read_batches(path, {"x": NUMBER}, wanted=lambda name: name != "junk"))
        assert table.iloc[[0, -1]].to_dict("list") == {"id": ["1.50", "7"], "x": [2, 3]}

    def test_the_rows_above_settle_those_below(self, saved):
        path = saved("x;y\n0,5;a\n" + "1,234;a\n" * 200)
        assert pd.concat(read_batches(path, {"x": NUMBER}))["x"].max() == 1.234

    @pytest.mark.parametrize(
        ("first", "last", "kind"),
        [("0,5", "0.5", NUMBER), ("13/04/2026", "04/13/2026", TIME), ("1", "oops", NUMBER)],
    )
    def test_a_change_part_way_is_refused(self, saved, first, last, kind):
        for rows in range(100, 130, 3):
            path = saved("x;y\n" + f"{first};a\n" * rows + f"{last};a\n" * 100)
            with pytest.raises(InputError, match=r"'x' (changes|mixes|holds numbers)"):
                list(read_batches(path, {"x": kind}))

    def test_a_header_alone_is_one_empty_batch(self, saved):
        (batch,) = read_batches(saved("x,y\n"), {"x": NUMBER})
        assert batch.shape == (0, 2)

    @pytest.mark.parametrize(
        ("name", "usual", "late", "expected"),
        [
            ("x", "5", "2.5", 2.5),
            ("x", "2.5", '"1,234.5"', 1234.5),
            ("x", "12345", "01234", "01234"),
            ("card_id", "5", "007", "007"),
            ("x", "5", str(10**20 + 1), str(10**20 + 1)),
        ],
    )
    def test_a_late_cell_has_its_say(self, saved, name, usual, late, expected):
        path = saved(f"{name},y\n" + f"{usual},a\n" * 100 + f"{late},a\n")
        assert read_table(path)[name].iloc[-1] == expected

    def test_an_accent_after_many_plain_pieces(self, saved):
        content = "x,y\n" + "1,a\n" * 200 + "2,é\n" * 200
        for encoding in ("utf-8", "cp1252", "utf-16"):
            assert set(read_table(saved(content.encode(encoding)))["y"]) == {"a", "é"}


def test_rows_from_a_database_take_the_known_kinds():
    rows = pd.DataFrame({"X": [1, "2.5"], "code": [7.0, None], "at": ["2026-04-03"] * 2}, [5, 9])
    table = from_frame(rows, {"x": NUMBER, "code": TEXT, "at": TIME})
    assert table.loc[5].to_dict() == {"x": 1, "code": "7", "at": APRIL_3}


@pytest.mark.parametrize("dtype", ["float64", "Float64", "double[pyarrow]"])
def test_editing_rows_from_a_database_leaves_their_source_alone(dtype):
    rows = pd.DataFrame({"x": [1.5, None], "y": [1, 2]}, dtype=dtype)
    table = from_frame(rows, {"x": NUMBER, "y": NUMBER})
    table.iloc[0] = 0
    assert rows.iloc[0].tolist() == [1.5, 1]
