"""Training rows together with the way that they are to be resampled."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.summary import Balance

_SUMMARY_FILE = "balance.json"
_PLAN_FILE = "plan.npz"


@dataclass(frozen=True)
class Balanced:
    """The real rows stay as they are, so whatever judges on them never meets a resampled one."""

    real: Rows
    plan: Plan | None
    summary: Balance

    def resampled(self, positive: object, cost_columns: Collection[str]) -> Rows:
        """The rows to train on, weighted back to the true base rate."""
        if self.plan is None:
            return self.real
        return Rows(
            self.plan.table(self.real.features, cost_columns),
            self.real.labels.take(self.plan.parent).reset_index(drop=True),
            self.plan.weights(self.real.actual(positive), self.real.weights),
        )

    def save(self, folder: Path) -> None:
        """Write the summary and the plan, which holds row numbers and no cell of the table."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _SUMMARY_FILE).write_text(self.summary.model_dump_json(), encoding="utf-8")
        if self.plan is not None:
            np.savez(folder / _PLAN_FILE, allow_pickle=False, **self.plan._asdict())

    @classmethod
    def load(cls, folder: Path, features: pd.DataFrame, labels: pd.Series) -> "Balanced":
        """Join what `save` wrote to the rows that it was made for."""
        summary = load_balance(folder)
        if summary.method == "threshold":
            return cls(Rows(features, labels), None, summary)
        with np.load(folder / _PLAN_FILE) as arrays:
            return cls(Rows(features, labels), Plan(**arrays), summary)


def load_balance(folder: Path) -> Balance:
    """Only the summary of what `Balanced.save` wrote."""
    return Balance.model_validate_json((folder / _SUMMARY_FILE).read_bytes())
