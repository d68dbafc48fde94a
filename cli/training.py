"""Run the training flow for someone who is watching."""

from collections.abc import Iterator
from pathlib import Path

from csdt.cli.figures import say_figures
from csdt.cli.terminal import say
from csdt.cli.watching import watching
from csdt.flows.preflight import preflight
from csdt_lib.costs.costs import Costs
from csdt_lib.engine.warming import compiling_ahead
from csdt_lib.report import readability, summary
from csdt_lib.run_record import EVERY_ERROR_COSTS_1, RunRecord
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
    sentences = [EVERY_ERROR_COSTS_1] if costs == Costs() else costs.describe(*classes)
    say(*(f"  {sentence}" for sentence in sentences), "")

    say(f"Training on {settings.data.name}", style="bold")
    with (
        compiling_ahead() as finish_compiling,
        watching("csdt.flows.training", "csdt.data_contracts.suite"),
    ):
        finish_compiling()
        from csdt.flows.training import train

        run = train(settings, simulated)
    _summarise(run)


def _summarise(run: Path) -> None:
    record = read_record(run)
    result, settings = record.evaluation, record.settings
    say("")
    say_figures(result, record.positive, record.model.counts_errors, settings.top_cards)
    if summary.has_cases(record):
        say(
            f"Positive class: {settings.target} = {record.positive}, "
            f"in {record.data.positives:,} of {record.data.rows:,} rows"
        )
    say(f"Model: {readability.size(record.model)}")
    say(*filter(None, [readability.price(record), readability.worth_of_tables(record)]))
    say(*_highlights(record))
    cautions = [readability.material_floor(result.comparison), record.data.notice]
    say(*filter(None, cautions), *summary.concerns(record), style="yellow")
    say(*record.notes, *result.notes, style="yellow")
    say(*record.verdict)
    say(f"Report: {run / REPORT}")


def _highlights(record: RunRecord) -> Iterator[str]:
    """The top rules, or a black box's most tested columns. A model with no splits has neither."""
    model = record.model
    if not model.splits:
        return
    if not model.is_readable:
        yield f"Most tested columns: {', '.join(list(model.splits_by_column)[:COLUMNS_SHOWN])}"
        return
    yield "Top rules:"
    for rule in record.top_rules[:RULES_SHOWN]:
        value = f"{rule.value:6.1%} {'risk' if rule.label is None else rule.label}"
        if model.form == "scorecard":
            value = f"{rule.value:+4.0f} points"
        yield f"  {value}, {rule.rows:,.0f} rows: {rule.text}"
