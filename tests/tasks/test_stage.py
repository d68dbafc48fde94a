import errno
import os
import shutil
import stat
import time

import pytest
from prefect import flow
from pydantic import BaseModel

from csdt.tasks import cache, stage
from csdt_lib.errors import InputError

pytestmark = pytest.mark.usefixtures("server")


class Options(BaseModel):
    text: str
    threads: int = 1


@pytest.fixture
def calls():
    return []


@pytest.fixture
def write(calls, tmp_path):
    @stage.cached_stage("Write", unused={"threads"})
    def write_text(folder, test, options):
        calls.append(options.text)
        (folder / "text").write_text(options.text)

    return flow(lambda **options: write_text(tmp_path, Options(**options)), name="write")


def test_a_stage_runs_again_only_for_inputs_that_it_uses(write, calls):
    folders = [write(text="a"), write(text="a"), write(text="a", threads=2), write(text="b")]
    assert calls == ["a", "b"]
    assert [(folder / "text").read_text() for folder in folders] == ["a", "a", "a", "b"]


def test_a_stage_started_many_times_runs_each_call_once_and_keeps_their_order(calls, tmp_path):
    @stage.cached_stage("Write")
    def write_text(folder, test, text):
        calls.append(text)
        (folder / "text").write_text(text)

    write_all = flow(lambda texts: write_text.start((tmp_path, t) for t in texts)(), name="map")
    write_all("ab")
    assert [(folder / "text").read_text() for folder in write_all("cab")] == list("cab")
    assert sorted(calls) == list("abc")


def test_changed_code_is_never_served_an_old_result(write, calls, monkeypatch):
    write(text="a")
    monkeypatch.setattr(cache, "code_fingerprint", lambda: "edited")
    write(text="a")
    assert calls == ["a", "a"]


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: (folder / "text").unlink(),
        lambda folder: (folder / "text").write_text(""),
        lambda folder: folder.with_suffix(".json").write_text("{"),
    ],
    ids=["folder gone", "file gone", "file cut short", "Prefect's record damaged"],
)
def test_a_damaged_result_is_computed_again(write, calls, damage):
    damage(write(text="a"))
    assert (write(text="a") / "text").read_text() == "a"
    assert calls == ["a", "a"]


def test_results_are_for_their_owner_only(write):
    folder = write(text="a")
    for path in (cache.cache_root(), folder, folder / "text"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_results_expire(write):
    old, fresh = write(text="old"), write(text="fresh")
    long_ago = time.time() - cache.LIFETIME.total_seconds() - 60
    os.utime(old, (long_ago, long_ago))
    cache.remove_expired()
    assert (old.exists(), fresh.exists()) == (False, True)


@pytest.mark.parametrize(
    ("error", "attempts"),
    [
        (OSError(errno.EIO, "the share dropped out"), 3),
        (PermissionError(errno.EACCES, "not yours"), 1),
        (InputError("bad data"), 1),
    ],
)
def test_only_what_may_pass_next_time_is_retried(error, attempts, calls, monkeypatch, tmp_path):
    monkeypatch.setattr(stage, "RETRY_DELAYS", [0, 0])

    @stage.cached_stage("Fail")
    def fail(folder, test):
        calls.append(folder)
        (folder / "half").touch()
        raise error

    with pytest.raises(type(error)):
        flow(lambda: fail(tmp_path), name="fail")()
    assert len(calls) == attempts
    assert not list(cache.cache_root().rglob("half"))
