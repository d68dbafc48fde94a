"""Try several methods on the same folds, and rank them by the money that they save."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from csdt.cli.config import ConfigFlag, config_for, read_settings
from csdt.cli.flags import takes_settings
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.methods import USUAL_METHODS
from csdt_lib.settings.models import OPTIONS

app = typer.Typer()

_OF_THE_STORE = ("out", "trial", "trial_from", "margin", "approval", "notify")
_OF_THE_REPORT = ("top_cards", "current", "segment", "stress")
_METHOD = 'A model, with any settings of its own, as in "c50 trials=10 rules". Repeatable.'


@app.command(help=__doc__)
@takes_settings(TrainSettings, without=("model", *OPTIONS, *_OF_THE_STORE, *_OF_THE_REPORT))
def compare(
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="METHOD", help=_METHOD, show_default=", ".join(USUAL_METHODS)),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the table.")] = None,
    config: ConfigFlag = None,
    **flags: Any,
) -> None:
    config = config_for(flags, config)
    with TemporaryDirectory() as no_store:
        settings = read_settings(TrainSettings, flags | {"compare": model, "out": no_store}, config)

        from csdt.cli.comparing import run_comparison

        run_comparison(settings, out)
