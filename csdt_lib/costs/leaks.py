"""A cost column that gives the label away leaks through the decision, even if it is ignored."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Costs
from csdt_lib.costs.expression import columns_of, evaluate, parse
from csdt_lib.errors import InputError, require_columns
from csdt_lib.tables.columns import Flags, Floats, Integers, numbers

FILLER_SHARE = 0.99  # of one class's rows hold the filler...
OTHER_SHARE = 0.5  # ...and at most this share of the other's do
MIN_EVIDENCE = 9.0  # nats; chance gives as much a few times in 100,000
_SAMPLE_ROWS = 1000  # enough to find a value that nearly every row holds


def refuse_leaking_costs(costs: Costs, table: pd.DataFrame, actual: Flags) -> None:
    """Raise if a cost is only filled in for one class, as a chargeback amount is."""
    require_columns(costs.columns, table.columns, "the costs")
    if actual.all() or not actual.any():
        return
    for source, values in _sources(costs, table):
        for side, members in (("negative", ~actual), ("positive", actual)):
            filler = _filler(values, members)
            if filler is not None:
                raise InputError(
                    f"The {source} gives the label away: it is {filler} on nearly all {side} "
                    "rows, unlike the others. Costs must be known when a row is scored, so use "
                    "the amount at stake, not the amount that was lost."
                )


def _sources(costs: Costs, table: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
    for name in costs.columns:
        yield f"cost column {name!r}", numbers(table[name])
    # Columns that are innocent alone can leak together, as in "billed - received".
    for cost in dict.fromkeys(costs.stated):
        if len(set(columns_of(parse(cost)))) > 1:
            yield f"cost {cost!r}", evaluate(cost, table)


def _filler(values: Floats, members: Flags) -> str | None:
    """The value, in words, that marks the members out from the other rows, if there is one."""
    spread = slice(None, None, np.count_nonzero(members) // _SAMPLE_ROWS + 1)
    sample = values[spread][members[spread]]
    distinct, counts = np.unique(sample if len(sample) else values[members], return_counts=True)
    if 2 * counts.max() < counts.sum():
        return None
    usual = float(distinct[counts.argmax()])
    holds = np.isnan(values) if np.isnan(usual) else values == usual
    if not _marks_out(holds, members):
        return None
    return "empty" if np.isnan(usual) else f"{usual:g}"


def _marks_out(holds: Flags, members: Flags) -> bool:
    counts = np.array(
        [[np.count_nonzero(side & has) for has in (~holds, holds)] for side in (~members, members)]
    )
    n_others, n_members = sizes = counts.sum(axis=1)
    of_others, of_members = counts[:, 1] / sizes
    parts_the_classes = of_members >= FILLER_SHARE and of_others <= OTHER_SHARE
    # Only some frauds are charged back, yet any amount at all is proof of one.
    exceptions_are_proof = of_members == 1 and n_members >= n_others
    return bool(parts_the_classes or exceptions_are_proof) and _evidence(counts) > MIN_EVIDENCE


def _evidence(counts: Integers) -> float:
    """The log likelihood ratio of a table of counts against independence."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    seen = counts > 0
    return float((counts[seen] * np.log(counts[seen] / expected[seen])).sum())
