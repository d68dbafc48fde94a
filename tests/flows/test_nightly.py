"""Several nights on one store, through the whole flow."""

import logging
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from distributed import LocalCluster
from nights import FEATURES, day, nightly, raw_payments, write_days
from postgres import postgres_url  # noqa: F401
from prefect.blocks.system import Secret
from prefect.client.orchestration import get_client
from prefect.settings import get_current_settings

from csdt.flows.scoring import score
from csdt.flows.training import retrain, train
from csdt.tasks import cache, stage
from csdt_lib.errors import InputError
from csdt_lib.evaluation.rounds import Study
from csdt_lib.sources.database import Database
from csdt_lib.store.history import read_history
from csdt_lib.store.live import live_run
from csdt_lib.store.runs import read_record
from csdt_lib.store.verifying import faults_of

pytestmark = pytest.mark.usefixtures("server")
PAYMENTS = raw_payments()


@pytest.fixture
def night(tmp_path):
    def run(number, rows=PAYMENTS, **changes):
        rows.to_parquet(tmp_path / "export.parquet")
        usual = {"as_of": day(number), "window": "12d", "features": FEATURES}
        return train(nightly(tmp_path / "export.parquet", tmp_path / "store", **usual | changes))

    return run


def test_good_nights_go_live_and_each_bad_one_is_named_and_told(night, webhook, tmp_path):
    (block, messages), slug = webhook, "custom-webhook/team"
    block.save("team", overwrite=True)
    store, shuffled = tmp_path / "store", PAYMENTS.is_fraud.sample(frac=1, random_state=0).array
    night(15, notify=slug)
    live = night(18, notify=slug)
    assert read_record(live).promotion.trial.champion.refitted is False
    assert "What changed" in (live / "report.html").read_text()

    with pytest.raises(InputError):
        night(19, PAYMENTS.head(0), notify=slug)
    night(19, PAYMENTS.drop(columns="risk"), notify=slug)
    night(19, PAYMENTS.assign(amount=PAYMENTS.amount * 100), notify=slug)
    night(19, PAYMENTS.assign(is_fraud=shuffled), notify=slug)
    night(15, notify=slug)

    assert (live_run(store), faults_of(store)) == (live, [])
    verdicts = [entry for entry in read_history(store).entries if entry.event != "trained"]
    assert [entry.event for entry in verdicts] == ["promoted"] * 2 + ["failed"] + ["refused"] * 4
    causes = ["no rows", "'risk' is present", "'amount' has a median", "chance", "is newer"]
    for cause, entry, message in zip(causes, verdicts[2:], messages, strict=True):
        assert cause in entry.why
        assert cause in message
    assert f"csdt models promote {store} {verdicts[-1].run} --why" in messages[-1]


def test_a_run_with_a_trial_is_retrained_to_the_same_model_without_the_cache(night):
    night(15)
    run = night(18)
    settings = read_record(run).settings
    before = set(cache.cache_root().iterdir())
    assert retrain(settings) == ((run / "model.json").read_text(), read_record(run).data.sha256)
    assert set(cache.cache_root().iterdir()) == before


def test_nothing_that_was_unknown_that_night_changes_its_model(night, tmp_path):
    def model(payments, reported_later):
        frauds = payments[payments.is_fraud == 1]
        reports = pd.DataFrame({"payment_id": frauds.payment_id, "on": frauds.time.dt.ceil("D")})
        late = pd.DataFrame({"payment_id": reported_later, "on": pd.Timestamp(day(15))})
        pd.concat([reports, late]).to_parquet(labels := tmp_path / "chargebacks.parquet")
        joined = {"labels": labels, "label_id": "payment_id", "label_time": "on"}
        return (night(15, payments.drop(columns="is_fraud"), **joined) / "model.json").read_text()

    is_young = PAYMENTS.time >= pd.Timestamp(day(13))
    changed = PAYMENTS.assign(is_fraud=PAYMENTS.is_fraud.mask(is_young, 1))
    assert model(PAYMENTS, [0]) == model(changed, range(0, 6000, 2))


