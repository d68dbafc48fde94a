"""csdt's own folder, which holds the stage cache and the local server's records."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from csdt_lib.errors import InputError

STAGES = "stages"


def private_folder(name: str) -> Path:
    """A folder in `$CSDT_HOME`, or else in `~/.cache/csdt`, that only its owner can open."""
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("CSDT_HOME") or Path(caches, "csdt"), name).absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise InputError(
            f"Cannot keep working files in {folder}: {error.strerror}. "
            "Set CSDT_HOME to a folder that you can write to."
        ) from error
    return folder


@contextmanager
def scratch_folders() -> Iterator[Callable[[], Path]]:
    """Makes folders that end with the block. Those of a killed run expire with the stage cache."""
    with ExitStack() as stack:
        yield lambda: Path(
            stack.enter_context(TemporaryDirectory(dir=private_folder(STAGES), prefix="scratch-"))
        )
