"""A store's `history.jsonl`: one line for each event, which holds the hash of the line before.

Hashes are of a line's bytes as written, so they hold whatever fields later releases add.
"""

import getpass
import hashlib
import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from csdt_lib.errors import InputError
from csdt_lib.store.layout import HEAD, HISTORY

Event = Literal[
    "trained", "promoted", "refused", "awaiting approval", "rolled back", "failed", "scored"
]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]  # never a path


def _whoever_runs_this() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{platform.node()}"


class Entry(BaseModel):
    format_version: Literal[1] = 1
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    event: Event
    run: Name | None
    """For a rollback, the run that is live again."""
    by: str = Field(default_factory=_whoever_runs_this)
    why: str
    files: dict[Name, str] = {}
    """The SHA-256 of each file of a run that was trained."""
    details: dict[str, Any] = {}
    previous: str = ""


class Head(BaseModel):
    """The hash of the last line, which no later line guards.

    While a change is under way it has two, for before and after, and names the run being added.
    """

    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    last: tuple[str, ...] = ("",)
    adding: Name | None = None


class DamagedStoreError(InputError):
    """The store is not as csdt left it."""


@dataclass(frozen=True)
class History:
    lines: list[bytes]
    entries: list[Entry]
    head: Head

    @property
    def last_hash(self) -> str:
        return sha256(self.lines[-1]) if self.lines else ""

    @property
    def trained(self) -> dict[str, Entry]:
        return {each.run: each for each in self.entries if each.event == "trained" and each.run}

    def succession(self, at: datetime | None = None) -> list[str]:
        """The runs that went live and were not rolled back, up to a time. The last is live."""
        runs: list[str] = []
        for entry in self.entries:
            if entry.run is None or (at and entry.time > at):
                continue
            if entry.event == "promoted":
                runs.append(entry.run)
            elif entry.event == "rolled back":
                runs[-2:] = [entry.run]
        return runs

    def live(self, at: datetime | None = None) -> str | None:
        return next(reversed(self.succession(at)), None)

    def extended(self, entries: Sequence[Entry]) -> list[bytes]:
        lines, previous = list(self.lines), self.last_hash
        for entry in entries:
            chained = entry.model_copy(update={"previous": previous, "time": datetime.now(UTC)})
            lines.append(chained.model_dump_json().encode())
            previous = sha256(lines[-1])
        return lines


def read_history(store: Path) -> History:
    """The history, checked from its first line to its head. A new store's is empty."""
    while True:  # a writer replaces the head before and after the history, so no lock is needed
        head, text = _bytes_of(store / HEAD), _bytes_of(store / HISTORY)
        if head == _bytes_of(store / HEAD):
            break
    lines = text.splitlines()
    history = History(lines, _chained(lines, store / HISTORY), _parsed_head(head, store / HEAD))
    if history.last_hash not in history.head.last:
        raise DamagedStoreError(
            f"{store / HISTORY} does not end as {HEAD} says: its last lines were changed, added "
            "or removed, or one of the two files is missing."
        )
    return history


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _chained(lines: list[bytes], path: Path) -> list[Entry]:
    entries: list[Entry] = []
    for index, line in enumerate(lines):
        try:
            entries.append(Entry.model_validate_json(line))
        except ValidationError as error:
            raise DamagedStoreError(
                f"Line {index + 1} of {path} is damaged, or was written by a newer csdt."
            ) from error
        if entries[-1].previous != (sha256(lines[index - 1]) if index else ""):
            raise DamagedStoreError(
                f"Line {index + 1} of {path} does not follow from the one before it: "
                "a line was changed, added or removed."
            )
    return entries


def _parsed_head(content: bytes, path: Path) -> Head:
    try:
        return Head.model_validate_json(content or b"{}")
    except ValidationError as error:
        raise DamagedStoreError(f"{path} is damaged, or was written by a newer csdt.") from error


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
