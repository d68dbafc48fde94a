"""The whole `csdt train` command against an empty Prefect flow on its temporary server."""

import argparse
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from money_tasks import SHARED
from timing import print_table, take_turns

from csdt.data_contracts.no_telemetry import SWITCHES
from csdt.flows.server import NO_PROXY

DATA = SHARED / "data" / "creditcard_ulb.parquet"
FLAGS = "--target Class --cost-fn Amount --cost-fp 5 --cost-tp 5 --ignore Time"
EMPTY_FLOW = "from prefect import flow\n\nflow(lambda: None, name='empty')()"


def run(command: list[str | Path], scratch: Path) -> None:
    """Without the user's Prefect settings, so that each side starts its own server."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("PREFECT_")}
    homes = {"PREFECT_HOME": str(scratch / "prefect"), "CSDT_HOME": str(scratch / "csdt")}
    environment = inherited | SWITCHES | NO_PROXY | homes
    done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def train(scratch: Path, model: str | None) -> None:
    csdt, store = Path(sys.executable).with_name("csdt"), Path(mkdtemp(dir=scratch)) / "store"
    chosen = ["--model", model] if model else []
    run([csdt, "train", DATA, *FLAGS.split(), *chosen, "--out", store], scratch)
    shutil.rmtree(scratch / "csdt" / "stages")  # the next run finds an empty task cache


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="passed on to csdt train")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        runs = {
            "Empty Prefect flow": partial(run, [sys.executable, "-c", EMPTY_FLOW], scratch),
            "csdt train": partial(train, scratch, options.model),
        }
        first = take_turns(runs, 1)  # creates each server's database, and may compile kernels
        later = take_turns(runs, options.repeats)
    empty = median(later["Empty Prefect flow"])
    print_table(
        ["Command", "First run (s)", "Median of the rest (s)", "Their range (s)", "Ratio"],
        (
            [
                name,
                f"{first[name][0]:.1f}",
                f"{median(seconds):.1f}",
                f"{min(seconds):.1f} to {max(seconds):.1f}",
                f"{median(seconds) / empty:.2f}",
            ]
            for name, seconds in later.items()
        ),
    )


if __name__ == "__main__":
    main()
