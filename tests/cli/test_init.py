import tomllib

import pytest

from csdt.cli.config import read_settings
from csdt.cli.main import main
from csdt.data_contracts.admission import admit
from csdt.data_contracts.contract import load_contract
from csdt.data_contracts.roles import Roles
from csdt_lib import read_table
from csdt_lib.settings import TrainSettings
from csdt_lib.simulator import simulate_payments


@pytest.fixture
def init(tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as end:
            main(["init", *map(str, arguments), "--folder", str(tmp_path / "project")])
        return end.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def data(tmp_path):
    table = simulate_payments(400, 0, fraud_rate=0.1).assign(at="03/04/2026", empty=None)
    table.rename(columns={"card_id": 'card"\nid'}).to_csv(
        tmp_path / "rows.csv", sep=";", decimal=",", index=False
    )
    return tmp_path / "rows.csv"


def test_its_files_admit_the_table_and_are_never_overwritten(init, data, tmp_path):
    code, said = init(data, "--date-order", "dmy")
    assert (code, "Target: is_fraud, a guess" in said) == (0, True)
    settings = read_settings(TrainSettings, {}, config := tmp_path / "project" / "csdt.toml")
    contract = load_contract(settings.contract)
    assert (contract.columns["amount"].decimal, contract.columns["at"].dates) == (",", "dd/mm/yyyy")
    assert (settings.costs.fn, settings.ignore, settings.date_order) == (
        "amount",
        ("empty",),
        "dmy",
    )
    table = read_table(settings.data, contract.columns)
    assert admit(table, Roles.of(settings), contract).rows == 400

    config.write_text("edited")
    code, said = init(data, "--date-order", "dmy")
    assert (code, "exists already" in said, config.read_text()) == (1, True, "edited")


def test_a_refusal_writes_nothing(init, data, tmp_path):
    code, said = init(data, "--date-order", "dmy", "--target", "is_frud")
    assert (code, "Did you mean 'is_fraud'" in said) == (1, True)
    assert not (tmp_path / "project").exists()


def test_c50_files_give_the_target_the_ignored_columns_and_the_costs(init, tmp_path):
    (tmp_path / "a.names").write_text("good, bad.\nx: continuous.\nref: label.")
    (tmp_path / "a.data").write_text("1,r1,good\n2,r2,good\n3,r3,bad\n")
    (tmp_path / "a.costs").write_text("good, bad: 7.5")
    settings = read_settings(TrainSettings, {"data": tmp_path / "a.data", "out": "store"})
    assert (settings.target, settings.ignore) == ("class", ("ref",))
    costs = settings.costs.build().for_classes(["bad", "good"], "bad")
    assert (costs.fn, costs.fp) == (7.5, 1)

    assert init(tmp_path / "a.names")[0] == 0
    written = tomllib.loads((tmp_path / "project" / "csdt.toml").read_text())
    assert written["costs"] == {"matrix": {"bad": {"good": 7.5}}}
