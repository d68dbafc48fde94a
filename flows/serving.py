"""The deployments of `prefect.yaml`, served by this process with no work pool."""

from csdt.data_contracts import no_telemetry  # noqa: F401

# isort: split
from typing import Any, cast

from prefect import Flow, serve
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from csdt.flows.comparison import compare
from csdt.flows.scoring import score
from csdt.flows.training import train
from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.base import Settings
from csdt_lib.settings.scoring import ScoreSettings


def deployments(
    training: TrainSettings,
    scoring: ScoreSettings | None,
    train_at: str,
    score_at: str,
    compare_at: str,
) -> list[RunnerDeployment]:
    jobs: list[tuple[str, Flow[..., Any], Settings | None, str]] = [
        ("nightly", train, training, train_at),
        ("morning", score, scoring, score_at),
        ("weekly", compare, training, compare_at),
    ]
    return [
        _deployment(name, flow, settings, cron, training.timezone)
        for name, flow, settings, cron in jobs
        if settings
    ]


def in_words(deployment: RunnerDeployment) -> str:
    schedule: Any = cast(Any, deployment.schedules)[0].schedule
    return f"{deployment.full_name} runs at {schedule.cron!r}, {schedule.timezone}."


def run_until_stopped(served: list[RunnerDeployment]) -> None:
    serve(*served, print_starting_message=False)


def _deployment(
    name: str, flow: Flow[..., Any], settings: Settings, cron: str, timezone: str
) -> RunnerDeployment:
    try:
        schedule = Cron(cron, timezone=timezone)
    except ValueError as error:
        raise InputError(f"{cron!r} is not a cron schedule, such as '0 2 * * *'.") from error
    deployment = flow.to_deployment(
        name,
        schedule=schedule,
        concurrency_limit=1,
        parameters={"settings": settings.model_dump(mode="json", exclude_unset=True)},
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return cast(RunnerDeployment, deployment)
