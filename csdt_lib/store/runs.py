"""Add a training run to a store, or say that one failed."""

from collections.abc import Mapping
from pathlib import Path

from csdt_lib.run_record import RunRecord
from csdt_lib.store.history import Entry, sha256
from csdt_lib.store.layout import HISTORY, RECORD, RUNS, read_json
from csdt_lib.store.writing import append


def add_run(store: Path, record: RunRecord, files: Mapping[str, str]) -> Path:
    """Write the record and the other `files` (name to text) as a run folder, with its verdict."""
    texts = {**files, RECORD: record.model_dump_json(indent=2) + "\n"}
    contents = {name: text.encode() for name, text in texts.items()}
    entries = [
        Entry(
            event="trained",
            run=record.id,
            why=f"On {record.data.rows:,} rows of {record.data.name}.",
            files={name: sha256(content) for name, content in contents.items()},
            details={
                "data_sha256": record.data.sha256,
                "savings": record.evaluation.savings,
                "as_of": record.settings.run_date,
            },
        )
    ]
    if verdict := record.promotion:
        entries.append(Entry(event=verdict.outcome, run=record.id, why=" ".join(verdict.reasons)))
    append(store, entries, contents)
    return store / RUNS / record.id


def note_failure(store: Path, why: str) -> None:
    """A night without a run is part of the history too. It does not start a store."""
    if (store / HISTORY).exists():
        append(store, [Entry(event="failed", run=None, why=why)])


def read_record(run: Path) -> RunRecord:
    return read_json(RunRecord, run / RECORD)
