"""Workbooks, JSON Lines and SPSS files."""

import gzip
from datetime import date, datetime

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from pyxlsbwriter import XlsbWriter

from csdt_lib.errors import InputError
from csdt_lib.tables.reading import read_described, read_table
from csdt_lib.tables.spellings import Hints

ROWS = [["id", "amount", "fraud"], ["007", 1.234, True], ["008", 1200, False]]
EXPECTED = {"id": ["007", "008"], "amount": [1.234, 1200], "fraud": [True, False]}


@pytest.fixture
def workbook(tmp_path):
    def save(corner=(0, 0), **sheets):
        options = {"default_date_format": "dd/mm/yyyy hh:mm"}
        with xlsxwriter.Workbook(tmp_path / "data.xlsx", options) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for line, row in enumerate(rows, start=corner[0]):
                    sheet.write_row(line, corner[1], row)
        return tmp_path / "data.xlsx"

    return save


def test_the_table_is_found_among_titles_margins_and_notes(workbook):
    path = workbook((2, 1), Notes=[["Made by"], ["us"]], Data=[["Payments"], [], *ROWS], Empty=[])
    assert read_table(path).to_dict("list") == EXPECTED


def test_of_two_tables_one_must_be_named(workbook):
    path = workbook(May=ROWS[:2], June=ROWS)
    with pytest.raises(InputError, match=r"'June' and 'May' both hold a table.*--sheet"):
        read_table(path)
    assert len(read_table(path, hints=Hints(sheet="may"))) == 1
    with pytest.raises(InputError, match="Did you mean 'June'"):
        read_table(path, hints=Hints(sheet="Jnue"))


def test_real_and_typed_cells_mix_in_a_sheet(workbook):
    rows = [["x", "day"], [2.345, date(2026, 4, 3)], ["1,200.5", "13/04/2026 10:00"], ["n/a", None]]
    table = read_table(workbook(Data=rows)).dropna()
    assert table["x"].tolist() == [2.345, 1200.5]
    assert table["day"].tolist() == [datetime(2026, 4, 3), datetime(2026, 4, 13, 10)]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [([2.345, "1.200,5"], "mixes decimal"), ([1, 2, "soon"], "'soon' on row 6")],
)
def test_a_fault_in_a_sheet_is_named_by_its_row(workbook, cells, cause):
    with pytest.raises(InputError, match=cause):
        read_table(workbook((2, 1), Data=[["x", "y"], *([cell, "a"] for cell in cells)]))


def save_xls(rows, path):
    book, as_time = xlwt.Workbook(), xlwt.easyxf(num_format_str="dd/mm/yyyy hh:mm")
    sheet = book.add_sheet("Data")
    for line, row in enumerate(rows):
        for field, cell in enumerate(row):
            sheet.write(line, field, cell, *[as_time] * isinstance(cell, datetime))
    book.save(path)


def save_xlsb(rows, path):
    with XlsbWriter(str(path)) as book:
        book.add_sheet("Data")
        book.write_sheet(rows)


def save_ods(rows, path):
    pd.DataFrame(rows).to_excel(path, engine="odf", header=False, index=False)


@pytest.mark.parametrize("save", [save_xls, save_xlsb, save_ods])
def test_the_other_kinds_of_workbook(save, tmp_path):
    more = [["when", "city"], [datetime(2026, 4, 3, 10, 30), "Łódź"], [None, "Köln"]]
    path = tmp_path / save.__name__.replace("_", ".")
    save([first + second for first, second in zip(ROWS, more, strict=True)], path)
    table = read_table(path)
    assert table.pop("when").tolist() == [datetime(2026, 4, 3, 10, 30), pd.NaT]
    assert table.to_dict("list") == EXPECTED | {"city": ["Łódź", "Köln"]}
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


def test_json_lines(saved):
    content = (
        '{"id": 12345678901234567890123, "x": 1.234, "ok": true, "at": "2026-04-03"}\n\n'
        '{"x": "5", "id": 7, "ok": null, "late": "NA"}\n{"late": "EU"}'
    )
    table = read_table(saved(gzip.compress(content.encode()), "data.jsonl.gz"))
    assert table.iloc[0].tolist()[:4] == [
        "12345678901234567890123",
        1.234,
        True,
        datetime(2026, 4, 3),
    ]
    assert table.iloc[1].dropna().to_dict() == {"id": "7", "x": 5, "late": "NA"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"x": 1}\n{"x": secret}', "Line 2 is not one JSON object, as each line must be.$"),
        ('[{"x": 1}]', "Line 1 is not"),
        ('{"x": ' * 100_000, "Line 1 is not"),
        ('{"x": [1]}', "'x' holds lists"),
        ('{"x": 1}\n{"x": 2}\n\n{"x": "oops"}', "'oops' on line 4"),
        ('{"x": "\\ud800"}', "half of a character"),
        ("\n{}\n", "no records"),
    ],
    ids=range(7),
)
def test_faults_in_json_lines(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content, "data.jsonl"))


@pytest.fixture
def survey(tmp_path):
    def save(rows):
        table = pd.DataFrame(
            {
                "region": [1.0, 2.0, 3.0, 9.0],
                "income": [0.0, 10.5, -1.0, 9999.0],
                "town": ["Köln", "", "NA", "x"],
                "day": [date(2026, 4, 3)] * 4,
            }
        )
        pyreadstat.write_sav(
            table.iloc[rows],
            tmp_path / "data.sav",
            variable_value_labels={"region": {1: "North", 2: "South", 9: "?"}, "income": {0: "no"}},
            missing_ranges={"region": [9], "income": [{"lo": -9, "hi": -1}, 9999], "town": ["x"]},
            variable_measure={"region": "nominal", "income": "scale"},
        )
        return tmp_path / "data.sav"

    return save


def test_spss_labels_and_declared_missing_values(survey):
    table, columns = read_described(survey(slice(None)))
    assert table.drop(columns="day").astype(object).fillna("").to_dict("list") == {
        "region": ["North", "South", "3", ""],
        "income": [0, 10.5, "", ""],
        "town": ["Köln", "", "NA", ""],
    }
    assert table["day"][0] == datetime(2026, 4, 3)
    assert read_table(survey([0]), columns)["income"][0] == 0
    assert read_table(survey([2]), columns)["region"][0] == "3"


def test_a_damaged_spss_file(survey, saved):
    for content in (b"not SPSS", survey(slice(None)).read_bytes()[:-30]):
        with pytest.raises(InputError, match="damaged"):
            read_table(saved(content, "cut.sav"))
