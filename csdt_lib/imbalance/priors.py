"""The prior correction, made inside the frozen model so that its text and SQL have it too."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from csdt_lib.engine.calibration import printable
from csdt_lib.imbalance.recounting import with_real_leaves, with_real_rows
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.combining import ensemble_of, member
from csdt_lib.model.model import Model
from csdt_lib.model.parts import Tree
from csdt_lib.tables.columns import Floats

_NEARLY_IMPOSSIBLE = 1e-15  # a probability can round to 0, which has no logarithm


def corrected(model: Model, real: Rows, prior_ratios: Floats, monotone: Mapping[str, int]) -> Model:
    """The same tests, with probabilities at the real rows' base rates.

    A tree's leaves are counted again. Then each class's probability is multiplied.
    """
    if model.form == "tree" and not model.mixes:
        model = with_real_leaves(model, real, monotone)  # shrinking the leaves moves their mean
        return tilted(model, _class_factors(model, real, np.ones(len(prior_ratios))))
    model = tilted(model, _class_factors(model, real, prior_ratios))
    # In a tree that mixes, the rows are part of the prediction.
    return with_real_rows(model, real) if model.is_readable and not model.mixes else model


def _class_factors(model: Model, real: Rows, prior_ratios: Floats) -> Floats:
    """The factors under which these rows' mean probabilities are their class shares.

    The true priors over the sampled ones would be right only for a perfect learner. Here they weigh
    about as much as one row, which settles the matter where no row is in doubt.
    """
    logs = np.log(model.predict_proba(real.features).T.clip(_NEARLY_IMPOSSIBLE))
    weights, wanted, start = real.row_weights, real.class_weights, np.log(prior_ratios)

    def loss(shifts: Floats) -> tuple[float, Floats]:
        totals = logsumexp(logs + shifts[:, None], axis=0)
        predicted = np.exp(logs + shifts[:, None] - totals) @ weights
        away = shifts - start
        return totals @ weights - shifts @ wanted + away @ away / 2, predicted - wanted + away

    return np.asarray(np.exp(minimize(loss, start, jac=True, method="L-BFGS-B").x))


def tilted(model: Model, factors: Floats) -> Model:
    """A readable model keeps its form; a scorecard moves by whole points."""
    shifts = np.log(factors)
    if len(model.intercept) == 1:
        shift = shifts[model.positive_index] - shifts[1 - model.positive_index]
        if model.form == "scorecard":
            shift = round(shift / model.scale) * model.scale
        return model.replaced(intercept=[model.intercept[0] + shift])
    if model.intercept:
        return model.replaced(intercept=(model.intercept + shifts).tolist())
    if model.voting:
        voting = model.voting.replaced(
            weights=(model.voting.weights / factors).tolist(),
            default=_times(model.voting.default, factors),
            base_rates=_times(model.voting.base_rates, factors),
        )
        return model.replaced(voting=voting, trees=_tilted_trees(model, factors))
    if model.form == "tree":
        return model.replaced(trees=_tilted_trees(model, factors))
    shared = {"classes": model.classes, "positive": model.positive, "costs": model.costs}
    return ensemble_of([member(model, np.diag(factors))], title=model.title, **shared)


def _tilted_trees(model: Model, factors: Floats) -> list[Tree]:
    return [
        tree.replaced(
            nodes=[
                replace(node, value=_times(node.value, factors)) if node.value else node
                for node in tree.nodes
            ]
        )
        for tree in model.trees
    ]


def _times(shares: tuple[float, ...], factors: Floats) -> tuple[float, ...]:
    product = shares * factors
    return tuple(printable(product[None] / product.sum())[0])
