"""Judge both sides on the same rows, by tonight's costs and budget.

No side is ever judged on a row that it learnt from. Where a model did, or may have, its recipe
is refitted without the trial's rows and stands in for it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.evaluation.answers import Examiner
from csdt_lib.lookups.billing import Replay, billed
from csdt_lib.model.model import Model
from csdt_lib.promotion.sides import Challenger, Champion, Sample, positions_in
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import RecipeSettings
from csdt_lib.tables.columns import Flags, Integers, feature_names
from csdt_lib.tables.mapped import take_rows
from csdt_lib.tables.names import matching_names
from csdt_lib.verdict import Showing, Trial

MIN_POSITIVES = 10
SHARE_SET_ASIDE = 0.25  # of the challenger's own rows, when none were withheld


class _Ground(NamedTuple):
    judged: Sample
    rest: Flags  # those of the challenger's rows that a stand-in learns from
    is_new_to_champion: bool


def hold_trial(challenger: Challenger, champion: Champion) -> Trial | None:
    """None if the live model has seen the rows and has the same recipe: it would be one model."""
    settings, was_withheld = challenger.settings, len(challenger.withheld) > 0
    judged, rest, is_new = (_withheld if was_withheld else _set_aside)(challenger, champion)
    recipe = _champions_recipe(challenger, champion)
    if not is_new and _essence(recipe, challenger) == _essence(settings.recipe, challenger):
        return None
    ours = challenger.model if was_withheld else _refit(settings.recipe, rest, challenger)
    theirs = champion.model if is_new else _refit(recipe, rest, challenger)
    we_say, they_say = (_decide(each, judged, challenger) for each in (ours, theirs))

    def showing(said: Replay, refitted: bool) -> Showing:
        money, savings = judged.truth.saved(said.decisions, said.fees)
        alerts = int((said.decisions == judged.truth.positive).sum())
        return Showing(refitted=refitted, alerts=alerts, money_saved=money, savings=savings)

    return Trial(
        which_rows=_in_words(judged, is_new),
        rows=len(judged),
        positives=int(judged.truth.is_case.sum()),
        margin=settings.margin,
        challenger=showing(we_say, refitted=not was_withheld),
        champion=showing(they_say, refitted=not is_new),
        decisions_changed=int((we_say.decisions != they_say.decisions).sum()),
    )


def _withheld(challenger: Challenger, champion: Champion) -> _Ground:
    recent = challenger.withheld
    new, every = champion.never_saw(recent), np.ones(len(challenger.learnt), bool)
    if new.all() or recent.truth.is_case[new].sum() >= MIN_POSITIVES:
        return _Ground(recent.take(new), every, True)
    return _Ground(recent, every, False)


def _set_aside(challenger: Challenger, champion: Champion) -> _Ground:
    rows = challenger.learnt
    priority: Integers
    if rows.times is None:
        priority = np.random.default_rng(challenger.settings.seed).permutation(len(rows))
    else:
        priority = rows.times.argsort(kind="stable").to_numpy()[::-1]

    def first(candidates: Flags) -> Flags:
        chosen = np.zeros(len(rows), bool)
        chosen[priority[candidates[priority]][: max(int(len(rows) * SHARE_SET_ASIDE), 1)]] = True
        return chosen

    new = first(champion.never_saw(rows))
    is_enough = bool(rows.truth.is_case[new].sum() >= MIN_POSITIVES)
    judged = new if is_enough else first(np.ones(len(rows), bool))
    return _Ground(rows.take(judged), ~judged, is_enough)


def _champions_recipe(challenger: Challenger, champion: Champion) -> RecipeSettings:
    """It may use only the columns that it had. Settings that csdt no longer has are dropped."""
    stored = champion.origin.recipe
    known = {name: stored[name] for name in RecipeSettings.model_fields if name in stored}
    features = challenger.learnt.features
    had = champion.renamed(features).columns.isin(champion.origin.columns)
    unknown = list(features.columns[~had])
    return RecipeSettings(**known | {"ignore": unknown, "n_jobs": challenger.settings.n_jobs})


def _essence(recipe: RecipeSettings, challenger: Challenger) -> object:
    usable = feature_names(challenger.learnt.features, recipe.ignore)
    return usable, recipe.model_dump(exclude={"ignore", "n_jobs", "seed"})


def _refit(recipe: RecipeSettings, rest: Flags, challenger: Challenger) -> Model:
    rows, model = challenger.learnt, challenger.model
    features = take_rows(rows.features, np.flatnonzero(rest)).reset_index(drop=True)
    classes = pd.Series(model.classes, dtype="category")
    labels = classes.take(rows.truth.actual[rest]).reset_index(drop=True)
    return fit_recipe(features, labels, recipe, model.positive).model


def _decide(model: Model, rows: Sample, challenger: Challenger) -> Replay:
    """As evaluation decides, though a model may spell classes and columns its own way."""
    settings = challenger.settings
    examiner = Examiner(model.classes, settings, settings.budget)
    names = matching_names(rows.features.columns, model.columns_needed)
    table = rows.features.assign(**{new: rows.features[old] for old, new in names.items()})
    said = examiner.ask(billed(model, settings), table)
    positions = positions_in(challenger.model, pd.Series(model.classes))
    return said._replace(decisions=positions[said.decisions])


def _in_words(rows: Sample, is_new: bool) -> str:
    if rows.times is None:
        return f"rows drawn at random{' from those new to the live model' * is_new}"
    return (
        f"the newest rows, {rows.times.min():%Y-%m-%d %H:%M} to {rows.times.max():%Y-%m-%d %H:%M}"
    )
