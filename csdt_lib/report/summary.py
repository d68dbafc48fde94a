"""The run in a few sentences, for the first screen, the terminal and Prefect's UI."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.evaluation.results.figures import Interval
from csdt_lib.evaluation.results.rivals import BLACK_BOX_TREES, Saved
from csdt_lib.report import readability
from csdt_lib.report.formats import counted, decimal, money, number, percent, span
from csdt_lib.run_record import RunRecord
from csdt_lib.tables.labels import Label

# With fewer cases, the standard error of the share caught can exceed five points.
FEW_CASES = 100
MANY_REPEATS = 0.01  # of the rows judged


class Bar(NamedTuple):
    """A way to decide. `start` and `length` are shares of the chart's width."""

    name: str
    saved: Saved
    start: float
    length: float


def is_binary(result: Evaluation) -> bool:
    return len(result.classification.classes) == 2


def has_cases(record: RunRecord) -> bool:
    """Among more than two classes, alerts mean something only if a positive class was named."""
    return is_binary(record.evaluation) or record.settings.positive is not None


def baseline(result: Evaluation, positive: Label) -> str:
    if not is_binary(result):
        return f"always deciding {result.baseline}"
    return "flagging every row" if result.baseline == positive else "passing every row"


def bars(record: RunRecord) -> list[Bar]:
    """The model among its rivals, from the one that saves least."""
    comparison = record.evaluation.comparison
    black_box = "Black box" if comparison.by_size else f"Black box ({BLACK_BOX_TREES} trees)"
    contenders = {
        "The costs alone": None if record.model.counts_errors else comparison.no_splits,
        "A plain tree"
        if record.model.counts_errors
        else "A cost-blind tree": comparison.cost_blind,
        "Current decisions": comparison.current,
        black_box: comparison.black_box,
        "This model": comparison.model,
    }
    shown = {name: saved for name, saved in contenders.items() if saved}
    amounts = [0, *(saved.money_saved for saved in shown.values())]
    low, width = min(amounts), max(amounts) - min(amounts) or 1
    return [
        Bar(name, saved, (min(saved.money_saved, 0) - low) / width, abs(saved.money_saved) / width)
        for name, saved in sorted(shown.items(), key=lambda each: each[1].money_saved)
    ]


def concerns(record: RunRecord) -> Iterator[str]:
    """What must be said against a run, beside its objections; the gravest first."""
    result = record.evaluation
    if result.money_saved < 0:
        yield f"The model costs {money(-result.money_saved)} more than having no model."
    elif result.money_saved == 0:
        yield "The model saves nothing."
    elif result.intervals.money_saved and result.intervals.money_saved[0] <= 0:
        yield "Chance could explain all that the model saves."
    elif losing := sum(fold.money_saved < 0 for fold in result.folds):
        yield f"The model lost money in {losing} of {len(result.folds)} held-out tests."
    if readability.is_only_the_floor(result.comparison):
        yield "The model is not clearly better than deciding from the costs alone."
    current, own = result.comparison.current, result.comparison.model
    if current and own.money_saved - current.money_saved <= current.margin:
        yield "The model is not clearly better than the current decisions."
    if result.repeated_rows > MANY_REPEATS * result.rows:
        yield (
            f"{counted(result.repeated_rows, 'held-out row')} had a copy among the training rows, "
            "which flatters the model."
        )
    if result.savings is None:
        yield "Savings as a share is undefined, as having no model costs nothing or makes money."
    if has_cases(record) and not result.alerts:
        yield "The model raises no alerts."
    if has_cases(record) and result.positives < FEW_CASES:
        yield f"The tests had only {counted(result.positives, 'case')}, so every figure is rough."


def headline(result: Evaluation, positive: Label, counts_errors: bool) -> str:
    intervals = result.intervals
    if counts_errors:
        return f"Accuracy: {_sure(result.accuracy, intervals.accuracy, percent)}"
    return (
        f"Money saved: {_sure(result.money_saved, intervals.money_saved, money)} of the "
        f"{money(result.baseline_cost)} that {baseline(result, positive)} costs; "
        f"savings {percent(result.savings)}"
    )


def details(result: Evaluation, top_cards: int) -> Iterator[str]:
    if is_binary(result):
        yield (
            f"Alerts: {number(result.alerts)}, with precision {percent(result.precision)}; they "
            f"catch {percent(result.recall)} of {counted(result.positives, 'case')} and "
            f"{percent(result.money_caught)} of the money"
        )
        yield f"AUC {decimal(result.auc)}, average precision {decimal(result.average_precision)}"
    else:
        macro = result.classification.macro
        yield f"Mean over the classes: F1 {decimal(macro.f1)}, AUC {decimal(macro.auc)}"
    if result.prices or result.waiting:
        errors = result.model_cost - result.prices - result.waiting
        yield (
            f"Total cost {money(result.model_cost)}: errors {money(errors)}, look-ups' prices "
            f"{money(result.prices)}, waiting {money(result.waiting)}"
        )
    if result.card_precision is not None:
        yield f"Card precision at {top_cards}: {percent(result.card_precision)}"
    if current := result.comparison.current:
        yield f"The current decisions save {money(current.money_saved)}"


def as_markdown(record: RunRecord) -> str:
    """Names from the data stay text: every punctuation mark is escaped."""
    result = record.evaluation
    first = headline(result, record.positive, record.model.counts_errors)
    others = [
        record.data.notice,
        record.promotion and record.promotion.headline,
        result.method,
        *details(result, record.settings.top_cards),
        f"Model: {readability.size(record.model)}",
        *record.objections,
        *concerns(record),
    ]
    lines = [
        re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(line.split()))
        for line in [first, *others]
        if line
    ]
    return f"**{lines[0]}**\n" + "".join(f"\n- {line}" for line in lines[1:])


def _sure(figure: float, interval: Interval | None, write: Callable[[float], str]) -> str:
    return f"{write(figure)} (95%: {span(interval, write)})"
