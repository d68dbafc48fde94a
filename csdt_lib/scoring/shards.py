"""The work on one batch of rows, which any process can do."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from csdt_lib.model.model import Model, load_model
from csdt_lib.scoring.past import Past
from csdt_lib.sources.labelling import events_of

SCORES = ["probability", "decision", "expected_saving", "reason"]
FETCH = "fetch"  # one more, from a model with look-ups


@dataclass(frozen=True)
class Job:
    model_path: Path
    past: Past | None = None

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_path)

    def answer(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows' history features, if the model has any, and then their `SCORES`."""
        if self.past is None:
            return self.model.score_rows(rows)
        made = self.past.features(events_of(rows, self.past.plan, None, self.model.positive))
        return pd.concat([made, self.model.score_rows(rows.assign(**made))], axis=1)


Answered = Iterator[tuple[pd.DataFrame, pd.DataFrame]]
Mapper = Callable[[Job, Iterable[pd.DataFrame]], Answered]
"""Gives each batch with its answer, in order."""


def one_by_one(job: Job, batches: Iterable[pd.DataFrame]) -> Answered:
    return ((rows, job.answer(rows)) for rows in batches)
