"""Fitting and scoring through the library. Every side starts from the same DataFrame."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from csdt_lib import (
    AdaBoostTreesClassifier,
    BoostedTreesClassifier,
    ClassicTreeClassifier,
    CostSensitiveTreeClassifier,
    ForestClassifier,
    ReadableClassifier,
)
from csdt_lib.engine.threads import Workers
from speed.races import Race, Run
from speed.shapes import PUBLIC, SHAPES, Data

LEAVES = 32
# Our booster's L2, cap on a leaf's step and share of columns. Uncapped, a rare class diverges.
STEADY = {"reg_lambda": 5, "max_delta_step": 3, "colsample_bytree": 0.7, "random_state": 0}
CELLS_FOR_SCIKIT_LEARN = 1_000_000
PAYMENTS = 200


def load_kernels() -> None:
    """Or the first job would pay for it, in time and in memory."""
    table, labels, costs = SHAPES["1,000 rows"]()
    for kind in (ReadableClassifier, ForestClassifier, ClassicTreeClassifier):
        kind(costs).fit(table, labels).model_.score_rows(table)


def one_tree(shape: str, data: Data) -> Iterator[Race]:
    ours = CostSensitiveTreeClassifier(data.costs)
    lightgbm = LGBMClassifier(n_estimators=1, num_leaves=LEAVES, verbose=-1)
    goal = 10 if shape in PUBLIC else 5 if len(data.table) >= 100_000 else 2
    yield Race("Fit one tree", _fit(ours, data), {"LightGBM": _fit(lightgbm, data)}, goal)
    plain = _on_codes(DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0), data)
    _fit(plain, data.at_most(CELLS_FOR_SCIKIT_LEARN))()
    peers = {"LightGBM": lightgbm, "scikit-learn": plain}
    yield _scoring("Decide with one tree", ours, peers, data, "predict")


def bandwidth(_: str, data: Data) -> Iterator[Race]:
    """Nothing can be faster than one pass over the columns, once they outgrow the caches."""
    if len(data.table) < 2_000_000:
        return
    tree = CostSensitiveTreeClassifier(data.costs)
    yield _against_one_pass("Fit one tree", _fit(tree, data), data.table)
    needed = data.table[list(tree.model_.columns_needed)]
    yield _against_one_pass("Decide with one tree", partial(tree.predict, data.table), needed)


def _against_one_pass(job: str, ours: Run, table: pd.DataFrame) -> Race:
    words = [column.to_numpy().view(np.uint64) for _, column in table.items()]

    def one_pass() -> None:
        with Workers(None) as workers:
            workers.map(np.bitwise_or.reduce, words)

    size = f"{sum(each.nbytes for each in words) / 1e6:,.0f} MB"
    return Race(job, ours, {"One pass over its columns": one_pass}, None, lambda: size)


def boosting(shape: str, data: Data) -> Iterator[Race]:
    """With many classes a round has a tree for each, so there are fewer rounds."""
    n_classes = len(np.unique(data.labels))
    size = {"n_estimators": 100 if n_classes == 2 else 100 // n_classes, "learning_rate": 0.1}
    leaf_wise = {"grow_policy": "lossguide", "max_depth": 0, "enable_categorical": True}
    ours = BoostedTreesClassifier(data.costs, max_leaves=LEAVES, **size)
    peers = {
        "LightGBM": LGBMClassifier(num_leaves=LEAVES, verbose=-1, **size, **STEADY),
        "XGBoost": XGBClassifier(max_leaves=LEAVES, **leaf_wise, **size, **STEADY),
    }
    learnt, held_out = _parted(data)

    def loss() -> str:
        own, *others = (
            log_loss(held_out.labels, each.predict_proba(held_out.table))
            for each in (ours, *peers.values())
        )
        return f"log loss {own / min(others) - 1:+.1%}"

    fits = {name: _fit(peer, learnt) for name, peer in peers.items()}
    yield Race("Fit 100 boosted trees", _fit(ours, learnt), fits, note=loss)
    yield _scoring("Score with 100 boosted trees", ours, peers, data)
    if shape in PUBLIC:
        yield Race("Fit the default model", _fit(ReadableClassifier(data.costs), learnt), fits, 1)


def one_payment(_: str, data: Data) -> Iterator[Race]:
    few = data.at_most(CELLS_FOR_SCIKIT_LEARN)
    theirs = LGBMClassifier(verbose=-1).fit(few.table, few.labels)
    frames = [few.table[number : number + 1] for number in range(PAYMENTS)]
    peers = {"LightGBM": partial(_one_by_one, theirs.predict, frames)}
    rows = few.table[:PAYMENTS].to_dict("records")
    for name, kind in {"default": ReadableClassifier, "boosted": BoostedTreesClassifier}.items():
        ours = partial(_one_by_one, _fit(kind(data.costs), few)().model_.score_one, rows)
        yield Race(f"Score {PAYMENTS} single payments, {name}", ours, peers, 10)


def _one_by_one(score: Callable[[Any], object], payments: list) -> None:
    for payment in payments:
        score(payment)


def forest(_: str, data: Data) -> Iterator[Race]:
    ours = ForestClassifier(data.costs, n_estimators=20)
    theirs = RandomForestClassifier(20, max_leaf_nodes=ours.max_leaves, n_jobs=-1, random_state=0)
    yield from _against_scikit_learn("a forest of 20 trees", ours, theirs, data)


def adaboost(_: str, data: Data) -> Iterator[Race]:
    if data.table.isna().any(axis=None):
        return  # scikit-learn's takes no missing values
    ours = AdaBoostTreesClassifier(data.costs, n_estimators=10)
    tree = DecisionTreeClassifier(max_leaf_nodes=ours.max_leaves)
    theirs = AdaBoostClassifier(tree, n_estimators=10, random_state=0)
    yield from _against_scikit_learn("10 AdaBoost trees", ours, theirs, data)


def cart(_: str, data: Data) -> Iterator[Race]:
    ours = ClassicTreeClassifier(criterion="cart", pruning="none", max_depth=10)
    theirs = DecisionTreeClassifier(max_depth=10, random_state=0)
    yield from _against_scikit_learn("CART", ours, theirs, data)


def _against_scikit_learn(name: str, ours: Any, theirs: Any, data: Data) -> Iterator[Race]:
    learnt, held_out = _parted(data)
    few, theirs = learnt.at_most(CELLS_FOR_SCIKIT_LEARN), _on_codes(theirs, data)

    def quality() -> str:
        own, other = (_auc(each, held_out.at_most(10**7)) for each in (ours, theirs))
        return f"{len(few.table):,} rows; AUC {own:.3f} against {other:.3f}"

    yield Race(f"Fit {name}", _fit(ours, few), {"scikit-learn": _fit(theirs, few)}, note=quality)
    yield _scoring(f"Score with {name}", ours, {"scikit-learn": theirs}, data)


def _scoring(
    job: str, ours: Any, peers: dict[str, Any], data: Data, method: str = "predict_proba"
) -> Race:
    table = data.as_new()
    runs = {name: partial(getattr(peer, method), table) for name, peer in peers.items()}
    return Race(job, partial(getattr(ours, method), table), runs)


def _fit(model: Any, data: Data) -> Run:
    return partial(model.fit, data.table, data.labels)


def _parted(data: Data) -> tuple[Data, Data]:
    parts = train_test_split(*data[:2], test_size=0.2, stratify=data.labels, random_state=0)
    return Data(*parts[::2], data.costs), Data(*parts[1::2], data.costs)


def _auc(model: Any, data: Data) -> float:
    chances = model.predict_proba(data.table)
    scores = chances[:, 1] if chances.shape[1] == 2 else chances
    return roc_auc_score(data.labels, scores, multi_class="ovr")


def _on_codes(model: Any, data: Data) -> Any:
    """scikit-learn's trees take numbers only. A category's codes are the cheapest to give them."""
    texts = {k: v.cat.categories for k, v in data.table.select_dtypes("category").items()}

    def codes(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(
            **{k: table[k].cat.set_categories(v).cat.codes for k, v in texts.items()}
        )

    return make_pipeline(FunctionTransformer(codes), model) if texts else model


JOBS = {
    "tree": one_tree,
    "bandwidth": bandwidth,
    "boosting": boosting,
    "payment": one_payment,
    "forest": forest,
    "adaboost": adaboost,
    "cart": cart,
}
