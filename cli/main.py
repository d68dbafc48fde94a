"""The `csdt` command. Each command imports what it needs, so that the others start quickly."""

from pathlib import Path
from typing import Annotated, Any

import typer

from csdt.cli.config import train_settings
from csdt.cli.terminal import say
from csdt_lib.errors import InputError
from csdt_lib.settings import OPTION_DEFAULTS, Estimation, Imbalance, ModelName, TrainSettings

app = typer.Typer(
    help="Small, readable decision models that minimise the money lost to fraud.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they can print variables, and so rows
)


def _flag(panel: str, text: str, metavar: str | None = None, setting: str | None = None) -> Any:
    """A flag that is None unless given, so that it can yield to `--config`."""
    defaults = {name: field.default for name, field in TrainSettings.model_fields.items()}
    default = str((defaults | OPTION_DEFAULTS)[setting]) if setting else False
    return typer.Option(help=text, metavar=metavar, show_default=default, rich_help_panel=panel)


DATA, MODEL, LEARNING, JUDGING = "Data", "Model", "Learning", "Evaluation"
COSTS = "Costs: a number, or arithmetic on columns"


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The folder for its data and runs.")] = Path(
        "csdt-demo"
    ),
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds data and model.")] = 0,
) -> None:
    """Train and score on simulated card payments."""
    from csdt.cli.demo import run_demo

    run_demo(out, seed)


@app.command()
def train(
    context: typer.Context,
    data: Annotated[Path | None, typer.Argument(help="Labelled rows: CSV or Parquet.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="STORE", help="Where runs are kept.")] = None,
    config: Annotated[Path | None, typer.Option(help="A csdt.toml. Flags win over it.")] = None,
    target: Annotated[str | None, _flag(DATA, "The column of labels.", "COL")] = None,
    positive: Annotated[
        str | None, _flag(DATA, "The label to catch; by default the rarer one.", "LABEL")
    ] = None,
    ignore: Annotated[
        list[str] | None, _flag(DATA, "A column not to learn from. Repeatable.", "COL")
    ] = None,
    allow: Annotated[
        list[str] | None, _flag(DATA, "A private column to learn from. Repeatable.", "COL")
    ] = None,
    contract: Annotated[
        Path | None, _flag(DATA, "A contract.json to meet; by default one is inferred.")
    ] = None,
    cost_fn: Annotated[str | None, _flag(COSTS, "Missing a positive.", "COST")] = None,
    cost_fp: Annotated[str | None, _flag(COSTS, "Flagging a negative.", "COST")] = None,
    cost_tp: Annotated[str | None, _flag(COSTS, "Flagging a positive; else 0.", "COST")] = None,
    cost_tn: Annotated[str | None, _flag(COSTS, "Passing a negative; else 0.", "COST")] = None,
    model: Annotated[
        ModelName | None, _flag(MODEL, "auto picks a tree or a scorecard.", setting="model")
    ] = None,
    max_splits: Annotated[
        int | None, _flag(MODEL, "The most tests, for auto and scorecard.", setting="max_splits")
    ] = None,
    max_leaves: Annotated[
        int | None, _flag(MODEL, "The most leaves, for tree.", setting="max_leaves")
    ] = None,
    max_tables: Annotated[
        int | None, _flag(MODEL, "The most level tables; not for boosted.", setting="max_tables")
    ] = None,
    taught: Annotated[
        bool | None, _flag(MODEL, "Learn from a booster, for tree.", setting="taught")
    ] = None,
    rising: Annotated[
        list[str] | None, _flag(MODEL, "Risk may only rise with it. Repeatable.", "COL")
    ] = None,
    falling: Annotated[
        list[str] | None, _flag(MODEL, "Risk may only fall with it. Repeatable.", "COL")
    ] = None,
    imbalance: Annotated[
        Imbalance | None, _flag(LEARNING, "Move the threshold, or resample.", setting="imbalance")
    ] = None,
    reduce: Annotated[
        bool | None, _flag(LEARNING, "Drop columns that save no money.", setting="reduce")
    ] = None,
    seed: Annotated[int | None, _flag(LEARNING, "One seed, one model.", setting="seed")] = None,
    n_jobs: Annotated[int | None, _flag(LEARNING, "Threads; by default all cores.")] = None,
    estimation: Annotated[
        Estimation | None, _flag(JUDGING, "How rows are held out.", setting="estimation")
    ] = None,
    folds: Annotated[int | None, _flag(JUDGING, "For kfold.", setting="folds")] = None,
    bootstrap_rounds: Annotated[
        int | None, _flag(JUDGING, "For the .632 bootstrap.", setting="bootstrap_rounds")
    ] = None,
) -> None:
    """Train a model, estimate what it saves, and make it the store's live model."""
    flags = {name: value for name, value in context.params.items() if name != "config"}
    settings = train_settings(flags, config)

    from csdt.cli.training import run_training

    run_training(settings)


@app.command()
def score(
    model: Annotated[Path, typer.Argument(help="A store, a run folder or a model.json.")],
    data: Annotated[Path, typer.Argument(help="The rows to decide: CSV or Parquet.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .parquet to write.")],
) -> None:
    """Decide each row of a file, with its probability, expected saving and reason."""
    from csdt_lib.store.scoring import score_file

    say(*score_file(model, data, out).describe())


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="csdt")
    except (InputError, OSError) as error:
        say(f"Error: {error}", style="red", error=True)
        raise SystemExit(1) from error
