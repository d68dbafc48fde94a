"""The comparison flow: gather, read, validate, try each method on the same folds, rank."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from typing import NamedTuple

from prefect import flow
from prefect.artifacts import create_table_artifact

from csdt.flows.notifying import notify_of_failure
from csdt.flows.preflight import preflight
from csdt.flows.workers import on_workers
from csdt.tasks import cache, comparing
from csdt.tasks.admitting import admitted
from csdt.tasks.gathering import tonights_rows
from csdt_lib.estimators.by_name import refuse_unsuited
from csdt_lib.evaluation.contest import Standing, standings
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.methods import methods_of


class Compared(NamedTuple):
    standings: list[Standing]
    notes: tuple[str, ...]


@flow(
    name="csdt-compare",
    persist_result=False,
    on_failure=[notify_of_failure],
    on_crashed=[notify_of_failure],
)
def compare(settings: TrainSettings) -> Compared:
    """Rank the methods in `settings.compare`. Nothing is written to the store."""
    _, contract = preflight(settings)
    cache.remove_expired()

    admission, examples, settled = admitted(tonights_rows(settings, contract), contract)
    methods = methods_of(settled)
    for recipe in methods.values():
        refuse_unsuited(recipe, len(examples.classes))
    showings = on_workers(
        settings.dask, lambda: comparing.try_methods(examples, settled, methods.values())
    )

    ranked = standings(dict(zip(methods, showings, strict=True)))
    create_table_artifact([each.model_dump() for each in ranked], key="csdt-comparison")
    return Compared(ranked, admission.notes)
