"""From labelled rows to a model: balance the classes, reduce the columns, train."""

from csdt_lib.imbalance.summary import Balance
from csdt_lib.rough_sets.summary import Reduction

__all__ = ["Balance", "Reduction"]
