import numpy as np
import pytest

from csdt_lib.engine.bands import FOLDS, band_by_risk
from csdt_lib.engine.features import TextFeature
from csdt_lib.tables.columns import Recoded


def banded(codes, hits):
    levels = [f"shop {code}" for code in range(codes.max() + 1)]
    folds = np.random.default_rng(0).integers(FOLDS, size=len(codes))
    feature = TextFeature("shop", levels, np.arange(0), Recoded(codes, np.arange(len(levels))))
    return band_by_risk(feature, np.ones(len(codes)), hits.astype(float), folds, 5)


def test_risky_levels_get_higher_bands():
    generator = np.random.default_rng(1)
    codes = generator.integers(100, size=20_000)
    banding = banded(codes, generator.random(len(codes)) < np.where(codes < 10, 0.5, 0.02))
    bands = banding.feature.bands
    assert bands[:10].min() > max(bands[10:].max(), banding.feature.default_band)
    assert banding.merit > 1000


@pytest.mark.parametrize("n_levels", [2000, 20_000])
def test_no_row_is_banded_by_its_own_label(n_levels):
    generator = np.random.default_rng(1)
    hits = generator.random(20_000) < 0.2
    banding = banded(generator.integers(n_levels, size=len(hits)), hits)
    assert abs(np.corrcoef(banding.bins, hits)[0, 1]) < 0.03
    assert banding.merit < 5
