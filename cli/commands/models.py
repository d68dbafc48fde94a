"""See a store's models, and choose the live one."""

from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated

import typer

from csdt.cli.terminal import say
from csdt_lib.errors import InputError

models = typer.Typer(help=__doc__, no_args_is_help=True)
app = typer.Typer()
app.add_typer(models, name="models")

Store = Annotated[Path, typer.Argument(help="The store.")]
Why = Annotated[str | None, typer.Option(help="The reason, for the history.")]


@models.command("list")
def list_models(
    store: Store,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="As it was then: UTC; a date means its end.")
    ] = None,
) -> None:
    """Each run with its standing, and which is live and why."""
    from csdt_lib.store import listing, live

    say(*listing.standings(live.history_of(store), _moment(at) if at else None))


@models.command()
def log(store: Store) -> None:
    """Every event: when, what, by whom and why."""
    from csdt_lib.store import listing, live

    say(*map(listing.in_words, live.history_of(store).entries))


@models.command()
def promote(
    store: Store,
    run: Annotated[str, typer.Argument(help="A run's id, or its start or end.")],
    why: Why = None,
) -> None:
    """Make a run the live model. One that was refused needs --why."""
    from csdt_lib.store import live

    say(f"Run {live.promote(store, run, why)} is now the live model.")


@models.command()
def rollback(store: Store, why: Why = None) -> None:
    """Go back to the model that was live before this one."""
    from csdt_lib.store import live

    say(f"Run {live.roll_back(store, why)} is the live model again.")


def _moment(text: str) -> datetime:
    try:
        is_date = len(text) <= len("2026-12-31")
        moment = (
            datetime.combine(date.fromisoformat(text), time.max)
            if is_date
            else datetime.fromisoformat(text)
        )
    except ValueError:
        raise InputError("Write --at as 2026-12-31, or as 2026-12-31T09:30.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
