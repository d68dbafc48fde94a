"""Seeded properties: any table survives being saved, and any damage is read or refused."""

import csv
from contextlib import suppress

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csdt_lib.errors import InputError
from csdt_lib.simulator import simulate_payments
from csdt_lib.tables.names import name_key
from csdt_lib.tables.reading import read_batches, read_described, read_table
from csdt_lib.tables.writing import write_table

seeded = settings(derandomize=True, deadline=None, database=None)

WORDS = st.text("abéß,;|\"'\n=<€", max_size=6).map(lambda text: f"w {len(text)}{'_'.join(text)}z")
NAMES = st.text("xyÉ1 ,;:\"'.()%", max_size=6).map(lambda text: f"c{text}q")
CELLS = [
    st.integers(-(10**14), 10**14),
    st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.booleans(),
    st.integers(0, 10**20).map(lambda number: f"0{number:03}"),
    st.datetimes(pd.Timestamp("1950"), pd.Timestamp("2100")).map(
        lambda t: t.replace(microsecond=0)
    ),
    WORDS,
]


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 25))
    table = {"row": range(rows)}
    for name in draw(st.lists(NAMES, min_size=1, max_size=5, unique_by=name_key)):
        cells = st.none() | draw(st.sampled_from(CELLS))
        table[" ".join(name.split())] = pd.array(
            draw(st.lists(cells, min_size=rows, max_size=rows))
        )
    return pd.DataFrame(table)


def cells_of(table):
    return {name: [None if pd.isna(x) else x for x in column] for name, column in table.items()}


WAYS = {
    "plain.csv": lambda table, path: table.to_csv(path, index=False),
    "german.csv": lambda table, path: table.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y %X"
    ),
    "unicode.txt": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "quoted.csv.gz": lambda table, path: table.to_csv(
        path, index=False, quoting=csv.QUOTE_ALL, na_rep="NULL", encoding="utf-8-sig"
    ),
    "lines.jsonl": lambda table, path: table.to_json(
        path, orient="records", lines=True, date_format="iso", double_precision=2
    ),
    "typed.parquet": write_table,
    "sheet.xlsx": write_table,
}


@settings(seeded, max_examples=70)
@given(tables(), st.sampled_from(sorted(WAYS)))
def test_a_saved_table_comes_back_whole_and_in_batches(tmp_path_factory, table, way):
    path = tmp_path_factory.getbasetemp() / way
    WAYS[way](table, path)
    whole, columns = read_described(path)
    assert cells_of(whole) == cells_of(table)
    assert cells_of(pd.concat(read_batches(path, columns))[list(columns)]) == cells_of(
        table[list(columns)]
    )


@pytest.mark.parametrize("way", [*WAYS, "survey.sav"])
def test_a_damaged_file_is_read_or_refused(tmp_path, way):
    table = simulate_payments(8, 0, fraud_rate=0.3).assign(at=pd.Timestamp("2026-04-13"))
    WAYS.get(way, pyreadstat.write_sav)(table, path := tmp_path / way)
    sound = path.read_bytes()

    @settings(seeded, max_examples=20)
    @given(st.integers(0, len(sound)), st.integers(0, 9), st.binary(max_size=9))
    def read_damaged(start, lost, noise):
        path.write_bytes(sound[:start] + noise + sound[start + lost :])
        with suppress(InputError):
            assert len(read_table(path)) <= len(table) + len(noise)

    read_damaged()
