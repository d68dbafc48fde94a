"""The training rows as the engine takes them: binned columns, and bands for many-levelled text."""

import numpy as np

from csdt_lib.engine.bands import FOLDS, Banding, UsualSize, band_by_risk, usual_sizes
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


def fine_bands(
    binned: Binned,
    sizes: list[UsualSize],
    training: Training,
    generator: np.random.Generator,
    workers: Workers,
) -> list[Banding]:
    """Every useful table, for a model that nobody has to read."""
    by_risk = risk_bands(binned, training, generator, workers, FINE_RISK_BANDS)
    return by_risk + [each.banded(FINE_SIZE_BANDS) for each in sizes]


def risk_bands(
    binned: Binned,
    training: Training,
    generator: np.random.Generator,
    workers: Workers,
    n_bands: int = READABLE_BANDS,
) -> list[Banding]:
    """The useful tables, those that tell most about risk first."""
    if not (wide := _wide(binned)):
        return []
    weights, folds = training.weights, training.folds(FOLDS, generator)
    hits = training.actual if weights is None else weights * training.actual
    bandings = workers.map(lambda text: band_by_risk(text, weights, hits, folds, n_bands), wide)
    return sorted((b for b in bandings if b.merit > MIN_RISK_GAIN), key=lambda b: -b.merit)


def find_sizes(binned: Binned, workers: Workers) -> list[UsualSize]:
    found = workers.map(lambda text: usual_sizes(text, binned), _wide(binned))
    return [each for sizes in found for each in sizes]


def _wide(binned: Binned) -> list[TextFeature]:
    texts = (feature for feature in binned.features if isinstance(feature, TextFeature))
    return [text for text in texts if len(text.levels) > FEW_LEVELS]


def joined(binned: Binned, bandings: list[Banding]) -> Binned:
    if not bandings:
        return binned
    return Binned(
        [*binned.features, *(banding.feature for banding in bandings)],
        np.column_stack([binned.bins, *(banding.bins for banding in bandings)]),
    )
