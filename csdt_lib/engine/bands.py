"""Tables from the many levels of a text column to a few bands.

Bands follow the level's risk, cross-fitted so that no row sees its own label, or the usual size
of a number, which lets a tree ask whether an amount is high for this kind of shop.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from csdt_lib.engine.binning import MISSING_BIN, Bins
from csdt_lib.engine.features import BandFeature, Binned, NumberFeature, TextFeature
from csdt_lib.tables.columns import Flags, Floats, Integers, Recoded

FOLDS = 10
_MANY_VALUES = 20
_NUMBERS_TRIED = 3
_MIN_EXPLAINED = 0.25
_SEARCH_ROWS = 100_000
_PRIOR_ROWS = 2.0 ** np.arange(-1, 11)


class Banding(NamedTuple):
    feature: BandFeature
    bins: Bins
    merit: float  # on held-out rows: nats gained, or the share of the number's variance explained


def band_by_risk(
    text: TextFeature, weight: Floats | None, hits: Floats | Flags, folds: Integers, n_bands: int
) -> Banding:
    """Bands of each level's rate of hits, shrunk as far as held-out rows say is best."""
    n_levels = len(text.levels) + 1  # the first is "missing"
    cells = text.codes.through((np.arange(1, n_levels + 1) % n_levels) * FOLDS)[:]
    cells += folds
    fold_weight, fold_hits = (np.bincount(cells, each, n_levels * FOLDS) for each in (weight, hits))
    base = float(np.clip(fold_hits.sum() / fold_weight.sum(), 1e-9, 1 - 1e-9))
    # Missing says nothing here; the plain column tests for it.
    seen = np.flatnonzero(fold_weight[FOLDS:] > 0) + FOLDS
    level, own = seen // FOLDS, (fold_weight.take(seen), fold_hits.take(seen))
    level_weight, level_hits = (np.bincount(level, each, n_levels) for each in own)
    # With many levels, most cells of level by fold have the same counts beside them.
    beside = (level_weight.take(level) - own[0]) + 1j * (level_hits.take(level) - own[1])
    kind, distinct = pd.factorize(beside)
    own_weight, own_hits = (np.bincount(kind, each) for each in own)

    def rate(hit: NDArray[Any], rows: NDArray[Any], prior: float) -> Floats:
        return np.asarray((hit + prior * base) / (rows + prior))

    def gain(prior: float) -> float:
        rates = rate(distinct.imag, distinct.real, prior)
        on_misses = (own_weight - own_hits) * np.log((1 - rates) / (1 - base))
        return float((own_hits * np.log(rates / base) + on_misses).sum())

    best_gain, prior = max((gain(prior), prior) for prior in _PRIOR_ROWS)
    rates, final = rate(distinct.imag, distinct.real, prior), rate(level_hits, level_weight, prior)
    extremes = _steadied(np.array([final.min(), final.max()]))
    edges = _cluster(np.append(_steadied(rates), extremes), np.append(own_weight, [0, 0]), n_bands)
    bands, crossed = (
        (edges.searchsorted(_steadied(each)) + 1).astype(np.uint8) for each in (final, rates)
    )
    band_of_cell = np.full(n_levels * FOLDS, bands[0])
    band_of_cell[seen] = crossed.take(kind)
    feature = BandFeature(text.column, text.levels, bands[1:], int(bands[0]), len(edges) + 1)
    return Banding(feature, band_of_cell.take(cells), best_gain)


def _steadied(rates: Floats) -> Floats:
    """On this scale a rate's noise does not depend on the rate."""
    return np.asarray(np.arcsin(np.sqrt(rates)))


class UsualSize(NamedTuple):
    """Each level's mean rank in a numeric column. The first level is "missing"."""

    text: TextFeature
    by: str
    ranks: Floats
    merit: float

    def banded(self, n_bands: int) -> Banding:
        codes, ranks = self.text.codes, np.roll(self.ranks, -1)  # so that code -1 finds missing
        sample = ranks[codes[_thinned(codes)]]
        edges = np.unique(np.quantile(sample, np.arange(1, n_bands) / n_bands))
        bands = (edges.searchsorted(ranks) + 1).astype(np.uint8)
        feature = BandFeature(
            self.text.column, self.text.levels, bands[:-1], int(bands[-1]), len(edges) + 1, self.by
        )
        return Banding(feature, np.asarray(codes.through(bands)[:], np.uint8), self.merit)


def usual_sizes(text: TextFeature, binned: Binned) -> list[UsualSize]:
    """For the few numeric columns that the levels explain best."""

    def usual(index: int, rows: slice) -> UsualSize:
        levels = text.codes[rows].astype(np.intp) + 1
        found = _usual_ranks(binned.bins[rows, index], levels, len(text.levels) + 1)
        return UsualSize(text, binned.features[index].column, *found)

    merits = {
        index: usual(index, _thinned(text.codes)).merit
        for index, feature in enumerate(binned.features)
        if isinstance(feature, NumberFeature) and len(feature.edges) >= _MANY_VALUES
    }
    best = sorted(merits, key=lambda index: -merits[index])[:_NUMBERS_TRIED]
    return [usual(index, slice(None)) for index in best if merits[index] > _MIN_EXPLAINED]


def _thinned(column: Recoded) -> slice:
    return slice(None, None, len(column.codes) // _SEARCH_ROWS + 1)


def _usual_ranks(bins: Bins, levels: Integers, n_levels: int) -> tuple[Floats, float]:
    """Each level's shrunken mean bin, and how much of the variance it explains, leaving one out."""
    known = (bins != MISSING_BIN) & (levels > 0)
    if not known.any():
        return np.zeros(n_levels), 0.0
    ranks, levels = bins[known] - bins[known].mean(), levels[known]
    counts, sums = np.bincount(levels, None, n_levels), np.bincount(levels, ranks, n_levels)
    errors = ranks - (sums[levels] - ranks) / counts[levels]
    return sums / (counts + 1), float(1 - (errors**2).sum() / max((ranks**2).sum(), 1e-9))


def _cluster(values: Floats, weights: Floats, count: int) -> Floats:
    """Borders of a one-dimensional k-means, started from equal widths."""
    order = np.argsort(values, kind="stable")
    values, weights = values[order], weights[order]
    mass, moment = (np.concatenate([[0], np.cumsum(each)]) for each in (weights, weights * values))
    edges = np.linspace(values[0], values[-1], count + 1)[1:-1]
    for _ in range(20):
        ends = np.concatenate([[0], values.searchsorted(edges, "right"), [len(values)]])
        sizes, sums = np.diff(mass[ends]), np.diff(moment[ends])
        centres = sums[sizes > 0] / sizes[sizes > 0]
        edges = (centres[:-1] + centres[1:]) / 2
    return edges
