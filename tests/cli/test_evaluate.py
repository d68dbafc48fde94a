import pandas as pd
import pytest

from csdt.cli.main import main
from csdt.flows.training import train
from csdt_lib import load_model
from csdt_lib.evaluation.results.evaluation import Evaluation
from csdt_lib.simulator import simulate_payments


@pytest.fixture
def evaluate(capsys, tmp_path):
    def run(model, table, *flags):
        table.to_csv(tmp_path / "new.csv", index=False)
        with pytest.raises(SystemExit) as end:
            main(["evaluate", *map(str, (model, tmp_path / "new.csv", *flags))])
        return end.value.code, "".join(capsys.readouterr())

    return run


def test_a_model_is_judged_only_on_new_labelled_rows(
    server, settings, payments, evaluate, tmp_path
):
    run, out = train(settings), tmp_path / "figures.json"
    new = simulate_payments(1000, seed=2, fraud_rate=0.05)
    table = pd.concat([payments, new, new.head(7).assign(is_fraud=None)]).rename(columns=str.upper)
    code, said = evaluate(run, table, "--out", out, "--segment", "weekday")
    result, flagged = (
        Evaluation.model_validate_json(out.read_text()),
        load_model(run / "model.json").predict(new) == 1,
    )
    assert (code, result.rows, len(result.segments)) == (0, 1000, 7)
    assert result.model_cost == pytest.approx(
        5 * flagged.sum() + (new.amount * new.is_fraud)[~flagged].sum()
    )
    assert all(words in said for words in ("Money saved", "3,000 rows are left out", "yet: 7."))

    assert "catch undefined of 0 cases" in evaluate(run, new[new.is_fraud == 0])[1]
    alone = tmp_path / "model.json"
    alone.write_bytes((run / "model.json").read_bytes())
    assert f"{result.money_saved:,.0f}" in evaluate(alone, new, "--target", "is_fraud")[1]
    for cause, call in {
        "No row is new": (run, payments),
        "holds 'maybe'": (run, new.assign(is_fraud="maybe")),
        "name a new file": (run, new, "--out", out),
        "Give --target": (alone, new),
    }.items():
        code, said = evaluate(*call)
        assert code != 0
        assert cause in said


def test_rows_too_old_or_too_young_are_left_out(server, settings, payments, evaluate):
    today = pd.Timestamp.now("UTC").tz_localize(None).normalize()
    table = payments.assign(at=today - pd.to_timedelta(60 - payments.index // 50, "D"))
    table[:2000].to_parquet(settings.data)
    run = train(settings.model_dump(exclude_unset=True) | {"time": "at", "label_delay": "7d"})
    code, said = evaluate(run, table)
    assert code == 0
    assert "on 650 newly labelled rows" in said
