"""Add a run to a store, whole or not at all."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from csdt_lib.errors import InputError
from csdt_lib.run_record import RunRecord
from csdt_lib.store.history import Entry, read_history
from csdt_lib.store.layout import HISTORY, MODEL, RECORD, RUNS, is_within_runs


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


def add_run(store: Path, record: RunRecord, files: Mapping[str, str]) -> Path:
    """Write the record and the other `files` (name to text) as a run folder, and log it.

    Both the folder and the longer history are drafted first and then renamed into place, so a
    reader needs no lock, and a full disk or a kill leaves the live model as it was.
    """
    texts = {**files, RECORD: record.model_dump_json(indent=2) + "\n"}
    folder, draft = store / RUNS / record.id, store / ".draft"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(store / ".lock"):
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        try:
            (draft / record.id).mkdir(parents=True)
            for name, text in texts.items():
                _write_to_disk(draft / record.id / name, text.encode())
            _write_to_disk(draft / HISTORY, _history_with(_entry(record, files[MODEL]), store))
            (draft / record.id).rename(folder)
            (draft / HISTORY).replace(store / HISTORY)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def read_record(run: Path) -> RunRecord:
    return RunRecord.model_validate_json((run / RECORD).read_bytes())


def _entry(record: RunRecord, model_json: str) -> Entry:
    return Entry(
        time=datetime.now(UTC),
        run=record.id,
        live=record.passed,
        why="the newest run that passed its checks" if record.passed else "a check failed",
        savings=record.evaluation.savings,
        data_sha256=record.data.sha256,
        model_sha256=hashlib.sha256(model_json.encode()).hexdigest(),
    )


def _history_with(entry: Entry, store: Path) -> bytes:
    path = store / HISTORY
    earlier = path.read_bytes().splitlines() if path.exists() else []
    return b"\n".join([*earlier, entry.model_dump_json().encode(), b""])


def _write_to_disk(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
