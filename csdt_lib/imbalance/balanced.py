"""Training rows together with the way that they are to be resampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from csdt_lib.imbalance.plan import Plan
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.summary import Balance
from csdt_lib.tables.columns import Flags

_SUMMARY_FILE = "balance.json"
_ROWS_FILE = "rows.npz"


@dataclass(frozen=True)
class Balanced:
    """The real rows stay as they are, so whatever judges on them never meets a resampled one."""

    given: Rows
    is_validation: Flags  # the rows that are set aside to place a threshold
    summary: Balance
    plans: tuple[Plan, ...] = ()  # over the `real` rows; one for each member of an ensemble

    @cached_property
    def real(self) -> Rows:
        """The rows to learn from."""
        return self.given.without(self.is_validation)

    @cached_property
    def validation(self) -> Rows:
        return self.given.without(~self.is_validation)

    @property
    def is_resampled(self) -> bool:
        return self.summary.method != "threshold"

    @property
    def is_ensemble(self) -> bool:
        return self.summary.method == "boosting" or len(self.plans) > 1

    def undone(self) -> "Balanced":
        """The same rows and threshold rule with no resampling, to compare."""
        summary = self.summary.model_copy(update={"method": "threshold"})
        return replace(self, summary=summary, plans=())

    def save(self, folder: Path) -> None:
        """Write the summary and the plans, which hold row numbers and no cell of the table."""
        save_balance(folder, self.summary)
        arrays = [array for plan in self.plans for array in plan]
        np.savez(folder / _ROWS_FILE, self.is_validation, *arrays, allow_pickle=False)

    @classmethod
    def load(cls, folder: Path, given: Rows) -> "Balanced":
        """Join what `save` wrote to the rows that it was made for."""
        with np.load(folder / _ROWS_FILE) as saved:
            is_validation, *arrays = saved.values()
        width = len(Plan._fields)
        plans = (Plan(*arrays[start : start + width]) for start in range(0, len(arrays), width))
        return cls(given, is_validation, load_balance(folder), tuple(plans))


def save_balance(folder: Path, summary: Balance) -> None:
    (folder / _SUMMARY_FILE).write_bytes(summary.model_dump_json().encode())


def load_balance(folder: Path) -> Balance:
    return Balance.model_validate_json((folder / _SUMMARY_FILE).read_bytes())
