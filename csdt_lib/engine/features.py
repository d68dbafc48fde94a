"""A table binned once for a fit, with what each bin means."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.engine.binning import (
    BIN_LIMIT,
    FIRST_LEVEL_BIN,
    MISSING_BIN,
    OTHER_BIN,
    Binner,
    Bins,
    Source,
)
from csdt_lib.engine.edges import digits_of, edges_between, find_anchors, in_order
from csdt_lib.engine.splitting import Layout
from csdt_lib.engine.threads import SERIAL, Workers
from csdt_lib.tables.columns import Floats, Integers, Recoded, kind_of, levels_of, numbers

_ROWS_WORTH_THREADS = 10_000
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class NumberFeature:
    column: str
    edges: Floats
    is_flag: bool = False
    fill: float | None = None  # a typical value, if no training row lacks one
    direction: int = 0

    @property
    def n_bins(self) -> int:
        return len(self.edges) + 2


@dataclass(frozen=True)
class TextFeature:
    column: str
    levels: list[str]
    named: Integers  # the level of each bin from FIRST_LEVEL_BIN on
    codes: Recoded = field(repr=False)  # each training row's level, or -1

    @property
    def n_bins(self) -> int:
        return len(self.named) + FIRST_LEVEL_BIN


@dataclass(frozen=True)
class BandFeature:
    """A text column seen through a table from level to band. A band's bin is its number."""

    column: str
    levels: list[str]
    bands: Integers  # of each level, from 1
    default_band: int  # of a missing or unseen level
    n_bands: int
    by: str | None = None  # the number whose usual size orders the bands; None for risk

    @property
    def direction(self) -> int:
        """Cross-fitted risk that seems to fall with its band is a trace of the row's own label."""
        return int(self.by is None)

    @property
    def n_bins(self) -> int:
        return self.n_bands + 1


Feature = NumberFeature | TextFeature | BandFeature


@dataclass(frozen=True)
class Binned:
    features: list[Feature]
    bins: Bins

    @cached_property
    def layout(self) -> Layout:
        offsets = np.cumsum([0, *(each.n_bins for each in self.features)], dtype=np.uint32)
        cuts = np.zeros(offsets[-1])
        for start, feature in zip(offsets, self.features, strict=False):
            if isinstance(feature, NumberFeature):
                cuts[start + 1 :][: len(feature.edges)] = feature.edges
        return Layout(
            offsets=offsets,
            is_text=np.array([isinstance(each, TextFeature) for each in self.features]),
            direction=np.array([getattr(each, "direction", 0) for each in self.features], np.int8),
            digits=digits_of(cuts),
        )

    @property
    def has_monotone_numbers(self) -> bool:
        return any(isinstance(each, NumberFeature) and each.direction for each in self.features)

    def take(self, rows: Integers) -> "Binned":
        return Binned(self.features, self.bins.take(rows, axis=0))


class _Prepared(NamedTuple):
    feature: Any  # a number's has no edges yet
    source: Source
    varies: bool
    anchors: Floats | None = None


def bin_table(
    table: pd.DataFrame,
    directions: dict[str, int],
    samples: list[Integers],
    workers: Workers,
    max_bins: int = BIN_LIMIT - 1,
) -> Binned:
    """Bin the columns that `directions` names, by their values on the sampled rows."""

    def prepare(column: pd.Series) -> _Prepared:
        kind, name = kind_of(column), str(column.name)
        if kind == "text":
            return _text_feature(column)
        values = numbers(column)
        drawn = [in_order(values[rows]) for rows in samples]
        anchors = find_anchors(drawn, max_bins)
        varies = len(anchors) > 1 or 0 < np.isnan(values).sum() < len(values)
        typical = _typical(drawn[0])
        feature = NumberFeature(name, np.empty(0), kind == "flag", typical, directions[name])
        return _Prepared(feature, values, varies, anchors)

    pool = workers if len(table) > _ROWS_WORTH_THREADS else SERIAL
    prepared = pool.map(prepare, [table[name] for name in directions])
    # Left in, a constant column would change the draws of columns and the price of a split.
    prepared = [each for each in prepared if each.varies] or prepared[:1]
    drafts = [each.feature for each in prepared]
    cuts = iter(edges_between([each.anchors for each in prepared if each.anchors is not None]))
    edges = [None if each.anchors is None else next(cuts) for each in prepared]
    bins = Binner(edges).bin_all([each.source for each in prepared], len(table), workers)
    features = [
        each if own is None else replace(each, edges=own, fill=each.fill if is_complete else None)
        for each, own, is_complete in zip(drafts, edges, _are_complete(bins), strict=True)
    ]
    return Binned(features, bins)


def _are_complete(bins: Bins) -> list[bool]:
    """NumPy is slow to reduce short lines, so many rows are laid side by side first."""
    whole, width = len(bins) - len(bins) % _ROWS_AT_ONCE, bins.shape[1]
    least = bins[:whole].reshape(-1, _ROWS_AT_ONCE * width).min(axis=0, initial=BIN_LIMIT - 1)
    return list(np.vstack([least.reshape(-1, width), bins[whole:]]).min(axis=0) != MISSING_BIN)


def _typical(known: Floats) -> float:
    """A middle value, shortened where that leaves it among the middle fifth."""
    if not len(known):
        return 0.0
    low, middle, high = (known.item(len(known) * tenth // 10) for tenth in (4, 5, 6))
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in shortened if low <= value <= high)


def _text_feature(column: pd.Series) -> _Prepared:
    codes, levels, counts = levels_of(column)
    named = np.arange(len(levels))
    if len(levels) > BIN_LIMIT - FIRST_LEVEL_BIN:
        # By count alone: if labels had a say, having a bin would give them away to every fold.
        named = np.sort(np.argsort(-counts, kind="stable")[: BIN_LIMIT - FIRST_LEVEL_BIN])
    bin_of_level = np.full(len(levels) + 1, OTHER_BIN, np.uint8)
    bin_of_level[named] = np.arange(len(named)) + FIRST_LEVEL_BIN
    bin_of_level[-1] = MISSING_BIN
    feature = TextFeature(str(column.name), levels, named, codes)
    return _Prepared(feature, codes.through(bin_of_level), 0 < counts.max(initial=0) < len(column))
