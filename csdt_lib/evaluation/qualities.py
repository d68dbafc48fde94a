"""Speed and, on request, robustness and scalability."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from csdt_lib.evaluation.answers import Answers
from csdt_lib.evaluation.results.qualities import Damage, Harm, Qualities, Stress
from csdt_lib.evaluation.rounds import Study
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.recipe import fit_recipe
from csdt_lib.tables.columns import kind_of, numbers

TIMED_ROWS = 1_000_000
DAMAGE = (0.05, 0.1, 0.2)
THINNING = (8, 4, 2, 1)  # every so many rows of each class


def qualities(study: Study, answers: Answers, model: Model) -> Qualities:
    features = study.rows.features.head(TIMED_ROWS)
    seconds = _seconds(lambda: model.decide(features, study.settings.n_jobs))
    return Qualities(
        fit_seconds=answers.rounds["seconds"].median(),
        rows_per_second=len(features) / seconds,
        stress=stress(study) if study.settings.stress else None,
    )


def stress(study: Study) -> Stress:
    """On the latest out-of-time test, or else on a holdout."""
    settings, features, labels = study.settings, study.rows.features, study.rows.labels
    plan, positive = study.plan, study.positive_among(study.rows)
    if settings.method != "out-of-time":
        holdout = settings.model_copy(update={"estimation": "holdout"})
        plan = splits_of(features, labels, holdout, positive)
    split, random = plan.split(len(plan) - 1), np.random.default_rng(settings.seed)
    training, table = study.rows.take(split.training), features.take(split.held_out)
    truth = study.truth.take(split.held_out)

    def fit(rows: Rows) -> Model:
        return fit_recipe(rows.features, rows.labels, settings, study.positive_among(rows)).model

    def saved(model: Model, rows: pd.DataFrame) -> dict[str, Any]:
        said = study.examiner.ask(model, rows)
        money_saved, savings = truth.saved(said.decisions, said.fees)
        return {"money_saved": money_saved, "savings": savings}

    model = fit(training)
    # The costs must still price each row, so their columns stay whole.
    columns = [name for name in model.columns_used if name not in model.costs.columns]
    trials: dict[Harm, Callable[[float], dict[str, Any]]] = {
        "labels flipped": lambda share: saved(fit(_flipped(training, share, random)), table),
        "noise added": lambda share: saved(model, _noisy(table, columns, share, random)),
        "cells blanked": lambda share: saved(model, _blanked(table, columns, share, random)),
    }
    time_slope, memory_slope = _slopes(fit, training)
    return Stress(
        **saved(model, table),
        damage=tuple(
            Damage(kind=kind, share=share, **trial(share))
            for kind, trial in trials.items()
            for share in DAMAGE
        ),
        time_slope=time_slope,
        memory_slope=memory_slope,
    )


def _flipped(rows: Rows, share: float, random: Generator) -> Rows:
    """This share of the rarer rows swap labels with rows of the commonest class.

    Flipping a share of all rows would bury a rare class, and change the base rate.
    """
    is_common = rows.actual(rows.labels.mode().iloc[0])
    rare, common = (random.permutation(np.flatnonzero(each)) for each in (~is_common, is_common))
    count = min(round(share * len(rare)), len(common))
    order = np.arange(len(is_common))
    order[rare[:count]], order[common[:count]] = common[:count], rare[:count]
    return replace(rows, labels=rows.labels.take(order).set_axis(rows.labels.index))


def _noisy(
    table: pd.DataFrame, columns: list[str], share: float, random: Generator
) -> pd.DataFrame:
    """Normal noise of this share of each number's standard deviation."""
    noisy = table.copy(deep=False)
    for name in (name for name in columns if kind_of(table[name]) == "number"):
        values = numbers(table[name])
        spread = np.ma.masked_invalid(values).std() or 0
        noisy[name] = values + random.normal(0, share * spread, len(values))
    return noisy


def _blanked(
    table: pd.DataFrame, columns: list[str], share: float, random: Generator
) -> pd.DataFrame:
    blanked = table.copy(deep=False)
    for name in columns:
        blanked[name] = table[name].mask(random.random(len(table)) < share)
    return blanked


def _slopes(fit: Callable[[Rows], Model], rows: Rows) -> list[float]:
    """Of log time and of log peak memory, against log rows."""
    place = rows.labels.groupby(rows.labels.to_numpy()).cumcount().to_numpy()
    sizes, costs = [], []
    for step in THINNING:
        work = partial(fit, part := rows.take(np.flatnonzero(place % step == 0)))
        sizes.append(len(part.labels))
        costs.append((_seconds(work), _peak_bytes(work)))
    return list(np.polyfit(np.log(sizes), np.log(costs), 1)[0])


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
