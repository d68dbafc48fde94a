import csv
import zipfile
from contextlib import suppress

import pandas as pd
import pyarrow.csv
import pytest

from csdt_lib.errors import InputError
from csdt_lib.tables.reading import read_table
from csdt_lib.tables.writing import table_writer, write_table

TABLE = pd.DataFrame({"id": ["007", "008"], "saving": [-0.1, 1 / 3], "reason": ['a, "b"\né', None]})


@pytest.mark.parametrize("name", ["out.csv", "new/out.PARQUET", "out.xlsx"])
def test_a_table_round_trips(tmp_path, name):
    write_table(TABLE, tmp_path / name)
    pd.testing.assert_frame_equal(read_table(tmp_path / name), TABLE, check_exact=True)


@pytest.mark.parametrize("kind", [object, "category"])
def test_text_cannot_become_a_formula(tmp_path, kind):
    formulas = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\tx", " =1"]
    write_table(pd.DataFrame({"=A1": [*formulas, "-1", "a=b"]}, dtype=kind), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=A1", *(f"'{formula}" for formula in formulas), "-1", "a=b"]


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(table, file, options):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("earlier")
    monkeypatch.setattr(pyarrow.csv, "write_csv", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(TABLE, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.csv, \.parquet or \.xlsx"):
        write_table(TABLE, tmp_path / "out.docx")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_batches_with_other_categories_make_one_table_or_none(tmp_path, name):
    batches = [pd.DataFrame({"n": [n], "reason": pd.Categorical([f"r{n}"])}) for n in range(3)]
    with table_writer(tmp_path / name) as write:
        for batch in batches:
            write(batch)
    with suppress(ZeroDivisionError), table_writer(tmp_path / name) as write:
        write(batches[0])
        write(1 / 0)
    (path,) = tmp_path.iterdir()
    assert read_table(path).to_dict("list") == {"n": [0, 1, 2], "reason": ["r0", "r1", "r2"]}


def test_a_sheet_holds_text_as_text_and_long_ids_whole(tmp_path):
    cells = ["=1+1", "{=A1}", "http://example.com", "<r><t>x</t></r></is><f>1</f><is><r></r>"]
    write_table(pd.DataFrame({"=A1": cells, "id": 2**60 + 1}), tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")
    assert read_table(tmp_path / "out.xlsx").to_dict("list") == {
        "=A1": cells,
        "id": [2**60 + 1] * 4,
    }
