"""Everything that `run.json` says about one training run. It holds no rows."""

import platform
import secrets
from datetime import datetime
from importlib.metadata import version
from itertools import chain
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict

from csdt_lib.costs.costs import Costs
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.results.qualities import Qualities
from csdt_lib.imbalance.summary import Balance
from csdt_lib.rough_sets.summary import Reduction
from csdt_lib.settings import TrainSettings
from csdt_lib.tables.labels import Label
from csdt_lib.tables.markers import Marker
from csdt_lib.verdict import Promotion

if TYPE_CHECKING:
    from csdt_lib.model.model import Model
    from csdt_lib.model.rules import Branch, Rule

PACKAGES = (
    "csdt",
    "clevercsv",
    "great-expectations",
    "imbalanced-learn",
    "numba",
    "numpy",
    "pandas",
    "prefect",
    "pyarrow",
    "pyreadstat",
    "python-calamine",
    "scikit-learn",
)

EVERY_ERROR_COSTS_1 = "Every wrong decision costs 1, and every right one 0."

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
    is_readable: bool
    splits: int
    splits_by_column: dict[str, int]
    """The most tested column first."""
    tables: tuple[TableRecord, ...]
    counts_errors: bool
    """Every error costs 1, so "money" is a count of errors."""
    rules: int | None = None
    conditions_per_rule: float | None = None
    nodes: int | None = None
    depth: int | None = None

    @classmethod
    def of(cls, model: "Model") -> Self:
        size: dict[str, Any] = {}
        if rules := shown_rules(model):
            conditions = fmean(len(rule.conditions) for rule in rules)
            size |= {"rules": len(rules), "conditions_per_rule": conditions}
        if model.form == "tree":
            levels = _levels(model.outline())
            size |= {"nodes": sum(levels), "depth": len(levels) - 1}
        return cls(
            form=model.form,
            is_readable=model.is_readable,
            splits=model.n_splits_,
            splits_by_column=model.splits_by_column,
            tables=tuple(
                TableRecord(column=table.column, title=table.title, levels=table.size)
                for table in model.level_tables()
            ),
            counts_errors=counts_errors(model),
            **size,
        )


class TopRule(Record):
    """A rule with its risk or a scorecard's line with its points.

    Among more than two classes, it is a rule with its own class and that class's probability.
    """

    text: str
    rows: float
    value: float
    label: Label | None = None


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
    """In words."""
    left_out: LeftOut
    """The columns that the model was not shown, and why."""
    checks: tuple[Check, ...]
    balance: Balance
    reduction: Reduction
    evaluation: Evaluation
    qualities: Qualities | None = None
    model: ModelRecord
    top_rules: tuple[TopRule, ...]
    notes: tuple[str, ...] = ()
    """Sentences that a reader must see, such as which columns were left out."""

    promotion: Promotion | None = None

    @property
    def objections(self) -> list[str]:
        """Each failed check and suspected leak, in a sentence. Any one bars going live."""
        failed = [
            f"A data check failed: {check.column or 'the table'} {check.description}."
            for check in self.checks
            if not check.passed
        ]
        return failed + [
            f"Suspected leak: {suspect.in_words}. Name it in --ignore or, if it is known before "
            "the decision, in --allow."
            for suspect in self.evaluation.suspects
        ]

    @property
    def verdict(self) -> list[str]:
        """Whether the model went live, and why."""
        promotion = self.promotion
        return promotion.describe(self.id, self.settings.out) if promotion else self.objections


def new_run_id(created: datetime) -> str:
    """An id that sorts by time, with a random end for runs of the same second."""
    return f"{created:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"


def installed_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def costs_in_words(model: "Model") -> tuple[str, ...]:
    if counts_errors(model):
        return (EVERY_ERROR_COSTS_1,)
    return tuple(model.costs.describe(model.positive, model.negative if model.is_binary else None))


def shown_rules(model: "Model") -> list["Rule"]:
    """A black box has none: no single leaf of its many trees means anything."""
    if model.form == "scorecard":
        return list(chain(*model.lines()))
    return model.rules() if model.is_readable else []


def top_rules(model: "Model", count: int = 5) -> tuple[TopRule, ...]:
    """Those of most risk or most points or, among more than two classes, of most rows."""
    if model.is_binary:
        riskiest = sorted(shown_rules(model), key=lambda rule: -rule.value)[:count]
        return tuple(TopRule(text=rule.text, rows=rule.rows, value=rule.value) for rule in riskiest)
    return tuple(
        TopRule(text=rule.text, rows=rule.rows, value=rule.confidence, label=rule.label)
        for rule in sorted(shown_rules(model), key=lambda rule: -rule.rows)[:count]
    )


def counts_errors(model: "Model") -> bool:
    return model.costs == Costs().for_classes(model.classes, model.positive)


def _levels(root: "Branch") -> list[int]:
    """How many nodes lie at each depth."""
    counts, level = [], [root]
    while level:
        counts.append(len(level))
        level = [child for branch in level for child in branch.children]
    return counts
