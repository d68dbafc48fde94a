"""How often the 95% interval for savings holds what the final model really saves.

Each run trains and evaluates on fresh simulated payments. The truth is that model's savings on a
million more.
"""

import argparse

import numpy as np
from timing import print_table

from csdt_lib.costs.row_costs import savings
from csdt_lib.evaluation.estimate import evaluate
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import TrainSettings
from csdt_lib.simulator import simulate_payments

SETTINGS = {
    "data": "",
    "out": "",
    "target": "is_fraud",
    "costs": {"fn": "amount", "fp": 5, "tp": 5},
    "ignore": ["payment_id", "card_id"],
}


def measure(rows: int, runs: int, model: str) -> list[str]:
    future = simulate_payments(1_000_000, seed=runs)
    is_fraud, covered, widths = future.pop("is_fraud").to_numpy(bool), 0, []
    for seed in range(runs):
        # The simulator fixes its count of frauds; a sample of a larger table lets that vary too.
        table = simulate_payments(10 * rows, seed).head(rows)
        labels, settings = table.pop("is_fraud"), TrainSettings(**SETTINGS, model=model, seed=seed)
        final = fit_recipe(table, labels, settings, 1).model
        low, high = evaluate(table, labels, settings, 1, final).intervals.savings
        truth = savings(final.costs.per_row(future), is_fraud, final.predict(future) == 1)
        covered += low <= truth <= high
        widths.append(high - low)
    return [f"{rows:,}", f"{covered} of {runs}", f"{np.mean(widths):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[10_000])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--model", default="tree")
    options = parser.parse_args()
    found = (measure(rows, options.runs, options.model) for rows in options.rows)
    print_table(["Rows", "Covered", "Mean width"], found)


if __name__ == "__main__":
    main()
