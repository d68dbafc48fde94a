"""Judge a saved model on newly labelled rows. Rows that it learnt from are left out."""

from typing import Any

import typer

from csdt.cli.config import read_settings
from csdt.cli.flags import takes_settings
from csdt.cli.terminal import say
from csdt_lib.settings.evaluating import EvaluateSettings

app = typer.Typer()


@app.command(help=__doc__)
@takes_settings(EvaluateSettings)
def evaluate(**flags: Any) -> None:
    settings = read_settings(EvaluateSettings, flags)

    from csdt.cli.figures import say_figures, say_segments
    from csdt.tasks.evaluation_job import evaluate_data
    from csdt_lib.run_record import counts_errors

    model, result = evaluate_data(settings)
    say_figures(result, model.positive, counts_errors(model), settings.top_cards)
    say_segments(result)
    say(*result.notes, style="yellow")
    if settings.out:
        say(f"Every figure: {settings.out}")
