"""The names in a store: `history.jsonl`, its head, and a folder in `runs/` for each run."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from csdt_lib.errors import InputError

Stored = TypeVar("Stored", bound=BaseModel)

HISTORY = "history.jsonl"
HEAD = "head.json"
RUNS = "runs"

CONTRACT = "contract.json"
MODEL = "model.json"
ORIGIN = "origin.json"
PROFILE = "profile.json"
RECORD = "run.json"
REPORT = "report.html"


def read_json(kind: type[Stored], path: Path) -> Stored:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or was written by a newer csdt.") from error


def write_json(content: BaseModel, path: Path) -> None:
    path.write_bytes(content.model_dump_json().encode())


def is_within_runs(path: Path) -> bool:
    """Whether writing to `path` would alter a finished run, or a store's list of runs."""
    real = path.resolve()
    return any(_is_run(folder) or _is_runs(folder) for folder in (real, *real.parents))


def _is_run(folder: Path) -> bool:
    return (folder / RECORD).is_file() and (folder / MODEL).is_file()


def _is_runs(folder: Path) -> bool:
    return folder.name == RUNS and (folder.parent / HISTORY).is_file()
