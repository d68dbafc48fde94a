"""Which model is learnt."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from csdt_lib.settings.base import Flag, Settings
from csdt_lib.settings.costs import CostSettings, Lookup

MODEL = "Model"
ModelName = Literal["auto", "tree", "scorecard", "boosted"]

# The settings that only some models take, with their defaults. For another model they are None.
MODEL_OPTIONS: dict[ModelName, dict[str, int]] = {
    "auto": {"max_splits": 32, "max_tables": 2},
    "tree": {"max_leaves": 32, "max_tables": 2, "taught": False},
    "scorecard": {"max_splits": 32, "max_tables": 2},
    "boosted": {},
}
OPTION_DEFAULTS = {name: value for each in MODEL_OPTIONS.values() for name, value in each.items()}


class LearnerSettings(Settings):
    costs: CostSettings = CostSettings()
    lookups: dict[str, Lookup] = Field(default_factory=dict)
    ignore: Annotated[tuple[str, ...], Flag("Data", "A column not to learn from.", "COL")] = ()
    model: Annotated[ModelName, Flag(MODEL, "auto picks a tree or a scorecard.")] = "auto"
    max_splits: Annotated[
        int | None, Flag(MODEL, "The most tests, for auto and scorecard.", default=32)
    ] = Field(None, ge=1, le=256, validate_default=True)
    max_leaves: Annotated[int | None, Flag(MODEL, "The most leaves, for tree.", default=32)] = (
        Field(None, ge=2, le=1024, validate_default=True)
    )
    max_tables: Annotated[
        int | None, Flag(MODEL, "The most level tables; not for boosted.", default=2)
    ] = Field(None, ge=0, le=2, validate_default=True)
    taught: Annotated[bool | None, Flag(MODEL, "Learn from a booster, for tree.")] = Field(
        None, validate_default=True
    )
    rising: Annotated[tuple[str, ...], Flag(MODEL, "Risk may only rise with it.", "COL")] = ()
    falling: Annotated[tuple[str, ...], Flag(MODEL, "Risk may only fall with it.", "COL")] = ()
    seed: Annotated[int, Flag(MODEL, "One seed, one model.")] = Field(0, ge=0, lt=2**32)
    n_jobs: Annotated[int | None, Flag(MODEL, "Threads; by default all cores.")] = Field(None, ge=1)

    @property
    def model_options(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in MODEL_OPTIONS[self.model]}

    @property
    def monotone(self) -> dict[str, int]:
        """1 for each column with which risk may only rise, and -1 where it may only fall."""
        return dict.fromkeys(self.rising, 1) | dict.fromkeys(self.falling, -1)

    @field_validator(*OPTION_DEFAULTS)
    @classmethod
    def _suits_the_model(cls, value: int | None, info: ValidationInfo) -> int | None:
        model, name = info.data.get("model"), str(info.field_name)
        if model is None:  # it has been refused already
            return value
        if value is None:
            return MODEL_OPTIONS[model].get(name)
        if name not in MODEL_OPTIONS[model]:
            suited = " or ".join(each for each, options in MODEL_OPTIONS.items() if name in options)
            raise ValueError(f"it applies when the model is {suited}, and the model is {model}")
        return value

    @field_validator("falling")
    @classmethod
    def _is_not_also_rising(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        rising = {name.strip().casefold() for name in info.data.get("rising", ())}
        for name in names:
            if name.strip().casefold() in rising:
                raise ValueError(f"{name!r} is also named as rising")
        return names
