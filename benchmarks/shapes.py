"""Fitting and scoring beside LightGBM, on simulated tables of many shapes, worst ratio first."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from speed import HUNDRED_TREES, STEADY, added_peak, best_times
from timing import print_table

from csdt_lib import BoostedTreesClassifier, CostSensitiveTreeClassifier, ReadableClassifier


def simulated(
    rows: int = 300_000,
    numbers: int = 30,
    texts: int = 0,
    levels: int = 20,
    missing: float = 0,
    classes: int = 2,
    rate: float = 0.01,
) -> tuple[pd.DataFrame, np.ndarray]:
    """The first few columns of each kind drive the label, with one interaction."""
    generator = np.random.default_rng(0)
    columns = {f"x{k}": generator.standard_normal(rows) for k in range(numbers)}
    signal = columns["x0"] * columns["x1"] + columns["x2"] + generator.logistic(size=rows)
    for k in range(texts):
        codes = generator.integers(levels, size=rows)
        columns[f"t{k}"] = pd.Categorical.from_codes(codes, [f"level {n}" for n in range(levels)])
        signal += generator.standard_normal(levels)[codes] * (k < 3)
    shares = [1 - rate] if classes == 2 else np.arange(1, classes) / classes
    table = pd.DataFrame(columns, copy=False)
    if missing:
        table = table.mask(generator.random(table.shape) < missing)
    return table, np.digitize(signal, np.quantile(signal, shares))


SHAPES: dict[str, dict] = {
    "1,000 rows": {"rows": 1000, "rate": 0.1},
    "300,000 rows": {},
    "2 million rows": {"rows": 2_000_000},
    "500 columns": {"rows": 100_000, "numbers": 500},
    "mostly text": {"numbers": 5, "texts": 25},
    "100,000 levels": {"numbers": 20, "texts": 2, "levels": 100_000},
    "half missing": {"missing": 0.5},
    "20 classes": {"rows": 100_000, "classes": 20},
    "balanced": {"rate": 0.5},
    "20 million rows": {"rows": 20_000_000},
}
Pair = tuple[Callable[[], object], Callable[[], object]]


def one_tree(table: pd.DataFrame, labels: np.ndarray) -> Iterator[tuple[str, Pair]]:
    models = (
        CostSensitiveTreeClassifier(),
        LGBMClassifier(n_estimators=1, num_leaves=32, verbose=-1),
    )
    yield "Fit one tree", tuple(partial(each.fit, table, labels) for each in models)


def boosting(table: pd.DataFrame, labels: np.ndarray) -> Iterator[tuple[str, Pair]]:
    """With many classes a round has a tree for each, so there are fewer rounds."""
    size = HUNDRED_TREES | {"n_estimators": 100 if labels.max() == 1 else 10}
    ours = BoostedTreesClassifier(max_leaves=32, **size)
    theirs = LGBMClassifier(num_leaves=32, verbose=-1, **size, **STEADY)
    yield "Fit boosted trees", tuple(partial(each.fit, table, labels) for each in (ours, theirs))
    yield "Score with them", tuple(partial(each.predict_proba, table) for each in (ours, theirs))


def one_payment_rows() -> Iterator[list[str]]:
    table, labels = simulated(50_000, numbers=25, texts=5)
    theirs = LGBMClassifier(verbose=-1).fit(table, labels)
    peer = min(timeit(partial(theirs.predict, table[:1]), number=200) for _ in range(3)) / 200
    row = table[:1].to_dict("records")[0]
    for model in (CostSensitiveTreeClassifier(), ReadableClassifier(), BoostedTreesClassifier()):
        score = partial(model.fit(table, labels).model_.score_one, row)
        ours = min(timeit(score, number=2000) for _ in range(3)) / 2000
        yield [type(model).__name__, f"{ours * 1e6:.0f}", f"{peer * 1e6:.0f}", f"{peer / ours:.0f}"]


def shape_rows(shapes: list[str], jobs: list[str], repeats: int) -> list[list[str]]:
    rows = []
    for shape in shapes:
        data = simulated(**SHAPES[shape])
        for title, (ours, theirs) in (each for job in jobs for each in JOBS[job](*data)):
            best = best_times({"ours": ours, "theirs": theirs}, repeats)
            seconds = f"{best['ours']:.3f}", f"{best['theirs']:.3f}"
            ratio, peak = best["theirs"] / best["ours"], added_peak(ours) / 1e6
            rows.append([shape, title, *seconds, f"{ratio:.1f}", f"{peak:,.0f}"])
    return sorted(rows, key=lambda row: float(row[4]))


JOBS = {"tree": one_tree, "boosting": boosting}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES)[:-1])
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--repeats", type=int, default=2, help="the best time is shown")
    parser.add_argument("--one-payment", action="store_true", help="time single rows instead")
    options = parser.parse_args()
    if options.one_payment:
        print_table(["Model", "csdt (µs)", "LightGBM (µs)", "Times faster"], one_payment_rows())
        return
    header = ["Shape", "Job", "csdt (s)", "LightGBM (s)", "Times faster", "Peak added (MB)"]
    print_table(header, shape_rows(options.shapes, options.jobs, options.repeats))


if __name__ == "__main__":
    main()
