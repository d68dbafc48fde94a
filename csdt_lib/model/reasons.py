"""Why a row got its probability, in the model's own words."""

import numpy as np
import pandas as pd

from csdt_lib.engine.routing import leaves_of
from csdt_lib.model.definition import Definition
from csdt_lib.model.predictor import Predictor


def reasons(model: Definition, predictor: Predictor, table: pd.DataFrame) -> pd.Categorical:
    texts = {rule.node: rule.text for rule in model.rules()}
    parts = predictor.map_blocks(table, lambda _, bins: leaves_of(predictor.routes[0], bins), None)
    codes, nodes = pd.factorize(np.concatenate(parts))
    return pd.Categorical([texts[node] for node in nodes]).take(codes)
