"""Fixtures for the tests of tasks, flows and the command, which all share one Prefect server."""

from contextlib import ExitStack
from functools import cache
from tempfile import TemporaryDirectory

import pytest

from csdt.flows.server import prefect_server
from csdt_lib.settings import TrainSettings
from csdt_lib.simulator import simulate_payments

__all__ = ["payments", "server", "settings"]


@cache
def start_server(config):
    """Cached, because each folder that imports a session fixture gets its own copy of it."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    environment = stack.enter_context(pytest.MonkeyPatch.context())
    environment.setenv("CSDT_HOME", stack.enter_context(TemporaryDirectory()))
    environment.delenv("PREFECT_API_URL", raising=False)
    stack.enter_context(prefect_server())


@pytest.fixture(scope="session")
def server(pytestconfig):
    start_server(pytestconfig)


@pytest.fixture
def payments():
    return simulate_payments(3000, seed=1, fraud_rate=0.05)


@pytest.fixture
def settings(payments, tmp_path):
    payments.to_parquet(tmp_path / "payments.parquet")
    return TrainSettings(
        data=tmp_path / "payments.parquet",
        out=tmp_path / "store",
        target="is_fraud",
        costs={"fn": "amount", "fp": 5, "tp": 5},
        ignore=["payment_id"],
        model="tree",
        folds=3,
    )
