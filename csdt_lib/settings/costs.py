"""What each outcome costs."""

from typing import Annotated

from pydantic import Field, FiniteFloat

from csdt_lib.settings.base import Flag, Settings

COSTS = "Costs: a number, or arithmetic on columns"

# A flag's "5" and a file's 5 are one setting, and so give one model.
Cost = Annotated[FiniteFloat | str, Field(union_mode="left_to_right")]


class CostSettings(Settings):
    fn: Annotated[Cost, Flag(COSTS, "Missing a positive.", "COST")]
    fp: Annotated[Cost, Flag(COSTS, "Flagging a negative.", "COST")]
    tp: Annotated[Cost, Flag(COSTS, "Flagging a positive.", "COST")] = 0.0
    tn: Annotated[Cost, Flag(COSTS, "Passing a negative.", "COST")] = 0.0
