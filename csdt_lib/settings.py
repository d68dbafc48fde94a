"""The one settings model behind the flags, `csdt.toml` and the flows' parameters."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat

ModelName = Literal["tree"]
Imbalance = Literal["threshold", "over", "under", "hybrid"]
Estimation = Literal["kfold", "bootstrap"]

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
    model: ModelName = "tree"
    max_leaves: int = Field(32, ge=2, le=1024)
    seed: int = Field(0, ge=0, lt=2**32)
    n_jobs: int | None = Field(None, ge=1)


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
