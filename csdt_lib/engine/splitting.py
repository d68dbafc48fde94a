"""The best split of one node, from its histogram.

Every candidate is a prefix of the column's occupied bins in some order: by value with the
missing bin last or first, or, for text, by response.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from csdt_lib.engine.binning import BIN_LIMIT, MISSING_BIN, OTHER_BIN, Bins
from csdt_lib.engine.compiling import inner, kernel
from csdt_lib.engine.criteria import split_gains
from csdt_lib.engine.histograms import Rows
from csdt_lib.tables.columns import Flags, Floats, Integers

_ROUNDING = 1e-11  # relative to the node: what subtracting histograms may leave in an empty bin
# Among many useless levels, the best subset gains about half a nat for each nat of choice. A
# booster's small charge would let it learn them by heart, and pass them on to its pupils.
_VAST_CHOICE, _LEAST_VAST_LUCK = 12.0, 0.7  # nats, as among some 20 levels; and the charge beyond
_LOGS = np.log(np.arange(BIN_LIMIT + 1).clip(1))


class Layout(NamedTuple):
    """What the engine knows of each column."""

    offsets: Rows  # where its bins start in a histogram; one more entry closes the last
    is_text: Flags
    direction: NDArray[np.int8]  # 1 or -1 if the response may only rise or only fall with it
    digits: NDArray[np.uint8]  # of the cut above each bin


class SplitRules(NamedTuple):
    criterion: Any  # an Impurity; kernels get its address
    min_weight: float  # of each side
    ridge: float = 0.0
    level_prior: float = 0.0  # weight that draws a level's rank towards the node's mean
    max_levels: int = BIN_LIMIT  # that a test may name
    luck: float = 0.0  # charged per nat of choice among the column's tests
    digit_price: float = 0.0  # charged per digit of the cut


class Scratch(NamedTuple):
    order: NDArray[np.uint16]
    keys: Floats
    left: Floats
    gains: Floats

    @classmethod
    def for_stats(cls, n_stats: int) -> "Scratch":
        return cls(
            np.empty(BIN_LIMIT + 1, np.uint16),
            np.empty(BIN_LIMIT),
            np.empty((n_stats, 2 * BIN_LIMIT + 8)),  # off a power of two, for the cache
            np.empty(2 * BIN_LIMIT),
        )


@kernel
def find_split(
    histogram: Floats,
    total: Floats,
    columns: Rows,
    layout: Layout,
    rules: SplitRules,
    scratch: Scratch,
    goes_left: Bins,
    left_total: Floats,
) -> tuple[int, float]:
    """The best column (-1 if none) and its gain net of luck. Its left side goes in the last two.

    Ties go to the first column and the lowest cut.
    """
    best_column, best_gain = -1, -math.inf
    tie = _ROUNDING * total[0]
    for column in columns:
        start, stop = layout.offsets[column], layout.offsets[column + 1]
        sums, is_text = histogram[start:stop], layout.is_text[column]
        digits = layout.digits[start : start if is_text else stop]
        for attempt in range(len(total) - 1 if is_text else 1 + (sums[MISSING_BIN, 0] > tie)):
            count = _order_bins(sums, total, is_text, attempt, rules, scratch)
            if count < 2:
                continue
            _rate_prefixes(sums, total, count, column, layout, rules, scratch)
            luck = 0.0 if is_text else rules.luck * _LOGS[count - 1]
            last = _best_prefix(count - 1, best_gain + luck, total[0], digits, rules, scratch)
            if last < 0:
                continue
            best_column, best_gain = _signed(column), scratch.gains[last] - luck
            for stat in range(len(total)):
                left_total[stat] = scratch.left[stat, last]
            order, left_is_heavier = scratch.order[:count], 2 * left_total[0] >= total[0]
            if is_text:
                _mark_levels(order, last, left_is_heavier, rules.max_levels, goes_left)
            else:
                _mark_cut(order, last, left_is_heavier, digits, goes_left)
    return best_column, best_gain


@inner
def _order_bins(
    sums: Floats, total: Floats, is_text: Any, attempt: int, rules: SplitRules, scratch: Scratch
) -> int:
    order, keys = scratch.order, scratch.keys
    floor, count = _ROUNDING * total[0], 0
    missing_last = not is_text and attempt == 0
    for position in range(np.int64(missing_last), len(sums)):
        order[np.uint64(count)] = position
        count += sums[np.uint64(position), 0] > floor
    if missing_last:
        order[count] = MISSING_BIN
        count += sums[MISSING_BIN, 0] > floor
    if is_text:
        mean = total[attempt + 1] / total[0]
        for k in range(count):
            level = order[k]
            excess = sums[level, attempt + 1] - mean * sums[level, 0]
            key, at = excess / (sums[level, 0] + rules.level_prior), k
            while at > 0 and keys[at - 1] > key:
                keys[at], order[at] = keys[at - 1], order[at - 1]
                at -= 1
            keys[at], order[at] = key, level
    return count


@inner
def _rate_prefixes(
    sums: Floats,
    total: Floats,
    count: int,
    column: Any,
    layout: Layout,
    rules: SplitRules,
    scratch: Scratch,
) -> None:
    order, left, gains = scratch.order, scratch.left, scratch.gains
    cuts = count - 1
    for stat in range(0, len(total), 2):  # each sum waits for its last step, so two run at once
        one, other = np.uint64(stat), np.uint64(min(stat + 1, len(total) - 1))
        first = second = 0.0
        for k in range(cuts):
            first += sums[order[k], one]
            second += sums[order[k], other]
            left[one, k], left[other, k] = first, second
    split_gains(rules.criterion, rules.ridge, left, total, cuts, gains)
    if layout.is_text[column]:
        _charge_subsets(order[:count], rules, gains)
    elif layout.direction[column] != 0:
        _forbid_wrong_way(order[:count], left, total, layout.direction[column], gains)


@inner
def _best_prefix(
    cuts: int, to_beat: float, weight: float, digits: Bins, rules: SplitRules, scratch: Scratch
) -> int:
    """-1 if none gains more than `to_beat`, net of its digits, with enough weight on each side."""
    order, gains, tie = scratch.order, scratch.gains, _ROUNDING * weight
    lightest, heaviest = rules.min_weight - tie, weight - rules.min_weight + tie
    best, bar, hopeful = -1, to_beat + tie, 0
    for k in range(cuts):  # most columns have none, which vector code finds out
        hopeful += gains[k] > bar
    for k in range(cuts if hopeful else 0):
        if gains[k] > bar and lightest <= scratch.left[0, k] <= heaviest:
            if rules.digit_price > 0 and len(digits):
                gains[k] -= (
                    rules.digit_price * digits[_shortest_cut(order[k], order[k + 1], digits)]
                )
            if gains[k] > bar:
                best, bar = k, gains[k] + tie
    return best


@inner
def _charge_subsets(order: Integers, rules: SplitRules, gains: Floats) -> None:
    """Rule out subsets that cannot be named, and charge the rest for how many there are."""
    count, log_subsets = len(order), 0.0
    other = _position(order, OTHER_BIN)
    for k in range(count - 1):
        if rules.luck > 0:
            log_subsets += _LOGS[count - k] - _LOGS[k + 1]
        vast = max(0.0, _LEAST_VAST_LUCK - rules.luck) * max(0.0, log_subsets - _VAST_CHOICE)
        if _can_name(0, k + 1, other, rules.max_levels) or _can_name(
            k + 1, count, other, rules.max_levels
        ):
            gains[k] -= rules.luck * (log_subsets - math.log(2)) + vast
        else:
            gains[k] = -math.inf


@inner
def _forbid_wrong_way(
    order: Integers, left: Floats, total: Floats, direction: Any, gains: Floats
) -> None:
    # "Is missing" says nothing about rising or falling, so it stays allowed.
    for k in range(order[0] == MISSING_BIN, len(order) - 1 - (order[-1] == MISSING_BIN)):
        if direction * (left[1, k] * total[0] - total[1] * left[0, k]) > 0:
            gains[k] = -math.inf


@inner
def _shortest_cut(low: Any, high: Any, digits: Bins) -> int:
    """Of the cuts that part two bins, the one with fewest digits, nearest the middle."""
    if low == MISSING_BIN or high == MISSING_BIN:
        return MISSING_BIN
    best = middle = (_signed(low) + _signed(high) - 1) // 2
    for cut in range(_signed(low), _signed(high)):
        nearer = digits[cut] == digits[best] and abs(cut - middle) < abs(best - middle)
        if nearer or digits[cut] < digits[best]:
            best = cut
    return best


@inner
def _mark_cut(
    order: Integers, last: int, left_is_heavier: Any, digits: Bins, goes_left: Bins
) -> None:
    """Missing values not met here join the heavier side."""
    low, high = order[last], order[last + 1]
    cut = BIN_LIMIT if high == MISSING_BIN else _shortest_cut(low, high, digits)
    for position in range(BIN_LIMIT):
        goes_left[position] = position <= cut
    if order[0] != MISSING_BIN:
        goes_left[MISSING_BIN] = left_is_heavier and order[-1] != MISSING_BIN


@inner
def _mark_levels(
    order: Integers, last: int, left_is_heavier: Any, max_levels: int, goes_left: Bins
) -> None:
    """Name the lighter side if possible, so that levels not met here join the heavier one."""
    other = _position(order, OTHER_BIN)
    name_right = _can_name(last + 1, len(order), other, max_levels) and (
        left_is_heavier or not _can_name(0, last + 1, other, max_levels)
    )
    for position in range(BIN_LIMIT):
        goes_left[position] = name_right
    for k in range(len(order)):
        goes_left[order[k]] = k <= last


@inner
def _signed(index: Any) -> int:
    """numba turns a mix of signed and unsigned integers into floats."""
    return np.int64(index)  # type: ignore[return-value]


@inner
def _can_name(start: int, stop: int, other: int, max_levels: int) -> bool:
    return stop - start <= max_levels and not start <= other < stop


@inner
def _position(order: Integers, wanted: int) -> int:
    for k in range(len(order)):
        if order[k] == wanted:
            return k
    return -1
