import json

import numpy as np
import pandas as pd
import pytest

from csdt.data_contracts.admission import admit
from csdt.data_contracts.checking import ContractError
from csdt.data_contracts.contract import Expectation, load_contract
from csdt.data_contracts.roles import Roles
from csdt_lib.errors import InputError
from csdt_lib.simulator import simulate_payments


def roles(**changes):
    usual = {"target": "is_fraud", "positive": None, "ignore": ["payment_id"], "allow": []}
    return Roles(**(usual | {"costs": {"fn": "amount", "fp": 5}} | changes))


@pytest.fixture(scope="module")
def today():
    return simulate_payments(2000, seed=0, fraud_rate=0.05)


@pytest.fixture(scope="module")
def contract(today, tmp_path_factory):
    path = tmp_path_factory.mktemp("contract") / "contract.json"
    path.write_text(admit(today, roles()).contract.to_json())
    return load_contract(path)


def test_the_contract_stores_its_version_and_the_positive_class(contract):
    stored = json.loads(contract.to_json())
    assert (stored["format_version"], stored["target"], stored["positive"]) == (1, "is_fraud", 1)


@pytest.mark.parametrize(("rows", "seed"), [(200, 1), (2000, 2), (20_000, 3)])
def test_an_ordinary_next_day_passes(contract, rows, seed):
    tomorrow = simulate_payments(rows, seed, fraud_rate=0.03)
    tomorrow.loc[0, ["amount", "country"]] = [1e6, "a new country"]
    tomorrow.loc[1, "amount"] = -20
    assert all(check.passed for check in admit(tomorrow, roles(), contract).checks)


def test_other_types_and_another_order_pass(today, contract):
    retyped = today.astype({"hour": "Float64", "channel": "category", "country": object})
    assert admit(retyped.iloc[:, ::-1], roles(), contract).rows == len(today)


@pytest.mark.parametrize(
    ("break_it", "message"),
    [
        (lambda t: t.drop(columns="hour"), "'hour' is present"),
        (lambda t: t.assign(hour="noon"), "'hour' holds numbers"),
        (lambda t: t.assign(hour=t.hour.where(t.index < 100)), "'hour' is filled in more than 50%"),
        (lambda t: t.assign(amount=t.amount * 100), "'amount' has a median between"),
    ],
)
def test_a_broken_day_fails_by_name(today, contract, break_it, message):
    with pytest.raises(ContractError, match=message):
        admit(break_it(today), roles(), contract)


@pytest.mark.parametrize("given", [True, False])
@pytest.mark.parametrize(
    ("break_it", "message"),
    [
        (lambda t: t.head(0), "the table has rows$"),
        (lambda t: t.assign(hour=np.nan), "column 'hour'"),
        (lambda t: t.assign(channel=" "), "column 'channel'"),
    ],
)
def test_an_empty_table_or_column_always_fails(today, contract, given, break_it, message):
    with pytest.raises(ContractError, match=message):
        admit(break_it(today), roles(), contract if given else None)


def test_an_ignored_column_is_not_checked(today, contract):
    admission = admit(today.assign(hour=np.nan), roles(ignore=["hour"]), contract)
    assert admission.left_out["hour"] == "ignored"


def test_a_column_that_the_contract_does_not_know_is_left_out(today, contract):
    admission = admit(today.assign(new=1.0), roles(), contract)
    assert admission.left_out["new"] == "ignored"
    assert any("'new'" in note for note in admission.notes)


def test_the_contract_fixes_the_positive_class(today, contract):
    mostly_fraud = today.assign(is_fraud=1 - today.is_fraud)
    assert admit(mostly_fraud, roles(), contract).positives == mostly_fraud.is_fraud.sum()
    with pytest.raises(InputError, match="positive class is 1, not 0"):
        admit(today, roles(positive="0"), contract)


def test_an_added_expectation_is_checked_without_quoting_cells(today, contract):
    added = {
        "type": "expect_column_values_to_be_in_set",
        "kwargs": {"column": "channel", "value_set": ["chip"]},
    }
    stricter = contract.model_copy(
        update={"expectations": (*contract.expectations, Expectation(**added))}
    )
    with pytest.raises(ContractError, match="'channel' meets expect_column_values") as failure:
        admit(today, roles(), stricter)
    assert "online" not in str(failure.value)


