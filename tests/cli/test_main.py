import logging
import os
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import psutil
import pytest

from csdt.cli import training
from csdt.cli.main import COMMANDS
from csdt.cli.terminal import say, showing_notices
from csdt_lib import load_model, read_table
from csdt_lib.store.live import find_model, live_run
from csdt_lib.store.runs import read_record

CSDT = Path(sys.executable).with_name("csdt")
COSTS = ["--cost-fn", "AMOUNT", "--cost-fp", "5", "--cost-tp", "5"]


@pytest.fixture
def train(csdt, settings):
    usual = ["--target", "Is_Fraud", *COSTS, "--model", "tree", "--folds", 3, "--out", settings.out]
    return lambda *flags, data=settings.data: csdt("train", data, *usual, *flags)


def modules_loaded_by(*words):
    report = subprocess.run(
        [sys.executable, "-X", "importtime", CSDT, *words], capture_output=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in report.stderr.decode().splitlines()}


def test_train_then_score_decides_as_the_library_does(server, csdt, train, settings, tmp_path):
    code, out, _ = train("--ignore", "PAYMENT_ID", "--max-leaves", 6)
    assert code == 0
    run = live_run(settings.out)
    figures = read_record(run).evaluation
    assert out.index("costs AMOUNT") < out.index("Read the data") < out.index("Top rules")
    assert f"Money saved: {figures.money_saved:,.0f}" in out
    assert f"Alerts: {figures.alerts:,.0f}" in out
    assert "private, unless allowed by name: 'card_id'" in out
    assert str(run / "report.html") in out

    assert csdt("score", settings.out, settings.data, "--out", tmp_path / "scores.csv")[0] == 0
    expected = load_model(find_model(settings.out)).predict(read_table(settings.data))
    assert pd.read_csv(tmp_path / "scores.csv").decision.tolist() == list(expected)


def test_the_summary_of_a_scorecard_gives_points_and_the_price(server, train, settings):
    flags = "--model scorecard --max-splits 4 --rising AMOUNT --ignore payment_id --no-reduce"
    code, out, _ = train(*flags.split())
    record = read_record(live_run(settings.out))
    assert (code, record.settings.rising) == (0, ("amount",))
    assert f"Model: a scorecard of {record.model.splits} splits\nReadability costs" in out
    assert f"{record.top_rules[0].value:+.0f} points, " in out


def test_the_summary_of_a_booster_gives_columns_for_rules(server, train):
    code, out, _ = train("--model", "boosted", "--ignore", "payment_id", "--folds", 2)
    assert code == 0
    assert "Most tested columns: " in out
    assert "Top rules" not in out


def test_help_and_score_load_nothing_heavy(server, train, settings, tmp_path):
    train("--ignore", "PAYMENT_ID", "--max-leaves", 6)
    heavy = {"prefect", "great_expectations", "sklearn"}
    scoring = modules_loaded_by("score", settings.out, settings.data, "--out", tmp_path / "s.csv")
    assert "pandas" in scoring
    assert not scoring & heavy
    assert not modules_loaded_by("--help") & (heavy | {"pandas", "pydantic"})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cost-fn", "amount ** 2"], "Cannot read the cost"),
        (["--folds", "1"], "--folds"),
        (["--max-splits", "8"], "--max-splits"),
        (["--contract", "absent.json"], "no contract file"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--out", __file__], "is a file"),
    ],
)
def test_cheap_mistakes_do_not_wait_for_a_server(train, settings, monkeypatch, flags, message):
    monkeypatch.delattr(training, "watching")
    code, _, error = train(*flags)
    assert code == 1
    assert message in error
    assert not settings.out.exists()


def test_a_missing_file_does_not_wait_for_a_server(train, monkeypatch):
    monkeypatch.delattr(training, "watching")
    assert "no data file" in train(data="absent.csv")[2]


