"""Write a model as SQL, as text, as rules or for Graphviz."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from csdt.cli.terminal import say
from csdt_lib.errors import InputError

app = typer.Typer()

Format = Literal["sql", "text", "rules", "json", "graphviz"]
_DIALECTS = "duckdb, sqlite, postgresql, snowflake, bigquery or spark."


@app.command(help=__doc__)
def export(
    model: Annotated[Path, typer.Argument(help="A store, a run folder or a model.json.")],
    form: Annotated[
        Format | None,
        typer.Option("--format", help="json gives the rules as data.", show_default="text"),
    ] = None,
    dialect: Annotated[
        str | None, typer.Option(help=f"For sql: {_DIALECTS}", show_default="duckdb")
    ] = None,
    table: Annotated[str | None, typer.Option(help="For sql.", show_default="t")] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="For sql: a column to copy. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file to write.")] = None,
) -> None:
    is_sql = bool(dialect or table or keep)
    if is_sql and form not in (None, "sql"):
        raise InputError(f"--dialect, --table and --keep suit --format sql, not {form}.")
    if out and out.exists():
        raise InputError(f"{out} exists already. Name a new file, or redirect the output.")

    from csdt_lib.model import exports
    from csdt_lib.model.model import load_model
    from csdt_lib.store.live import find_model

    loaded = load_model(find_model(model))
    text = {
        "sql": lambda: loaded.to_sql(dialect or "duckdb", table or "t", tuple(keep or ())) + "\n",
        "text": lambda: loaded.to_text() + "\n",
        "rules": lambda: exports.rules_text(loaded),
        "json": lambda: exports.rules_json(loaded),
        "graphviz": loaded.to_graphviz,
    }[form or ("sql" if is_sql else "text")]()
    if out:
        out.write_bytes(text.encode())
    elif sys.stdout.isatty():
        say(text)
    else:
        sys.stdout.write(text)
