"""Ordered categories, such as low, medium and high, whose levels a test keeps in their order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from csdt_lib.engine.binning import BIN_LIMIT, FIRST_LEVEL_BIN
from csdt_lib.engine.features import Binned, Feature, TextFeature
from csdt_lib.tables.columns import Flags, level_names


def in_stated_order(binned: Binned, table: pd.DataFrame) -> tuple[Binned, Flags]:
    """The bins of each ordered column are numbered again, in place. The flags say which."""
    features = list(binned.features)
    is_ordered = np.array([_is_ordered(each, table) for each in features])
    for index, feature in enumerate(features):
        if is_ordered[index] and isinstance(feature, TextFeature):
            column = table[feature.column]
            # In order, a row of each category that occurs.
            _, examples = np.unique(column.cat.codes, return_index=True)
            levels = pd.unique(level_names(column)[0][examples])
            features[index] = replace(feature, named=(named := levels[levels >= 0]))
            bin_of_bin = np.arange(BIN_LIMIT, dtype=np.uint8)
            bin_of_bin[named + FIRST_LEVEL_BIN] = np.arange(len(named)) + FIRST_LEVEL_BIN
            binned.bins[:, index] = bin_of_bin[binned.bins[:, index]]
    return Binned(features, binned.bins), is_ordered


def _is_ordered(feature: Feature, table: pd.DataFrame) -> bool:
    """Each level needs a bin of its own."""
    is_named = isinstance(feature, TextFeature) and len(feature.named) == len(feature.levels)
    return is_named and bool(getattr(table[feature.column].dtype, "ordered", False))
