"""The Gini index, with each row weighted by what a mistake on it costs."""

from csdt_lib.engine.criteria import gini
from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(impurity=gini)
