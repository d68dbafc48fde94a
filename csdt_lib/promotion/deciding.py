"""The verdict on a challenger, with all its reasons."""

from collections.abc import Iterator, Sequence

import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.promotion import checks
from csdt_lib.promotion.changes import changes_between
from csdt_lib.promotion.sides import Challenger, Champion, positions_in
from csdt_lib.promotion.trial import hold_trial
from csdt_lib.tables.names import name_key
from csdt_lib.verdict import Promotion, Trial

MIN_SHARE_OF_ROWS = 0.5


def decide(
    challenger: Challenger,
    champion: Champion | None,
    evaluation: Evaluation,
    failed_checks: Sequence[str] = (),
) -> Promotion:
    objections = [*failed_checks, *checks.changed_units(challenger)]
    objections += checks.no_better_than_chance(evaluation)
    if champion:
        objections += [*_unfit_to_replace(challenger, champion), *checks.stopped_source(challenger)]
        objections += checks.lost_labels(challenger, champion)
    if not objections and evaluation.auc:
        objections += checks.unrelated_labels(challenger, evaluation.auc)

    trial, merit = None, "The store had no live model."
    if champion and not objections:
        try:
            trial = hold_trial(challenger, champion)
        except InputError as error:
            objections.append(f"It cannot be tried against the live model: {error}")
        if lost := list(_lost(trial) if trial else ()):
            objections += [*lost, *_now_ignored(challenger, champion)]
        if trial is None or trial.champion.refitted:
            objections += _untried_on_too_few_rows(challenger, champion)
        merit = _score(trial) if trial else "It has the live model's recipe, and few rows are new."

    if objections:
        outcome, reasons = "refused", objections
    else:
        outcome = "awaiting approval" if challenger.settings.approval else "promoted"
        auc, _ = checks.held_out_auc(evaluation)
        reasons = [f"It passes every check, and beats chance (AUC {auc:.3f}).", merit]
    return Promotion(
        outcome=outcome,
        reasons=tuple(reasons),
        champion=champion.run.name if champion else None,
        trial=trial,
        changes=changes_between(champion.model, challenger.model) if champion else None,
    )


def _unfit_to_replace(challenger: Challenger, champion: Champion) -> Iterator[str]:
    ours, theirs = challenger.origin.as_of, champion.origin.as_of
    if ours < theirs:
        yield f"It replays {ours}, and the live model is newer: it is of {theirs}."
    live, new = champion.model, challenger.model
    positions = positions_in(new, pd.Series(live.classes))
    if min(positions) < 0 or positions[live.positive_index] != new.positive_index:
        yield f"The live model has other classes, or another positive one ({live.positive!r})."


def _lost(trial: Trial) -> Iterator[str]:
    ours, theirs = trial.challenger, trial.champion
    if ours.savings is None or theirs.savings is None:
        return  # doing nothing cost nothing, so these rows cannot tell the two apart
    if theirs.savings - ours.savings > trial.margin:
        yield f"It is worse than the live model beyond the margin. {_score(trial)}"


def _now_ignored(challenger: Challenger, champion: Champion) -> Iterator[str]:
    """Only a person can tell a leak that was removed from a good column that was lost."""
    ignored = set(map(name_key, challenger.settings.ignore))
    if names := [repr(name) for name in champion.model.columns_used if name_key(name) in ignored]:
        yield (
            f"The live model reads {', '.join(names)}, now ignored. If that was a leak, the trial "
            "flatters the live model: promote this run by hand."
        )


def _untried_on_too_few_rows(challenger: Challenger, champion: Champion) -> Iterator[str]:
    """A stand-in for the live model has only tonight's rows, so it cannot show their lack."""
    ours, theirs = challenger.origin.rows, champion.origin.rows
    if ours < theirs * MIN_SHARE_OF_ROWS:
        yield (
            f"It learnt from {ours:,} rows and the live model from {theirs:,}, and too few are "
            "new for a trial. The data may be cut short."
        )


def _score(trial: Trial) -> str:
    ours, theirs = (
        f"{side.money_saved:,.0f}" + ("" if side.savings is None else f" ({side.savings:.1%})")
        for side in (trial.challenger, trial.champion)
    )
    return (
        f"On {trial.rows:,} rows that neither learnt from, it saves {ours}, and the live model "
        f"{theirs}; the margin is {trial.margin * 100:g} points."
    )
