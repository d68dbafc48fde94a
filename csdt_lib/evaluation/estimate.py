"""Estimate what a recipe saves on rows that it has not seen, or judge a model on new rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.costs.costs import Label
from csdt_lib.errors import require_columns
from csdt_lib.evaluation import breakdowns
from csdt_lib.evaluation.answers import Answers, Examiner
from csdt_lib.evaluation.bootstrap import blended
from csdt_lib.evaluation.comparison import Contest, compare, decisions_in
from csdt_lib.evaluation.copies import repeated_across
from csdt_lib.evaluation.figures import Judged, calibration, classification, figures, wrong_costs
from csdt_lib.evaluation.intervals import intervals
from csdt_lib.evaluation.leaks import suspects
from csdt_lib.evaluation.plan import Positions
from csdt_lib.evaluation.ranking import card_precision, ranked
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.results.figures import Figures
from csdt_lib.evaluation.results.rivals import Comparison
from csdt_lib.evaluation.rounds import Study
from csdt_lib.evaluation.truth import Truth
from csdt_lib.model.model import Model
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.estimation import JudgingSettings
from csdt_lib.tables.columns import Floats, Integers, feature_names
from csdt_lib.tables.drawing import group_numbers
from csdt_lib.tables.mapped import release_pages
from csdt_lib.tables.times import moments


def evaluate(
    features: pd.DataFrame,
    labels: pd.Series,
    settings: TrainSettings,
    positive: Label,
    model: Model,
) -> Evaluation:
    """Run every round here and now. `model` is the one fitted to all these rows."""
    study = Study.of(features, labels, settings, positive)
    return summarise(study, study.run(range(len(study.plan))), model)


def summarise(study: Study, answers: Answers, model: Model) -> Evaluation:
    """Pool the rounds' answers. The final `model` gives only its rules, and the .632 blend."""
    features, settings, rows = study.rows.features, study.settings, answers.rows["row"].to_numpy()
    flaws = _flaws(study)
    rules = breakdowns.rules(model, features, study.examiner.judge(model, features, study.truth))
    release_pages()  # the rest needs few of the table's columns

    judged = held_out = answers.judged(study.truth, _weights(rows, study))
    current = None if study.current is None else study.current[rows]
    comparison = compare(held_out, _units(features, settings)[rows], answers, current)
    blend = None
    if settings.method.startswith("bootstrap"):
        in_training = study.examiner.judge(model, features, study.truth)
        judged, blend = blended(held_out, in_training, plus=settings.method == "bootstrap+")
        rows = np.r_[rows, : len(features)]
    tested_to_trained = held_out.truth.weights.sum() / answers.rounds["trained"].mean()
    whole_days = settings.method == "out-of-time"
    return Evaluation(
        **_findings(judged, rows, features, settings, tested_to_trained, whole_days),
        **flaws,
        estimation=settings.method,
        method=study.plan.method,
        comparison=comparison,
        rules=rules,
        folds=() if settings.method == "leave-one-out" else _by_round(held_out, answers),
        fetched=answers.fetched(),
        blend=blend,
        notes=study.plan.notes,
    )


def evaluate_model(
    model: Model,
    features: pd.DataFrame,
    labels: pd.Series,
    settings: JudgingSettings | None = None,
    budget: int | None = None,
) -> Evaluation:
    """Judge a finished model, under its own costs, on rows that it has not learnt from."""
    settings = settings or JudgingSettings()
    require_columns(settings.columns, features.columns, "the evaluation")
    truth = Truth.of(features, labels, model.costs, model.classes, model.positive)
    judged = Examiner(truth.classes, settings, budget).judge(model, features, truth)
    contest = Contest(judged, _units(features, settings), np.zeros(len(features), np.intp))
    current = None
    if settings.current:
        decided = decisions_in(features[settings.current], model.classes, model.positive)
        current = contest.saved(decided)
    return Evaluation(
        **_findings(judged, np.arange(len(features)), features, settings),
        estimation=None,
        method=f"The saved model on {len(features):,} newly labelled rows",
        comparison=Comparison(model=contest.saved(judged.decisions, judged.bills), current=current),
        rules=breakdowns.rules(model, features, judged),
    )


def _flaws(study: Study) -> dict[str, Any]:
    """What would make the held-out figures too good."""
    features, settings = study.rows.features, study.settings
    seen = features[feature_names(features, settings.ignore)]
    not_allowed = seen.drop(columns=list(settings.allow), errors="ignore")
    return {
        "suspects": suspects(not_allowed, study.rows.labels),
        "repeated_rows": repeated_across(study.plan, seen),
    }


def _findings(
    judged: Judged,
    rows: Positions,
    features: pd.DataFrame,
    settings: JudgingSettings,
    tested_to_trained: float = 0,
    whole_days: bool = True,
) -> dict[str, Any]:
    """All that follows from one model's answers for these `rows` of the table."""
    found, units = figures(judged), _units(features, settings)[rows]
    when = pd.Series(moments(features[settings.time])[rows]) if settings.time else None
    cards = None
    if when is not None and settings.group and whole_days:
        cards = card_precision(judged.risk, judged.truth.is_case, units, when, settings.top_cards)
    return dict(found) | {
        "intervals": intervals(judged, found, units, tested_to_trained),
        "classification": classification(judged),
        "ranked": ranked(judged.truth, judged.ranking, found.prices + found.waiting)
        if judged.ranking.is_defined
        else None,
        "calibration": calibration(judged),
        "card_precision": cards,
        "wrong_costs": wrong_costs(judged),
        "segments": breakdowns.segments(judged, rows, features[list(settings.segment)]),
        "periods": () if when is None else breakdowns.periods(judged, when),
    }


def _weights(rows: Positions, study: Study) -> Floats:
    """Subsampling gives the mean of its holdouts. Otherwise each row that is judged weighs 1."""
    if study.settings.method == "subsampling":
        return np.full(len(rows), 1 / len(study.plan))
    return np.asarray(1 / np.bincount(rows)[rows])


def _units(features: pd.DataFrame, settings: JudgingSettings) -> Integers:
    return group_numbers(features[settings.group]) if settings.group else np.arange(len(features))


def _by_round(held_out: Judged, answers: Answers) -> tuple[Figures, ...]:
    whole = replace(held_out, truth=replace(held_out.truth, weights=np.ones(len(answers.rows))))
    return tuple(
        figures(whole.take(rows)) for rows in answers.rows.groupby("round").indices.values()
    )
