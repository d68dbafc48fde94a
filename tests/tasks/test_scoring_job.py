import errno
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from nights import FEATURES, day, nightly, raw_payments, write_days

from csdt.flows.training import train
from csdt.tasks.home import scratch_folders
from csdt.tasks.scoring_job import score_data
from csdt_lib import Costs, CostSensitiveTreeClassifier, load_model
from csdt_lib.budget import within_budget
from csdt_lib.errors import InputError
from csdt_lib.scoring.prepared import prepared_table
from csdt_lib.scoring.profile import Profile
from csdt_lib.settings.scoring import ScoreSettings
from csdt_lib.sources.files import file_sha256, files_of
from csdt_lib.sources.gathering import Night, gather
from csdt_lib.sources.plan import Plan
from csdt_lib.store.history import read_history
from csdt_lib.store.layout import read_json
from csdt_lib.store.live import live_run

NEW = "payment_id,BRANCH,amount\n0012,007,900\n0011,010,900\n0013,007,1\n0014,999,2\n"


def score(model, data, out=None, **more):
    return score_data(ScoreSettings(model=model, data=data, out=out, **more))


@pytest.fixture
def run(tmp_path):
    """A run whose model has learnt that branch "007" is all fraud."""
    table = pd.DataFrame({"branch": ["007", "010", "011", "x"] * 500, "amount": 100.0})
    labels = table.branch.eq("007").map({True: "fraud", False: "fine"})
    estimator = CostSensitiveTreeClassifier(costs=Costs(fn="amount", fp=50, tp=50))
    (folder := tmp_path / "run").mkdir()
    estimator.fit(table, labels).save(folder / "model.json")
    (folder / "run.json").write_text("{}")
    return folder


@pytest.fixture
def data(tmp_path):
    (tmp_path / "new.csv").write_text(NEW)
    return tmp_path / "new.csv"


