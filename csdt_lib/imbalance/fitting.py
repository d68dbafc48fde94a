"""Fit a learner to resampled rows, and bring its model back to the real ones."""

import numpy as np
from sklearn.base import clone

from csdt_lib.costs.costs import Costs, Label
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.estimators.readable import Alternatives, ReadableClassifier
from csdt_lib.estimators.textbook.price_aware import PriceAwareTreeClassifier
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.imbalance.boosting import UndersampledBooster
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.priors import corrected
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.sampler import progress, sampler_named
from csdt_lib.imbalance.thresholds import with_threshold
from csdt_lib.model.combining import mean_of
from csdt_lib.model.model import Model
from csdt_lib.tables.columns import Floats

SHARED_PARAMETERS = ("costs", "ignore", "positive", "monotone", "n_jobs", "random_state")


def fit_balanced(learner: Classifier, balanced: Balanced) -> Model:
    """The learner must name its positive class. It is left unfitted."""
    if balanced.is_ensemble and getattr(learner, "lookup_budget", None) is not None:
        raise InputError(
            f"After {balanced.summary.method}, every row buys all the look-ups that the model "
            "reads, so lookup_budget cannot be kept. Choose another sampler."
        )
    if balanced.summary.method == "boosting":
        model = _boosted(learner, balanced.real)
    elif balanced.is_ensemble:
        model = _bagged(learner, balanced)
    else:
        model = fit_planned(learner, balanced.real, *balanced.plans)
    return with_threshold(model, balanced)


def fit_with_alternatives(
    learner: Classifier, balanced: Balanced
) -> tuple[Model, Alternatives | None]:
    """What `fit_balanced` gives, and that fit's smaller models and black box, if it has them."""
    if balanced.is_ensemble or not isinstance(learner, ReadableClassifier):
        return fit_balanced(learner, balanced), None
    keeping = clone(learner).set_params(keep_alternatives=True)
    found = _fitted(keeping, balanced.real, *balanced.plans).alternatives_

    def finished(model: Model) -> Model:
        return with_threshold(_restored(model, learner, balanced.real, *balanced.plans), balanced)

    by_size = {size: finished(model) for size, model in found.by_size.items()}
    return by_size[max(by_size)], Alternatives(by_size, finished(found.black_box))


def fit_planned(learner: Classifier, real: Rows, plan: Plan | None = None) -> Model:
    return _restored(_fitted(learner, real, plan).model_, learner, real, plan)


def costs_of(learner: Classifier, real: Rows) -> Costs:
    return (learner.costs or Costs()).for_classes(real.classes, learner.positive)


def _fitted(learner: Classifier, real: Rows, plan: Plan | None = None) -> Classifier:
    copy: Classifier = clone(learner)
    if plan is None:
        return copy.fit(real.features, real.labels, real.weights, real.groups)
    costs = costs_of(learner, real).as_cells(real.classes, learner.positive)
    rows, ratios = plan.rows(real, costs.columns), plan.prior_ratios(real)
    weights = rows.row_weights
    if getattr(learner, "lookups", None):  # Prices have no class, so only weights keep them true.
        weights = weights * ratios[rows.codes]
    else:
        copy.set_params(costs=_rescaled(costs, real.classes, ratios))
    copy.checks_costs = False  # `balance_rows` has checked the real rows
    return copy.fit(rows.features, rows.labels, weights, rows.groups)


def _rescaled(costs: Costs, classes: tuple[Label, ...], ratios: Floats) -> Costs:
    """Each class keeps its real money, or sampling and costs would both favour the rare one."""
    ratio = dict(zip(classes, ratios.tolist(), strict=True))
    return Costs.matrix(
        {
            (cell.actual, cell.predicted): f"({cell.cost}) * {ratio[cell.actual]!r}"
            if isinstance(cell.cost, str)
            else cell.cost * ratio[cell.actual]
            for cell in costs.cells
        }
    )


def _restored(model: Model, learner: Classifier, real: Rows, plan: Plan | None = None) -> Model:
    if plan is None:
        return model
    model = model.replaced(costs=costs_of(learner, real))
    return corrected(model, real, plan.prior_ratios(real), learner.monotone or {})


def _bagged(learner: Classifier, balanced: Balanced) -> Model:
    members, title = [], sampler_named(balanced.summary.method).title
    for number, plan in enumerate(balanced.plans, 1):
        progress.debug(f"{title}: member {number} of {len(balanced.plans)}")
        members.append(fit_planned(learner, balanced.real, plan))
    bagged = mean_of([each.replaced(tariff=None) for each in members])
    return bagged.replaced(title=title, tariff=members[0].tariff)


def _boosted(learner: Classifier, real: Rows) -> Model:
    booster = UndersampledBooster(**{name: getattr(learner, name) for name in SHARED_PARAMETERS})
    model = fit_planned(booster, real).replaced(title=sampler_named("boosting").title)
    if isinstance(learner, PriceAwareTreeClassifier) and learner.lookups:
        model = model.replaced(tariff=learner.tariff())  # it still pays for the columns it reads
    return corrected(model, real, np.bincount(real.codes) / len(real.codes), {})