@pytest.mark.parametrize(
    "added", [{"type": "expect_miracles", "kwargs": {}}, {"type": "expect_column_to_exist"}]
)
def test_an_invalid_expectation_is_refused(today, contract, added):
    with pytest.raises(InputError, match="is not valid"):
        admit(today, roles(), contract.model_copy(update={"expectations": (Expectation(**added),)}))


@pytest.mark.parametrize(
    ("text", "message"), [("{", "damaged"), ("[]", "damaged"), ('{"format_version": 2}', "newer")]
)
def test_a_bad_contract_file_is_refused(tmp_path, text, message):
    (tmp_path / "c.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_contract(tmp_path / "c.json")


def test_private_columns_are_left_out_unless_allowed(today):
    admission = admit(today, roles())
    assert admission.left_out == {"payment_id": "ignored", "card_id": "private"}
    assert "card_id" not in admission.contract.to_json()
    assert "'card_id'" in admission.notes[0]
    assert "card_id" not in admit(today, roles(allow=["CARD_ID"])).left_out


def test_names_take_the_tables_own_spelling(today):
    table = today.rename(columns={"hour": "Hour, local"})
    costs = {"fn": "2*AMOUNT + `hour, LOCAL`", "fp": "5"}
    settled = admit(table, roles(target="IS_Fraud", ignore=["Payment_ID"], costs=costs)).roles
    assert (settled.target, settled.ignore) == ("is_fraud", ("payment_id",))
    assert (settled.costs.fn, settled.costs.fp) == ("2*amount + `Hour, local`", 5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "is_frud"}, "Did you mean 'is_fraud'"),
        ({"ignore": ["huor"]}, "Did you mean 'hour'"),
        ({"costs": {"fn": "amont", "fp": 1}}, "Did you mean 'amount'"),
        ({"costs": {"fn": "9 * is_fraud", "fp": 1}}, "read the target"),
        ({"costs": {"fn": "chargeback", "fp": 1}, "ignore": ["chargeback"]}, "chargeback"),
        ({"ignore": ["TWIN"]}, "Both 'twin' and 'Twin'"),
    ],
)
def test_bad_roles_are_refused_by_name(today, changes, message):
    table = today.assign(chargeback=today.amount * today.is_fraud, twin=1, Twin=2)
    with pytest.raises(InputError, match=message):
        admit(table, roles(**changes))


def test_rows_without_a_label_are_counted_and_left_out(today):
    pending = pd.concat([today, today.head(7).assign(is_fraud=np.nan)], ignore_index=True)
    admission = admit(pending, roles())
    assert (admission.rows, admission.unlabelled) == (len(today), 7)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("is_fraud", "it is the target"),
        ("Country", "'country': it is a text column"),
        ("payment_id", "left out as ignored"),
        ("amout", "Did you mean 'amount'"),
    ],
)
def test_a_direction_that_could_have_no_effect_is_refused(today, name, why):
    with pytest.raises(InputError, match=why):
        admit(today, roles(falling=[name]))


def test_refunds_are_counted_and_a_missing_cost_is_named_by_its_row_in_the_file(today):
    table = today.assign(is_fraud=today.is_fraud.where(today.index >= 5))
    table.loc[[10, 11], "amount"] = -9.5
    assert (
        "negative 'amount', such as refunds, kept as they are: 2."
        in admit(table, roles()).notes[-1]
    )
    for value, fault in [(np.nan, "missing"), (np.inf, "infinite")]:
        table.loc[20, "amount"] = value
        with pytest.raises(InputError, match=f"'amount' is {fault} on 1 of .* row 21 "):
            admit(table, roles())


def test_many_classes_need_a_matrix(today):
    table = today.assign(is_fraud=np.where(today.hour < 4, "night", today.is_fraud.astype(str)))
    admission = admit(table, roles(costs={"matrix": {"1": {"0": "amount"}}}))
    assert (admission.contract.classes, admission.negative) == (("0", "1", "night"), None)
    with pytest.raises(InputError, match=r"3 classes.*\[costs.matrix\]"):
        admit(table, roles())


def test_too_many_levels(today, monkeypatch):
    monkeypatch.setattr("csdt.data_contracts.admission.MAX_LEVELS", 9)
    with pytest.raises(InputError, match="'merchant_category' has 10 levels; the limit is 9"):
        admit(today, roles())