def test_a_header_without_rows_is_refused(server, train, settings, payments, tmp_path):
    payments.head(0).to_csv(tmp_path / "empty.csv", index=False)
    code, _, error = train(data=tmp_path / "empty.csv")
    assert code == 1
    assert "rows" in error
    assert not settings.out.exists()


def test_a_bare_command_reads_this_folders_settings(csdt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Give DATA" in csdt("train")[2]
    Path("csdt.toml").write_text("data = 'rows.csv'\nout = 'store'\ntarget = 'label'")
    assert f"no data file {tmp_path / 'rows.csv'}" in csdt("train")[2]
    assert "Give --target" in csdt("train", "other.csv")[2]


def test_help_lists_every_command_by_its_own_words(csdt):
    listed = " ".join(csdt("--help")[1].replace("│", "").split())
    for name in (file.stem for file in COMMANDS):
        assert f"{name} {import_module(f'csdt.cli.commands.{name}').__doc__}" in listed
    assert csdt("--version")[:2] == (0, f"csdt {version('csdt')}\n")


def test_the_librarys_notices_are_shown_once(capsys):
    with showing_notices():
        logging.getLogger("csdt_lib").warning("Compiling.")
    assert capsys.readouterr() == ("Compiling.\n", "")


def test_users_text_is_printed_as_text(capsys):
    say("[red]x[/] :smile: \x1b[2J")
    assert capsys.readouterr().out == "[red]x[/] :smile: \\x1b[2J\n"


def test_the_demo_runs_on_its_own_and_leaves_no_process(server, tmp_path):
    mark = {"CSDT_TEST_MARK": str(tmp_path)}
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")} | mark
    script = "from csdt.cli import demo, main; demo.PAST_ROWS = 3000; main.main(['demo'])"
    demo = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (demo.returncode, demo.stderr) == (0, "")
    assert "simulated data" in demo.stdout
    assert "The data is simulated" in demo.stdout
    assert "Scored 5,000 rows" in demo.stdout
    assert read_record(live_run(tmp_path / "csdt-demo")).data.simulated
    servers = [p for p in psutil.process_iter(["cmdline"]) if is_server(p.info["cmdline"] or [])]
    assert servers, "the shared server should be recognised"
    assert not [server for server in servers if started_with(server, mark)]


def is_server(command):
    return "csdt.flows.server_process" in command


def started_with(process, variables):
    try:
        return variables.items() <= process.environ().items()
    except psutil.Error:
        return False


@pytest.mark.parametrize(
    ("name", "flags", "least"),
    [
        ("creditcard_ulb.parquet", "--target Class --cost-fn Amount --ignore Time", 0.70),
        (
            "carclaims.csv",
            "--target FraudFound --cost-fn 2640 --cost-fp 203 --cost-tp 203 --ignore PolicyNumber"
            " --model tree",
            0.10,
        ),
    ],
)
def test_public_data_saves_money(server, csdt, shared_data, tmp_path, name, flags, least):
    data, store, out = shared_data(name), tmp_path / "store", tmp_path / "scores.parquet"
    assert csdt("train", data, *COSTS, *flags.split(), "--out", store)[0] == 0
    assert read_record(live_run(store)).evaluation.savings >= least
    assert csdt("score", store, data, "--out", out)[0] == 0
    expected = load_model(find_model(store)).predict(read_table(data))
    assert pd.read_parquet(out).decision.tolist() == list(expected)


LOSING_CTRL_C = """
import time
import csdt.cli.main as cli

class Interrupted:
    def __del__(self):
        raise KeyboardInterrupt

def command(*_, **__):
    Interrupted()
    try:
        time.sleep(30)
    except KeyboardInterrupt:
        print("stopped")

cli.app_for = lambda words: command
cli.main()
"""


def test_ctrl_c_is_not_lost_in_a_finaliser():
    hearing = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    said = subprocess.check_output([sys.executable, "-c", hearing + LOSING_CTRL_C], text=True)
    assert said == "stopped\n"
