"""The two sides of a trial, and the rows that they are judged on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.evaluation.truth import Truth
from csdt_lib.model.model import Model, load_model
from csdt_lib.promotion.origin import Fingerprints, Origin
from csdt_lib.settings import TrainSettings
from csdt_lib.store.history import read_history
from csdt_lib.store.layout import MODEL, ORIGIN, RUNS, read_json
from csdt_lib.store.verifying import require_intact
from csdt_lib.tables.columns import Flags, Integers, feature_names
from csdt_lib.tables.labels import Labelled, is_class
from csdt_lib.tables.mapped import take_rows
from csdt_lib.tables.names import match_columns
from csdt_lib.tables.times import local_times


@dataclass(frozen=True)
class Sample:
    """Labelled rows, priced by tonight's costs."""

    features: pd.DataFrame
    truth: Truth
    times: pd.Series | None

    @classmethod
    def of(
        cls, features: pd.DataFrame, labels: pd.Series, model: Model, settings: TrainSettings
    ) -> Self:
        actual = positions_in(model, labels)
        features = features if (actual >= 0).all() else features[actual >= 0]
        labels = pd.Series(model.classes).take(actual[actual >= 0])
        truth = Truth.of(features, labels, model.costs, model.classes, model.positive)
        times = local_times(features[settings.time], settings.timezone) if settings.time else None
        return cls(features, truth, times)

    def __len__(self) -> int:
        return len(self.features)

    def take(self, rows: Flags) -> "Sample":
        times = None if self.times is None else self.times[rows]
        return Sample(take_rows(self.features, np.flatnonzero(rows)), self.truth.take(rows), times)


@dataclass(frozen=True)
class Challenger:
    model: Model
    settings: TrainSettings
    origin: Origin
    learnt: Sample
    withheld: Sample
    """The newest rows, which were kept from it for the trial. There may be none."""

    @classmethod
    def of(
        cls,
        model: Model,
        settings: TrainSettings,
        rows: Labelled,
        withheld: pd.DataFrame | None,
        files: dict[str, str],
    ) -> Self:
        """`settings` are the settled ones, in which every column that is left out is ignored."""
        learnt = Sample.of(rows.features, rows.labels, model, settings)
        if withheld is None:
            recent = learnt.take(np.zeros(len(learnt), bool))
        else:
            withheld = match_columns(withheld, [*rows.features, settings.target])
            recent = Sample.of(
                withheld[rows.features.columns], withheld[settings.target], model, settings
            )
        columns = feature_names(rows.features, settings.ignore)
        origin = Origin(
            as_of=settings.run_date,
            files=files,
            rows=len(learnt),
            positives=int(learnt.truth.is_case.sum()),
            columns=tuple(columns),
            recipe=settings.recipe.model_dump(mode="json"),
            until=None if learnt.times is None else learnt.times.max(),
            fingerprints=Fingerprints.of(rows.features[columns]),
        )
        return cls(model, settings, origin, learnt, recent)


@dataclass(frozen=True)
class Champion:
    run: Path
    model: Model
    origin: Origin

    @classmethod
    def of(cls, store: Path) -> Self | None:
        history = read_history(store)
        if (live := history.live()) is None:
            return None
        require_intact(store, history, live)
        run = store / RUNS / live
        return cls(run, load_model(run / MODEL), read_json(Origin, run / ORIGIN))

    def renamed(self, features: pd.DataFrame) -> pd.DataFrame:
        """Tonight's columns under the names that it knows them by."""
        return match_columns(features, [*self.origin.columns, *self.model.columns_needed])

    def never_saw(self, sample: Sample) -> Flags:
        """The rows that it surely did not learn from."""
        if self.origin.until and sample.times is not None:
            return (sample.times > self.origin.until).to_numpy()
        try:
            rows = self.renamed(sample.features)[list(self.origin.columns)]
            return self.origin.fingerprints.surely_new(rows)
        except (KeyError, InputError):  # the columns have changed, so there is no telling
            return np.zeros(len(sample), bool)


def positions_in(model: Model, labels: pd.Series) -> Integers:
    """Each label's position in the model's classes, however it is spelt; -1 if it has none."""
    codes, distinct = pd.factorize(labels)
    positions = np.full(len(distinct) + 1, -1)
    for position, label in enumerate(model.classes):
        matches = is_class(pd.Series(distinct), label).to_numpy(bool, na_value=False)
        positions[np.flatnonzero(matches)] = position
    return positions[codes]
