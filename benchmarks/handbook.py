"""The Fraud Detection Handbook's published test, through our own out-of-time protocol.

The first rows repeat its baselines with scikit-learn, and must match what it published.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from models import OUR_MODELS
from money_tasks import load_task
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from timing import print_table

from csdt_lib.evaluation.ranking import Ranking, card_precision
from csdt_lib.evaluation.splits import splits_of
from csdt_lib.settings import TrainSettings

TIME, CARD, END = "TX_DATETIME", "CUSTOMER_ID", "2018-08-15"
PROTOCOL = {"label_delay": "7d", "train_span": "7d", "test_span": "7d", "folds": 1}
PUBLISHED_COUNTS = [(67_240, 598), (58_264, 385)]  # rows and frauds, in training and in the test
PUBLISHED = {  # AUC, average precision and card precision at 100
    "logistic regression": (0.871, 0.606, 0.291),
    "tree of depth 2": (0.763, 0.496, 0.241),
    "random forest": (0.867, 0.658, 0.287),
    "XGBoost": (0.862, 0.639, 0.273),
}
REPEATED = {
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    "tree of depth 2": DecisionTreeClassifier(max_depth=2, random_state=0),
}
TOLERANCE = 0.005


def rows(models: list[str], costs: bool) -> Iterator[list[str]]:
    task = load_task("handbook")
    known = (task.table[TIME] < END).to_numpy()
    table, actual = task.table[known], task.actual[known]
    settings = TrainSettings(data="", out="", target="", time=TIME, group=CARD, **PROTOCOL)
    ((train, test, _),) = splits_of(table, pd.Series(actual), settings, positive=True)
    counts = [(len(part), int(actual[part].sum())) for part in (train, test)]
    assert counts == PUBLISHED_COUNTS, f"not the published split: {counts}"
    tested = table.iloc[test]

    def measure(model, columns) -> list[float]:
        model.fit(table.iloc[train][columns], actual[train])
        risk = model.predict_proba(tested[columns])[:, 1]
        ranking = Ranking.of(risk, actual[test], np.ones(len(test)))
        cards = card_precision(risk, actual[test], tested[CARD].to_numpy(), tested[TIME], k=100)
        return [ranking.auc, ranking.average_precision, cards]

    columns = table.columns.drop(task.ignore)
    for name, published in PUBLISHED.items():
        yield [f"{name} (published)", *(f"{figure:.3f}" for figure in published), ""]
        if name in REPEATED:
            figures = measure(REPEATED[name], columns)
            yield [f"{name} (our protocol)", *(f"{figure:.3f}" for figure in figures), ""]
            assert np.allclose(figures, published, rtol=0, atol=TOLERANCE), name
    for name in models:
        model = OUR_MODELS[name](costs=task.costs if costs else None, random_state=0)
        figures = measure(model, columns)
        yield [f"csdt {name}", *(f"{figure:.3f}" for figure in figures), f"{model.n_splits_:,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=OUR_MODELS, default=list(OUR_MODELS))
    parser.add_argument("--costs", action=argparse.BooleanOptionalAction, default=True)
    header = ["Model", "AUC", "Average precision", "Card precision at 100", "Splits"]
    print_table(header, rows(**vars(parser.parse_args())))
    print("Rows and frauds, in training and in the test, as published:", PUBLISHED_COUNTS)


if __name__ == "__main__":
    main()
