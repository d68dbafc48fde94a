"""Train a stored run again, and say whether it gives the same model."""

from pathlib import Path

from csdt.cli.terminal import say
from csdt.cli.watching import watching
from csdt_lib.errors import InputError
from csdt_lib.store.layout import MODEL
from csdt_lib.store.repeating import changes_since, settings_to_repeat


def confirm(run: Path, data: Path | None, labels: Path | None) -> None:
    settings = settings_to_repeat(run, data, labels)
    with watching("csdt.flows.training", "csdt.data_contracts.suite"):
        from csdt.flows.training import retrain

        model, data_sha256 = retrain(settings)
    if model != (run / MODEL).read_bytes().decode():
        causes = " ".join(changes_since(run, data_sha256))
        raise InputError(f"Trained again, run {run.name} gives another model. {causes}".strip())
    say(f"Trained again from its data, run {run.name} gives the same model, byte for byte.")
