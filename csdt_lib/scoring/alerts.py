"""The day's review queue: the best alerts so far, kept while the batches go by."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from csdt_lib.budget import within_budget
from csdt_lib.model.model import Model
from csdt_lib.tables.times import days_of

_DAY, _CARD = "csdt:day", "csdt:card"


class Queue:
    """With a budget it never holds more than the budget of each day, and one batch."""

    def __init__(self, budget: int | None) -> None:
        self._budget = budget
        self._kept: list[pd.DataFrame] = []

    def offer(self, alerts: pd.DataFrame, times: pd.Series | None, cards: pd.Series | None) -> None:
        """`times` and `cards` are of the whole batch that the alerts are from."""
        days = pd.Timestamp(0) if times is None else days_of(times).loc[alerts.index]
        cases = np.nan if cards is None else cards.loc[alerts.index]
        self._kept.append(alerts.assign(**{_DAY: days, _CARD: cases}))
        if self._budget:
            kept = pd.concat(self._kept)
            saving = kept["expected_saving"].to_numpy()
            self._kept = [kept[within_budget(saving, self._budget, kept[_DAY], kept[_CARD])]]

    def ranked(self) -> pd.DataFrame:
        """By day, and best first. `row` counts the scored rows from 1, and the index from 0."""
        kept = pd.concat(self._kept).sort_values([_DAY, "expected_saving"], ascending=[True, False])
        places = pd.DataFrame({"rank": kept.groupby(_DAY).cumcount() + 1, "row": kept.index + 1})
        alerts = kept.drop(columns=[_DAY, _CARD])
        return pd.concat([places.drop(columns=alerts.columns, errors="ignore"), alerts], axis=1)


class Spool:
    """Scores that wait on disk, since the last row of a day may take the first one's place."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parts: list[tuple[Path, pd.Index]] = []

    def add(self, scores: pd.DataFrame) -> None:
        path = self._folder / f"scores-{len(self._parts)}.arrow"
        scores.reset_index(drop=True).to_feather(path)
        self._parts.append((path, scores.index))

    def alerting_only(self, rows: pd.Index, model: Model) -> Iterator[pd.DataFrame]:
        for path, index in self._parts:
            scores = pd.read_feather(path)
            yield scores.assign(decision=scores["decision"].where(index.isin(rows), model.negative))
