"""What is done to the training rows and columns before the model learns from them."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from csdt_lib.settings.base import Flag
from csdt_lib.settings.choices import choice_of_modules
from csdt_lib.settings.estimation import GroupSettings

IMBALANCE = "Imbalance"
REDUCTION = "Column reduction"

if TYPE_CHECKING:
    Imbalance = str
else:
    Imbalance = choice_of_modules("imbalance.samplers", "auto")
Threshold = Literal["per_row", "theoretical", "cheapest", "lift"]
Reduct = Literal[
    "held_out",
    "dependency",
    "variable_precision",
    "entropy",
    "decision_cost",
    "test_cost",
    "total_cost",
]
Discretiser = Literal["frequency", "width", "entropy"]

BINS = 4
MAX_BINS = 32
BETA = 0.95

# The settings that serve only some choices of another setting.
_SERVES = {
    "alert_share": ("threshold", ("lift",)),
    "beta": ("reduct", ("variable_precision",)),
    "entropy_tolerance": ("reduct", ("entropy",)),
    "defer_cost": ("reduct", ("decision_cost", "total_cost")),
    "price_power": ("reduct", ("test_cost",)),
}


class PreparationSettings(GroupSettings):
    imbalance: Annotated[
        Imbalance, Flag(IMBALANCE, "threshold resamples nothing; auto tries a few samplers.")
    ] = "threshold"
    class_ratio: Annotated[
        float | None, Flag(IMBALANCE, "Rare rows for each common one, after sampling.")
    ] = Field(None, gt=0, le=1)
    threshold: Annotated[Threshold, Flag(IMBALANCE, "From what risk a row is flagged.")] = "per_row"
    alert_share: Annotated[
        float | None, Flag(IMBALANCE, "The share of rows to flag, for lift.")
    ] = Field(None, gt=0, lt=1, validate_default=True)

    reduce: Annotated[bool, Flag(REDUCTION, "Drop columns that save no money.")] = True
    must_keep: Annotated[tuple[str, ...], Flag(REDUCTION, "A column never to drop.", "COL")] = ()
    reduct: Annotated[Reduct, Flag(REDUCTION, "What the kept columns preserve.")] = "held_out"
    discretiser: Annotated[Discretiser, Flag(REDUCTION, "How numbers are cut.")] = "frequency"
    bins: Annotated[
        int, Flag(REDUCTION, "Parts to cut a number into, for frequency and width.")
    ] = Field(BINS, ge=2, le=MAX_BINS)
    beta: Annotated[
        float | None, Flag(REDUCTION, "A block's purity, for variable_precision.", default=BETA)
    ] = Field(None, gt=0.5, le=1)
    entropy_tolerance: Annotated[
        float | None, Flag(REDUCTION, "Bits that may be lost, for entropy.", default=0)
    ] = Field(None, ge=0, allow_inf_nan=False)
    defer_cost: Annotated[
        float | None,
        Flag(REDUCTION, "The cost of deciding later, for decision_cost and total_cost."),
    ] = Field(None, allow_inf_nan=False)
    price_power: Annotated[
        float | None, Flag(REDUCTION, "How much prices count, for test_cost.", default=1)
    ] = Field(None, ge=0, allow_inf_nan=False)

    in_time_order: Annotated[
        bool, Flag(IMBALANCE, "Make inner choices on the last rows. --time turns it on.")
    ] = False

    @property
    def reduct_options(self) -> dict[str, float]:
        """Those that are set."""
        names = {name for name, (choice, _) in _SERVES.items() if choice == "reduct"}
        return self.model_dump(include=names, exclude_none=True)

    @model_validator(mode="before")
    @classmethod
    def _follows_a_time_column(cls, values: Any) -> Any:
        """A run that has one sorts its rows by it."""
        has_time = isinstance(values, dict) and values.get("time")
        return values | {"in_time_order": True} if has_time else values

    @field_validator(*_SERVES)
    @classmethod
    def _serves_the_choice(cls, value: float | None, info: ValidationInfo) -> float | None:
        choice, served = _SERVES[str(info.field_name)]
        chosen = info.data.get(choice)  # None if it has been refused already
        if value is None and chosen == "lift":
            raise ValueError("the lift threshold needs the share of rows to flag")
        if value is not None and chosen not in (None, *served):
            raise ValueError(f"it applies when {choice} is {' or '.join(served)}, not {chosen}")
        return value
