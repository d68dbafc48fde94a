"""`csdt models` and `csdt verify`, on a store that real runs have made."""

import pytest

from csdt.cli.main import main
from csdt.flows.training import train
from csdt_lib.store.live import live_run

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def csdt(capsys):
    def exit_code_and_output(*words):
        with pytest.raises(SystemExit) as end:
            main(list(map(str, words)))
        return end.value.code, "".join(capsys.readouterr())

    return exit_code_and_output


def test_a_person_approves_a_model_and_rolls_it_back(csdt, settings):
    store, first = settings.out, train(settings)
    second = train(settings.model_copy(update={"approval": True}))
    assert f"Live: {first.name}" in csdt("models", "list", store)[1]
    assert csdt("models", "promote", store, second.name[-6:])[0] == 0
    assert live_run(store) == second
    assert csdt("models", "rollback", store, "--why", "Too many alerts.")[0] == 0
    assert csdt("models", "log", store)[1].endswith("Too many alerts.\n")
    assert f"UTC: {first.name}" in csdt("models", "list", store, "--at", "2100-01-01")[1]
    assert "UTC: no model" in csdt("models", "list", store, "--at", "2000-01-01T09:30")[1]


def test_verify_confirms_a_model_from_its_data_and_finds_a_change(csdt, settings, payments):
    run, moved = train(settings), settings.data.with_name("moved.parquet")
    settings.data.rename(moved)
    code, said = csdt("verify", settings.out, "--retrain", "live", "--data", moved)
    assert (code, "gives the same model" in said) == (0, True)

    payments.head(2000).to_parquet(moved)
    code, said = csdt("verify", settings.out, "--retrain", run.name, "--data", moved)
    assert (code, "The data is not what it was" in said) == (1, True)

    (run / "report.html").write_text("All is well.")
    code, said = csdt("verify", settings.out)
    assert (code, "report.html has been changed" in said) == (1, True)
