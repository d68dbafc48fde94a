"""Whole files: formats, encodings and layouts."""

import bz2
import gzip
import lzma
import unicodedata
import warnings
import zipfile
from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from csdt_lib.errors import InputError
from csdt_lib.simulator import simulate_payments
from csdt_lib.tables.names import match_columns
from csdt_lib.tables.reading import read_described, read_table
from csdt_lib.tables.spellings import Hints, Spelling

CLEAN = "id,amount,city,fraud\n007,1234.5,Zürich,no\n008,0.1,São Paulo,yes\n009,,NA,no\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "amount": [1234.5, 0.1, None],
        "city": ["Zürich", "São Paulo", "NA"],
        "fraud": ["no", "yes", "no"],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RESAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "title": "Payments\n\n" + CLEAN,
    "padded title": "Payments,,,\nExported:,today,,\n,,,\n" + CLEAN,
    "title with a comma": "Zahlungen, März\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("yes\n", "yes\n\n,,,\n") + "\n,,,\n",
    "line of spaces": CLEAN.replace("yes\n", "yes\n  \n"),
    "rule of dashes": CLEAN.replace("fraud\n", "fraud\n--,------,----,-----\n"),
    "some quotes": CLEAN.replace("id,", '"id",').replace("Zürich", '"Zürich"'),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separator after the header only": CLEAN.replace("\n", ",\n", 1),
    "separator after the rows only": CLEAN.replace("\n", ",\n").replace("fraud,", "fraud"),
    "spaces": CLEAN.replace(",", " , "),
    "space before a quote": CLEAN.replace("Zürich", ' "Zürich"'),
    "no-break space": CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
}


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns), tmp_path / "data.parquet")
        return tmp_path / "data.parquet"

    return save


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_file_gives_the_clean_table(saved, form):
    assert_frame_equal(read_table(saved(RESAVED[form])), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(saved, encoding):
    assert_frame_equal(read_table(saved(CLEAN.encode(encoding))), EXPECTED)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("cities", ["Málaga Logroño", "Malmö Århus Tromsø", "Café", "à", "£5x"])
def test_a_few_late_accents_are_read_right(saved, encoding, cities):
    cells = ["London"] * 30_000 + cities.split() * 3
    content = "x,city\n" + "".join(f"1,{cell}\n" for cell in cells)
    assert read_table(saved(content.encode(encoding)))["city"].tolist() == cells


def test_later_files_are_in_the_first_one_s_code_page_or_in_unicode(saved):
    first = saved("x,city\n1,Plzeň\n2,České Budějovice\n".encode("cp1250"))
    _, columns = read_described(first, hints=Hints(encoding="cp1250"))
    for encoding in ("cp1250", "utf-8", "utf-16"):
        assert read_table(saved("x,city\n1,Hůl\n".encode(encoding)), columns)["city"][0] == "Hůl"


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
def test_compressed_files_are_read_whole_or_refused(saved, suffix, pack):
    packed = pack(CLEAN.encode())
    assert_frame_equal(read_table(saved(packed, f"data.CSV.{suffix}")), EXPECTED)
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_table(saved(packed[:-12], f"data.csv.{suffix}"))


def test_a_zip_must_hold_one_file(tmp_path):
    path = tmp_path / "data.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.csv", CLEAN)
    assert_frame_equal(read_table(path), EXPECTED)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", CLEAN)
    with pytest.raises(InputError, match="holds 2 files"):
        read_table(path)


def test_a_path_is_never_a_glob(saved):
    saved("other\n1\n", "a1.csv")
    assert_frame_equal(read_table(saved(CLEAN, "a[1].csv")), EXPECTED)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a\tb\n1\tx, y, z\n2\tp, q, r\n", {"a": [1, 2], "b": ["x, y, z", "p, q, r"]}),
        ("a;b\n1,5;2,5\n3,5;4,5\n", {"a": [1.5, 3.5], "b": [2.5, 4.5]}),
        ("a,b\n#x,1\n'y,2\nz',3\n", {"a": ["#x", "'y", "z'"], "b": [1, 2, 3]}),
        ('"a, ""b"":é",select\n"x\ny",1\n', {'a, "b":é': ["x\ny"], "select": [1]}),
        (",a\n0,x\n1,y\n", {"row_id": [0, 1], "a": ["x", "y"]}),
        ("0,1,y\n5,7,x\n", {"0": [5], "1": [7], "y": ["x"]}),
        ("a;it's;\"b';c\"\n0;1;2\n", {"a": [0], "it's": [1], "b';c": [2]}),
        ("a,b\n", {"a": [], "b": []}),
    ],
)
def test_awkward_layouts(saved, content, expected):
    assert read_table(saved(content)).to_dict("list") == expected


