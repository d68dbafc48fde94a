"""Everything that `run.json` says about one training run. It holds no rows."""

import platform
import secrets
from datetime import datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from csdt_lib.evaluation.results import Evaluation
from csdt_lib.imbalance.summary import Balance
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.settings import TrainSettings
from csdt_lib.tables.labels import Label

if TYPE_CHECKING:
    from csdt_lib.model.model import Model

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

LeftOut = dict[str, Literal["ignored", "private"]]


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


class Check(Record):
    """One expectation of the data contract, in words; `column` is None for the whole table."""

    column: str | None
    description: str
    passed: bool


class TopRule(Record):
    """One of the model's riskiest rules; `value` is the rule's own (a leaf's probability)."""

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
    negative: Label
    costs: tuple[str, ...]
    """The four costs in words."""
    left_out: LeftOut
    """The columns that the model was not shown, and why."""
    checks: tuple[Check, ...]
    balance: Balance
    reduction: Reduction
    evaluation: Evaluation
    top_rules: tuple[TopRule, ...]
    notes: tuple[str, ...] = ()
    """Sentences that a reader must see, such as that the data is simulated."""

    @property
    def passed(self) -> bool:
        """Whether the run may go live."""
        return all(check.passed for check in self.checks)


def new_run_id(created: datetime) -> str:
    """An id that sorts by time, with a random end for runs of the same second."""
    return f"{created:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"


def installed_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def top_rules(model: "Model", count: int = 5) -> tuple[TopRule, ...]:
    riskiest = sorted(model.rules(), key=lambda rule: rule.value, reverse=True)[:count]
    return tuple(TopRule(text=rule.text, rows=rule.rows, value=rule.value) for rule in riskiest)
