"""A store's history in words."""

from collections.abc import Iterator
from datetime import datetime

from csdt_lib.store.history import Entry, History


def in_words(entry: Entry) -> str:
    run = f"{'to ' * (entry.event == 'rolled back')}{entry.run} " if entry.run else ""
    why = " ".join(entry.why.split())
    return f"{entry.time:%Y-%m-%d %H:%M:%S %Z}  {entry.event} {run}by {entry.by}: {why}"


def standings(history: History, at: datetime | None = None) -> Iterator[str]:
    """A line for each run, oldest first, and then how the live one came to be live."""
    standing: dict[str, str] = {}
    succeeded: Entry | None = None
    for entry in history.entries:
        if entry.run is None or entry.event == "scored" or (at and entry.time > at):
            continue
        standing[entry.run] = entry.event
        if entry.event in ("promoted", "rolled back"):
            if succeeded and succeeded.run:
                standing[succeeded.run] = "replaced" if entry.event == "promoted" else entry.event
            standing[entry.run], succeeded = "live", entry

    yield f"{'Run':23}  {'Data as of':10}  Savings  Standing"
    trained = history.trained
    for run, state in standing.items():
        details = trained[run].details
        savings = "" if details["savings"] is None else f"{details['savings']:.1%}"
        yield f"{run:23}  {details['as_of']:10}  {savings:>7}  {state}"
    yield ""
    when = f" at {at:%Y-%m-%d %H:%M:%S %Z}" if at else ""
    yield f"Live{when}: {succeeded.run if succeeded else 'no model'}"
    if succeeded:
        yield f"  {in_words(succeeded)}"
