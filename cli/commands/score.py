"""`csdt score`."""

from pathlib import Path
from typing import Annotated

import typer

from csdt.cli.terminal import say

app = typer.Typer()


@app.command()
def score(
    model: Annotated[Path, typer.Argument(help="A store, a run folder or a model.json.")],
    data: Annotated[Path, typer.Argument(help="The rows to decide: CSV or Parquet.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .parquet to write.")],
) -> None:
    """Decide each row of a file, with its probability, expected saving and reason."""
    from csdt_lib.store.scoring import score_file

    say(*score_file(model, data, out).describe())
