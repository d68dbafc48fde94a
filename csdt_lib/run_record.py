"""Everything that `run.json` says about one training run. It holds no rows."""

import platform
import secrets
from collections import Counter
from datetime import datetime
from importlib.metadata import version
from itertools import chain
from typing import TYPE_CHECKING, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict

from csdt_lib.evaluation.results import Evaluation, Marker
from csdt_lib.imbalance.summary import Balance
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.settings import TrainSettings
from csdt_lib.tables.labels import Label

if TYPE_CHECKING:
    from csdt_lib.model.model import Model
    from csdt_lib.model.rules import Rule

PACKAGES = (
    "csdt",
    "duckdb",
    "great-expectations",
    "imbalanced-learn",
    "numba",
    "numpy",
    "pandas",
    "prefect",
    "pyarrow",
    "scikit-learn",
)

LeftOut = dict[str, Literal["ignored", "private", "the group", "the current decisions"] | Marker]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class DataRecord(Record):
    """The training file. `rows` counts its labelled rows, which are the ones trained on."""

    name: str
    sha256: str
    rows: int
    positives: int
    unlabelled: int
    simulated: bool = False

    @property
    def notice(self) -> str | None:
        """What to say before any figure."""
        simulated = "The data is simulated: these figures say nothing about real payments."
        return simulated if self.simulated else None


class Check(Record):
    """One expectation of the data contract, in words; `column` is None for the whole table."""

    column: str | None
    description: str
    passed: bool


class TableRecord(Record):
    """A table from a text column's levels to bands; `levels` counts those that it lists."""

    column: str
    title: str
    levels: int


class ModelRecord(Record):
    """The form and the size of the final model."""

    form: str
    splits: int
    splits_by_column: dict[str, int]
    """The most tested column first."""
    tables: tuple[TableRecord, ...]

    @classmethod
    def of(cls, model: "Model") -> Self:
        uses = Counter(split.column for tree in model.trees for split in tree.splits)
        return cls(
            form=model.form,
            splits=model.n_splits_,
            splits_by_column=dict(uses.most_common()),
            tables=tuple(
                TableRecord(column=table.column, title=table.title, levels=table.size)
                for table in model.level_tables()
            ),
        )


class TopRule(Record):
    """A tree's leaf with its probability, or a scorecard's line with its points."""

    text: str
    rows: float
    value: float


class RunRecord(Record):
    format_version: Literal[1] = 1
    id: str
    created: AwareDatetime
    settings: TrainSettings
    seed: int
    versions: dict[str, str]
    data: DataRecord
    positive: Label
    negative: Label | None
    costs: tuple[str, ...]
    """The four costs in words."""
    left_out: LeftOut
    """The columns that the model was not shown, and why."""
    checks: tuple[Check, ...]
    balance: Balance
    reduction: Reduction
    evaluation: Evaluation
    model: ModelRecord
    top_rules: tuple[TopRule, ...]
    notes: tuple[str, ...] = ()
    """Sentences that a reader must see, such as which columns were left out."""

    @property
    def passed(self) -> bool:
        """Whether the run may go live."""
        return all(check.passed for check in self.checks)


def new_run_id(created: datetime) -> str:
    """An id that sorts by time, with a random end for runs of the same second."""
    return f"{created:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"


def installed_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def top_rules(model: "Model") -> tuple[TopRule, ...]:
    return tuple(
        TopRule(text=rule.text, rows=rule.rows, value=rule.value) for rule in riskiest_rules(model)
    )


def riskiest_rules(model: "Model", count: int = 5) -> list["Rule"]:
    """A tree's leaves of most risk, or a scorecard's lines of most points.

    A booster has none: no single leaf of its many trees means anything.
    """
    if model.form == "boosted":
        return []
    groups = model.lines() if model.form == "scorecard" else model.rules_by_tree()
    return sorted(chain(*groups), key=lambda rule: rule.value, reverse=True)[:count]
