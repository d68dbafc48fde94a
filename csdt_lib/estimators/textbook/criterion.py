"""What a criterion is. Each is the `CRITERION` of a module in `criteria/`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from csdt_lib.engine.classic.candidates import IN_ORDER_OF_RISK
from csdt_lib.engine.classic.hunt import Chooser
from csdt_lib.engine.criteria import Impurity, entropy
from csdt_lib.estimators.training import Training
from csdt_lib.tables.columns import Flags, Floats


@dataclass(frozen=True)
class Criterion:
    """What it counts, how it chooses, and its usual tree."""

    splits: tuple[str, ...] = ("binary", "multiway")  # those it can make, the usual one first
    pruning: str = "money"
    min_rows: int = 2
    impurity: Impurity = entropy
    subsets: int = IN_ORDER_OF_RISK
    weighs_costs: bool = True
    own_stats: Callable[[Training], Floats] | None = None  # one line each, in place of the classes'
    falls_back: bool = False
    by_ratio: bool = False  # C4.5's way, which also shares out missing values
    two_classes_only: bool = False
    by_significance: Callable[[Flags, int, float], Chooser] | None = None


def criterion_named(name: str) -> Criterion:
    module = import_module(f"{__package__}.criteria.{name.replace('-', '_')}")
    criterion: Criterion = module.CRITERION
    return criterion
