"""95% intervals for the main figures."""

import math

import numpy as np

from csdt_lib.evaluation.figures import Judged
from csdt_lib.evaluation.ranking import Ranking, auc_of, average_precision_of
from csdt_lib.evaluation.results.figures import Figures, Interval, Intervals
from csdt_lib.evaluation.significance import wilson
from csdt_lib.tables.columns import Flags, Floats, Integers

DRAWS = 1_000
# Units are dealt into heaps, and the heaps are redrawn. The spread is the same at any size.
HEAPS = 1_000
RANKING_STEPS = 500


def intervals(
    judged: Judged, found: Figures, units: Integers, tested_to_trained: float = 0
) -> Intervals:
    """Money is resampled by unit, a card or a row; rates get Wilson's interval.

    The final model is not the one that was tested. For that chance in training, Nadeau and Bengio
    add 1 / training rows to the variance's 1 / tested rows: each row then counts for less.
    """
    truth, random, worth = judged.truth, np.random.default_rng(0), 1 / (1 + tested_to_trained)
    heap = _dealt(units, random)
    heaps = int(heap.max()) + 1
    draws = random.integers(heaps, size=(DRAWS, math.ceil(worth * heaps)))

    def redrawn(values: Floats | Flags) -> Floats:
        return np.asarray(heaps * np.bincount(heap, truth.weights * values)[draws].mean(axis=1))

    def rate(figure: float | None, rows: float) -> Interval | None:
        return None if figure is None else wilson(figure, worth * rows)

    baseline = np.min([redrawn(costs) for costs in truth.costs.T], axis=0)
    saved = baseline - redrawn(judged.paid)
    auc, average_precision = _redrawn_ranking(judged.ranking, worth, random)
    return Intervals(
        money_saved=_middle(saved),
        savings=_ratio(saved, baseline) if found.savings is not None else None,
        accuracy=rate(found.accuracy, found.rows),
        precision=rate(found.precision, found.alerts),
        recall=rate(found.recall, found.positives),
        money_caught=_ratio(redrawn(truth.loss * judged.flagged), redrawn(truth.loss)),
        auc=_around(found.auc, auc),
        average_precision=_around(found.average_precision, average_precision),
    )


def _dealt(units: Integers, random: np.random.Generator) -> Integers:
    """Each row's heap."""
    is_judged = np.bincount(units) > 0
    heap = np.zeros(len(is_judged), np.int16)
    heap[is_judged] = random.permutation(np.count_nonzero(is_judged)) % HEAPS
    return heap[units]


def _redrawn_ranking(
    ranking: Ranking, worth: float, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """AUC and average precision as they are, then over Poisson redraws of each step's counts."""
    if not ranking.is_defined:
        return np.empty(0), np.empty(0)
    progress = sum(each.cumsum() / each.sum() for each in (ranking.hits, ranking.others))
    merged = np.ceil(progress * RANKING_STEPS / 2).astype(np.intp)
    counts = np.array([np.bincount(merged, each) for each in (ranking.hits, ranking.others)])
    counts = worth * counts[:, counts.any(axis=0)]
    redraws = np.concatenate([[counts], random.poisson(counts, (DRAWS, *counts.shape))])
    hits, others = redraws[redraws.sum(axis=2).min(axis=1) > 0].transpose(1, 0, 2)
    return auc_of(hits, others), average_precision_of(hits, others)


def _around(figure: float | None, redrawn: Floats) -> Interval | None:
    """Merging steps shifts the redraws a little, so their spread is put around the exact figure."""
    return None if figure is None else _middle(np.clip(figure + redrawn - redrawn[0], 0, 1))


def _ratio(parts: Floats, wholes: Floats) -> Interval | None:
    defined = wholes > 0
    return _middle(parts[defined] / wholes[defined]) if defined.any() else None


def _middle(redrawn: Floats) -> Interval:
    low, high = np.quantile(redrawn, [0.025, 0.975]).tolist()
    return low, high
