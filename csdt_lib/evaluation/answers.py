"""What models said of some rows, in a form that travels between processes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from csdt_lib.budget import within_budget
from csdt_lib.costs.costs import Label
from csdt_lib.errors import InputError
from csdt_lib.evaluation.figures import Judged, no_bills
from csdt_lib.evaluation.truth import Truth
from csdt_lib.lookups.billing import Replay, replay
from csdt_lib.model.model import Model
from csdt_lib.settings.estimation import JudgingSettings
from csdt_lib.tables.columns import Floats, Integers
from csdt_lib.tables.times import moments

MODEL = "model"
SIZE = "size "  # and a limit on the splits: the name of a smaller model
STRATEGY = "strategy "  # and its name: the same tree, ordering its look-ups that way
_CHANCE, _BOUGHT = "chance ", "bought "


@dataclass(frozen=True)
class Answers:
    rows: pd.DataFrame
    """For each round and held-out row: each class's chance, and each contender's decision."""
    rounds: pd.DataFrame
    """For each round: its training rows, its fit's seconds, and each smaller model's splits."""

    @classmethod
    def joined(cls, parts: Iterable["Answers"]) -> "Answers":
        """In the order of the rounds, whichever order they were run in."""
        rows, rounds = zip(*((part.rows, part.rounds) for part in parts), strict=True)
        return cls(_by_round(rows), _by_round(rounds))

    @classmethod
    def load(cls, folder: Path) -> "Answers":
        return cls(*(pd.read_feather(folder / name) for name in ("rows.arrow", "rounds.arrow")))

    def save(self, folder: Path) -> None:
        self.rows.to_feather(folder / "rows.arrow")
        self.rounds.to_feather(folder / "rounds.arrow")

    def decisions(self, contender: str) -> Integers:
        """A rival that sat a round out decides as the model did."""
        return self.rows[contender].fillna(self.rows[MODEL]).to_numpy(np.int16)

    def bills(self, contender: str) -> Floats:
        """As `Judged` holds them. A rival that sat a round out pays as the model did."""
        if self.rows.filter(like="prices of ").columns.empty:
            return no_bills(len(self.rows))
        own, models = (
            self.rows.reindex(columns=[f"prices of {name}", f"waiting of {name}"]).to_numpy(float)
            for name in (contender, MODEL)
        )
        return np.nan_to_num(np.where(np.isnan(own), models, own))

    def fetched(self) -> dict[str, float]:
        """The share of the rows that bought each look-up."""
        shares = self.rows.filter(regex=f"^{_BOUGHT}").sum() / len(self.rows)
        return {str(name).removeprefix(_BOUGHT): share for name, share in shares.items()}

    def judged(self, truth: Truth, weights: Floats) -> Judged:
        chances = self.rows[[f"{_CHANCE}{index}" for index in range(len(truth.classes))]]
        held_out = truth.take(self.rows["row"].to_numpy(), weights)
        return Judged(held_out, self.decisions(MODEL), chances.to_numpy(), self.bills(MODEL))


@dataclass(frozen=True)
class Examiner:
    """Asks models about rows. A model that never saw some class gives it no chance."""

    classes: tuple[Label, ...]
    settings: JudgingSettings
    budget: int | None = None
    n_jobs: int | None = None

    def ask(self, model: Model, table: pd.DataFrame) -> Replay:
        """A row is answered from the look-ups that the model would have bought for it."""
        said, positions = replay(model, table, self.n_jobs), self._positions(model)
        decisions = self._within(self.budget, model, table, said) if self.budget else said.decisions
        chances = np.zeros((len(table), len(self.classes)))
        chances[:, positions] = said.chances
        return said._replace(chances=chances, decisions=positions[decisions])

    def judge(self, model: Model, table: pd.DataFrame, truth: Truth) -> Judged:
        said = self.ask(model, table)
        bills = np.c_[said.prices, said.waiting] if model.tariff else no_bills(len(table))
        return Judged(truth, said.decisions, said.chances, bills)

    def sheet(self, models: Mapping[str, Model], table: pd.DataFrame) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for name, model in models.items():
            said = self.ask(model, table)
            columns[name] = said.decisions
            if model.tariff:
                columns |= {f"prices of {name}": said.prices, f"waiting of {name}": said.waiting}
            if name == MODEL:
                columns |= {f"{_CHANCE}{k}": each for k, each in enumerate(said.chances.T)}
                columns |= {_BOUGHT + key: 1.0 * own for key, own in said.bought.items()}
        return pd.DataFrame(columns)

    def _positions(self, model: Model) -> Integers:
        return np.array([self.classes.index(label) for label in model.classes], np.int16)

    def _within(self, budget: int, model: Model, table: pd.DataFrame, said: Replay) -> Integers:
        if not model.is_binary:
            raise InputError("An alert budget suits two classes only.")
        saving = model.costs.per_row(table).expected_saving(said.chances[:, model.positive_index])
        time, group = self.settings.time, self.settings.group
        kept = within_budget(
            np.where(said.decisions == model.positive_index, saving, 0),
            budget,
            times=moments(table[time]).to_series() if time else None,
            cards=table[group] if group else None,
        )
        return np.where(kept, model.positive_index, 1 - model.positive_index)


def _by_round(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    if table["round"].is_monotonic_increasing:
        return table
    return table.sort_values("round", kind="stable", ignore_index=True)