def test_an_empty_line_in_a_single_column_is_a_missing_value(saved):
    assert read_table(saved("a\n1\n\n2\n\n"))["a"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n,,\n", "is empty"),
        ("a,b,a \n1,2,3\n", "2 columns are named 'a'"),
        ("a,b\n1,2\n3,4,5\n", "line 3 has 3"),
        ("a,b,c\n1,2,3\n\n4,5\n6,7,8\n", "line 4 has 2"),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2 has a quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', "line 2 has a quote"),
        ("a,b,\n1,x,\n2,y,z\n", "Field 3 has no name .* line 3"),
        ("5,2.5,x\n7,3.5,y\n", "Line 1 should name the columns"),
        ("id,amount\n1,5\n2,7\nTotal,12\n", "Line 4 is a row of totals"),
        ('Title\n\na,b\n"x\ny",1\nz,2\nw,oops\n', "'oops' on line 7"),
        (b"a,b\n1,2\n" + bytes(64), "not text"),
        (gzip.compress(CLEAN.encode(), mtime=0), "not text"),
    ],
)
def test_faults_are_named(saved, content, cause):
    with pytest.raises(InputError, match=rf"data\.csv: .*{cause}"):
        read_table(saved(content))


def test_paths_that_hold_no_table(tmp_path, saved):
    for path, cause in [
        (tmp_path, "is a folder"),
        (tmp_path / "absent.csv", "no such file"),
        (tmp_path / "absent.xlsx", "no such file"),
        (saved(CLEAN, "data.xlsx"), "not a workbook"),
        (saved(CLEAN, "data.docx"), "not supported"),
        (saved(CLEAN, "data.parquet"), "damaged"),
        (saved("", "empty.parquet"), "is empty"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_table(path)


def test_a_file_of_many_blocks_round_trips_and_a_late_stray_is_found(saved):
    table = simulate_payments(70_000, 0)
    text = table.to_csv(index=False)
    assert_frame_equal(read_table(saved(text)), table, check_exact=True)
    with pytest.raises(InputError, match=r"'is_fraud' .* 'maybe' on line 70001"):
        read_table(saved(text[:-2] + "maybe\n"))


def test_text_columns_are_read_as_written(saved, parquet):
    hints = Hints(kinds={"grade": "text", "region": "text"})
    table = read_table(saved("Grade,region\n1.50,NA\n2,NA\n"), hints=hints)
    assert table.to_dict("list") == {"Grade": ["1.50", "2"], "region": ["NA", "NA"]}
    assert read_table(parquet(grade=[1, 2], region=["a", "b"]), hints=hints)["grade"].tolist() == [
        "1",
        "2",
    ]


def test_parquet_types(parquet):
    table = read_table(
        parquet(
            amount=[Decimal("1234.57"), None],
            long=[2**60 + 1, None],
            longer=[Decimal(10**20 + 1), None],
            flag=[True, None],
            day=[date(2026, 4, 3), None],
            nothing=[None, None],
        )
    )
    day = pd.Timestamp("2026-04-03")
    assert table.iloc[0].tolist()[:5] == [1234.57, 2**60 + 1, str(10**20 + 1), True, day]
    assert "".join(kind.kind for kind in table.dtypes) == "fiObMf"
    assert table.iloc[1].isna().all()


@pytest.mark.parametrize("width", [3, 150])
def test_parquet_read_in_strips_is_a_table_that_can_be_edited(parquet, monkeypatch, width):
    monkeypatch.setattr("csdt_lib.tables.formats.parquet.STRIP_CELLS", 1)
    day = pd.Timestamp("2026-04-03")
    columns = {"X": [1, 2], "at": [day] * 2, "at.b": ["p", "q"], "gap": [None, 1.5], "x": [3, 4]}
    columns |= {f"c{number}": [0.5, number] for number in range(width)}
    table = read_table(parquet(**columns), {"x": Spelling(kind="number")})
    assert_frame_equal(table, pd.DataFrame(columns))
    with warnings.catch_warnings(action="error"):
        table.iloc[0] = table.iloc[1]
        table["more"] = 1
    assert table.duplicated().tolist() == [False, True]


def test_a_named_index_is_a_column_and_an_unnamed_one_is_not(tmp_path):
    EXPECTED.set_index("id").to_parquet(tmp_path / "named.parquet")
    EXPECTED.set_axis([5, 1, 9]).to_parquet(tmp_path / "unnamed.parquet")
    for path in tmp_path.iterdir():
        assert_frame_equal(read_table(path), EXPECTED, check_like=True)


def test_nested_parquet_columns_are_refused(parquet):
    with pytest.raises(InputError, match="'tags' holds lists"):
        read_table(parquet(tags=[[1], [2]]))


def test_carclaims_reads_as_published(shared_data):
    path = shared_data("carclaims.csv")
    assert_frame_equal(read_table(path), pd.read_csv(path, keep_default_na=False))


def test_columns_match_whatever_their_case_and_spaces():
    table = pd.DataFrame(columns=[" AMOUNT", "x", "X", "other"])
    assert list(match_columns(table, ["amount", "X", "absent"])) == ["amount", "x", "X", "other"]
    with pytest.raises(InputError, match="Both 'x' and 'X'"):
        match_columns(table, ["x "])
