"""What is kept of the batches as they go by: counts, drift and the best alerts."""

from collections import Counter

import pandas as pd

from csdt_lib.errors import InputError
from csdt_lib.model.model import Model
from csdt_lib.scoring.alerts import Queue
from csdt_lib.scoring.drift import Baseline, Drift, DriftWatch
from csdt_lib.scoring.shards import FETCH
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.tables.names import column_of
from csdt_lib.tables.times import local_times


class Tally:
    def __init__(self, model: Model, settings: ScoreSettings, baseline: Baseline | None) -> None:
        if settings.budget and not model.is_binary:
            raise InputError("An alert budget needs a model of two classes.")
        self._model, self._settings = model, settings
        self._watch = DriftWatch(baseline) if baseline else None
        self.queue = Queue(settings.budget)
        self.unseen_levels: Counter[str] = Counter()
        self.rows = self.waiting = self.worth_an_alert = 0
        self._saving = 0.0

    def see(self, rows: pd.DataFrame, scores: pd.DataFrame) -> None:
        alerts = scores[scores["decision"] == self._model.positive]
        self.rows += len(rows)
        self.worth_an_alert += len(alerts)
        self.waiting += int((scores[FETCH] != "").sum()) if self._model.tariff else 0
        self._saving += float(alerts["expected_saving"].sum())
        self.unseen_levels.update(self._model.unseen_levels(rows))
        if self._watch:
            self._watch.see(rows, scores["probability"], len(alerts))
        if self._settings.budget or self._settings.queue:
            self.queue.offer(alerts, self._times(rows), self._cards(rows))

    def raised(self) -> tuple[int, float]:
        """The alerts within the budget, and what they are expected to save."""
        if not self._settings.budget:
            return self.worth_an_alert, self._saving
        savings = self.queue.ranked()["expected_saving"]
        return len(savings), float(savings.sum())

    def drift(self) -> Drift | None:
        """Provisional scores are unlike the final ones that the baseline holds."""
        return self._watch.result() if self._watch and not self.waiting else None

    def _times(self, rows: pd.DataFrame) -> pd.Series | None:
        time, zone = self._settings.time, str(self._settings.timezone)
        return local_times(column_of(rows, time, "--time"), zone) if time else None

    def _cards(self, rows: pd.DataFrame) -> pd.Series | None:
        group = self._settings.budget and self._settings.group
        return column_of(rows, group, "--group") if group else None
