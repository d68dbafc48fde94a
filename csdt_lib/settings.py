"""The one settings model behind the flags, `csdt.toml` and the flows' parameters."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationInfo,
    field_validator,
)

ModelName = Literal["auto", "tree", "scorecard", "boosted"]
Imbalance = Literal["threshold", "over", "under", "hybrid"]
Estimation = Literal["kfold", "bootstrap"]

# The settings that only some models take, with their defaults. For another model they are None.
MODEL_OPTIONS: dict[ModelName, dict[str, int]] = {
    "auto": {"max_splits": 32, "max_tables": 2},
    "tree": {"max_leaves": 32, "max_tables": 2, "taught": False},
    "scorecard": {"max_splits": 32, "max_tables": 2},
    "boosted": {},
}
OPTION_DEFAULTS = {name: value for each in MODEL_OPTIONS.values() for name, value in each.items()}

# A flag's "5" and a file's 5 are one setting, and so give one model.
Cost = Annotated[FiniteFloat | str, Field(union_mode="left_to_right")]
LabelText = Annotated[str, BeforeValidator(str)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CostSettings(Settings):
    """Each cost is a number, or arithmetic on columns."""

    fn: Cost
    fp: Cost
    tp: Cost = 0.0
    tn: Cost = 0.0


class RecipeSettings(Settings):
    """How a model is made from training rows: imbalance, reduction and the learner."""

    costs: CostSettings
    ignore: tuple[str, ...] = ()
    imbalance: Imbalance = "threshold"
    reduce: bool = True
    model: ModelName = "auto"
    max_splits: int | None = Field(None, ge=1, le=256, validate_default=True)
    max_leaves: int | None = Field(None, ge=2, le=1024, validate_default=True)
    max_tables: int | None = Field(None, ge=0, le=2, validate_default=True)
    taught: bool | None = Field(None, validate_default=True)
    rising: tuple[str, ...] = ()
    falling: tuple[str, ...] = ()
    seed: int = Field(0, ge=0, lt=2**32)
    n_jobs: int | None = Field(None, ge=1)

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


class TrainSettings(RecipeSettings):
    """One run of the training flow."""

    data: Path
    out: Path
    target: str
    positive: LabelText | None = None
    allow: tuple[str, ...] = ()
    contract: Path | None = None
    estimation: Estimation = "kfold"
    folds: int = Field(5, ge=2, le=100)
    bootstrap_rounds: int = Field(20, ge=2, le=1000)

    @property
    def recipe(self) -> RecipeSettings:
        """Only the settings that shape the model."""
        return RecipeSettings(**self.model_dump(include=set(RecipeSettings.model_fields)))
