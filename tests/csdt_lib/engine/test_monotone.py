import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from csdt_lib.engine.binning import MISSING_BIN
from csdt_lib.engine.criteria import newton
from csdt_lib.engine.growing import Grower
from csdt_lib.engine.monotone import made_monotone
from csdt_lib.engine.routing import LEAF, Routes
from csdt_lib.engine.splitting import SplitRules


def leaves_below(routes, node):
    if routes.column[node] == LEAF:
        return [node]
    return leaves_below(routes, routes.left[node]) + leaves_below(routes, routes.left[node] + 1)


def differences(routes, direction):
    """A line for each difference between two leaves that may not be negative."""
    node_is = np.eye(len(routes.column))
    return np.array(
        [
            direction[routes.column[node]] * (node_is[high] - node_is[low])
            for node in routes.splits
            if direction[routes.column[node]]
            for low in leaves_below(routes, routes.left[node])
            for high in leaves_below(routes, routes.left[node] + 1)
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_values_are_the_nearest_that_a_general_solver_finds(binned, seed):
    generator, layout = np.random.default_rng(seed), binned.layout
    up, down, gaps, _ = binned.bins.T.astype(float)
    stats = np.column_stack([1 + 0 * up, up - down + gaps + generator.normal(0, 20, len(up))])
    routes = Grower(layout, SplitRules(newton, 20.0), 2, 12).grow(binned.bins, stats).routes
    values, weights = generator.normal(size=23), generator.uniform(0.1, 5, 23)
    ordered = differences(routes, layout.direction)
    assert (ordered @ values).min() < 0

    nearest = minimize(
        lambda x: (weights @ (x - values) ** 2, 2 * weights * (x - values)),
        np.zeros(23),
        jac=True,
        constraints={"type": "ineq", "fun": lambda x: ordered @ x, "jac": lambda _: ordered},
        options={"ftol": 1e-12},
    ).x
    ours = made_monotone(routes, values, weights, layout)
    assert (ordered @ ours).min() >= 0
    assert_allclose(ours, nearest, atol=1e-4)


@pytest.mark.parametrize(("last", "expected"), [(MISSING_BIN, [5, 1]), (4, [2, 2])])
def test_is_missing_puts_no_order_on_its_sides(binned, up_to, last, expected):
    columns, lefts = np.array([[0, LEAF, LEAF], [1, 0, 0]], np.int32)
    routes = Routes(columns, lefts, np.tile(up_to(last, missing=True), (3, 1)))
    values = made_monotone(routes, np.array([0.0, 5, 1]), np.array([4.0, 1, 3]), binned.layout)
    assert_allclose(values[1:], expected)
