"""The names in a store: `history.jsonl`, and a folder in `runs/` for each run."""

from pathlib import Path

HISTORY = "history.jsonl"
RUNS = "runs"

CONTRACT = "contract.json"
MODEL = "model.json"
RECORD = "run.json"
REPORT = "report.html"


def is_within_runs(path: Path) -> bool:
    """Whether writing to `path` would alter a finished run, or a store's list of runs."""
    real = path.resolve()
    return any(_is_run(folder) or _is_runs(folder) for folder in (real, *real.parents))


def _is_run(folder: Path) -> bool:
    return (folder / RECORD).is_file() and (folder / MODEL).is_file()


def _is_runs(folder: Path) -> bool:
    return folder.name == RUNS and (folder.parent / HISTORY).is_file()
