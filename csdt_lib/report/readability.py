"""What a readable model costs against a black box, and what it owes to the costs alone.

The report and the command's closing lines share these sentences.
"""

from typing import NamedTuple

from csdt_lib.evaluation.results.rivals import Comparison, Saved
from csdt_lib.report.charts import Axis, Line, LineChart
from csdt_lib.report.formats import brief, counted, money, number, percent, round_percent
from csdt_lib.run_record import ModelRecord, RunRecord

MATERIAL_SHARE = 0.1  # of the money that the model saves
FORMS = {"tree": "a tree", "scorecard": "a scorecard", "rules": "a rule set"}


class Reading(NamedTuple):
    name: str
    splits: float | None
    saved: Saved
    is_model: bool = False


def size(model: ModelRecord) -> str:
    """The form and the splits, with the tables' size beside them."""
    words = f"{FORMS.get(model.form, 'a black box')} of {counted(model.splits, 'split')}"
    if not model.tables:
        return words
    levels = counted(sum(table.levels for table in model.tables), "level")
    return f"{words} and {counted(len(model.tables), 'table')} of {levels}"


def price(record: RunRecord) -> str | None:
    comparison = record.evaluation.comparison
    if (box := comparison.black_box) is None:
        return None
    extra = box.money_saved - comparison.model.money_saved
    if record.model.counts_errors:
        errors = f"{counted(abs(extra), 'error')} {'fewer' if extra > 0 else 'more'}"
        return (
            f"A black box makes {errors}{_doubt(extra, box)}."
            if extra
            else "A black box makes as many errors."
        )
    if extra == 0:
        return "Readability costs nothing: a black box saves the same."
    doubt = _doubt(extra, box)
    if extra < 0:
        return f"Readability costs nothing: a black box saves {number(-extra)} less{doubt}."
    return f"Readability costs {number(extra)}: a black box saves that much more{doubt}."


def material_floor(comparison: Comparison) -> str | None:
    """Where costs differ by row, even shuffled labels save money, by flagging the large amounts."""
    floor = comparison.no_splits.money_saved if comparison.no_splits else 0
    saved = comparison.model.money_saved
    if saved <= 0 or floor < MATERIAL_SHARE * saved:
        return None
    added = saved - floor
    return f"Deciding from the base rate and each row's costs alone saves {money(floor)}, so " + (
        f"the model's splits add {money(added)}." if added > 0 else "the splits add nothing."
    )


def is_only_the_floor(comparison: Comparison) -> bool:
    """Whether chance could explain all that the model adds to a material floor."""
    if (floor := comparison.no_splits) is None or material_floor(comparison) is None:
        return False
    return comparison.model.money_saved - floor.money_saved <= floor.margin


def worth_of_tables(record: RunRecord) -> str | None:
    comparison = record.evaluation.comparison
    if without := comparison.no_tables:
        return (
            f"Without level tables, held-out savings are {percent(without.savings)} "
            f"({money(without.money_saved)}), against {percent(comparison.model.savings)} "
            f"({money(comparison.model.money_saved)}) with them."
        )
    if record.model.tables and record.model.is_readable:
        return "No held-out test used a level table, so the savings owe nothing to them."
    return None


def readings(comparison: Comparison) -> list[Reading]:
    sized = [
        Reading(f"At most {counted(each.max_splits, 'split')}", each.splits, each)
        for each in comparison.by_size
    ]
    chosen = sized.pop() if sized else Reading("This model", None, comparison.model)
    others = {
        "Without level tables": comparison.no_tables,
        "Black box": comparison.black_box,
        "Cost-blind tree": comparison.cost_blind,
        "Current decisions": comparison.current,
    }
    return [
        *([Reading("No splits", 0, comparison.no_splits)] if comparison.no_splits else []),
        *sized,
        chosen._replace(is_model=True),
        *(Reading(name, None, saved) for name, saved in others.items() if saved),
    ]


def chart(comparison: Comparison) -> LineChart | None:
    """In savings, or in money where savings are undefined."""
    if not (comparison.by_size and comparison.no_splits and comparison.black_box):
        return None
    limits = [0, *(each.max_splits for each in comparison.by_size)]
    heights = [
        saved.money_saved if saved.savings is None else saved.savings
        for saved in (comparison.no_splits, *comparison.by_size, comparison.black_box)
    ]
    ends = (0, limits[-1])
    in_money = comparison.model.savings is None
    return LineChart(
        "Held-out savings by size",
        x=Axis("Most splits allowed", limits, number),
        y=Axis.covering("Money saved", heights, brief)
        if in_money
        else Axis.covering("Savings", heights, round_percent),
        lines=[
            Line("Readable model", limits, heights[:-1], "primary", marked=True),
            Line("Black box", ends, [heights[-1]] * 2, "ceiling"),
            Line("No splits", ends, [heights[0]] * 2, "floor"),
        ],
    )


def _doubt(difference: float, rival: Saved) -> str:
    two_digits = float(f"{rival.margin:.2g}")
    margin = f" (\N{PLUS-MINUS SIGN}{money(two_digits)})"
    return f", which is within chance{margin}" if abs(difference) <= rival.margin else margin
