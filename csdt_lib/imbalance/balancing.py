"""Decide how a learner's rows are resampled: as the settings say, or by trial."""

import numpy as np

from csdt_lib.costs.leaks import refuse_leaking_costs
from csdt_lib.errors import InputError
from csdt_lib.estimators.base import Classifier
from csdt_lib.imbalance.balanced import Balanced
from csdt_lib.imbalance.fitting import costs_of, fit_planned
from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.sampler import Pool, progress, sampler_named
from csdt_lib.imbalance.summary import Balance, ClassRows, Trial
from csdt_lib.lookups.billing import replay
from csdt_lib.settings.preparation import Imbalance, PreparationSettings
from csdt_lib.tables.columns import Flags, Floats, feature_names

VALIDATION_PARTS = 4  # one of them places the threshold
QUICK_SAMPLERS: tuple[Imbalance, ...] = ("under", "over", "smote", "hybrid")
TRIAL_FOLDS = 3
CLEAR_GAIN = 2.24  # standard errors: one-sided 95% over the four samplers together


def balance_rows(given: Rows, learner: Classifier, settings: PreparationSettings) -> Balanced:
    """Plan the resampling, if any. The rows themselves are made only to train on.

    The learner must name its positive class, and have a whole number as its `random_state`.
    """
    is_validation = _validation_rows(given, settings, learner.random_state)
    real, method, trials = given.without(is_validation), settings.imbalance, None
    if method == "auto":
        trials = _trials(real, learner, settings)
        clear = [trial for trial in trials if trial.money_gained > trial.money_needed]
        method = max(clear, key=lambda trial: trial.money_gained).method if clear else "threshold"
    elif settings.class_ratio and not sampler_named(method).takes_ratio:
        raise InputError(f"class_ratio (--class-ratio) suits samplers that resize, not {method}.")
    plans = _plans(method, real, learner, settings.class_ratio)
    if plans:  # The learner will not meet the real rows.
        for code in range(len(real.classes)):
            refuse_leaking_costs(costs_of(learner, real), real.features, real.codes == code)
    summary = Balance(
        method=method,
        classes=_class_rows(real, method, plans),
        trials=trials,
        rule=settings.threshold,
        alert_share=settings.alert_share,
    )
    return Balanced(given, is_validation, summary, plans)


def _validation_rows(given: Rows, settings: PreparationSettings, seed: int) -> Flags:
    if settings.threshold != "per_row" and len(given.classes) > 2:
        raise InputError(
            f"The {settings.threshold} threshold suits two classes, but the labels have "
            f"{len(given.classes)}. Leave the threshold as per_row."
        )
    if settings.threshold in ("per_row", "theoretical"):
        return np.zeros(len(given.labels), bool)
    held_out = next(given.parts(VALIDATION_PARTS, seed, settings.in_time_order))
    if not np.bincount(given.codes, held_out).all():
        raise InputError(
            f"The {settings.threshold} threshold is placed on a quarter of the rows, and the rare "
            "class has too few to spare any. Use the per_row or the theoretical threshold."
        )
    return held_out


def _plans(
    method: Imbalance, real: Rows, learner: Classifier, ratio: float | None
) -> tuple[Plan, ...]:
    features = real.features[feature_names(real.features, learner.ignore)]
    pool = Pool(
        real, features, costs_of(learner, real), learner.positive, ratio, learner.random_state
    )
    return tuple(sampler_named(method).plans(pool))


def _class_rows(real: Rows, method: Imbalance, plans: tuple[Plan, ...]) -> tuple[ClassRows, ...]:
    before = np.bincount(real.codes)
    after = np.bincount(real.codes[plans[0].parent], plans[0].times).round() if plans else before
    if method == "boosting":
        after = np.full_like(before, before.min())
    counts = zip(real.classes, before.tolist(), after.tolist(), strict=True)
    return tuple(ClassRows(label=label, before=old, after=new) for label, old, new in counts)


def _trials(real: Rows, learner: Classifier, settings: PreparationSettings) -> tuple[Trial, ...]:
    """Cross-validate the learner with each quick sampler, dropping any that falls behind none."""
    stakes = real.stakes(costs_of(learner, real), learner.positive)
    paid: dict[Imbalance, Floats] = {
        method: np.zeros(len(real.labels)) for method in ("threshold", *QUICK_SAMPLERS)
    }
    trials: dict[Imbalance, Trial] = {}
    running, judged = QUICK_SAMPLERS, np.zeros(len(real.labels), bool)
    for part in filter(
        np.any, real.parts(TRIAL_FOLDS, learner.random_state, settings.in_time_order)
    ):
        learning, unseen = real.without(part), real.without(~part).features
        for method in ("threshold", *running):
            progress.debug(f"Trying imbalance = {method}")
            plans = _plans(method, learning, learner, settings.class_ratio)
            model = fit_planned(learner, learning, *plans)
            said = replay(model, unseen, learner.n_jobs)
            fees = said.fees * real.row_weights[part]
            paid[method][part] = stakes.take(part).incurred(said.decisions) + fees
        judged |= part
        for method in running:
            gain = stakes.take(judged).gain(paid[method][judged], paid["threshold"][judged])
            trials[method] = Trial(
                method=method,
                rows=judged.sum(),
                money_gained=gain.money,
                money_needed=CLEAR_GAIN * gain.error,
            )
        if not (running := tuple(each for each in running if trials[each].money_gained > 0)):
            break
    return tuple(trials.values())
