"""The scoring flow: what `csdt score` does, on a schedule."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from pathlib import Path

from prefect import flow, get_run_logger

from csdt.tasks import scoring
from csdt_lib.store.scoring import Scored


@flow(name="csdt-score", persist_result=False)
def score(model: Path, data: Path, out: Path) -> Scored:
    """Score `data` with a store's live model, a run folder or a model.json, and write `out`."""
    scored = scoring.score(model, data, out)
    get_run_logger().info("\n".join(scored.describe()))
    return scored
