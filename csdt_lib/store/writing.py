"""Change a store, whole or not at all."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock

from csdt_lib.errors import InputError
from csdt_lib.store.history import Entry, Head, read_history, sha256
from csdt_lib.store.layout import HEAD, HISTORY, RUNS, is_within_runs

_PENDING_HEAD = "pending"


def require_usable_store(store: Path) -> None:
    """Refuse, before any work and without making it, a store that could not take a run."""
    nearest = next(path for path in (store, *store.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot keep a store at {store}: {nearest} is a file.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot keep a store at {store}: {nearest} is not writable.")
    if is_within_runs(store):
        raise InputError(f"Cannot keep a store at {store}: finished runs never change.")
    read_history(store)


def turn_to_decide(store: Path) -> BaseFileLock:
    """Held from looking at the live model until the decision on it is written."""
    return FileLock(store / ".deciding.lock")


def append(store: Path, entries: Sequence[Entry], files: Mapping[str, bytes] = {}) -> None:
    """Add lines to the history and, given its `files`, the folder of the first line's run.

    All is drafted first, so a full disk changes nothing. The renames that follow each leave a
    sound store, and that of the history is the one that counts.
    """
    draft, run = store / ".draft", entries[0].run if files else None
    with FileLock(store / ".lock"):
        history = read_history(store)
        shutil.rmtree(draft, ignore_errors=True)  # left by a writer that was killed
        if (unfinished := history.head.adding) and unfinished not in history.trained:
            shutil.rmtree(store / RUNS / unfinished, ignore_errors=True)
        lines = history.extended(entries)
        last = sha256(lines[-1])
        drafted = {f"{run}/{name}": content for name, content in files.items()} | {
            HISTORY: b"\n".join([*lines, b""]),
            _PENDING_HEAD: _as_file(Head(last=(history.last_hash, last), adding=run)),
            HEAD: _as_file(Head(last=(last,))),
        }
        try:
            (store / RUNS).mkdir(exist_ok=True)
            for name, content in drafted.items():
                _write_to_disk(draft / name, content)
            _move(draft / _PENDING_HEAD, store / HEAD)
            if run:
                _flush_folder(draft / run)
                _move(draft / run, store / RUNS / run)
            _move(draft / HISTORY, store / HISTORY)
            _move(draft / HEAD, store / HEAD)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _as_file(head: Head) -> bytes:
    return head.model_dump_json().encode() + b"\n"


def _write_to_disk(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _move(source: Path, target: Path) -> None:
    source.replace(target)
    _flush_folder(target.parent)  # or a power cut could undo this rename and keep the next


def _flush_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
