"""The time and the peak memory of `csdt train` as a Parquet file of 30 columns grows.

Memory is the resident size of the command and its Prefect server together, with every page of a
memory-mapped file counted. Flags that this script does not know are passed on to the command.
"""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from processes import CSDT, environment, resident
from timing import print_table

from csdt_lib.tables.writing import table_writer

FLAGS = "--target is_fraud --cost-fn amount --cost-fp 5 --cost-tp 5"
BATCH_ROWS, DAYS, START = 500_000, 200, pd.Timestamp("2024-01-01")
MEASURES = 26
LEVELS = {"channel": 4, "country": 150, "merchant": 20_000}
STAGE = re.compile(r"  (.+) \([\d.]+ s\)")


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def payments(rows: range, total: int) -> pd.DataFrame:
    """27 float64 columns and 3 of text, beside the time and the label. About 0.5% are fraud."""
    random, size = np.random.default_rng(rows.start), len(rows)
    x = random.normal(size=(MEASURES, size))
    codes = {name: (count * random.random(size) ** 2).astype(int) for name, count in LEVELS.items()}
    odds = 1.5 * x[0] + 2 * (x[1] > 1) * (x[2] < 0) + 0.7 * np.abs(x[3]) + 0.5 * x[4] - 8.4
    odds += 2 * (codes["merchant"] % 50 == 7) + (codes["channel"] == 3)
    x[:6][random.random((6, size)) < 0.05] = np.nan
    names = {name: pd.array([f"{name} {n}" for n in range(LEVELS[name])]) for name in LEVELS}
    return pd.DataFrame(
        {
            "time": START + pd.to_timedelta(np.array(rows) * DAYS * 86_400 // total, "s"),
            "amount": random.lognormal(4, 1.2, size).round(2),
            **{f"x{number}": values for number, values in enumerate(x)},
            **{name: names[name].take(codes[name]) for name in LEVELS},
            "is_fraud": (random.logistic(size=size) < odds).astype(int),
        }
    )


def write_payments(path: Path, total: int) -> None:
    with table_writer(path) as write:
        for start in range(0, total, BATCH_ROWS):
            write(payments(range(start, min(start + BATCH_ROWS, total)), total))


def train(data: Path, flags: list[str], home: Path) -> dict[str, Cost]:
    """The cost of each stage, from the end of the one before it, and of the whole command."""
    sizes: list[int] = []
    costs = {}
    with TemporaryDirectory(dir=home) as store:
        began = time.perf_counter()
        process = psutil.Popen(
            [CSDT, "train", data, *FLAGS.split(), "--out", store, *flags],
            env=environment(home),
            stdout=subprocess.PIPE,
            text=True,
        )

        def watch() -> None:
            while process.poll() is None:
                sizes.append(resident(process))
                time.sleep(0.05)

        (watcher := Thread(target=watch)).start()
        since, seen = began, 0
        for found in filter(None, map(STAGE.match, process.stdout)):
            peak = max([*sizes[seen:], resident(process)])
            costs[found[1]] = Cost(time.perf_counter() - since, peak / 1e9)
            since, seen = time.perf_counter(), len(sizes)
            print(f"{data.name}: {found[1]}: {costs[found[1]]}", file=sys.stderr)
        watcher.join()
    if process.returncode:
        sys.exit(process.returncode)
    return costs | {"The whole command": Cost(time.perf_counter() - began, max(sizes) / 1e9)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000, 20_000_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the Parquet files")
    options, flags = parser.parse_known_args()
    costs = {}
    for rows in options.rows:
        with TemporaryDirectory() as name:
            home = Path(name)
            if not (data := (options.keep or home) / f"payments-{rows}.parquet").exists():
                write_payments(data, rows)
            write_payments(few := home / "few.parquet", 20_000)
            train(few, flags, home)  # creates the server's database, and may compile kernels
            costs[rows] = train(data, flags, home)
    first, last = costs[options.rows[0]], costs[options.rows[-1]]
    print_table(
        ["Stage", *(f"{rows:,} rows" for rows in costs), "Growth in time", "In memory"],
        (
            [
                stage,
                *(str(each[stage]) for each in costs.values()),
                *(f"{large / small:.1f}x" for small, large in zip(cost, last[stage], strict=True)),
            ]
            for stage, cost in first.items()
        ),
    )


if __name__ == "__main__":
    main()
