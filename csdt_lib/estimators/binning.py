"""The training rows as the engine takes them: binned columns, and bands for many-levelled text."""

import numpy as np

from csdt_lib.engine.bands import FOLDS, band_by_risk
from csdt_lib.engine.edges import sample_rows
from csdt_lib.engine.features import Binned, TextFeature, bin_table
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.training import Training

RISK_BANDS = 5
MAX_LEVEL_TABLES = 2
FEW_LEVELS = 32  # up to here, naming levels serves as well as a table
MIN_BAND_GAIN = 5.0  # nats on held-out rows; a useless column almost never reaches it


def bin_training(training: Training, workers: Workers) -> Binned:
    samples = sample_rows(training.rare, training.weights)
    return bin_table(training.table, training.directions, samples, workers)


def with_bands(
    binned: Binned,
    training: Training,
    generator: np.random.Generator,
    n_bands: int = RISK_BANDS,
    max_tables: int | None = MAX_LEVEL_TABLES,
) -> Binned:
    """Add a banded copy of the text columns whose levels best predict the positive class."""
    wide = [
        feature
        for feature in binned.features
        if isinstance(feature, TextFeature) and len(feature.levels) > FEW_LEVELS
    ]
    if not wide or max_tables == 0:
        return binned
    weights = training.row_weights
    hits, folds = weights * training.actual, generator.integers(FOLDS, size=len(weights))
    bandings = [band_by_risk(feature, weights, hits, folds, n_bands) for feature in wide]
    useful = sorted((b for b in bandings if b.gain > MIN_BAND_GAIN), key=lambda b: -b.gain)
    return binned.joined([(banding.feature, banding.bins) for banding in useful[:max_tables]])
