"""What users would pick instead."""

from collections.abc import Sequence
from typing import Self

import lightgbm
import numpy as np
import pandas as pd

from csdt_lib import Costs
from csdt_lib.tables.columns import is_text

# Savings under the same protocol, with seed 0. C50 has each class's mean costs and empulse's
# CSTreeClassifier each row's; both decide per leaf. The other two give each row its cheapest
# decision: the tree is tuned over 8 to 32 leaves by 3-fold Brier score, LightGBM as below.
PINNED_PEERS = ("R C50 0.2.0", "empulse 0.13", "scikit-learn tree", "LightGBM 4.7")
PINNED_SAVINGS = {
    "creditcard_ulb": (0.691, 0.710, 0.716, 0.743),
    "handbook": (0.820, 0.768, 0.827, 0.846),
    "dmwr_sales": (0.328, 0.632, 0.599, 0.722),
    "tv_churn": (0.040, 0.041, 0.152, 0.165),
    "bank_marketing": (0.171, 0.470, 0.494, 0.498),
    "vub_credit": (0.307, 0.329, 0.409, 0.464),
    "gmsc_credit": (0.448, 0.479, 0.507, 0.522),
    "german_credit": (0.183, 0.119, 0.129, 0.281),
    "carclaims": (0.307, 0.285, 0.362, 0.418),
}

LIGHTGBM = {
    "objective": "binary",
    "learning_rate": 0.08,
    "lambda_l2": 5,
    "feature_fraction": 0.7,
    "max_delta_step": 2,
    "verbose": -1,
}
MAX_ROUNDS = 1000
PATIENCE = 30


class TunedLightGBM:
    """What an expert builds by hand: leaves and rounds by 3-fold log loss, native categories,
    then each row's cheapest decision. The labels are booleans, and True is positive.
    """

    def __init__(self, costs: Costs, ignore: Sequence[str], random_state: int) -> None:
        self.costs, self.ignore, self.random_state = costs, list(ignore), random_state

    def fit(self, table: pd.DataFrame, actual: np.ndarray) -> Self:
        rows = lightgbm.Dataset(self._features(table), actual, free_raw_data=False)
        trials = [{**LIGHTGBM, "num_leaves": n, "seed": self.random_state} for n in (4, 16)]
        curves = [self._losses(settings, rows) for settings in trials]
        best = np.argmin([min(curve) for curve in curves])
        self.booster_ = lightgbm.train(trials[best], rows, int(np.argmin(curves[best])) + 1)
        trees = self.booster_.dump_model()["tree_info"]
        self.n_splits_ = sum(tree["num_leaves"] - 1 for tree in trees)
        return self

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        risk = self.booster_.predict(self._features(table))
        return self.costs.per_row(table).expected_saving(risk) > 0

    def _losses(self, settings: dict, rows: lightgbm.Dataset) -> list[float]:
        stop = lightgbm.early_stopping(PATIENCE, verbose=False)
        curves = lightgbm.cv(
            settings, rows, MAX_ROUNDS, nfold=3, seed=self.random_state, callbacks=[stop]
        )
        return curves["valid binary_logloss-mean"]

    def _features(self, table: pd.DataFrame) -> pd.DataFrame:
        features = table.drop(columns=self.ignore)
        texts = [name for name in features if is_text(features[name])]
        features = features.astype(dict.fromkeys(texts, "category"))
        return features.set_axis(range(features.shape[1]), axis="columns")  # it refuses some names
