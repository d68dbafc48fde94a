"""Several recipes on the same held-out rows, ranked by what they cost."""

import time
from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from csdt_lib.evaluation.rounds import Study
from csdt_lib.evaluation.significance import corrected_t
from csdt_lib.imbalance.rows import Rows
from csdt_lib.model.model import Model
from csdt_lib.recipe import fit_recipe
from csdt_lib.settings import RecipeSettings
from csdt_lib.tables.mapped import take_rows


class Showing(BaseModel):
    """How one recipe did. Each list has an entry for each round."""

    costs: list[float]
    errors: list[float]
    splits: list[int]
    seconds: list[float]
    constant_costs: list[list[float]]  # of making one decision for every row
    tested: list[int]
    trained: list[int]


class Standing(BaseModel):
    method: str
    savings: float | None
    cost: float  # for each row
    errors: float  # as a share of the rows
    splits: float
    seconds: float  # for one fit
    p_value: float | None  # of a gap to the first this wide, were the two equally good


def try_recipe(study: Study, recipe: RecipeSettings) -> Showing:
    """The study, and not the recipe, says which columns are ignored."""
    recipe, rounds = recipe.model_copy(update={"ignore": study.settings.ignore}), []
    for training, held_out, times in study.plan:
        model, seconds = _fit(study, study.rows.take(training, times), recipe)
        truth = study.truth.take(held_out)
        said = study.examiner.ask(model, take_rows(study.rows.features, held_out))
        rounds.append(
            {
                "costs": truth.total(truth.incurred(said.decisions) + said.fees),
                "errors": truth.total(said.decisions != truth.actual),
                "splits": model.n_splits_,
                "seconds": seconds,
                "constant_costs": [truth.total(column) for column in truth.costs.T],
                "tested": len(held_out),
                "trained": len(training),
            }
        )
    return Showing(**{name: [each[name] for each in rounds] for name in Showing.model_fields})


def _fit(study: Study, rows: Rows, recipe: RecipeSettings) -> tuple[Model, float]:
    start, positive = time.perf_counter(), study.positive_among(rows)
    fitted = fit_recipe(rows.features, rows.labels, recipe, positive, rows.weights)
    return fitted.model, time.perf_counter() - start


def standings(showings: Mapping[str, Showing]) -> list[Standing]:
    """The cheapest first; of two that cost the same, the smaller."""
    ranked = sorted(showings.items(), key=lambda pair: (sum(pair[1].costs), sum(pair[1].splits)))
    return [_standing(method, showing, ranked[0][1]) for method, showing in ranked]


def _standing(method: str, showing: Showing, best: Showing) -> Standing:
    baseline, tested = np.sum(showing.constant_costs, axis=0).min(), sum(showing.tested)
    test = corrected_t(showing.costs, best.costs, tested / sum(showing.trained))
    return Standing(
        method=method,
        savings=1 - sum(showing.costs) / baseline if baseline > 0 else None,
        cost=sum(showing.costs) / tested,
        errors=sum(showing.errors) / tested,
        splits=float(np.mean(showing.splits)),
        seconds=float(np.median(showing.seconds)),  # the first fit may compile kernels
        p_value=test.p_value if test else None,
    )
