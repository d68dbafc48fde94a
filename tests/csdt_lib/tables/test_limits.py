import gzip
import json
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from csdt_lib.errors import InputError
from csdt_lib.tables import limits
from csdt_lib.tables.reading import read_table

NAMES = [f"c{number}" for number in range(limits.MAX_COLUMNS + 1)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wide.csv", "Title\n" + ",".join(NAMES) + "\n" + ",".join("1" * len(NAMES))),
        ("wide.jsonl", json.dumps(dict.fromkeys(NAMES, 1))),
        ("wide.names", "a,b.\n" + "".join(f"{name}: continuous.\n" for name in NAMES)),
    ],
    ids=["csv", "jsonl", "names"],
)
def test_too_many_columns(saved, name, content):
    saved("1", "wide.data")
    with pytest.raises(InputError, match="10,001 columns; the limit is 10,000"):
        read_table(saved(content, name))


def test_too_long_a_line(saved):
    with pytest.raises(InputError, match="longer than the limit of 16 MB"):
        read_table(saved(b"a,b\n1," + b"x" * 2 * limits.MAX_LINE_BYTES))


def test_files_that_unpack_too_far(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_UNPACKED_BYTES", 1 << 20)
    rows = b"0,0\n" * (1 << 19)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", rows)
    pq.write_table(pa.table({"x": np.zeros(1 << 21, np.int8)}), tmp_path / "a.parquet")
    saved(gzip.compress(b"a,b\n" + rows), "a.csv.gz")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="more than 200 times its size"):
            read_table(path)


def test_a_sheet_with_one_far_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_048_575, 16_383, 1)
    with pytest.raises(InputError, match="too large"):
        read_table(tmp_path / "far.xlsx")
