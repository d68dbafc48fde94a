"""Mistakes that can be found without reading the data, or waiting for a server."""

from csdt.data_contracts.contract import Contract, load_contract
from csdt_lib.costs.costs import Costs
from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.store.runs import require_usable_store


def preflight(settings: TrainSettings) -> tuple[Costs, Contract | None]:
    """The run's costs and its given contract, once its files and its store are known good."""
    if not settings.data.is_file():
        raise InputError(f"There is no data file {settings.data}.")
    require_usable_store(settings.out)
    contract = load_contract(settings.contract) if settings.contract else None
    return settings.costs.build(), contract
