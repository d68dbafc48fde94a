from datetime import UTC, datetime

import pytest

from csdt_lib.evaluation.estimate import evaluate
from csdt_lib.recipe import fit_recipe
from csdt_lib.run_record import Check, DataRecord, ModelRecord, RunRecord, costs_in_words, top_rules
from csdt_lib.settings import TrainSettings
from csdt_lib.simulator import simulate_payments


@pytest.fixture(scope="session")
def train():
    """The record and the model of a real run on a table whose target is `is_fraud`."""

    def run(table, costs, model="tree", **chosen):
        chosen = {"model": model, "folds": 2} | chosen
        settings = TrainSettings(
            data="/home/ann/in.csv", out="/home/ann/store", target="is_fraud", costs=costs, **chosen
        )
        features, labels = table.drop(columns="is_fraud"), table["is_fraud"]
        model, balance, reduction = fit_recipe(features, labels, settings, 1)
        record = RunRecord(
            id="run-1",
            created=datetime(2026, 1, 2, tzinfo=UTC),
            settings=settings,
            seed=0,
            versions={"csdt": "0.1.0"},
            data=DataRecord(
                name="in.csv",
                sha256="ab" * 32,
                rows=len(table),
                positives=(labels == 1).sum(),
                unlabelled=0,
            ),
            positive=1,
            negative=0 if model.is_binary else None,
            costs=costs_in_words(model),
            left_out=dict.fromkeys(settings.ignore, "ignored"),
            checks=[Check(column=name, description="is present", passed=True) for name in table],
            balance=balance,
            reduction=reduction,
            evaluation=evaluate(features, labels, settings, 1, model),
            model=ModelRecord.of(model),
            top_rules=top_rules(model),
        )
        return record, model

    return run


@pytest.fixture(scope="session")
def payments():
    return simulate_payments(6000, seed=0, fraud_rate=0.03)


@pytest.fixture(scope="session")
def run(train, payments):
    return train(payments, {"fn": "amount", "fp": 5, "tp": 5}, ignore=["payment_id", "card_id"])


@pytest.fixture(scope="session")
def scorecard_run(train, payments):
    chosen = {"max_splits": 8, "folds": 2, "reduce": False, "ignore": ["payment_id", "card_id"]}
    return train(payments, {"fn": "amount", "fp": 5, "tp": 5}, "scorecard", **chosen)


@pytest.fixture(scope="session")
def many_classes_run(train, payments):
    table = payments[["amount", "hour"]].head(900)
    return train(
        table.assign(is_fraud=payments.hour.shift(fill_value=0) // 20 + table.hour // 6),
        {},
        reduce=False,
    )
