"""The stage cache: a folder for each stage's result, named by all that went into it."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from pydantic_core import to_json

from csdt.tasks.home import STAGES, private_folder, scratch_folders
from csdt_lib.run_record import installed_versions

LIFETIME = timedelta(hours=12)
COMPUTING_PACKAGES = ("csdt_lib", "csdt.data_contracts", "csdt.tasks")
MANIFEST = "manifest.json"

_empty_root: ContextVar[Path | None] = ContextVar("empty_root", default=None)


def cache_root() -> Path:
    return _empty_root.get() or private_folder(STAGES)


@contextmanager
def bypassed() -> Iterator[None]:
    """Within the block, every stage is computed anew."""
    with scratch_folders() as scratch:
        (root := scratch() / STAGES).mkdir()
        token = _empty_root.set(root)
        try:
            yield
        finally:
            _empty_root.reset(token)


def folder_for(stage: str, inputs: object) -> Path:
    """Where the result of `stage` belongs, for these inputs and this version of the code."""
    digest = hashlib.sha256(to_json([code_fingerprint(), inputs])).hexdigest()
    return cache_root() / f"{stage}-{digest[:32]}"


@cache
def code_fingerprint() -> str:
    """Changes with any edit to our source, and with the version of any library that computes."""
    digest = hashlib.sha256(to_json(installed_versions()))
    for package in COMPUTING_PACKAGES:
        for source in sorted(Path(str(files(package))).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()


def claim(folder: Path) -> bool:
    """Whether `folder` still holds all that was written to it. If so, its lifetime restarts."""
    try:
        os.utime(folder)
        return bool(json.loads((folder / MANIFEST).read_bytes()) == _file_sizes(folder))
    except (OSError, ValueError):
        return False


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """A draft to write into, which becomes `folder` unless another run got there first."""
    with TemporaryDirectory(dir=folder.parent, prefix="draft-") as private:
        draft = Path(private, "result")
        draft.mkdir(mode=0o700)
        yield draft
        (draft / MANIFEST).write_bytes(to_json(_file_sizes(draft)))
        for path in draft.iterdir():
            path.chmod(0o600)
        with FileLock(folder.parent.with_suffix(".lock")):
            if not claim(folder):
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)


def remove_expired() -> None:
    """Delete whatever no run has used for `LIFETIME`."""
    oldest = time.time() - LIFETIME.total_seconds()
    for path in cache_root().iterdir():
        with suppress(FileNotFoundError):  # another run is sweeping too
            if path.stat().st_mtime < oldest:
                remove = shutil.rmtree if path.is_dir() else os.unlink
                remove(path)


def _file_sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.iterdir() if path.name != MANIFEST}
