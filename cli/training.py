"""Run the training flow for someone who is watching."""

import os
from collections.abc import Iterator
from pathlib import Path

from csdt.cli.terminal import say, showing_progress
from csdt.flows.preflight import preflight
from csdt.flows.server import prefect_server
from csdt_lib.report import readability
from csdt_lib.run_record import RunRecord
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import REPORT
from csdt_lib.store.runs import read_record

RULES_SHOWN = 3
COLUMNS_SHOWN = 5


def run_training(settings: TrainSettings, simulated: bool = False) -> None:
    costs, contract = preflight(settings)
    positive = contract.positive if contract else settings.positive
    classes = ("positive", "negative") if positive is None else (positive, f"not {positive}")
    say("Costs", style="bold")
    say(*(f"  {cost}" for cost in costs.describe(*classes)), "")

    # We report progress and errors ourselves; the server still gets Prefect's full log.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    say(f"Training on {settings.data.name}", style="bold")
    with showing_progress("Start Prefect"), prefect_server(preload=["csdt.flows.training"]):
        from csdt.flows.training import train

        run = train(settings, simulated)
    _summarise(run)


def _summarise(run: Path) -> None:
    record = read_record(run)
    comparison = record.evaluation.comparison
    say("")
    say(_money_saved(record), style="bold green" if record.evaluation.money_saved > 0 else "bold")
    say(f"  {record.evaluation.method}", style="dim")
    say(_classes(record), _alerts(record), f"Model: {readability.size(record.model)}")
    say(*filter(None, [readability.price(comparison), readability.worth_of_tables(record)]))
    say(*_highlights(record))
    cautions = [readability.material_floor(comparison), record.data.notice]
    say(*filter(None, cautions), *record.notes, *record.evaluation.notes, style="yellow")
    say(f"Run {record.id} is {'now' if record.passed else 'not'} the live model.")
    say(f"Report: {run / REPORT}")


def _highlights(record: RunRecord) -> Iterator[str]:
    """The top rules, or a booster's most tested columns. A model with no splits has neither."""
    model = record.model
    if not model.splits:
        return
    if model.form == "boosted":
        yield f"Most tested columns: {', '.join(list(model.splits_by_column)[:COLUMNS_SHOWN])}"
        return
    yield "Top rules:"
    for rule in record.top_rules[:RULES_SHOWN]:
        value = f"{rule.value:6.1%} risk" if model.form == "tree" else f"{rule.value:+4.0f} points"
        yield f"  {value}, {rule.rows:,.0f} rows: {rule.text}"


def _money_saved(record: RunRecord) -> str:
    figures = record.evaluation
    return (
        f"Money saved: {figures.money_saved:,.0f} of the {figures.baseline_cost:,.0f} that it "
        f"costs to {figures.baseline} (savings {_share(figures.savings)})"
    )


def _classes(record: RunRecord) -> str:
    return (
        f"Positive class: {record.settings.target} = {record.positive}, "
        f"in {record.data.positives:,} of {record.data.rows:,} rows"
    )


def _alerts(record: RunRecord) -> str:
    figures = record.evaluation
    return (
        f"Alerts: {figures.alerts:,.0f}, with precision {_share(figures.precision)}; they catch "
        f"{_share(figures.recall)} of the positives and {_share(figures.money_caught)} of the money"
    )


def _share(fraction: float | None) -> str:
    return "undefined" if fraction is None else f"{fraction:.1%}"