def test_two_runs_at_once_on_a_new_store_take_turns(settings):
    with ThreadPoolExecutor(2) as threads:
        runs = list(threads.map(train, [settings, settings]))
    first, second = read_history(settings.out).succession()
    champions = {run.name: read_record(run).promotion.champion for run in runs}
    assert (champions, faults_of(settings.out)) == ({first: None, second: first}, [])


@pytest.fixture
def query(tmp_path):
    (tmp_path / "payments.sql").write_text(
        "select * from payments where time >= :start and time < :end order by payment_id"
    )
    return tmp_path / "payments.sql"


def test_a_source_that_fails_twice_is_retried_and_a_failed_contract_is_not(
    night, query, tmp_path, monkeypatch, caplog
):
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        PAYMENTS.to_sql("payments", connection, index=False)
    fetch, outages = Database.fetch, [ConnectionError("down")] * 2

    def unsteady(*arguments):
        if outages:
            raise outages.pop()
        fetch(*arguments)

    monkeypatch.setattr(Database, "fetch", unsteady)
    same = {"as_of": day(15), "window": "12d", "features": FEATURES}
    run = train(nightly(query, tmp_path / "other", database=f"sqlite:///{tmp_path}/db", **same))
    assert (run / "model.json").read_text() == (night(15) / "model.json").read_text()
    assert caplog.text.count("Retry ") == len(stage.RETRY_DELAYS)

    caplog.clear()
    with pytest.raises(InputError, match="fails its contract"):
        night(15, PAYMENTS.assign(risk=None), contract=run / "contract.json")
    assert "Retry " not in caplog.text


def test_postgresql_is_read_and_written_with_a_secret_that_is_kept_nowhere(
    postgres_url,  # noqa: F811
    query,
    tmp_path,
    caplog,
):
    url = sa.make_url(postgres_url)
    PAYMENTS.to_sql("payments", postgres_url, index=False, if_exists="replace")
    Secret(value=url.password).save("warehouse", overwrite=True)
    login = {"database": str(url).replace(":***", ""), "password_secret": "warehouse"}
    caplog.set_level(logging.DEBUG)

    run = train(nightly(query, tmp_path / "store", as_of=day(19), features=FEATURES, **login))
    scored = score({"model": run, "data": query, "day": day(19), "table": "verdicts"} | login)

    today = PAYMENTS[PAYMENTS.time.dt.date == day(19)]
    verdicts = pd.read_sql("select * from verdicts order by payment_id", postgres_url)
    assert verdicts.payment_id.tolist() == today.payment_id.tolist()
    assert verdicts.decision.sum() == scored.alerts > 0
    with get_client(sync_client=True) as client:
        assert url.password not in repr(client.read_flow_runs()) + caplog.text
    kept = [tmp_path, cache.cache_root(), Path(get_current_settings().home)]
    files = [path for folder in kept for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if url.password.encode() in path.read_bytes()]


def test_two_dask_workers_give_the_model_and_figures_of_one_process(tmp_path, monkeypatch):
    days = write_days(PAYMENTS, tmp_path / "days")

    def outcome(name, **where):
        with cache.bypassed():
            run = train(nightly(days, tmp_path / name, features=FEATURES, **where))
        return (run / "model.json").read_text(), read_record(run).evaluation

    alone = outcome("alone")
    monkeypatch.delattr(Study, "run")  # from this process, but not from the workers'
    assert outcome("dask", dask=2) == alone


def test_shards_on_a_dask_scheduler_give_the_scores_of_one_process(night, tmp_path):
    days = write_days(PAYMENTS, tmp_path / "days")
    job = {"model": night(15), "data": days / "*-1[789].parquet", "budget": 9}
    score(job | {"out": tmp_path / "alone.csv"})
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=2, processes=False, **local) as cluster:
        score(job | {"out": tmp_path / "dask.csv", "dask": cluster.scheduler_address})
        assert cluster.scheduler.n_tasks == 3
    assert (tmp_path / "dask.csv").read_text() == (tmp_path / "alone.csv").read_text()
