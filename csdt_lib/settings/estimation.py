"""How a model is judged."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.durations import Duration, Span, duration

EVALUATION = "Evaluation"
Estimation = Literal[
    "kfold", "holdout", "subsampling", "leave-one-out", "bootstrap", "bootstrap+", "out-of-time"
]


class GroupSettings(Settings):
    group: Annotated[
        str | None, Flag(EVALUATION, "The card or customer that a row belongs to.", "COL")
    ] = None


class JudgingSettings(GroupSettings):
    """The columns by which results are broken down and compared."""

    time: Annotated[str | None, Flag(EVALUATION, "When each row happened.", "COL")] = None
    top_cards: Annotated[int, Flag(EVALUATION, "The k of card precision at k.")] = Field(100, ge=1)
    current: Annotated[
        str | None, Flag(EVALUATION, "The team's own decisions, to compare with.", "COL")
    ] = None
    segment: Annotated[
        tuple[str, ...], Flag(EVALUATION, "A column to give results by.", "COL")
    ] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.time, self.group, self.current, *self.segment) if name]


class EstimationSettings(JudgingSettings):
    label_delay: Annotated[
        Duration | None, Flag(EVALUATION, "How long a label takes to arrive, such as 7d.", "SPAN")
    ] = Field(None, validate_default=True)
    estimation: Annotated[
        Estimation | None,
        Flag(EVALUATION, "How rows are held out.", default="out-of-time with a time, else kfold"),
    ] = None
    folds: Annotated[int, Flag(EVALUATION, "Folds, or out-of-time tests.")] = Field(5, ge=1, le=100)
    rounds: Annotated[int, Flag(EVALUATION, "Repeats, for subsampling and the bootstraps.")] = (
        Field(20, ge=2, le=1000)
    )
    stratify: Annotated[bool, Flag(EVALUATION, "Keep the class shares in random splits.")] = True
    train_span: Annotated[
        Span | None, Flag(EVALUATION, "The length of a training period.", "SPAN", "all before")
    ] = None
    test_span: Annotated[
        Span | None, Flag(EVALUATION, "The length of each out-of-time test.", "SPAN")
    ] = None
    stress: Annotated[bool, Flag(EVALUATION, "Also measure robustness and scalability.")] = False

    @property
    def method(self) -> Estimation:
        return _method(vars(self))

    @property
    def delay(self) -> timedelta:
        return duration(self.label_delay) if self.label_delay else timedelta()

    @field_validator("label_delay")
    @classmethod
    def _comes_with_a_time(cls, delay: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("time") and not delay:
            raise ValueError("--time needs it: how long a label takes to arrive, such as 7d or 0d")
        if delay and not info.data.get("time"):
            raise ValueError("it needs --time")
        return delay

    @field_validator("estimation")
    @classmethod
    def _has_its_time(cls, estimation: str | None, info: ValidationInfo) -> str | None:
        if estimation == "out-of-time" and not info.data.get("time"):
            raise ValueError("out-of-time needs --time")
        return estimation

    @field_validator("folds")
    @classmethod
    def _leaves_rows_to_train_on(cls, folds: int, info: ValidationInfo) -> int:
        if folds < 2 and _method(info.data) == "kfold":
            raise ValueError("kfold needs 2 or more")
        return folds

    @field_validator("train_span", "test_span")
    @classmethod
    def _suits_the_method(cls, span: str | None, info: ValidationInfo) -> str | None:
        if span and _method(info.data) != "out-of-time":
            raise ValueError("it applies to out-of-time tests, which need --time")
        return span


def _method(values: Mapping[str, Any]) -> Estimation:
    return values.get("estimation") or ("out-of-time" if values.get("time") else "kfold")
