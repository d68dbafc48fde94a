"""The .632 and .632+ blends of out-of-bag results and results on the training rows."""

from dataclasses import replace

import numpy as np

from csdt_lib.evaluation.figures import Judged
from csdt_lib.evaluation.results.evaluation import Blend

OUT_OF_BAG_WEIGHT = 0.632


def blend(training: float, out_of_bag: float, no_information: float, plus: bool) -> Blend:
    """Efron and Tibshirani's formulas, for any loss. .632+ trusts an overfitted model's less."""
    capped, overfitting = out_of_bag, 0.0
    if plus and (capped := min(out_of_bag, no_information)) > training:
        overfitting = (capped - training) / (no_information - training)
    weight = OUT_OF_BAG_WEIGHT / (1 - (1 - OUT_OF_BAG_WEIGHT) * overfitting)
    return Blend(
        training=training,
        out_of_bag=out_of_bag,
        no_information=no_information,
        weight=weight,
        estimate=(1 - weight) * training + weight * capped,
    )


def blended(out_of_bag: Judged, in_training: Judged, plus: bool) -> tuple[Judged, Blend]:
    """Both sets of answers as one, each row weighing as the formula says."""
    truth, parts = in_training.truth, (out_of_bag, in_training)
    decided = np.bincount(in_training.decisions, minlength=len(truth.classes)) / len(truth.actual)
    terms = blend(
        training=truth.total(in_training.paid),
        out_of_bag=out_of_bag.truth.total(out_of_bag.paid),
        no_information=truth.total((truth.costs * decided).sum(axis=1) + in_training.fees),
        plus=plus,
    )
    both = replace(
        truth,
        actual=np.concatenate([each.truth.actual for each in parts]),
        costs=np.concatenate([each.truth.costs for each in parts]),
        weights=np.r_[terms.weight * out_of_bag.truth.weights, (1 - terms.weight) * truth.weights],
    )
    decisions = np.concatenate([each.decisions for each in parts])
    chances = np.concatenate([each.chances for each in parts])
    return Judged(both, decisions, chances, np.concatenate([each.bills for each in parts])), terms
