"""Find the live model, and change it by hand."""

from pathlib import Path

from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.store.history import Entry, History, read_history
from csdt_lib.store.layout import HISTORY, MODEL, RUNS
from csdt_lib.store.verifying import require_intact
from csdt_lib.store.writing import append, turn_to_decide

VERDICTS = ("promoted", "refused", "awaiting approval")


def history_of(store: Path) -> History:
    """The history of a store that must be there."""
    history = read_history(store)
    if not history.entries:
        raise InputError(f"There is no store at {store}: it has no {HISTORY}.")
    return history


def live_run(store: Path) -> Path:
    """The folder of the live run, whose files are as they were written."""
    history = history_of(store)
    run = history.live()
    if run is None:
        last = list(history.trained)[-1]
        verdict = last_verdict(history, last)
        cause = f" Its last run, {last}, is {verdict.event}: {verdict.why}" if verdict else ""
        raise InputError(f"The store {store} has no live model.{cause}")
    require_intact(store, history, run)
    return store / RUNS / run


def find_model(place: Path) -> Path:
    """The `model.json` meant by a store (its live model), a run folder, or the file itself."""
    if (place / HISTORY).is_file():
        place = live_run(place)
    path = place / MODEL if place.is_dir() else place
    if not path.is_file():
        raise InputError(f"There is no model at {place}. Name a store, a run folder or a {MODEL}.")
    return path


def find_run(history: History, name: str) -> str:
    """The run of this id, or the only one whose id starts or ends so."""
    name = Path(name).name
    found = [run for run in history.trained if run.startswith(name) or run.endswith(name)]
    if len(found) > 1:
        raise InputError(f"{len(found)} runs fit {name!r}. Give more of the id.")
    if not found:
        raise InputError(f"The store has no run {name!r}.{nearest_hint(name, history.trained)}")
    return found[0]


def last_verdict(history: History, run: str) -> Entry | None:
    verdicts = (each for each in reversed(history.entries) if each.event in VERDICTS)
    return next((each for each in verdicts if each.run == run), None)


def promote(store: Path, name: str, why: str | None = None) -> str:
    """Make a run live: to approve it, or, with a reason, to overrule its refusal."""
    history_of(store)
    with turn_to_decide(store):
        history = read_history(store)
        run = find_run(history, name)
        if run == history.live():
            raise InputError(f"Run {run} is live already.")
        verdict = last_verdict(history, run)
        if verdict and verdict.event == "refused" and not why:
            raise InputError(f"Run {run} was refused: {verdict.why}\nTo overrule that, say --why.")
        require_intact(store, history, run)
        append(store, [Entry(event="promoted", run=run, why=why or "Approved by hand.")])
    return run


def roll_back(store: Path, why: str | None = None) -> str:
    """Go back to the model that was live before this one. Again goes further back."""
    history_of(store)
    with turn_to_decide(store):
        history = read_history(store)
        if len(succession := history.succession()) < 2:
            raise InputError(f"The store {store} has no earlier live model to go back to.")
        earlier, current = succession[-2:]
        require_intact(store, history, earlier)
        why = why or "Rolled back by hand."
        append(store, [Entry(event="rolled back", run=earlier, why=why, details={"from": current})])
    return earlier
