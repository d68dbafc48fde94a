"""Judge a saved model on a file of labelled rows. It needs no Prefect."""

from pathlib import Path

import pandas as pd

from csdt.data_contracts.contract import load_contract
from csdt.tasks.home import scratch_folders
from csdt_lib.errors import InputError
from csdt_lib.evaluation.estimate import evaluate_model
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.model.model import Model, load_model
from csdt_lib.promotion.origin import Origin
from csdt_lib.promotion.unseen import labelled_only, unseen_only
from csdt_lib.scoring.prepared import prepared_table
from csdt_lib.scoring.profile import Profile
from csdt_lib.settings.evaluating import EvaluateSettings
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.store import layout
from csdt_lib.store.live import find_model
from csdt_lib.tables.names import column_of, match_columns
from csdt_lib.tables.reading import read_table
from csdt_lib.tables.spellings import Spelling


def evaluate_data(settings: EvaluateSettings) -> tuple[Model, Evaluation]:
    """A run's folder says how its rows are prepared, and which rows it has seen."""
    _refuse_bad_out(settings.out)
    path = find_model(settings.model)
    model = load_model(path)
    if path.with_name(layout.PROFILE).is_file():
        settings, table, notes = _as_trained(settings, model, path.parent)
    else:
        table = _as_written(settings, model)
        notes = ["A model.json alone does not say what it learnt from, so all rows count as new."]
    table = match_columns(table, [*model.columns_needed, *settings.columns])
    features, labels = labelled_only(
        table, column_of(table, str(settings.target), "--target"), model
    )
    if unlabelled := len(table) - len(labels):
        notes.append(f"Rows left out because they have no label yet: {unlabelled:,}.")
    result = evaluate_model(model, features, labels, settings, settings.budget)
    result = result.model_copy(update={"notes": tuple(notes)})
    if settings.out:
        settings.out.write_bytes(result.model_dump_json(indent=2).encode())
    return model, result


def _as_trained(
    settings: EvaluateSettings, model: Model, run: Path
) -> tuple[EvaluateSettings, pd.DataFrame, list[str]]:
    profile = layout.read_json(Profile, run / layout.PROFILE)
    trained = {**dict(profile.plan), "group": profile.group, "budget": profile.budget}
    gaps = (name for name in ("target", "time", "group", "budget") if not getattr(settings, name))
    settings = settings.model_copy(update={name: trained[name] for name in gaps})
    profile.plan.target = str(settings.target)
    reading = ScoreSettings(
        **settings.model_dump(include=set(ScoreSettings.model_fields) - {"out"})
    )
    spellings = load_contract(run / layout.CONTRACT).columns
    with scratch_folders() as scratch:
        table = prepared_table(reading, model, profile, spellings, scratch)
    return settings, *unseen_only(
        table, layout.read_json(Origin, run / layout.ORIGIN), profile.plan
    )


def _as_written(settings: EvaluateSettings, model: Model) -> pd.DataFrame:
    if settings.target is None:
        raise InputError("A model.json alone does not name its column of labels. Give --target.")
    spellings = {
        name: Spelling(kind="text" if name in model.text_columns else "number")
        for name in model.columns_needed
    }
    return read_table(settings.data, spellings, hints=settings.hints)


def _refuse_bad_out(out: Path | None) -> None:
    if out and (out.exists() or layout.is_within_runs(out)):
        raise InputError(f"Will not write the figures to {out}: name a new file, outside any run.")
