"""Time `read_table` against `pandas.read_csv` on the Handbook's 1.75 million payments as CSV.

python -m benchmarks.reading ../shared/data/handbook.parquet
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import pyarrow.csv

from benchmarks.timing import print_table, take_turns
from csdt_lib import read_table

TIME = "TX_DATETIME"


def pandas_on_one_thread(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:  # pandas splits only a path among threads
        return pd.read_csv(file)


def main(source: str) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "payments.csv")
        duckdb.read_parquet(source).write_csv(str(path))
        expected = pd.read_csv(path, parse_dates=[TIME])
        pd.testing.assert_frame_equal(read_table(path), expected, check_exact=True)
        del expected
        runs = {
            "`read_table`": lambda: read_table(path),
            "`pandas.read_csv`, parsing the times": lambda: pd.read_csv(path, parse_dates=[TIME]),
            "`pandas.read_csv`, times left as text": lambda: pd.read_csv(path),
            "the same on one thread": lambda: pandas_on_one_thread(path),
            "`pyarrow.csv.read_csv`": lambda: pyarrow.csv.read_csv(path).to_pandas(),
            "DuckDB's `read_csv`": lambda: duckdb.read_csv(str(path)).df(),
        }
        seconds = {name: median(each) for name, each in take_turns(runs, repeats=5).items()}
    ours = seconds["`read_table`"]
    rows = ([name, f"{each:.2f}", f"{each / ours:.2f}"] for name, each in seconds.items())
    print_table(["Reader", "Seconds", "Against `read_table`"], rows)


if __name__ == "__main__":
    main(sys.argv[1])
