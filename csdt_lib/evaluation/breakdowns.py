"""The figures again for parts of the rows: by segment, by period and by rule."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from csdt_lib.evaluation.figures import Judged, figures
from csdt_lib.evaluation.plan import Positions
from csdt_lib.evaluation.results.figures import Period, RuleFigures, Segment
from csdt_lib.evaluation.truth import share
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Flags, Integers, kind_of, level_names, numbers

MAX_LEVELS = 12
MIN_ROWS_PER_LEVEL = 20  # a smaller segment would come close to showing single rows
MAX_PERIODS = 40
PERIODS = {"h": 1 / 24, "D": 1, "W": 7, "M": 30, "Q": 91, "Y": 365}  # in days


def segments(judged: Judged, rows: Positions, table: pd.DataFrame) -> tuple[Segment, ...]:
    """By each column of `table`, of which `judged` holds these `rows`."""
    return tuple(
        Segment(column=str(name), level=level, **dict(figures(judged.take(members[rows]))))
        for name, column in table.items()
        for level, members in _levels(column)
        if members[rows].any()
    )


def periods(judged: Judged, when: pd.Series) -> tuple[Period, ...]:
    days = (when.max() - when.min()) / pd.Timedelta(days=1)
    unit = next((unit for unit, length in PERIODS.items() if days < MAX_PERIODS * length), "Y")
    codes, spans = pd.factorize(when.dt.to_period(unit), sort=True)
    return tuple(
        Period(start=span.start_time, **dict(figures(judged.take(codes == code))))
        for code, span in enumerate(spans)
    )


def rules(model: Model, table: pd.DataFrame, judged: Judged) -> tuple[RuleFigures, ...]:
    """Money is against the whole table's baseline, so a tree's rules add up to its total."""
    if not model.is_readable:
        return ()
    truth = judged.truth
    saved = truth.costs[:, truth.baseline] - judged.paid
    flagged, found = judged.flagged, []
    for rule, meets in zip(model.rules(), model.covers(table), strict=True):
        rows = np.flatnonzero(meets)
        aim = truth.positive if model.is_binary else truth.classes.index(rule.label)
        found.append(
            RuleFigures(
                rows=len(rows),
                cover=len(rows) / len(table),
                precision=share((truth.actual[rows] == aim).sum(), len(rows)),
                alerts=flagged[rows].sum(),
                money_saved=saved[rows].sum(),
            )
        )
    return tuple(found)


def _levels(column: pd.Series) -> Iterator[tuple[str, Flags]]:
    """The commonest levels, or a number's quarters; then all others, and the blanks."""
    if kind_of(column) == "number" and column.nunique() > MAX_LEVELS:
        codes, levels = _quarters(column)
    else:
        codes, levels = level_names(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    commonest = np.argsort(-counts, kind="stable")[:MAX_LEVELS]
    shown = np.sort(commonest[counts[commonest] >= MIN_ROWS_PER_LEVEL])
    yield from ((levels[code], codes == code) for code in shown)
    yield "(all others)", (codes >= 0) & ~np.isin(codes, shown)
    yield "(missing)", codes < 0


def _quarters(column: pd.Series) -> tuple[Integers, list[str]]:
    values = numbers(column)
    cuts = sorted({float(f"{cut:.3g}") for cut in np.nanquantile(values, [0.25, 0.5, 0.75])})
    ends = [f"{cut:,.15g}" for cut in cuts]
    between = (f"over {low} to {high}" for low, high in pairwise(ends))
    levels = [f"up to {ends[0]}", *between, f"over {ends[-1]}"]
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values)), levels
