"""A whole table of new rows, made ready for a stored model as its training rows were."""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

import pandas as pd

from csdt_lib.model.model import Model
from csdt_lib.scoring.inputs import Reader, chargebacks_of, gather_past
from csdt_lib.scoring.profile import Profile, settled
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.files import Locator
from csdt_lib.sources.labelling import events_of, with_labels
from csdt_lib.sources.plan import LONG_AGO, Period
from csdt_lib.sources.stacking import read_files
from csdt_lib.tables.spellings import Spelling


def prepared_table(
    settings: ScoreSettings,
    model: Model,
    profile: Profile,
    spellings: Mapping[str, Spelling],
    scratch: Callable[[], Path],
) -> pd.DataFrame:
    """The rows of `settings.data` with their labels, and with the model's history features."""
    settings, with_features = settled(settings, profile)
    plan = profile.plan.model_copy(update={"labels": settings.labels, "hints": settings.hints})
    locate = Locator(settings.database, None, scratch)
    reader = Reader({**profile.spellings, **spellings}, settings.hints)
    ever = Period(LONG_AGO, datetime(2200, 1, 1))
    files = locate(settings.data, ever)
    table, _ = read_files(files, plan, ever, known=reader.spellings)
    labelled = with_labels(table, plan, chargebacks_of(plan, reader, locate, ever))
    if not with_features:
        return labelled
    past = gather_past(files, with_features, model.positive, reader, locate, scratch())
    made = past.features(events_of(table, plan, None, model.positive))
    return pd.concat([labelled.drop(columns=made.columns, errors="ignore"), made], axis=1)
