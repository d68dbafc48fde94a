"""What it takes to train a stored run again, and why that may give another model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from csdt_lib.run_record import installed_versions
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import CONTRACT, RECORD


def settings_to_repeat(run: Path, data: Path | None, labels: Path | None) -> TrainSettings:
    """`data` and `labels` are where those files are now, if they have moved."""
    stored = {k: v for k, v in _record(run)["settings"].items() if k in TrainSettings.model_fields}
    moved = {name: path.absolute() for name, path in [("data", data), ("labels", labels)] if path}
    contract = {"contract": run.absolute() / CONTRACT} if stored["contract"] else {}
    return TrainSettings(**stored | moved | contract | {"out": run.absolute().parents[1]})


def changes_since(run: Path, data_sha256: str) -> Iterator[str]:
    record = _record(run)
    if data_sha256 != record["data"]["sha256"]:
        yield "The data is not what it was."
    for package, version in installed_versions().items():
        if (was := record["versions"].get(package, version)) != version:
            yield f"{package} was {was}, and is {version}."


def _record(run: Path) -> Any:
    """As plain data: any release may have written it."""
    return json.loads((run / RECORD).read_bytes())
