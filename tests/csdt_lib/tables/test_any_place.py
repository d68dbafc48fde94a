"""A cell is read the same way wherever it lies, in a file of any size, whole or in batches."""

import random
from decimal import Decimal

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from csdt_lib.errors import InputError
from csdt_lib.tables import files, reading
from csdt_lib.tables.formats import delimited, parquet, unpacking
from csdt_lib.tables.reading import read_batches, read_table
from csdt_lib.tables.spellings import Spelling
from csdt_lib.tables.values import interpreting, samples

ROWS = 40
NUMBER, TIME = Spelling(kind="number"), Spelling(kind="time")
WHOLES = f"007|07|00|-007|-0|+5|0x1F|0X1f| 5|\t007|1e3|2.5|true|5%|NA|{2**53 + 1}|{2**63}"
FLOATS = f"+1.5|007.5|.5|5.|1E3|1e400|+inf|-Infinity|NAN|-NaN|+nan|nan(1)| 1.5 |0x1F|{2**53 + 1}"
TIMES = "0001-01-01|3026-01-01|9999-12-31|2026-04-03T10| 2026-04-03|2026-02-30|2026-04-03 10:00Z"
ZONED = "2026-04-03 10Z|2026-04-03T10+02|2026-04-03T10-0230|2026-04-03T10:00+23:59|2026-04-03"
# A column's name, its kind at training, its usual cells, and the odd ones to put among them.
COLUMNS = [
    ("x", NUMBER, lambda n: n, WHOLES),
    ("card_id", NUMBER, lambda n: n, "07|0x1F|+5| 07"),
    ("x", NUMBER, lambda n: n % 2, "true|2"),
    ("x", NUMBER, lambda n: n + 0.25, FLOATS),
    ("x", NUMBER, lambda n: f"{n},25", "1.5|+1,5|1,234|nan(1)|NAN"),
    ("x", NUMBER, lambda n: f"${n}.25", "€5|5%|5"),
    ("x", TIME, lambda n: f"2026-04-{n % 28 + 1:02} 10:00", TIMES),
    ("x", TIME, lambda n: f"2026-04-{n % 28 + 1:02}T10:00Z", ZONED),
    ("x", TIME, lambda n: 46_000.25 + n, "+46115.5|4.6e4|46115.|1775174400.5|2026-04-03"),
    ("ref", TIME, lambda n: "", "2026-04-03"),
]
CASES = [(name, kind, usual, odd) for name, kind, usual, odds in COLUMNS for odd in odds.split("|")]


