"""Where a numeric column may be cut."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csdt_lib.tables.columns import Flags, Floats, Integers

SAMPLE_ROWS = 12_000  # from the common class, and again from the rest
_PINNED_EXTREMES = 8
_POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(-330, 331)])


def sample_rows(rare: Flags, weights: Floats | None) -> list[Integers]:
    """Rows of the common class and of the rest, in proportion to weight, to place edges by.

    On a small table, a row of whole weight w is drawn exactly w times.
    """
    generator = np.random.default_rng(0)
    samples: list[Integers] = []
    for members in (~rare, rare):
        rows = np.flatnonzero(members)
        reach = None if weights is None else np.cumsum(weights[rows])
        total = len(rows) if reach is None or not len(rows) else reach[-1]
        size = min(SAMPLE_ROWS, max(len(rows), round(total)))
        points = (np.arange(size) + generator.uniform(0.01, 0.99, size)) * (total / max(size, 1))
        samples.append(
            rows[points.astype(np.intp) if reach is None else reach.searchsorted(points)]
        )
    return samples


def in_order(sample: NDArray[Any]) -> Floats:
    """Its finite values, sorted."""
    values = sample.astype(np.float64)
    values.sort()
    return values[values.searchsorted(-np.inf, "right") : values.searchsorted(np.inf)]


def find_anchors(groups: list[Floats], max_bins: int) -> Floats:
    """At most `max_bins` values to keep apart, from the column's values `in_order` in each group.

    Each group has an equal share of them: plain quantiles put every fraud in the last bin.
    """
    merged = np.concatenate(groups)
    merged.sort(kind="stable")  # which merges runs that are in order
    distinct = np.concatenate([merged[:1], merged[1:][merged[1:] != merged[:-1]]])
    if len(distinct) <= max_bins:
        return distinct
    groups = [group for group in groups if len(group)]
    count = (max_bins - _PINNED_EXTREMES) // len(groups)
    quantiles = np.concatenate([each[_evenly(len(each), count)] for each in groups])
    quantiles.sort()
    # A frequent value, and the value where a class begins or ends, get a bin to themselves.
    ends = [group[end] for group in groups for end in (0, -1)]
    alone = distinct.searchsorted([*quantiles[2:][quantiles[2:] == quantiles[:-2]], *ends])
    is_kept = np.zeros(len(distinct) + 1, bool)  # the last is beside both ends
    is_kept[distinct.searchsorted(quantiles)] = is_kept[alone - 1] = is_kept[alone + 1] = True
    return distinct[is_kept[:-1]]


@lru_cache
def _evenly(size: int, count: int) -> Integers:
    return (np.arange(count) / (count - 1) * (size - 1)).astype(np.intp)


def edges_between(anchors: list[Floats]) -> list[Floats]:
    """Each column's cuts. All columns are done at once, which small tables notice."""
    if not anchors:
        return []
    lows, highs = [each[:-1] for each in anchors], [each[1:] for each in anchors]
    cuts = short_between(np.concatenate(lows), np.concatenate(highs))
    return np.split(cuts, np.cumsum([len(each) for each in lows[:-1]], dtype=np.intp))


def short_between(low: Floats, high: Floats) -> Floats:
    """For each pair, the number with fewest digits near the middle that parts low from high.

    >>> short_between(np.array([3, 0.123, 0]), np.array([4, 0.139, 1000])).tolist()
    [3.0, 0.13, 500.0]
    """
    middle = low / 2 + high / 2
    cuts = np.where((low <= middle) & (middle < high), middle, low)
    with np.errstate(all="ignore"):
        coarsest = np.ceil(np.log10(high - low))
        for exponent in (coarsest - 2, coarsest - 1, coarsest):
            scale = _ten_to(np.abs(exponent))
            rounded = np.where(
                exponent < 0, np.round(middle * scale) / scale, np.round(middle / scale) * scale
            )
            cuts = np.where((low < rounded) & (rounded < high), rounded, cuts)
        neighbours = (high - low == 1) & (low == np.round(low))
    return np.where(neighbours, low, cuts) + 0.0  # no negative zero


def digits_of(cuts: Floats) -> NDArray[np.uint8]:
    """Significant digits, counted up to 6.

    >>> digits_of(np.array([0, 200, 0.25, -1.125])).tolist()
    [0, 1, 2, 4]
    """
    with np.errstate(all="ignore"):
        leading = np.abs(cuts) / _ten_to(np.floor(np.log10(np.abs(cuts))))
        shifted = leading * 10.0 ** np.arange(5)[:, None]
        needs_more = np.abs(shifted - np.round(shifted)) > 1e-7
    return np.asarray(needs_more.sum(axis=0) + (cuts != 0), np.uint8)


def _ten_to(powers: Floats) -> Floats:
    """Of whole numbers. Looking them up is ten times quicker."""
    return _POWERS_OF_TEN.take(powers.astype(np.intp) + len(_POWERS_OF_TEN) // 2, mode="clip")
