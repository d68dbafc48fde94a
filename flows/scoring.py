"""The scoring flow: what `csdt score` does, on a schedule."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from prefect import flow, get_run_logger

from csdt.flows.notifying import notify, notify_of_failure, require_notifier
from csdt.flows.workers import on_workers, require_dask
from csdt.tasks import cache, scoring
from csdt_lib.scoring.outputs import Scored
from csdt_lib.settings.scoring import ScoreSettings


@flow(
    name="csdt-score",
    persist_result=False,
    on_failure=[notify_of_failure],
    on_crashed=[notify_of_failure],
)
def score(settings: ScoreSettings) -> Scored:
    """Score data with a store's live model, a run folder or a model.json."""
    require_dask(settings.dask)
    require_notifier(settings.notify)
    cache.remove_expired()
    scored = on_workers(settings.dask, lambda: scoring.score(settings))
    get_run_logger().info("\n".join(scored.describe()))
    if scored.warnings:
        notify(settings.notify, f"csdt scored {scored.data.name}, with warnings", *scored.warnings)
    return scored
