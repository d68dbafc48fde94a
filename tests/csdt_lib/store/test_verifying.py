import hashlib
import shutil

import pytest

from csdt_lib.store.history import read_history
from csdt_lib.store.live import roll_back
from csdt_lib.store.verifying import faults_of


@pytest.fixture(autouse=True)
def used(store, add):
    add("a"), add("b"), roll_back(store)


def test_a_change_to_any_byte_or_the_loss_of_any_file_is_found(store):
    assert faults_of(store) == []
    for path in (path for path in store.rglob("[!.]*") if path.is_file()):
        content = path.read_bytes()
        for place in range(0, len(content), 7):
            path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
            assert faults_of(store), (path, place)
        path.unlink()
        assert faults_of(store), path
        path.write_bytes(content)


@pytest.mark.parametrize("kept", [[1, 2, 3, 4], [0, 1, 3, 4], [0, 1, 2, 3], [2, 3, 0, 1, 4], []])
def test_lines_cannot_be_removed_or_moved(store, kept):
    lines = (store / "history.jsonl").read_bytes().splitlines(keepends=True)
    (store / "history.jsonl").write_bytes(b"".join(lines[number] for number in kept))
    assert "history.jsonl" in faults_of(store)[0]


def test_what_was_added_is_named(store):
    shutil.copytree(store / "runs/a", store / "runs/z")
    (store / "runs/a/notes.txt").touch()
    assert faults_of(store) == [
        f"{store / name} is not in the history." for name in ("runs/a/notes.txt", "runs/z")
    ]


def test_a_history_written_by_hand_to_the_documented_format_opens(tmp_path):
    first = (
        b'{"format_version":1,"time":"2027-01-04T02:00:00Z","event":"promoted","run":"r",'
        b'"by":"me","why":"x","previous":"","a_later_field":1}'
    )
    (tmp_path / "history.jsonl").write_bytes(first + b"\n")
    last = hashlib.sha256(first).hexdigest()
    (tmp_path / "head.json").write_text(f'{{"format_version":1,"last":["{last}"]}}')
    assert read_history(tmp_path).live() == "r"
