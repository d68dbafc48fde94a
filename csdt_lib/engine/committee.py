"""Boosting that needs no tuning: a few styles, each fitted once per inner fold, then blended.

Noisy tables want small, cautious trees, and clean ones want large, bold trees. Held-out rows
decide when each style stops and how much it counts.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from csdt_lib.engine.boosting import Booster, BoostRules, Problem, Step
from csdt_lib.engine.histograms import Rows
from csdt_lib.engine.links import log_loss, probabilities_of
from csdt_lib.engine.threads import Workers
from csdt_lib.tables.columns import Floats, Integers

CAUTIOUS = BoostRules(
    rate=0.15,
    max_leaves=6,
    ridge=10.0,
    min_weight=1.0,
    level_prior=20.0,
    luck=0.3,
    column_share=0.35,
    row_share=0.5,
)
BOLD = BoostRules(
    rate=0.15,
    max_leaves=20,
    ridge=1.0,
    min_weight=0.1,
    level_prior=2.0,
    luck=0.5,
    column_share=0.6,
    row_share=0.7,
)
FOCUSED = replace(BOLD, max_leaves=16, ridge=2.0, min_weight=0.3, level_prior=5.0, column_share=0.8)
BRISK = replace(BOLD, rate=0.25)
FEW_CLASSES = 4  # every round has a tree for each class, so with more there is one style only
MIN_COLUMNS_TO_HALVE = 6
MAX_STAGES, MIN_STAGES = 60, 4
PATIENCE = 2
MIN_SAY = 0.1


@dataclass(frozen=True)
class Ensemble:
    intercept: Floats
    steps: list[Step]
    scores: Floats  # of the rows that it learnt from


class _Style(NamedTuple):
    members: list[list[Step]]
    loss: float
    held_out: Floats  # each row's score from the member that did not see it, less the intercept
    fitted: Floats  # the members' mean score, less the intercept


def fit_sequence(
    problem: Problem,
    rules: BoostRules,
    rounds: int,
    generator: np.random.Generator,
    workers: Workers,
) -> Ensemble:
    """Plain boosting: a fixed number of rounds on all rows."""
    booster = Booster(problem, rules, _all_columns(problem), generator, workers)
    while (left := rounds - len(booster.steps) // len(problem.targets)) > 0:
        booster.advance(left)
    return Ensemble(problem.intercept, booster.steps, booster.scores)


def fit_committee(
    problem: Problem,
    folds: Integers,
    overrides: dict[str, float],
    generator: np.random.Generator,
    workers: Workers,
) -> Ensemble:
    def fit(rules: BoostRules, columns: list[Rows]) -> _Style:
        rules = replace(rules, **overrides)  # type: ignore[arg-type]
        return _fit_style(problem, rules, columns, folds, generator, workers)

    n_members = int(folds.max()) + 1
    columns = [_all_columns(problem)] * n_members
    has_many_classes = len(problem.targets) > FEW_CLASSES
    styles = [fit(each, columns) for each in ([BRISK] if has_many_classes else [CAUTIOUS, BOLD])]
    # Noise columns stop a booster before it has learnt all that the good ones hold. So each
    # member halves its columns for as long as that pays, and the best result joins the blend.
    focused = [styles[-1]]
    while (
        not has_many_classes
        and len(columns[0]) >= MIN_COLUMNS_TO_HALVE
        and _still_improves(focused)
    ):
        half = (len(columns[0]) + 1) // 2
        columns = list(map(partial(most_useful, count=half), columns, focused[-1].members))
        focused.append(fit(FOCUSED, columns))
    styles += sorted(focused[1:], key=lambda style: style.loss)[:1]
    shift, says = _blend(problem, styles)
    if says.min() < MIN_SAY * says.sum():  # a style that hardly counts is not worth its trees
        styles = [
            each for each, say in zip(styles, says, strict=True) if say >= MIN_SAY * says.sum()
        ]
        shift, says = _blend(problem, styles)
    intercept = problem.intercept + shift
    steps = [
        step._replace(values=step.values * say / n_members)
        for style, say in zip(styles, says, strict=True)
        for member in style.members
        for step in member
    ]
    scores = intercept[:, None] + sum(
        say * each.fitted for say, each in zip(says, styles, strict=True)
    )
    return Ensemble(intercept, steps, scores)


def _fit_style(
    problem: Problem,
    rules: BoostRules,
    columns: list[Rows],
    folds: Integers,
    generator: np.random.Generator,
    workers: Workers,
) -> _Style:
    """The members advance together and stop together, as their pooled loss is the steadier."""
    unseen = [folds == fold for fold in range(folds.max() + 1)]
    members = [
        Booster(problem._replace(weights=problem.weights * ~rows), rules, seen, own)
        for rows, seen, own in zip(unseen, columns, generator.spawn(len(unseen)), strict=True)
    ]
    least, idle, start = np.inf, 0, problem.intercept[:, None]
    for _ in range(max(MIN_STAGES, MAX_STAGES // len(problem.targets))):
        workers.map(Booster.advance, members)
        scores = [member.scores for member in members]
        held_out = np.select(unseen, scores)
        loss = log_loss(held_out, problem.targets, problem.weights)
        if loss + max(0.1, loss / 1000) < least:
            steps = [list(member.steps) for member in members]
            least, idle = loss, 0
            best = _Style(steps, loss, held_out - start, np.mean(scores, axis=0) - start)
        elif (idle := idle + 1) == PATIENCE:
            break
    return best


def _blend(problem: Problem, styles: list[_Style]) -> tuple[Floats, Floats]:
    """A shift of the intercept and a say for each style, which also calibrates their sum."""
    scores, even = np.array([style.held_out for style in styles]), 1 / len(styles)
    n_outputs = len(problem.intercept)

    def objective(point: Floats) -> tuple[float, Floats]:
        shift, says = point[:n_outputs], point[n_outputs:]
        blended = (problem.intercept + shift)[:, None] + np.einsum("s,sor->or", says, scores)
        residuals = problem.weights * (probabilities_of(blended) - problem.targets)
        loss = log_loss(blended, problem.targets, problem.weights) + 2 * ((says - even) ** 2).sum()
        slopes = np.einsum("sor,or->s", scores, residuals) + 4 * (says - even)
        return loss, np.concatenate([residuals.sum(axis=1), slopes])

    start = np.concatenate([np.zeros(n_outputs), np.full(len(styles), even)])
    bounds = [(None, None)] * n_outputs + [(0, 2)] * len(styles)
    # L-BFGS-B would wake the threads of BLAS, which then spin on the cores that other fits need.
    point = minimize(objective, start, method="TNC", jac=True, bounds=bounds, tol=1e-4).x
    return point[:n_outputs], point[n_outputs:]


def most_useful(columns: Rows, steps: list[Step], count: int) -> Rows:
    """By gain, counting only what a split gained beyond one nat."""
    used = np.concatenate([step.tree.routes.column for step in steps])
    gains = (np.concatenate([step.tree.gains for step in steps])[used >= 0] - 1).clip(0)
    importance = np.bincount(used[used >= 0], gains, columns[-1] + 1)[columns]
    return np.sort(columns[np.argsort(-importance, kind="stable")[:count]])


def _still_improves(styles: list[_Style]) -> bool:
    return styles[-1].loss <= min(style.loss for style in styles)


def _all_columns(problem: Problem) -> Rows:
    return np.arange(len(problem.binned.features), dtype=np.uint32)