@pytest.fixture
def as_large(monkeypatch):
    """From now on a file is in many pieces and batches, and its head and samples miss most rows."""

    def shrink():
        monkeypatch.setattr(files, "LARGE_BYTES", 0)
        monkeypatch.setattr(unpacking, "CHUNK_BYTES", 100)
        monkeypatch.setattr(delimited, "_HEAD_BYTES", 40)
        monkeypatch.setattr(reading, "BLOCK_ROWS", ROWS // 2)
        monkeypatch.setattr(samples, "_ROWS", 1)

    return shrink


def in_batches(path, columns):
    return pd.concat(read_batches(path, columns))


def outcome(read, path, columns):
    try:
        table = read(path, columns).sort_values("row")
    except InputError:
        return "refused"
    return [None if pd.isna(cell) else cell for cell in table.iloc[:, 1]]


@pytest.mark.parametrize(("name", "kind", "usual", "odd"), CASES, ids=[case[3] for case in CASES])
def test_an_odd_cell_early_in_a_small_file_and_late_in_a_large_one(
    saved, monkeypatch, as_large, name, kind, usual, odd
):
    numbers = random.Random(0).sample(range(2000), ROWS)
    rows = [f"{row + 100};{usual(number)}\n" for row, number in enumerate(numbers)]
    early = saved("".join([f"row;{name}\n", f"999;{odd}\n", *rows]), "early.csv")
    late = saved("".join([f"row;{name}\n", *rows, f"999;{odd}\n"]), "late.csv")
    known = {"row": NUMBER, name: kind}
    with monkeypatch.context() as without_arrow:
        without_arrow.setattr(interpreting, "plain_values", lambda *_: None)
        inferred, as_known = outcome(read_table, early, None), outcome(read_table, early, known)
    assert outcome(read_table, early, None) == inferred
    as_large()
    assert outcome(read_table, late, None) == inferred
    assert outcome(read_table, late, known) == as_known
    assert outcome(in_batches, late, known) == as_known


def test_a_late_code_is_text_and_a_late_hex_number_is_refused(saved, as_large):
    as_large()
    rows = "x,y\n" + "".join(f"{row},0.5\n" for row in range(ROWS))
    assert read_table(saved(rows + "007,0.5\n"))["x"].tolist()[-2:] == [str(ROWS - 1), "007"]
    with pytest.raises(InputError, match=f"'0x1F' on line {ROWS + 2}"):
        read_table(saved(rows + "0x1F,0.5\n"))


@pytest.mark.parametrize(
    ("kind", "first", "last", "cause"),
    [
        (NUMBER, "$5", "€5", r"mixes units: '\$5' on line 2 and '€5'"),
        (NUMBER, "5%", "5", "mixes units"),
        (NUMBER, "12", "yes", "holds numbers, but has 'yes'"),
        (TIME, "2026-04-03 10:00", "2026-04-03 10:00Z", "mixes times"),
        (TIME, "46115", "1775174400", "must hold dates"),
    ],
)
def test_cells_that_clash_are_refused_in_separate_batches(
    saved, as_large, kind, first, last, cause
):
    as_large()
    path = saved(f"x;y\n{first};a\n" + ";a\n" * 100 + f"{last};a\n")
    for read in (read_table, in_batches):
        with pytest.raises(InputError, match=cause):
            read(path, {"x": kind})


def test_parquet_s_text_and_other_types_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BLOCK_ROWS", 1)
    monkeypatch.setattr(reading, "BLOCK_ROWS", 1)
    columns = {"x": ["$5", None, "6"], "y": [Decimal("1.5")] * 3, "z": [1.5, None, 2]}
    pd.DataFrame(columns).to_parquet(path := tmp_path / "data.parquet")
    known = dict.fromkeys(columns, NUMBER)
    assert_frame_equal(in_batches(path, known), read_table(path, known))
    pd.DataFrame({"x": ["$5", "€5"]}).to_parquet(path)
    with pytest.raises(InputError, match="mixes units"):
        in_batches(path, known)


@pytest.mark.parametrize(
    ("usual", "proof", "unclear", "expected"),
    [
        ("5", "2,5", "1,234", 1.234),
        ("1/2/2026", "13/2/2026", "3/4/2026", pd.Timestamp("2026-04-03")),
    ],
)
def test_one_late_cell_settles_another_column(saved, as_large, usual, proof, unclear, expected):
    as_large()
    path = saved("x;y\n" + f"{usual};{unclear}\n" * ROWS + f"{proof};{unclear}\n")
    assert set(read_table(path)["y"]) == {expected}


@pytest.mark.parametrize(
    ("header", "usual", "odd", "kept"),
    [
        ("x", "2.5", "", 1),
        ("x,y", "2.5,0.5", "NA,NA", 1),
        ("x,y", "2.5,0.5", "-,", 0),
        ("x,y", "Shell,0.5", "Total,0.5", 1),
    ],
)
def test_a_row_is_kept_or_dropped_wherever_a_piece_ends(saved, as_large, header, usual, odd, kept):
    as_large()
    for above in range(8, 34):
        path = saved(f"{header}\n" + f"{usual}\n" * above + f"{odd}\n" + f"{usual}\n" * 20)
        assert len(read_table(path)) == above + kept + 20


def test_a_last_total_is_a_level_if_an_earlier_piece_has_one(saved, as_large):
    as_large()
    rows = "Shell,1\n" * ROWS + "Total,1\n"
    assert len(read_table(saved("x,y\nTotal,1\n" + rows))) == ROWS + 2
    with pytest.raises(InputError, match=f"Line {ROWS + 2} is a row of totals"):
        read_table(saved("x,y\n" + rows + "\n" * 200))


def test_a_fault_in_the_head_of_a_large_file_has_its_line(saved, as_large):
    as_large()
    with pytest.raises(InputError, match="has a value on line 3"):
        read_table(saved("x,y,\n1,2,\n3,4,5\n" + "6,7,\n" * ROWS))
