import hashlib
import json
import logging
import shutil

import pandas as pd
import pytest

from csdt.flows.training import train
from csdt.tasks.cache import cache_root
from csdt_lib.errors import InputError
from csdt_lib.settings.costs import CostSettings
from csdt_lib.store.history import read_history
from csdt_lib.store.live import live_run
from csdt_lib.store.runs import read_record

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def computed(caplog, monkeypatch):
    """Run the flow, and give the stages that were not served from the cache."""
    monkeypatch.setattr(logging.getLogger("csdt.progress"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "csdt.progress")

    def run(settings, **changes):
        caplog.clear()
        train(settings.model_copy(update=changes))
        steps = [record.args for record in caplog.records if record.name == "csdt.progress"]
        always = {"Judge against the live model"}
        return {title for title, took in steps if took != "cached"} - always

    return run


def test_a_run_is_recorded_and_goes_live(settings, payments):
    run = train(settings)
    files = {path.name: path.read_text() for path in run.iterdir()}
    assert set(files) == {
        "model.json",
        "run.json",
        "contract.json",
        "report.html",
        "origin.json",
        "profile.json",
    }
    assert all("format_version" in json.loads(files[f"{n}.json"]) for n in ("run", "contract"))
    record = read_record(run)
    assert record.data.sha256 == hashlib.sha256(settings.data.read_bytes()).hexdigest()
    assert (record.data.rows, record.data.positives, record.positive) == (3000, 150, 1)
    assert record.evaluation.savings > 0.2
    assert live_run(settings.out) == run
    assert not any(card in text for card in set(payments.card_id) for text in files.values())


def test_one_seed_gives_one_model_from_an_empty_cache(settings):
    first = train(settings)
    shutil.rmtree(cache_root())
    second = train(settings.model_copy(update={"n_jobs": 1}))
    assert (first / "model.json").read_bytes() == (second / "model.json").read_bytes()
    assert list(read_history(settings.out).trained) == [first.name, second.name]


def test_only_the_stages_that_a_change_touches_run_again(settings, computed, tmp_path):
    computed(settings)
    moved = shutil.copy(settings.data, tmp_path / "moved.parquet")
    assert computed(settings, data=moved, out=tmp_path / "other") == {"Write the run"}
    assert computed(settings, folds=4) == {"Test on held-out rows", "Evaluate", "Write the run"}
    learning = {"Reduce the columns", "Train", "Test on held-out rows", "Evaluate", "Write the run"}
    assert computed(settings, max_leaves=3) == learning
    assert computed(settings, rising=("amount",)) == learning | {"Check the contract"}


def test_unlabelled_rows_change_nothing_but_the_count(settings, payments):
    plain = train(settings)
    waiting = payments.head(500).assign(is_fraud=None, amount=None)
    pd.concat([payments, waiting]).sort_index(kind="stable").to_parquet(settings.data)
    run = train(settings.model_copy(update={"out": settings.out.with_name("other")}))
    assert (run / "model.json").read_text() == (plain / "model.json").read_text()
    assert read_record(run).data.unlabelled == 500


def test_new_contents_at_the_same_path_give_a_new_result(settings, payments):
    train(settings)
    payments.head(2000).to_parquet(settings.data)
    assert read_record(train(settings)).evaluation.rows == 2000


@pytest.mark.parametrize(("imbalance", "estimation"), [("over", "kfold"), ("under", "bootstrap")])
def test_resampling_and_the_bootstrap_run_through_the_flow(settings, imbalance, estimation):
    changes = {"imbalance": imbalance, "estimation": estimation, "rounds": 2}
    record = read_record(train(settings.model_copy(update=changes)))
    assert (record.balance.method, record.evaluation.estimation) == (imbalance, estimation)


@pytest.mark.parametrize("model", ["tree", "auto"])
def test_shuffled_labels_save_nothing(settings, payments, model):
    shuffled = payments.is_fraud.sample(frac=1, random_state=0).to_numpy()
    payments.assign(is_fraud=shuffled).to_parquet(settings.data)
    # Costs per row would save money with no signal at all, by flagging the large amounts.
    changes = {"model": model, "imbalance": "hybrid", "costs": CostSettings(fn=19, fp=1)}
    figures = read_record(train(settings.model_dump(exclude_unset=True) | changes)).evaluation
    assert figures.auc == pytest.approx(0.5, abs=0.08)
    assert figures.savings < 0.1


def test_a_failed_contract_leaves_only_a_line_in_the_history(settings, payments):
    run = train(settings)
    before = sorted(settings.out.rglob("*"))
    payments.assign(hour=None).to_parquet(settings.data)
    with pytest.raises(InputError, match="'hour'"):
        train(settings.model_copy(update={"contract": run / "contract.json"}))
    assert (sorted(settings.out.rglob("*")), live_run(settings.out)) == (before, run)
    assert "'hour'" in read_history(settings.out).entries[-1].why


def test_a_contract_makes_tonights_file_read_as_the_first_was(settings, payments, tmp_path):
    payments.assign(branch=["007", "x"] * 1500).to_parquet(settings.data)
    contract = train(settings) / "contract.json"
    payments.assign(branch=["7", "8"] * 1500).rename(columns=str.upper).to_csv(
        tmp_path / "tonight.csv", index=False
    )
    tonight = settings.model_copy(update={"data": tmp_path / "tonight.csv", "contract": contract})
    reduction = read_record(train(tonight)).reduction
    assert "branch" in (*reduction.kept, *reduction.dropped)
