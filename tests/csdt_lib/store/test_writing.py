import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from csdt_lib.errors import InputError
from csdt_lib.store.history import read_history
from csdt_lib.store.live import live_run
from csdt_lib.store.verifying import faults_of
from csdt_lib.store.writing import require_usable_store


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("files_that_fit", range(5))
def test_a_full_disk_changes_nothing(store, add, monkeypatch, files_that_fit):
    add("a")
    before, room = contents(store), list(range(files_that_fit))

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        add("b")
    assert contents(store) == before


@pytest.mark.parametrize("earlier", [[], ["a"]])
@pytest.mark.parametrize("renames_done", range(4))
def test_a_kill_between_any_two_renames_leaves_a_sound_store(
    store, add, monkeypatch, renames_done, earlier
):
    for name in earlier:
        add(name)
    replace, left = Path.replace, list(range(renames_done))

    def replace_or_die(source, target):
        if not left:
            raise KeyboardInterrupt
        left.pop()
        return replace(source, target)

    with monkeypatch.context() as dying:
        dying.setattr(Path, "replace", replace_or_die)
        dying.setattr(shutil, "rmtree", lambda *_, **__: None)  # the killed do not tidy up
        with pytest.raises(KeyboardInterrupt):
            add("b")
    kept = earlier + ["b"] * (renames_done == 3)
    assert (faults_of(store), read_history(store).succession()) == ([], kept)
    add("c")
    assert faults_of(store) == []
    assert sorted(run.name for run in (store / "runs").iterdir()) == [*kept, "c"]


def test_runs_at_once_are_all_kept_and_readers_never_stumble(store, add):
    names = [f"run-{number:02}" for number in range(16)]
    with ThreadPoolExecutor(8) as threads:
        assert not any(threads.map(lambda name: add(name) and faults_of(store), names))
    assert sorted(read_history(store).trained) == names
    assert (live_run(store) / "model.json").read_text() in names


def test_unusable_stores_are_refused(store, add):
    run = add("a")
    for place, message in [(run / "inner", "never change"), (run / "model.json" / "x", "a file")]:
        with pytest.raises(InputError, match=message):
            require_usable_store(place)


def test_a_new_line_never_vouches_for_a_changed_one(store, add):
    add("a", "refused")
    history = store / "history.jsonl"
    history.write_text(history.read_text().replace('"refused"', '"promoted"'))
    with pytest.raises(InputError, match="does not end as"):
        add("b")
