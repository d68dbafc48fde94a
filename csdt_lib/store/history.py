"""A store's `history.jsonl`: one line per run, which says whether it went live and why."""

from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from csdt_lib.errors import InputError
from csdt_lib.store.layout import HISTORY, MODEL, RUNS


class Entry(BaseModel):
    format_version: Literal[1] = 1
    time: AwareDatetime
    run: str
    live: bool
    """Whether this run became the live model at `time`."""
    why: str
    savings: float | None
    data_sha256: str
    model_sha256: str


def read_history(store: Path) -> list[Entry]:
    """The entries, oldest first; none for a new store."""
    path = store / HISTORY
    entries = []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        try:
            entries.append(Entry.model_validate_json(line))
        except ValidationError as error:
            raise InputError(
                f"Line {number} of {path} is damaged, or was written by a newer csdt."
            ) from error
    return entries


def live_run(store: Path) -> Path:
    """The folder of the run that went live last."""
    for entry in reversed(read_history(store)):
        if entry.live:
            return store / RUNS / entry.run
    raise InputError(f"The store {store} has no live model: no run in it has passed its checks.")


def find_model(place: Path) -> Path:
    """The `model.json` meant by a store (its live model), a run folder, or the file itself."""
    if (place / HISTORY).is_file():
        place = live_run(place)
    path = place / MODEL if place.is_dir() else place
    if not path.is_file():
        raise InputError(f"There is no model at {place}. Name a store, a run folder or a {MODEL}.")
    return path