def test_each_row_is_scored_in_order_with_its_id(run, data, tmp_path):
    scored = score(run, data, tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv", dtype={"payment_id": str})
    assert list(out) == ["payment_id", "probability", "decision", "expected_saving", "reason"]
    assert out.payment_id.tolist() == ["0012", "0011", "0013", "0014"]
    assert out.decision.tolist() == ["fraud", "fine", "fine", "fine"]
    assert (scored.rows, scored.alerts, scored.unseen_levels) == (4, 1, {"branch": 1})
    assert scored.expected_saving == pytest.approx(out.expected_saving[0])


def test_a_day_without_rows_gives_files_without_rows(run, data, tmp_path):
    pd.read_csv(data).head(0).to_parquet(none := tmp_path / "none.parquet")
    assert score(run, none, tmp_path / "out.csv", queue=tmp_path / "q.csv", budget=3).rows == 0


def test_a_missing_column_is_named(run, data, tmp_path):
    data.write_text("branch,other\nx,1\n")
    with pytest.raises(InputError, match="'amount'"):
        score(run, data, tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_neither_the_input_nor_a_run_is_written_to(run, data, tmp_path):
    (tmp_path / "link.csv").symlink_to(data)
    (tmp_path / "shortcut").symlink_to(run)
    for out in (data, tmp_path / "link.csv", run / "new" / "s.csv", tmp_path / "shortcut/s.csv"):
        with pytest.raises(InputError, match="Will not write"):
            score(run, data, out)
    with pytest.raises(InputError, match="read as data"):
        score(run, tmp_path / "n*.csv", tmp_path / "next.csv")
    assert data.read_text() == NEW
    assert {path.name for path in run.iterdir()} == {"model.json", "run.json"}


def test_scores_go_to_a_table_once_however_often_they_are_made(run, data, tmp_path):
    url = f"sqlite:///{tmp_path}/db"
    for _ in range(2):
        score(run, data, table="scores", database=url)
    rows = pd.read_sql_table("scores", url)
    assert rows.decision.tolist() == ["fraud", "fine", "fine", "fine"]
    assert set(rows.model_sha256) == {file_sha256(run / "model.json")}


PAYMENTS = raw_payments()
TODAY = PAYMENTS[PAYMENTS.time.dt.date == day(19)].drop(columns="is_fraud")


@pytest.fixture(scope="module")
def night(server, tmp_path_factory):
    """A store whose model has history features, and a folder of all days but the last."""
    folder = tmp_path_factory.mktemp("night")
    days = write_days(PAYMENTS.drop(TODAY.index), folder / "days")
    settings = nightly(days, folder / "store", features=FEATURES, as_of=day(19), group="card_id")
    train(settings)
    return settings


@pytest.fixture(scope="module")
def expected(night, tmp_path_factory):
    """Each payment's score, from features made as training makes them."""
    PAYMENTS.to_parquet(whole := tmp_path_factory.mktemp("whole") / "all.parquet")
    later = Night.of(night.model_copy(update={"as_of": day(30)}))
    model = load_model(live_run(night.out) / "model.json")
    assert "terminal_id_fraud_rate_3d" in model.columns_used
    return model.score_rows(gather(files_of(whole), [], Plan.of(night), later).rows)


@pytest.fixture
def today(tmp_path):
    TODAY.to_csv(tmp_path / "today.csv", index=False)
    return tmp_path / "today.csv"


@pytest.mark.parametrize(
    "rows",
    [
        TODAY.index,
        pd.concat([PAYMENTS.iloc[[8000]], TODAY]).index,
        PAYMENTS.index[7000:9000:3][::-1],
    ],
    ids=["today", "with a straggler", "some that the history has too"],
)
def test_scoring_makes_the_features_that_training_does(night, expected, tmp_path, rows):
    PAYMENTS.loc[rows].drop(columns="is_fraud").to_csv(tmp_path / "new.csv", index=False)
    score(night.out, tmp_path / "new.csv", tmp_path / "out.parquet")
    out = pd.read_parquet(tmp_path / "out.parquet")
    assert out.probability.tolist() == expected.probability[rows].tolist()


def test_a_whole_table_is_prepared_in_the_same_way(night, expected, tmp_path):
    PAYMENTS.loc[TODAY.index].to_parquet(tmp_path / "new.parquet")
    run, settings = (
        live_run(night.out),
        ScoreSettings(model=night.out, data=tmp_path / "new.parquet"),
    )
    model, profile = load_model(run / "model.json"), read_json(Profile, run / "profile.json")
    with scratch_folders() as scratch:
        table = prepared_table(settings, model, profile, {}, scratch)
    assert model.risk(table).tolist() == expected.probability[TODAY.index].tolist()


def test_the_budget_is_spent_over_all_batches(night, expected, tmp_path):
    out, queue = tmp_path / "out.parquet", tmp_path / "queue.csv"
    scored = score(night.out, night.data, out, queue=queue, budget=5, keep=["card_id"])
    rows = PAYMENTS.drop(TODAY.index)
    saving = expected.expected_saving[rows.index].to_numpy()
    chosen = within_budget(saving, 5, rows.time, rows.card_id)
    assert pd.read_parquet(out).decision.tolist() == chosen.tolist()
    assert (scored.alerts, scored.beyond_budget) == (19 * 5, (saving > 0).sum() - 19 * 5)
    cases = pd.read_csv(queue)
    assert sorted(cases.row - 1) == sorted(cases.payment_id) == list(np.flatnonzero(chosen))
    assert cases["rank"].tolist() == [1, 2, 3, 4, 5] * 19
    assert cases.expected_saving.head(5).is_monotonic_decreasing
    assert cases.reason.str.contains("risk|fraud_rate").all()


def test_the_history_records_which_model_scored_which_data(night, today, tmp_path):
    scored = score(night.out, today, tmp_path / "{day}.xlsx", day=day(19))
    entry = read_history(night.out).entries[-1]
    assert (entry.event, entry.run) == ("scored", live_run(night.out).name)
    assert entry.details["data_sha256"] == file_sha256(today)
    assert entry.details["written"] == {str(out := tmp_path / "2026-01-20.xlsx"): file_sha256(out)}
    assert scored.warnings == []
    assert not any(card in json.dumps(entry.details) for card in ('"c1"', '"c2"'))


def test_a_full_store_still_scores_and_says_so(night, today, tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("csdt_lib.store.writing._write_to_disk", no_room)
    assert "no record" in score(night.out, today, tmp_path / "out.csv").warnings[0]
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(TODAY)


def test_drift_is_reported_and_a_broken_contract_writes_nothing(night, today, tmp_path):
    TODAY.assign(risk=TODAY.risk**0.2).to_csv(today, index=False)
    assert "column 'risk'" in score(night.out, today, tmp_path / "a.csv").warnings[0]
    TODAY.assign(amount=TODAY.amount * 100).to_csv(today, index=False)
    with pytest.raises(InputError, match="'amount' has a median"):
        score(night.out, today, tmp_path / "b.csv")
    TODAY.assign(terminal_id=None).to_csv(today, index=False)
    with pytest.raises(InputError, match="'terminal_id_fraud_rate_3d' is filled"):
        score(night.out, today, tmp_path / "b.csv")
    assert not (tmp_path / "b.csv").exists()


def test_a_history_that_stops_short_is_refused(night, today, tmp_path):
    stale = shutil.copytree(night.data, tmp_path / "stale")
    (stale / f"{day(18)}.parquet").unlink()
    with pytest.raises(InputError, match="stops on 2026-01-18"):
        score(night.out, today, tmp_path / "out.csv", history=stale)
