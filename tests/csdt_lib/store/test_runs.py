import errno
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from csdt_lib.errors import InputError
from csdt_lib.store.history import find_model, live_run, read_history
from csdt_lib.store.runs import add_run, require_usable_store


def add(store, name, passed=True):
    """The store reads only these parts of a record."""
    record = SimpleNamespace(
        id=name,
        passed=passed,
        evaluation=SimpleNamespace(savings=0.5),
        data=SimpleNamespace(sha256="0" * 64),
        model_dump_json=lambda indent: "{}",
    )
    return add_run(store, record, {"model.json": name})


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_newest_run_that_passed_is_live(tmp_path):
    runs = [add(tmp_path, "b"), add(tmp_path, "a"), add(tmp_path, "c", passed=False)]
    assert live_run(tmp_path) == runs[1]


def test_a_store_without_a_passed_run_has_no_model(tmp_path):
    add(tmp_path, "a", passed=False)
    with pytest.raises(InputError, match="no live model"):
        find_model(tmp_path)


def test_the_history_says_which_model_was_live_and_why(tmp_path):
    add(tmp_path, "first")
    then = datetime.now(UTC)
    add(tmp_path, "second")
    (entry,) = (entry for entry in read_history(tmp_path) if entry.live and entry.time <= then)
    assert entry.run == "first"
    assert "passed its checks" in entry.why


def test_a_model_is_found_by_store_run_or_file(tmp_path):
    run = add(tmp_path, "a")
    assert {find_model(place) for place in (tmp_path, run, run / "model.json")} == {
        run / "model.json"
    }
    with pytest.raises(InputError, match="no model at"):
        find_model(tmp_path / "runs")


@pytest.mark.parametrize("files_that_fit", range(3))
def test_a_full_disk_changes_nothing(tmp_path, monkeypatch, files_that_fit):
    add(tmp_path, "a")
    before, room = contents(tmp_path), list(range(files_that_fit))

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        add(tmp_path, "b")
    assert contents(tmp_path) == before


def test_the_draft_of_a_killed_run_is_cleared(tmp_path):
    (tmp_path / ".draft" / "a").mkdir(parents=True)
    assert (add(tmp_path, "a") / "model.json").read_text() == "a"
    assert not (tmp_path / ".draft").exists()


def test_runs_at_once_are_all_kept(tmp_path):
    store, names = tmp_path / "new", [f"run-{number:02}" for number in range(16)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda name: add(store, name), names))
    assert sorted(entry.run for entry in read_history(store)) == names
    assert [(store / "runs" / name / "model.json").read_text() for name in names] == names


def test_unusable_stores_are_refused(tmp_path):
    run = add(tmp_path, "a")
    for store, message in [(run / "inner", "never change"), (run / "model.json" / "x", "a file")]:
        with pytest.raises(InputError, match=message):
            require_usable_store(store)
    with (tmp_path / "history.jsonl").open("a") as history:
        history.write("{")
    with pytest.raises(InputError, match="Line 2"):
        require_usable_store(tmp_path)
