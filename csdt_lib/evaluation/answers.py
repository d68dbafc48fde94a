"""What models said of some rows, in a form that travels between processes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from csdt_lib.budget import within_budget
from csdt_lib.errors import InputError
from csdt_lib.evaluation.figures import Judged
from csdt_lib.evaluation.truth import Truth
from csdt_lib.evaluation.windows import moments
from csdt_lib.model.model import Model
from csdt_lib.settings.estimation import JudgingSettings
from csdt_lib.tables.columns import Floats, Integers

MODEL = "model"
SIZE = "size "  # and a limit on the splits: the name of a smaller model
_CHANCE = "chance "


@dataclass(frozen=True)
class Answers:
    rows: pd.DataFrame
    """For each round and held-out row: each class's chance, and each contender's decision."""
    rounds: pd.DataFrame
    """For each round: its training rows, its fit's seconds, and each smaller model's splits."""

    @classmethod
    def joined(cls, parts: Iterable["Answers"]) -> "Answers":
        """In the order of the rounds, whichever order they were run in."""
        tables = zip(*((part.rows, part.rounds) for part in parts), strict=True)
        return cls(
            *(
                pd.concat(each).sort_values("round", kind="stable", ignore_index=True)
                for each in tables
            )
        )

    @classmethod
    def load(cls, folder: Path) -> "Answers":
        return cls(*(pd.read_feather(folder / name) for name in ("rows.arrow", "rounds.arrow")))

    def save(self, folder: Path) -> None:
        self.rows.to_feather(folder / "rows.arrow")
        self.rounds.to_feather(folder / "rounds.arrow")

    def decisions(self, contender: str) -> Integers:
        """A rival that sat a round out decides as the model did."""
        return self.rows[contender].fillna(self.rows[MODEL]).to_numpy(np.intp)

    def judged(self, truth: Truth, weights: Floats) -> Judged:
        chances = self.rows[[f"{_CHANCE}{index}" for index in range(len(truth.classes))]]
        held_out = truth.take(self.rows["row"].to_numpy(), weights)
        return Judged(held_out, self.decisions(MODEL), chances.to_numpy())


@dataclass(frozen=True)
class Examiner:
    """Asks models about rows. A model that never saw some class gives it no chance."""

    truth: Truth
    settings: JudgingSettings
    budget: int | None = None
    n_jobs: int | None = None

    def chances(self, model: Model, table: pd.DataFrame) -> Floats:
        chances = np.zeros((len(table), len(self.truth.classes)))
        chances[:, self._positions(model)] = model.predict_proba(table, self.n_jobs)
        return chances

    def decisions(self, model: Model, table: pd.DataFrame) -> Integers:
        decisions = model.decide(table, self.n_jobs)
        if self.budget:
            decisions = self._within(self.budget, model, table, decisions)
        return self._positions(model)[decisions]

    def judge(self, model: Model, table: pd.DataFrame) -> Judged:
        """`table` holds all the rows of the truth."""
        return Judged(self.truth, self.decisions(model, table), self.chances(model, table))

    def sheet(self, model: Model, table: pd.DataFrame) -> pd.DataFrame:
        chances = pd.DataFrame(self.chances(model, table)).add_prefix(_CHANCE)
        return chances.assign(**{MODEL: self.decisions(model, table)})

    def _positions(self, model: Model) -> Integers:
        return np.array([self.truth.classes.index(label) for label in model.classes], np.int16)

    def _within(
        self, budget: int, model: Model, table: pd.DataFrame, decisions: Integers
    ) -> Integers:
        if not model.is_binary:
            raise InputError("An alert budget suits two classes only.")
        saving = model.costs.per_row(table).expected_saving(model.risk(table, self.n_jobs))
        flagged, time, group = (
            decisions == model.positive_index,
            self.settings.time,
            self.settings.group,
        )
        kept = within_budget(
            np.where(flagged, saving, 0),
            budget,
            times=moments(table[time]).to_series() if time else None,
            cards=table[group] if group else None,
        )
        return np.where(kept, model.positive_index, 1 - model.positive_index)
