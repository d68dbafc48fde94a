"""The one settings model behind the flags, `csdt.toml` and the flows' parameters."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ModelName = Literal["tree"]
Imbalance = Literal["threshold", "over", "under", "hybrid"]
Estimation = Literal["kfold", "bootstrap"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CostSettings(Settings):
    """Each cost is a number, or arithmetic on columns."""

    fn: float | str
    fp: float | str
    tp: float | str = 0
    tn: float | str = 0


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
    positive: str | None = None
    allow: tuple[str, ...] = ()
    contract: Path | None = None
    estimation: Estimation = "kfold"
    folds: int = Field(5, ge=2, le=100)
    bootstrap_rounds: int = Field(20, ge=2, le=1000)
