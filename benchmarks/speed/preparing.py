"""What comes before a fit: reading a file, resampling its rows and reducing its columns."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTENC, RandomOverSampler
from imblearn.under_sampling import EditedNearestNeighbours, RandomUnderSampler, TomekLinks
from lightgbm import LGBMClassifier

from csdt_lib import Costs, RoughSetReducer, read_table
from csdt_lib.imbalance.rows import Rows
from csdt_lib.imbalance.sampler import Pool, sampler_named
from speed.races import Race
from speed.shapes import Data

CELLS_AS_CSV = 40_000_000
CELLS_TO_GROW = 10_000_000
CELLS_FOR_EVERY_PAIR = 1_000_000  # imbalanced-learn's cleaning compares every pair of rows
MANY_LEVELS, CELLS_WITH_MANY_LEVELS = 10_000, 50_000  # SMOTENC holds five floats a row and level


def reading(_: str, data: Data) -> Iterator[Race]:
    """pandas is told which columns hold times, as it would leave them as text."""
    with TemporaryDirectory() as folder:
        parquet, csv = Path(folder, "table.parquet"), Path(folder, "table.csv")
        data.table.to_parquet(parquet)
        peers = {"pandas": partial(pd.read_parquet, parquet)}
        yield Race("Read Parquet", partial(read_table, parquet), peers)
        few = data.at_most(CELLS_AS_CSV).table
        duckdb.from_df(few).write_csv(str(csv))
        times = list(few.select_dtypes("datetime"))
        peers = {"pandas": partial(pd.read_csv, csv, parse_dates=times)}
        yield Race("Read CSV", partial(read_table, csv), peers)


def samplers(_: str, data: Data) -> Iterator[Race]:
    """Both sides make the classes equal, and end with the rows to learn from."""
    table = data.table.select_dtypes(exclude="datetime")
    data, has_text = data._replace(table=table), table.select_dtypes("number").shape != table.shape
    many, few = data.at_most(CELLS_TO_GROW), data.at_most(CELLS_FOR_EVERY_PAIR)
    peers = {"under": (RandomUnderSampler(), data), "over": (RandomOverSampler(), many)}
    if not table.isna().any(axis=None):  # the others take no missing values
        if not has_text:
            peers |= {"smote": (SMOTE(), many), "tomek": (TomekLinks(n_jobs=-1), few)}
            peers |= {"enn": (EditedNearestNeighbours(n_jobs=-1), few)}
        else:
            levels = table.select_dtypes(exclude="number").nunique().sum()
            rows = few if levels < MANY_LEVELS else data.at_most(CELLS_WITH_MANY_LEVELS)
            peers["smote"] = SMOTENC("auto"), rows
    for name, (peer, rows) in peers.items():
        theirs = {"imbalanced-learn": partial(peer.fit_resample, rows.table, rows.labels)}
        size = f"{len(rows.table):,} rows".format
        yield Race(f"Resample, {name}", partial(_resampled, name, rows), theirs, note=size)


def reduct(_: str, data: Data) -> Iterator[Race]:
    """No rough-set package finishes at these sizes: `reducts.py` times one on few rows."""
    ours = partial(RoughSetReducer().fit, data.table, data.labels)
    trees = LGBMClassifier(verbose=-1, n_estimators=100 if data.labels.max() == 1 else 5)
    yield Race("Find a reduct", ours, {"LightGBM": partial(trees.fit, data.table, data.labels)}, 1)


def _resampled(name: str, data: Data) -> Rows:
    real = Rows(data.table, pd.Series(data.labels))
    pool = Pool(real, data.table, Costs(), real.classes[-1], ratio=1, seed=0)
    return sampler_named(name).plans(pool)[0].rows(real, ())


JOBS = {"reading": reading, "samplers": samplers, "reduct": reduct}
