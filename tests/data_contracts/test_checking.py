import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from csdt.data_contracts.admission import draft_contract
from csdt.data_contracts.checking import ContractError, Watch, check
from csdt.data_contracts.contract import Expectation
from csdt.data_contracts.roles import Roles
from csdt_lib.errors import InputError
from csdt_lib.simulator import simulate_payments

ROLES = Roles(target="is_fraud", costs={"fn": "amount", "fp": 5})
UNIQUE = Expectation(type="expect_column_values_to_be_unique", kwargs={"column": "payment_id"})


@pytest.fixture(scope="module")
def today():
    return simulate_payments(1500, seed=0, fraud_rate=0.05)


@pytest.fixture(scope="module")
def contract(today):
    return draft_contract(today, ROLES, None)[0]


def adding(contract, *added):
    return contract.model_copy(update={"expectations": (*contract.expectations, *added)})


def watched(table, contract, needed=None):
    watch = Watch(contract, contract.columns if needed is None else needed)
    for start in range(0, max(len(table), 1), 400):
        watch.see(table[start : start + 400])
    return watch


def failures(checks):
    return {(each.column, each.description) for each in checks if not each.passed}


@pytest.mark.parametrize(
    ("break_it", "column"),
    [
        (lambda t: t.drop(columns="hour"), "hour"),
        (lambda t: t.assign(channel=t.channel.where(t.index < 700)), "channel"),
        (lambda t: t.assign(amount=t.amount * 100), "amount"),
        (lambda t: t.assign(amount=t.amount / 100), "amount"),
        (lambda t: t.assign(distance_from_home_km=5.0), "distance_from_home_km"),
    ],
)
def test_batches_fail_just_as_great_expectations_fails_the_whole(today, contract, break_it, column):
    found = failures(watched(break_it(today), contract).checks())
    assert found == failures(check(break_it(today), contract))
    assert [name for name, _ in found] == [column]


def test_a_few_odd_rows_and_a_lost_column_that_is_not_needed_pass(today, contract):
    watched(today.head(3).assign(amount=1e6, hour=np.nan), contract).require_passed()
    watched(today[["amount"]], contract, needed=["amount"]).require_passed()
    with pytest.raises(ContractError, match="the table has rows"):
        watched(today.head(0), contract).require_passed()


def test_a_users_expectation_holds_across_batches_and_on_a_column_left_out(today, contract):
    on_labels = Expectation(type="expect_column_to_exist", kwargs={"column": "is_fraud"})
    stricter = adding(contract, UNIQUE, on_labels)
    assert "payment_id" in Watch(stricter, []).columns
    watched(today.drop(columns="is_fraud"), stricter).require_passed()
    twice = pd.concat([today, today.head(1)], ignore_index=True)
    expected = {("payment_id", f"meets {UNIQUE.type}")}
    assert failures(watched(twice, stricter).checks()) == expected
    assert failures(check(twice, stricter, waived=["payment_id"])) == expected


def test_a_contract_runs_no_code(today, contract):
    kwargs = UNIQUE.kwargs | {"row_condition": "hour > 3", "condition_parser": "pandas"}
    with pytest.raises(InputError, match="would be run as code"):
        check(today, adding(contract, Expectation(type=UNIQUE.type, kwargs=kwargs)))


def test_watching_does_not_load_great_expectations():
    code = "import sys, csdt.data_contracts.checking; sys.exit('great_expectations' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_first_week_of_june_gives_a_contract_for_every_later_week(shared_data):
    since_june = [("TX_DATETIME", ">=", pd.Timestamp("2018-06-01"))]
    table = pd.read_parquet(shared_data("handbook.parquet"), filters=since_june)
    first, *later = (week for _, week in table.resample("7D", on="TX_DATETIME"))
    roles = Roles(target="TX_FRAUD", costs={"fn": "TX_AMOUNT", "fp": 5})
    contract, _ = draft_contract(first, roles, None)
    assert len(later) == 17
    for week in later:
        assert not failures(check(week, contract))
    for _, day in table.resample("D", on="TX_DATETIME"):
        watch = Watch(contract, contract.columns)
        watch.see(day)
        watch.require_passed()
