"""What each outcome costs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, FiniteFloat, model_validator

from csdt_lib.settings.base import Flag, Settings

if TYPE_CHECKING:
    from csdt_lib.costs.costs import Costs

COSTS = "Costs: a number, or arithmetic on columns"

# A flag's "5" and a file's 5 are one setting, and so give one model.
Cost = Annotated[FiniteFloat | str, Field(union_mode="left_to_right")]


class CostSettings(Settings):
    """Four costs for two classes, or `matrix[actual][predicted]` for any number.

    With neither, every error costs 1.
    """

    fn: Annotated[Cost | None, Flag(COSTS, "Missing a positive.", "COST")] = None
    fp: Annotated[Cost | None, Flag(COSTS, "Flagging a negative.", "COST")] = None
    tp: Annotated[Cost, Flag(COSTS, "Flagging a positive.", "COST")] = 0.0
    tn: Annotated[Cost, Flag(COSTS, "Passing a negative.", "COST")] = 0.0
    matrix: dict[str, dict[str, Cost]] = Field(default_factory=dict)

    def build(self) -> "Costs":
        from csdt_lib.costs.costs import Costs  # it loads pandas, which `--help` does without

        if self.fn is not None and self.fp is not None:
            return Costs(fn=self.fn, fp=self.fp, tp=self.tp, tn=self.tn)
        lines = self.matrix.items()
        return Costs.matrix({(a, p): cost for a, line in lines for p, cost in line.items()})

    def rewritten(self, rewrite: Callable[[Cost], Cost]) -> Self:
        """The same settings with each stated cost passed through `rewrite`."""
        named = {name: rewrite(cost) for name, cost in self if isinstance(cost, str)}
        matrix = {a: {p: rewrite(c) for p, c in line.items()} for a, line in self.matrix.items()}
        return self.model_copy(update=named | {"matrix": matrix})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        absent = [name for name in ("fn", "fp") if getattr(self, name) is None]
        is_named = len(absent) < 2 or self.tp != 0 or self.tn != 0
        if is_named and self.matrix:
            raise ValueError("give either fn, fp, tp and tn, or a matrix")
        if is_named and absent:
            raise ValueError(
                f"give --cost-{absent[0]} too, or costs.{absent[0]} in a --config file"
            )
        return self
