"""Mistakes that can be found without reading the data, or waiting for a server."""

from typing import get_args

from csdt.data_contracts.contract import Contract, load_contract
from csdt.flows.workers import require_dask
from csdt_lib.costs.costs import Costs
from csdt_lib.errors import InputError
from csdt_lib.scoring.outputs import refuse_overwriting
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.models import OwnModel
from csdt_lib.settings.operation import today
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.files import files_of, is_query
from csdt_lib.store.writing import require_usable_store

NEEDS = {
    "window": ["time"],
    "as_of": ["time"],
    "trial": ["time"],
    "trial_from": ["time"],
    "budget": ["time"],
    "labels": ["time", "label_id", "label_time"],
    "label_time": ["labels"],
    "password_secret": ["database"],
}


def preflight(settings: TrainSettings) -> tuple[Costs, Contract | None]:
    """The run's costs and its given contract, once its files and its store are known good."""
    _require_sound(settings)
    for path in filter(None, [settings.data, settings.labels]):
        files_of(path)
    contract = load_contract(settings.contract) if settings.contract else None
    return settings.costs.build(), contract


def preflight_schedule(training: TrainSettings, scoring: ScoreSettings | None) -> None:
    """The data need not be there until the night."""
    _require_sound(training)
    if training.as_of or training.trial_from:
        raise InputError("With as_of or trial_from set, every night would be the same one.")
    if scoring:
        refuse_overwriting(scoring, [scoring.data, training.data])


def _require_sound(settings: TrainSettings) -> None:
    for name, needed in NEEDS.items():
        for other in (
            each for each in needed if getattr(settings, name) and not getattr(settings, each)
        ):
            raise InputError(f"--{name} needs --{other}.".replace("_", "-"))
    if settings.features.names and not settings.time:
        raise InputError("[features] needs --time.")
    if settings.as_of and settings.as_of > today(settings.timezone):
        raise InputError(f"--as-of {settings.as_of} is in the future: its labels are not in yet.")
    for path in filter(None, [settings.data, settings.labels]):
        if is_query(path) and not settings.database:
            raise InputError(f"The query {path.name} needs --database.")
        if path.is_dir() and settings.out.resolve().is_relative_to(path.resolve()):
            raise InputError(f"The store cannot be inside {path}: it would be read as data.")
    if settings.model not in get_args(OwnModel):
        from csdt_lib.estimators.by_name import refuse_unsuited  # slow, so only where it may object

        refuse_unsuited(settings)
    require_dask(settings.dask)
    require_usable_store(settings.out)
