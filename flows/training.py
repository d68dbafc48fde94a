"""The training flow: read, validate, balance, reduce, train, evaluate, publish."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from pathlib import Path

from prefect import flow

from csdt.data_contracts.admission import Roles
from csdt.flows.preflight import preflight
from csdt.tasks import cache, data, evaluating, learning
from csdt.tasks.publishing import publish, record_run
from csdt_lib.settings import TrainSettings


@flow(name="csdt-train", persist_result=False)
def train(settings: TrainSettings, simulated: bool = False) -> Path:
    """Train a model, add it to the store at `settings.out`, and return its run folder."""
    _, contract = preflight(settings)
    cache.remove_expired()

    source = data.Source.at(settings.data)
    table = data.read(source, contract)
    validated = data.validate(table, Roles.of(settings), contract)

    admission = data.load_admission(validated)
    examples, settled = data.Examples.of(table, admission), admission.applied_to(settings)
    balanced = learning.balance(examples, settled.recipe)
    reduced = learning.reduce(examples, balanced, settled.recipe)
    trained = learning.train(examples, balanced, reduced, settled.recipe)
    evaluated = evaluating.evaluate(examples, trained, settled)

    record = record_run(
        settings,
        source,
        simulated,
        validated=validated,
        reduced=reduced,
        trained=trained,
        evaluated=evaluated,
    )
    return publish(record, validated=validated, trained=trained, more_files={})
