"""The time and the peak memory of `csdt score` on a file that is far larger than a batch."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from processes import CSDT
from timing import print_table

from csdt_lib.simulator import simulate_payments
from csdt_lib.tables.writing import table_writer

CHUNK, START = 500_000, pd.Timestamp("2020-01-01")
PER_DAY = 50_000
CONFIG = """
target = "is_fraud"
time = "time"
label_delay = "1d"
group = "card_id"
model = "tree"
folds = 2
costs = {fn = "amount", fp = 5, tp = 5}
"""
FEATURES = 'features.spending = [{by = "card_id", amount = "amount", windows = ["1d", "7d"]}]'
CASES = {  # the model, the input, and further flags
    "parquet": ("plain", "all.parquet", "--out scores.parquet"),
    "csv": ("plain", "all.csv", "--out scores.csv"),
    "budget": ("plain", "all.parquet", "--out scores.parquet --budget 200 --queue queue.csv"),
    "history": ("features", "all.parquet", "--out scores.parquet --history all.parquet"),
}


def write_payments(path: Path, rows: int) -> None:
    chunk = simulate_payments(CHUNK, seed=0)
    with table_writer(path) as write:
        for start in range(0, rows, CHUNK):
            numbers = np.arange(start, start + CHUNK)
            times = START + pd.to_timedelta(numbers * 86_400 // PER_DAY, "s")
            write(chunk.assign(payment_id=numbers, time=times))


def measure(folder: Path, words: str) -> tuple[float, float]:
    """Seconds and peak megabytes. A child's peak starts at its parent's size, so one is between."""
    launcher = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    environment = os.environ | {"CSDT_HOME": str(folder / "home")}
    began = time.perf_counter()
    command = [sys.executable, "-c", launcher, CSDT, *words.split()]
    peak = subprocess.check_output(command, cwd=folder, env=environment)
    return time.perf_counter() - began, int(peak) * 1024 / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    results = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_payments(folder / "past.parquet", CHUNK)
        for case in arguments.cases:
            model, data, flags = CASES[case]
            if not (folder / model).exists():
                (folder / "csdt.toml").write_text(CONFIG + FEATURES * (model == "features"))
                measure(folder, f"train past.parquet --config csdt.toml --no-reduce --out {model}")
            if not (folder / data).exists():
                write_payments(folder / data, arguments.rows)
            seconds, peak = measure(folder, f"score {model} {data} {flags}")
            results.append([case, f"{arguments.rows:,}", f"{seconds:.0f}", f"{peak:.0f}"])
    print_table(["Case", "Rows", "Seconds", "Peak MB"], results)
