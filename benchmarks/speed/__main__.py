"""Time every feature beside its fastest peer, and print the worst gap first."""

import argparse
import math
import sys
from collections.abc import Iterator

from timing import print_table

from speed import library
from speed.races import HEADER, Result, run_race
from speed.shapes import SHAPES

JOBS = library.JOBS
LARGEST = "20 million rows"


def results(shapes: list[str], jobs: list[str]) -> Iterator[Result]:
    for shape in shapes:
        data = SHAPES[shape]()
        for race in (race for job in jobs for race in JOBS[job](shape, data)):
            result = run_race(shape, race)
            print(*result.cells(), sep=" | ", file=sys.stderr)
            yield result


def main() -> None:
    parser = argparse.ArgumentParser("python -m speed", description=__doc__)
    usual = [shape for shape in SHAPES if shape != LARGEST]
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=usual, metavar="SHAPE")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    found = results(**vars(parser.parse_args()))
    worst_first = sorted(found, key=lambda each: each.ratio / each.goal if each.goal else math.inf)
    print_table(HEADER, (each.cells() for each in worst_first))


main()
