"""Kill `csdt train` at random moments, fill its disk, and start it twice at once.

After each, the store must verify, the live model must score, no server may be left, and the next
run must take every finished stage from the cache.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from processes import CSDT

from csdt_lib.simulator import simulate_payments

FLAGS = "--target is_fraud --cost-fn amount --cost-fp 5 --cost-tp 5 --model tree --folds 3"
NEVER_CACHED = {"Judge against the live model", "Write the run"}
SMALL_DISK = 2**30


class Site:
    """A store and csdt's working files on `disk`, and the data elsewhere."""

    def __init__(self, folder: Path, disk: Path) -> None:
        self.data, self.scores = folder / "payments.parquet", folder / "scores.csv"
        self.store, self.home = disk / "store", str(disk / "home")

    def new_data(self, seed: int) -> None:
        simulate_payments(30_000, seed).to_parquet(self.data)

    def start(self, *words: object) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [CSDT, *map(str, words)],
            env=os.environ | {"CSDT_HOME": self.home},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def start_training(self) -> subprocess.Popen[str]:
        return self.start("train", self.data, *FLAGS.split(), "--out", self.store)

    def require_sound(self) -> None:
        finish(self.start("verify", self.store))
        finish(self.start("score", self.store, self.data, "--out", self.scores))
        deadline = time.monotonic() + 15
        while any(self._processes()):
            assert time.monotonic() < deadline, "a process was left behind"
            time.sleep(0.1)

    def require_resumed(self, earlier: str) -> int:
        """Train again, and count the stages that came from the cache."""
        again = stages(finish(self.start_training()))
        assert all(again[name] == "cached" for name in stages(earlier).keys() - NEVER_CACHED), again
        return list(again.values()).count("cached")

    def _processes(self) -> Iterator[psutil.Process]:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("CSDT_HOME") == self.home:
                    yield process


def finish(process: subprocess.Popen[str]) -> str:
    output, _ = process.communicate()
    assert process.returncode == 0, output
    return output


def stages(output: str) -> dict[str, str]:
    return dict(re.findall(r"^  (\w.*) \((cached|[\d.]+ s)\)$", output, re.MULTILINE))


def until_first_stage(process: subprocess.Popen[str]) -> str:
    return next(line for line in process.stdout if stages(line))


def twice_at_once(site: Site) -> None:
    site.new_data(0)
    for process in [site.start_training(), site.start_training()]:
        finish(process)
    site.require_sound()
    print(f"Two at once on a new store: {finish(site.start('verify', site.store)).splitlines()[0]}")


def kills(site: Site, seeds: range) -> None:
    """Starting up takes most of a small run, so three kills in four wait until it is over."""
    site.new_data(10_000 + seeds.start)
    began, process = time.monotonic(), site.start_training()
    until_first_stage(process)
    starting = time.monotonic() - began
    finish(process)
    working = time.monotonic() - began - starting
    for seed in seeds:
        site.new_data(seed)
        process, is_early = site.start_training(), seed % 4 == 0
        output = "" if is_early else until_first_stage(process)
        time.sleep(random.Random(seed).uniform(0, starting if is_early else working))
        process.kill()
        output += process.stdout.read()
        was_killed = process.wait() != 0
        site.require_sound()
        cached = site.require_resumed(output)
        fate = "killed" if was_killed else "had ended"
        print(f"{seed}: {fate} after {len(stages(output))} stages; sound; then {cached} cached")


def full_disk(site: Site, disk: Path) -> None:
    for seed, room in enumerate([0, 2**20, 4 * 2**20], 1):
        site.new_data(seed)
        with (ballast := disk / "ballast").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - room)
        output, _ = (process := site.start_training()).communicate()
        assert "Traceback" not in output, output
        site.require_sound()
        ballast.unlink()
        cached = site.require_resumed(output)
        print(f"{room:,} bytes free: exit {process.returncode}, {output.splitlines()[-1]!r}")
        print(f"  sound; with room again, {cached} stages cached")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--first", type=int, default=1, help="the seed of the first kill")
    parser.add_argument("--disk", type=Path, help="a small file system to fill, such as a tmpfs")
    arguments = parser.parse_args()
    if arguments.disk and shutil.disk_usage(arguments.disk).total > SMALL_DISK:
        sys.exit("Will not fill a disk of over 1 GB.")
    with TemporaryDirectory() as folder, TemporaryDirectory(dir=arguments.disk) as disk:
        site = Site(Path(folder), Path(disk))
        twice_at_once(site)
        if arguments.kills:
            kills(site, range(arguments.first, arguments.first + arguments.kills))
        if arguments.disk:
            full_disk(site, Path(disk))
