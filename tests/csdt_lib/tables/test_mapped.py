import numpy as np
import pandas as pd
import psutil
import pytest

from csdt_lib.tables import mapped
from csdt_lib.tables.mapped import map_table, save_columns, take_rows

TABLE = pd.DataFrame(
    {
        "float": [0.1, np.nan, -np.inf, 5e-324] * 2,
        "single": np.arange(8, dtype=np.float32) / 3,
        "whole": np.arange(8) + 2**60,
        "id": pd.array([2**60 + 1, None] * 4, "Int64"),
        "flag": [True, False] * 4,
        "answer": pd.array([True, None] * 4, "boolean"),
        "time": pd.to_datetime(["2026-01-01 10:00", None] * 4).tz_localize("Asia/Tokyo"),
        "level": ["é", None, "", "é"] * 2,
        "note": list("abcdefgh"),
    }
)


def stored(table, folder):
    save_columns(folder / "table", (table[name] for name in table))
    return map_table(folder / "table")


@pytest.mark.parametrize("rows", [8, 0])
def test_every_kind_of_column_comes_back_exactly(tmp_path, rows):
    table = stored(TABLE.head(rows), tmp_path)
    assert table.level.dtype == "category"
    texts = {"level": TABLE.level.dtype, "note": TABLE.note.dtype}
    pd.testing.assert_frame_equal(table.astype(texts), TABLE.head(rows), check_exact=True)


@pytest.mark.parametrize("rows", [[], [3], [2, 3, 4], [2, 2, 4], [7, 0, 5], [1, 3, 2, 4]])
@pytest.mark.parametrize("index", [range(8), range(80, 0, -10)])
def test_rows_are_taken_as_pandas_takes_them(rows, index):
    table, rows = TABLE.set_axis(index), np.array(rows, int)
    pd.testing.assert_frame_equal(take_rows(table, rows), table.take(rows))


def test_a_mapped_table_makes_way_for_its_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(mapped, "_WORTH_RELEASING", 0)
    values = np.where(np.arange(2_000_000) % 9, 1.0, np.nan)
    table = stored(pd.DataFrame(dict.fromkeys("abcdefgh", values), copy=False), tmp_path)

    def resident():
        (own,) = (each for each in psutil.Process().memory_maps() if str(tmp_path) in each.path)
        return own.rss

    assert table.a.count() == table.h.count()
    assert resident() >= 2 * values.nbytes
    assert take_rows(table, np.arange(0, len(table), 9)).count().sum() == 0
    assert resident() == 0
