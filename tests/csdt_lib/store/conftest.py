import pytest

from csdt_lib.store.history import Entry, sha256
from csdt_lib.store.writing import append


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def add(store):
    def add_run(name, verdict="promoted"):
        files = {"model.json": name.encode(), "run.json": b"{}"}
        trained = Entry(
            event="trained",
            run=name,
            why="On some rows.",
            files={file: sha256(content) for file, content in files.items()},
            details={"savings": 0.5, "as_of": "2026-01-01"},
        )
        append(store, [trained, Entry(event=verdict, run=name, why=f"It was {verdict}.")], files)
        return store / "runs" / name

    return add_run
