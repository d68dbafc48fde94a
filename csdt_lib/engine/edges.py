"""Where a numeric column may be cut."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from csdt_lib.tables.columns import Flags, Floats, Integers

SAMPLE_ROWS = 12_000  # from the common class, and again from the rest
_PINNED_EXTREMES = 8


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


def find_anchors(samples: list[NDArray[Any]], max_bins: int) -> Floats:
    """At most `max_bins` values to keep apart, from the column's values in each group of rows.

    Each group has an equal share of them: plain quantiles put every fraud in the last bin.
    """
    groups = [np.sort(sample[np.isfinite(sample)].astype(np.float64)) for sample in samples]
    groups = [group for group in groups if len(group)] or groups[:1]
    are_many = np.count_nonzero(groups[0][1:] != groups[0][:-1]) >= max_bins
    if not are_many and len(distinct := _distinct(groups)) <= max_bins:
        return distinct
    count = (max_bins - _PINNED_EXTREMES) // len(groups)
    shares = np.arange(count) / (count - 1)
    quantiles = np.concatenate(
        [each[(shares * (len(each) - 1)).astype(np.intp)] for each in groups]
    )
    quantiles.sort()
    # A frequent value, and the value where a class begins or ends, get a bin to themselves.
    frequent = quantiles[2:][quantiles[2:] == quantiles[:-2]]
    ends = [end for group in groups for end in (group[0], group[-1])]
    return _distinct([quantiles, *_neighbours(np.concatenate([frequent, ends]), groups)])


def _neighbours(values: Floats, groups: list[Floats]) -> tuple[Floats, Floats]:
    """The next value below each and above it, in any of the groups; at either end, itself."""
    below, above = np.full((2, len(values)), np.nan)
    for group in groups:
        padded = np.concatenate([[np.nan], group, [np.nan]])
        below = np.fmax(below, padded[group.searchsorted(values, "left")])
        above = np.fmin(above, padded[group.searchsorted(values, "right") + 1])
    return np.fmin(below, values), np.fmax(above, values)


def edges_between(anchors: list[Floats]) -> list[Floats]:
    """Each column's cuts. All columns are done at once, which small tables notice."""
    if not anchors:
        return []
    lows, highs = [each[:-1] for each in anchors], [each[1:] for each in anchors]
    cuts = short_between(np.concatenate(lows), np.concatenate(highs))
    return np.split(cuts, np.cumsum([len(each) for each in lows[:-1]], dtype=np.intp))


def _distinct(groups: list[Floats]) -> Floats:
    """Several times faster than `np.unique`, which hashes before it sorts."""
    values = np.concatenate(groups)
    values.sort()
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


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
            scale = 10.0 ** np.abs(exponent)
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
        shifted = (
            np.abs(cuts) / 10 ** np.floor(np.log10(np.abs(cuts))) * 10.0 ** np.arange(5)[:, None]
        )
        needs_more = np.abs(shifted - np.round(shifted)) > 1e-7
    return np.asarray(needs_more.sum(axis=0) + (cuts != 0), np.uint8)
