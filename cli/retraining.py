"""Train a stored run again, and say whether it gives the same model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from csdt.cli.terminal import say
from csdt.cli.watching import watching
from csdt_lib.errors import InputError
from csdt_lib.run_record import installed_versions
from csdt_lib.settings import TrainSettings
from csdt_lib.store.layout import CONTRACT, MODEL, RECORD


def confirm(run: Path, data: Path | None, labels: Path | None) -> None:
    record = json.loads(
        (run / RECORD).read_bytes()
    )  # as plain data: any release may have written it
    stored = {k: v for k, v in record["settings"].items() if k in TrainSettings.model_fields}
    moved = {name: path.absolute() for name, path in [("data", data), ("labels", labels)] if path}
    contract = {"contract": run.absolute() / CONTRACT} if stored["contract"] else {}
    settings = TrainSettings(**stored | moved | contract | {"out": run.absolute().parents[1]})

    with watching("csdt.flows.training"):
        from csdt.flows.training import retrain

        model, data_sha256 = retrain(settings)
    if model != (run / MODEL).read_bytes().decode():
        causes = " ".join(_differences(record, data_sha256))
        raise InputError(f"Trained again, run {run.name} gives another model. {causes}".strip())
    say(f"Trained again from its data, run {run.name} gives the same model, byte for byte.")


def _differences(record: dict[str, Any], data_sha256: str) -> Iterator[str]:
    if data_sha256 != record["data"]["sha256"]:
        yield "The data is not what it was."
    for package, version in installed_versions().items():
        if (was := record["versions"].get(package, version)) != version:
            yield f"{package} was {was}, and is {version}."
