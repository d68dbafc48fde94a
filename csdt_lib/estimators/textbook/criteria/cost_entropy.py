"""Entropy, with each row weighted by what a mistake on it costs."""

from csdt_lib.estimators.textbook.criterion import Criterion

CRITERION = Criterion(splits=("binary", "grouped", "multiway"))
