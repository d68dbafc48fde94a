import shlex

from typer.testing import CliRunner

from csdt.cli.commands.train import app
from csdt_lib.report.provenance import CONFIG, repeat
from csdt_lib.settings import TrainSettings


def test_the_command_gives_the_same_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = TrainSettings(
        data=tmp_path / "my rows.csv",
        out=tmp_path / "STORE",
        target="it's $(bad)",
        costs={"fn": "2 * amount", "fp": 5, "tn": -1.5},
        lookups={"score": {"price": 2}},
        ignore=["a b", "-c"],
        time="at",
        label_delay="7d",
        as_of="2026-03-01",
        trial_from="2026-02-01T10:30:00",
        model="tree",
        max_leaves=9,
        reduce=False,
        stress=True,
    )
    command, config = repeat(settings)
    (tmp_path / CONFIG).write_text(config)
    runs = []
    monkeypatch.setattr("csdt.cli.training.run_training", runs.append)
    CliRunner().invoke(app, shlex.split(" ".join(command))[2:], catch_exceptions=False)
    assert runs == [settings]
    assert str(tmp_path) not in " ".join(command) + config
