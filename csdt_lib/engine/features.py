"""A table binned once for a fit, with what each bin means."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.engine.binning import (
    BIN_LIMIT,
    FIRST_LEVEL_BIN,
    MISSING_BIN,
    OTHER_BIN,
    Binner,
    Bins,
)
from csdt_lib.engine.edges import digits_of, find_edges
from csdt_lib.engine.splitting import Layout
from csdt_lib.engine.threads import Workers
from csdt_lib.tables.columns import Floats, Integers, kind_of, level_names, numbers


@dataclass(frozen=True)
class NumberFeature:
    column: str
    edges: Floats
    is_flag: bool = False
    typical: float = 0.0
    direction: int = 0

    @property
    def n_bins(self) -> int:
        return len(self.edges) + 2


@dataclass(frozen=True)
class TextFeature:
    column: str
    levels: list[str]
    named: Integers  # the level of each bin from FIRST_LEVEL_BIN on
    codes: Integers = field(repr=False)  # each training row's level, or -1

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


def bin_table(
    table: pd.DataFrame,
    directions: dict[str, int],
    samples: list[Integers],
    workers: Workers,
    max_bins: int = BIN_LIMIT - 1,
) -> Binned:
    """Bin the columns that `directions` names, by their values on the sampled rows."""

    def prepare(column: pd.Series) -> tuple[Feature, NDArray[Any]]:
        kind, name = kind_of(column), str(column.name)
        if kind == "text":
            return _text_feature(column)
        values = numbers(column)
        drawn = [values[rows] for rows in samples]
        edges, typical = find_edges(drawn, max_bins), _typical(drawn[0])
        return NumberFeature(name, edges, kind == "flag", typical, directions[name]), values

    prepared = workers.map(prepare, [table[name] for name in directions])
    # Left in, a constant column would change the draws of columns and the price of a split.
    prepared = [each for each in prepared if _varies(*each)] or prepared[:1]
    features = [feature for feature, _ in prepared]
    binner = Binner([getattr(feature, "edges", None) for feature in features])
    return Binned(features, binner.bin_all([values for _, values in prepared], len(table), workers))


def _varies(feature: Feature, values: NDArray[Any]) -> bool:
    if isinstance(feature, NumberFeature):
        return len(feature.edges) > 0 or 0 < np.isnan(values).sum() < len(values)
    return len(feature.levels) > 1 or values.min() != values.max()


def _typical(values: NDArray[Any]) -> float:
    """A middle value, shortened where that leaves it among the middle fifth."""
    known = np.sort(values[:: len(values) // 500 + 1].astype(np.float64))
    known = known[np.isfinite(known)]
    if not len(known):
        return 0.0
    low, middle, high = known[[len(known) * tenth // 10 for tenth in (4, 5, 6)]]
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(value for value in shortened if low <= value <= high)


def _text_feature(column: pd.Series) -> tuple[TextFeature, Bins]:
    codes, levels = level_names(column)
    named = np.arange(len(levels))
    if len(levels) > BIN_LIMIT - FIRST_LEVEL_BIN:
        # By count alone: if labels had a say, having a bin would give them away to every fold.
        counts = np.bincount(codes + 1)[1:]
        named = np.sort(np.argsort(-counts, kind="stable")[: BIN_LIMIT - FIRST_LEVEL_BIN])
    bin_of_level = np.full(len(levels) + 1, OTHER_BIN, np.uint8)
    bin_of_level[named] = np.arange(len(named)) + FIRST_LEVEL_BIN
    bin_of_level[-1] = MISSING_BIN
    return TextFeature(str(column.name), levels, named, codes), bin_of_level[codes]
