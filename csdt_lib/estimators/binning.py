"""The training rows as the engine takes them: binned columns, and bands for many-levelled text."""

import numpy as np

from csdt_lib.engine.bands import FOLDS, Banding, band_by_risk, bands_by_usual_size
from csdt_lib.engine.edges import sample_rows
from csdt_lib.engine.features import Binned, TextFeature, bin_table
from csdt_lib.engine.threads import Workers
from csdt_lib.estimators.readability import READABLE_BANDS
from csdt_lib.estimators.training import Training

FINE_RISK_BANDS = 16
FINE_SIZE_BANDS = 64
FEW_LEVELS = 32  # up to here, naming levels serves as well as a table
MIN_RISK_GAIN = 5.0  # nats on held-out rows; a useless column almost never reaches it


def bin_training(training: Training, workers: Workers) -> Binned:
    samples = sample_rows(training.rare, training.weights)
    return bin_table(training.table, training.directions, samples, workers)


def with_fine_bands(binned: Binned, training: Training, generator: np.random.Generator) -> Binned:
    """Add every useful table, for a model that nobody has to read."""
    by_risk = _by_risk(binned, training, generator, FINE_RISK_BANDS)
    return _joined(binned, by_risk + _by_size(binned, FINE_SIZE_BANDS))


def with_risk_bands(
    binned: Binned, training: Training, generator: np.random.Generator, max_tables: int
) -> Binned:
    """Add the readable tables that tell most about risk."""
    return _joined(binned, _by_risk(binned, training, generator, READABLE_BANDS)[:max_tables])


def with_readable_bands(
    binned: Binned, training: Training, generator: np.random.Generator
) -> Binned:
    """Add every useful readable table, for a teacher to choose among."""
    by_risk = _by_risk(binned, training, generator, READABLE_BANDS)
    return _joined(binned, by_risk + _by_size(binned, READABLE_BANDS))


def _by_risk(
    binned: Binned, training: Training, generator: np.random.Generator, n_bands: int
) -> list[Banding]:
    if not (wide := _wide(binned)):
        return []
    weights, folds = training.row_weights, training.folds(FOLDS, generator)
    hits = weights * training.actual
    bandings = (band_by_risk(feature, weights, hits, folds, n_bands) for feature in wide)
    return sorted((b for b in bandings if b.merit > MIN_RISK_GAIN), key=lambda b: -b.merit)


def _by_size(binned: Binned, n_bands: int) -> list[Banding]:
    return [each for text in _wide(binned) for each in bands_by_usual_size(text, binned, n_bands)]


def _wide(binned: Binned) -> list[TextFeature]:
    texts = (feature for feature in binned.features if isinstance(feature, TextFeature))
    return [text for text in texts if len(text.levels) > FEW_LEVELS]


def _joined(binned: Binned, bandings: list[Banding]) -> Binned:
    if not bandings:
        return binned
    return Binned(
        [*binned.features, *(banding.feature for banding in bandings)],
        np.column_stack([binned.bins, *(banding.bins for banding in bandings)]),
    )
