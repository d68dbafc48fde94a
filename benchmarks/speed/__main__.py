"""Time every feature beside its fastest peer, and print the worst gap first."""

import argparse
import sys
from collections.abc import Iterator

from timing import print_table

from speed import library, pipeline, preparing
from speed.races import HEADER, Race, Result, run_race
from speed.shapes import SHAPES

JOBS = library.JOBS | preparing.JOBS | pipeline.JOBS
START_UP = "start-up"
LARGEST = "20 million rows"


def races(shapes: list[str], jobs: list[str]) -> Iterator[tuple[str, Race]]:
    if START_UP in jobs:
        yield from (("", race) for race in pipeline.start_up())
    chosen = [JOBS[job] for job in jobs if job != START_UP]
    for shape in shapes if chosen else ():
        data = SHAPES[shape]()
        yield from ((shape, race) for job in chosen for race in job(shape, data))


def results(shapes: list[str], jobs: list[str]) -> Iterator[Result]:
    library.load_kernels()
    for shape, race in races(shapes, jobs):
        result = run_race(shape, race)
        print(*result.cells(), sep=" | ", file=sys.stderr)
        yield result


def main() -> None:
    parser = argparse.ArgumentParser("python -m speed", description=__doc__)
    shapes, jobs = [shape for shape in SHAPES if shape != LARGEST], [START_UP, *JOBS]
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=shapes)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    worst_first = sorted(results(**vars(parser.parse_args())), key=lambda r: r.share_of_goal)
    print_table(HEADER, (each.cells() for each in worst_first))


main()
