"""Which model is learnt."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, ValidationInfo, field_validator, model_validator

from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.costs import CostSettings
from csdt_lib.settings.lookups import Amount, Lookups, Strategy, settled_strategy
from csdt_lib.settings.models import (
    MODEL_OPTIONS,
    OPTIONS,
    ModelName,
    OwnModel,
    Pruning,
    SingleModel,
)

MODEL, TEXTBOOK, C50, MANY = "Model", "Textbook trees and c50", "c50", "Ensembles"
LOOKUPS = "Look-ups: each is priced in the --config file"


def _option(**limits: Any) -> Any:
    """A setting that only some models take. For the others it is None."""
    return Field(None, validate_default=True, **limits)


class LearnerSettings(Settings):
    costs: CostSettings = CostSettings()
    lookups: Lookups = Field(default_factory=dict)
    ignore: Annotated[tuple[str, ...], Flag("Data", "A column not to learn from.", "COL")] = ()
    model: Annotated[ModelName, Flag(MODEL, "What to learn; auto picks a tree or a scorecard.")] = (
        "auto"
    )
    max_splits: Annotated[
        int | None, Flag(MODEL, "The most tests, for auto and scorecard.", default=32)
    ] = _option(ge=1, le=256)
    max_leaves: Annotated[
        int | None, Flag(MODEL, "The most leaves, for tree and for many trees.")
    ] = _option(ge=2, le=4096)
    max_tables: Annotated[
        int | None, Flag(MODEL, "The most level tables, for auto, tree and scorecard.", default=2)
    ] = _option(ge=0, le=2)
    taught: Annotated[
        bool | None, Flag(MODEL, "Learn from a booster's probabilities, for tree.")
    ] = _option()
    rules: Annotated[bool | None, Flag(MODEL, "Turn a tree into a rule set.")] = _option()
    rising: Annotated[
        tuple[str, ...], Flag(MODEL, "A column with which risk may only rise.", "COL")
    ] = ()
    falling: Annotated[
        tuple[str, ...], Flag(MODEL, "A column with which risk may only fall.", "COL")
    ] = ()
    seed: Annotated[int, Flag(MODEL, "The same rows, settings and seed give the same model.")] = (
        Field(0, ge=0, lt=2**32)
    )
    n_jobs: Annotated[int | None, Flag(MODEL, "Cores to use; by default all.")] = Field(None, ge=1)

    splits: Annotated[
        Literal["binary", "multiway", "grouped"] | None,
        Flag(TEXTBOOK, "How text is split; not for c50."),
    ] = _option()
    pruning: Annotated[Pruning | None, Flag(TEXTBOOK, "How the tree is cut back.")] = _option()
    severity: Annotated[
        float | None, Flag(TEXTBOOK, "How hard pessimistic pruning cuts.", default=75)
    ] = _option(ge=0, le=100)
    min_records: Annotated[int | None, Flag(TEXTBOOK, "The rows that two branches must hold.")] = (
        _option(ge=1)
    )
    max_depth: Annotated[int | None, Flag(TEXTBOOK, "The most tests on one path; not for c50.")] = (
        _option(ge=1, le=100)
    )
    exact: Annotated[bool | None, Flag(TEXTBOOK, "Try every cut.")] = _option()

    trials: Annotated[int | None, Flag(C50, "Rounds of boosting; 10 is usual.")] = _option(
        ge=1, le=100
    )
    grouping: Annotated[bool | None, Flag(C50, "Let levels share a branch.", default=True)] = (
        _option()
    )
    winnow: Annotated[bool | None, Flag(C50, "First drop unhelpful columns.")] = _option()
    favour: Annotated[
        Literal["accuracy", "generality"] | None, Flag(C50, "What the simple mode aims at.")
    ] = _option()
    noise: Annotated[float | None, Flag(C50, "The simple mode: wrong labels, in percent.")] = (
        _option(ge=0, le=100)
    )
    fractional: Annotated[
        bool | None, Flag(C50, "Send a missing value down every branch.", default=True)
    ] = _option()

    trees: Annotated[int | None, Flag(MANY, "How many trees or rounds.")] = _option(ge=1, le=10_000)
    vote: Annotated[
        Literal["soft", "hard", "savings"] | None,
        Flag(MANY, "How the members' answers are combined."),
    ] = _option()
    members: Annotated[
        tuple[SingleModel, ...] | None, Flag(MANY, "A model to combine.", "NAME")
    ] = _option(min_length=1)

    time_price: Annotated[Amount, Flag(LOOKUPS, "What a unit of delay costs.", "COST")] = 0.0
    strategy: Annotated[
        Strategy | None, Flag(LOOKUPS, "How look-ups are ordered.", default="combined")
    ] = None
    lookup_budget: Annotated[
        Amount | None, Flag(LOOKUPS, "The most that a row may pay.", "COST")
    ] = _option()

    @property
    def model_options(self) -> dict[str, Any]:
        stated = {name: getattr(self, name) for name in MODEL_OPTIONS[self.model]}
        return {name: value for name, value in stated.items() if value is not None}

    @property
    def monotone(self) -> dict[str, int]:
        """1 for each column with which risk may only rise, and -1 where it may only fall."""
        return dict.fromkeys(self.rising, 1) | dict.fromkeys(self.falling, -1)

    @model_validator(mode="before")
    @classmethod
    def _minds_prices_by_default(cls, given: Any) -> Any:
        has_lookups = isinstance(given, dict) and given.get("lookups")
        return {"model": "price-aware"} | given if has_lookups else given

    @model_validator(mode="after")
    def _has_its_lookups(self) -> Self:
        if (
            self.strategy or self.time_price or self.lookup_budget is not None
        ) and not self.lookups:
            raise ValueError("name the look-ups in a --config file: [lookups.COL], then price =")
        settled_strategy(self.strategy, self.lookup_budget)
        return self

    @field_validator(*OPTIONS)
    @classmethod
    def _suits_the_model(cls, value: object, info: ValidationInfo) -> object:
        model, name = info.data.get("model"), str(info.field_name)
        if model is None:  # it has been refused already
            return value
        if value is None:
            return MODEL_OPTIONS[model].get(name)
        if name not in MODEL_OPTIONS[model]:
            suited = " or ".join(each for each, options in MODEL_OPTIONS.items() if name in options)
            raise ValueError(f"it applies when the model is {suited}, and the model is {model}")
        return value

    @field_validator("rising", "falling")
    @classmethod
    def _can_hold(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if names and (
            info.data.get("model", "auto") not in get_args(OwnModel) or info.data.get("rules")
        ):
            raise ValueError(f"it holds only for {', '.join(get_args(OwnModel))}, and not in rules")
        rising = {name.strip().casefold() for name in info.data.get("rising", ())}
        for name in names:
            if name.strip().casefold() in rising:
                raise ValueError(f"{name!r} is also named as rising")
        return names
