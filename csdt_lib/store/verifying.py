"""Hold a store's files against the hashes in its history."""

from collections.abc import Iterator
from pathlib import Path

from csdt_lib.store.history import DamagedStoreError, History, read_history, sha256
from csdt_lib.store.layout import RUNS


def faults_of(store: Path) -> list[str]:
    """A sentence for each thing that was changed, removed or added behind csdt's back."""
    folders = _names_in(store / RUNS)  # first, so that a run being added is no stranger
    try:
        history = read_history(store)
    except DamagedStoreError as error:
        return [str(error)]
    faults = [fault for run in history.trained for fault in _damage(store, history, run)]
    strangers = [store / RUNS / name for name in folders - {*history.trained, history.head.adding}]
    for run, entry in history.trained.items():
        folder = store / RUNS / run
        strangers += [folder / name for name in _names_in(folder) - entry.files.keys()]
    return faults + [f"{path} is not in the history." for path in sorted(strangers)]


def require_intact(store: Path, history: History, run: str) -> None:
    for fault in _damage(store, history, run):
        raise DamagedStoreError(f"{fault} Restore it, or use `csdt models` to choose another run.")


def _damage(store: Path, history: History, run: str) -> Iterator[str]:
    for name, expected in history.trained[run].files.items():
        path = store / RUNS / run / name
        if not path.is_file():
            yield f"{path} is missing."
        elif sha256(path.read_bytes()) != expected:
            yield f"{path} has been changed."


def _names_in(folder: Path) -> set[str]:
    """File browsers leave hidden files, which csdt never reads."""
    return {path.name for path in folder.glob("[!.]*")}
