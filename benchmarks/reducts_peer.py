"""Time scikit-rough for `reducts.py`, in an environment of its own. Binning is timed too."""

import sys
from functools import partial
from statistics import median

import numpy as np
from skrough.algorithms import reducts
from skrough.disorder_measures import entropy
from timing import take_turns

SEARCHES = {
    "greedy, exact": partial(reducts.get_approx_reduct_greedy_heuristic, epsilon=0.0),
    "greedy, epsilon 0.05": partial(reducts.get_approx_reduct_greedy_heuristic, epsilon=0.05),
    "DAAR, which tests against noise": reducts.get_approx_reduct_daar_heuristic,
}


def find_reduct(search: partial, table: np.ndarray, labels: np.ndarray) -> None:
    quartiles = [np.digitize(each, np.quantile(each, [0.25, 0.5, 0.75])) for each in table.T]
    search(np.column_stack(quartiles), labels, entropy, seed=0)


if __name__ == "__main__":
    rows = dict(np.load(sys.argv[1]))
    runs = {name: partial(find_reduct, search, **rows) for name, search in SEARCHES.items()}
    for name, times in take_turns(runs, 2).items():  # the first turn compiles
        print(f"scikit-rough, {name}\t{median(times[1:])}")
