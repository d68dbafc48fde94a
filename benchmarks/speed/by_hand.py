"""What a team would write without csdt: Prefect flows around LightGBM with its defaults.

Training checks the table, cross-validates and fits. It has no costs, leak search, reduct, report
or promotion, and scoring gives no reasons, so these are the least that the jobs can be.
"""

import pickle
import sys
from pathlib import Path

import pandas as pd

TARGET = "label"


def check(table: pd.DataFrame) -> None:
    import great_expectations as gx

    context = gx.get_context(mode="ephemeral")
    asset = context.data_sources.add_pandas("rows").add_dataframe_asset("rows")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": table})
    ranges = [
        gx.expectations.ExpectColumnValuesToBeBetween(column=name, min_value=-1e9, max_value=1e9)
        for name in table.select_dtypes("number")
    ]
    if not batch.validate(gx.ExpectationSuite("rows", expectations=ranges)).success:
        raise ValueError("a value is out of range")


def learn(table: pd.DataFrame, out: Path) -> None:
    from lightgbm import LGBMClassifier
    from sklearn.model_selection import cross_val_predict

    labels, model = table.pop(TARGET), LGBMClassifier(verbose=-1)
    cross_val_predict(model, table, labels, cv=5, method="predict_proba")
    out.write_bytes(pickle.dumps(model.fit(table, labels)))


def train(data: Path, out: Path) -> None:
    from prefect import flow, task

    @flow
    def nightly() -> None:
        task(lambda: check(pd.read_parquet(data)), name="check")()
        task(lambda: learn(pd.read_parquet(data), out), name="learn")()

    nightly()


def score(model: Path, data: Path, out: Path) -> None:
    table = pd.read_parquet(data).drop(columns=TARGET)
    chances = pickle.loads(model.read_bytes()).predict_proba(table)
    pd.DataFrame({"probability": chances[:, -1], "decision": chances.argmax(axis=1)}).to_parquet(
        out
    )


if __name__ == "__main__":
    {"train": train, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))
