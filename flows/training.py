"""The training flow: gather, read, validate, balance, reduce, train, evaluate, judge, publish."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from prefect import flow, get_run_logger

from csdt.data_contracts.contract import load_contract
from csdt.flows.notifying import notify, notify_of_failure, require_notifier
from csdt.flows.preflight import preflight
from csdt.flows.workers import on_workers
from csdt.tasks import cache, evaluating, learning, promoting, publishing
from csdt.tasks.admitting import admitted
from csdt.tasks.examples import Examples
from csdt.tasks.gathering import tonights_rows
from csdt_lib.errors import InputError
from csdt_lib.estimators.by_name import refuse_unsuited
from csdt_lib.promotion.sides import Champion
from csdt_lib.report.summary import headline
from csdt_lib.run_record import RunRecord
from csdt_lib.settings import RecipeSettings, TrainSettings
from csdt_lib.store.layout import MODEL, REPORT
from csdt_lib.store.runs import note_failure
from csdt_lib.store.writing import turn_to_decide


@flow(
    name="csdt-train",
    persist_result=False,
    on_failure=[notify_of_failure],
    on_crashed=[notify_of_failure],
)
def train(settings: TrainSettings, simulated: bool = False) -> Path:
    """Train a model, judge it, add it to the store at `settings.out`, and return its run folder."""
    with _noting_failure(settings.out):
        _, contract = preflight(settings)
        require_notifier(settings.notify)
        cache.remove_expired()

        champion = Champion.of(settings.out)
        tonight = tonights_rows(settings, contract, champion.origin.until if champion else None)
        admission, examples, settled = admitted(tonight, contract)
        refuse_unsuited(settled, len(examples.classes))
        with evaluating.testing(examples, settled) as tests:
            recipe = settled.recipe.model_copy(update={"n_jobs": tests.threads_left})
            reduced, trained = _learn(examples, recipe)
            tested = on_workers(settings.dask, tests.finish)
        evaluated = evaluating.sum_up(examples, tested, trained, settled)
        record = publishing.record_run(
            tonight, admission, simulated, reduced=reduced, trained=trained, evaluated=evaluated
        )
        with turn_to_decide(settings.out):
            record, files = promoting.judge(record, tonight, examples, trained, settled)
            run = publishing.publish(record, admission.contract, trained, files)
    _announce(record, run)
    return run


@flow(name="csdt-retrain", persist_result=False)
def retrain(settings: TrainSettings) -> tuple[str, str]:
    """A stored run's `model.json` made anew, with no help from the cache; and its data's hash."""
    with cache.bypassed():
        contract = load_contract(settings.contract) if settings.contract else None
        tonight = tonights_rows(settings, contract)
        _, examples, settled = admitted(tonight, contract)
        _, trained = _learn(examples, settled.recipe)
        return (trained / MODEL).read_bytes().decode(), tonight.sha256


def _learn(examples: Examples, recipe: RecipeSettings) -> tuple[Path, Path]:
    """The folders of the reduction and of the model."""
    balanced = learning.balance(examples, recipe)
    reduced = learning.reduce(examples, balanced, recipe)
    return reduced, learning.train(examples, balanced, reduced, recipe)


def _announce(record: RunRecord, run: Path) -> None:
    saved = headline(record.evaluation, record.positive, record.model.counts_errors)
    lines = "\n".join([saved, *record.verdict, f"Report: {run / REPORT}"])
    if record.promotion and record.promotion.outcome == "promoted":
        get_run_logger().info(lines)
    else:
        get_run_logger().warning(lines)
        notify(record.settings.notify, *record.verdict)


@contextmanager
def _noting_failure(store: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Only our own messages are known to quote no row.
        why = str(error) if isinstance(error, InputError | OSError) else type(error).__name__
        with suppress(InputError, OSError):  # the store itself may be what failed
            note_failure(store, why)
        raise
