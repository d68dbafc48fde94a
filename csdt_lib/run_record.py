"""Everything that `run.json` says about one training run. It holds no rows."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from csdt_lib.evaluation.results import Evaluation
from csdt_lib.recipe import Balance, Reduction
from csdt_lib.settings import TrainSettings

Label = bool | int | float | str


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
    left_out: dict[str, Literal["ignored", "private"]]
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
