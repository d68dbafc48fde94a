"""The models by name, and the settings that each takes beyond those that all do."""

from typing import TYPE_CHECKING, Literal, get_args

from csdt_lib.settings.choices import choice_of_modules

OwnModel = Literal["auto", "tree", "scorecard", "boosted"]
if TYPE_CHECKING:
    CriterionName = Literal["cart"]  # mypy cannot list a folder
else:
    CriterionName = choice_of_modules("estimators.textbook.criteria", joint="-")
CRITERIA: tuple[str, ...] = get_args(CriterionName)
PricedModel = Literal["price-aware", "ling", "yuan", "ni", "liu"]
Boosting = Literal["adaboost", "adaboost-m1", "cost-boosting", "adac2"]
Multiclass = Literal["one-vs-rest", "one-vs-one", "codes", "hamming-codes"]
SingleModel = Literal[OwnModel, "c50", CriterionName, "bagging", "forest", Boosting]
ModelName = Literal[SingleModel, PricedModel, "voting", "stacking", Multiclass]
Pruning = Literal[
    "none",
    "pessimistic",
    "global",
    "reduced-error",
    "cost-complexity",
    "cost-complexity-1se",
    "money",
    "money-in-training",
]

_TEXTBOOK = ("pruning", "severity", "min_records", "exact", "rules")
_PRICED = ("pruning", "min_records", "exact", "splits", "max_depth", "lookup_budget")
_C50 = ("trials", "grouping", "winnow", "favour", "noise", "fractional")

# With their defaults. None leaves the choice to the estimator.
MODEL_OPTIONS: dict[str, dict[str, int | None]] = {
    "auto": {"max_splits": 32, "max_tables": 2},
    "tree": {"max_leaves": 32, "max_tables": 2, "taught": False, "rules": False},
    "scorecard": {"max_splits": 32, "max_tables": 2},
    "boosted": dict.fromkeys(["trees", "max_leaves"]),
    "c50": dict.fromkeys([*_TEXTBOOK, *_C50]),
    **{name: dict.fromkeys([*_TEXTBOOK, "splits", "max_depth"]) for name in CRITERIA},
    **{name: dict.fromkeys(_PRICED) for name in get_args(PricedModel)},
    **{name: dict.fromkeys(["trees", "max_leaves", "vote"]) for name in ("bagging", "forest")},
    **{name: dict.fromkeys(["trees", "max_leaves"]) for name in get_args(Boosting)},
    "voting": dict.fromkeys(["members", "vote"]),
    **{name: dict.fromkeys(["members"]) for name in ("stacking", *get_args(Multiclass))},
}
OPTIONS = tuple(dict.fromkeys(name for options in MODEL_OPTIONS.values() for name in options))
