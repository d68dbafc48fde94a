"""Write a csdt.toml and a contract for a table, to edit and then train by."""

from pathlib import Path
from typing import Annotated, Any

import typer

from csdt.cli.config import read_settings
from csdt.cli.flags import takes_settings
from csdt.cli.terminal import say
from csdt_lib.settings.intake import InitSettings

app = typer.Typer()


@app.command(help=__doc__)
@takes_settings(InitSettings)
def init(
    folder: Annotated[Path, typer.Option(help="Where to write the two files.")] = Path(),
    **flags: Any,
) -> None:
    settings = read_settings(InitSettings, flags)

    from csdt.cli.starting import start_project

    say(*start_project(settings, folder))
