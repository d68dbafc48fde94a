import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from csdt_lib.engine.edges import SAMPLE_ROWS, edges_between, find_anchors, in_order, sample_rows

finite = st.floats(allow_nan=False, allow_infinity=False)


def find_edges(samples, max_bins):
    anchors = find_anchors(list(map(in_order, samples)), max_bins)
    return edges_between([np.arange(3.0), anchors, np.empty(0)])[1]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(finite | st.integers(-5, 5).map(float), min_size=1, max_size=20))
def test_few_distinct_values_each_keep_a_bin(values):
    neighbour = np.nextafter(values[0], 0)
    distinct = np.unique([*values, neighbour])
    edges = find_edges([np.array([*values, np.nan]), np.array([neighbour])], 255)
    assert np.isfinite(edges).all()
    assert edges.searchsorted(distinct).tolist() == list(range(len(distinct)))


@pytest.mark.parametrize("seed", range(20))
def test_edges_rise_and_stay_within_the_limit(seed):
    generator = np.random.default_rng(seed)
    frequent = generator.normal(size=generator.integers(1, 120)).repeat(100)
    groups = [np.append(frequent, generator.normal(size=2000)), generator.normal(size=seed * 30)]
    edges = find_edges(groups, 255)
    assert 50 < len(edges) < 255
    assert (np.diff(edges) > 0).all()


def test_the_rare_class_has_its_own_share_of_the_edges():
    generator = np.random.default_rng(0)
    common, rare = generator.normal(size=10_000), generator.normal(9, 1, size=200)
    edges = find_edges([common, rare], 255)
    assert np.count_nonzero(edges > common.max()) > 100
    assert edges.searchsorted(common.max()) < edges.searchsorted(rare.min())


def test_a_frequent_value_has_a_bin_to_itself():
    values = np.append(np.random.default_rng(0).normal(size=5000), np.zeros(500))
    bins = find_edges([values], 255).searchsorted(values)
    assert (values[bins == bins[-1]] == 0).all()


def test_a_column_without_numbers_has_no_edges():
    assert len(find_edges([np.array([np.nan]), np.array([])], 255)) == 0


def test_a_small_table_is_sampled_as_if_weights_were_repeats():
    weights = np.array([2.0, 1, 3, 1])
    common, rare = sample_rows(np.array([False, True, True, False]), weights)
    assert (common.tolist(), rare.tolist()) == ([0, 0, 3], [1, 2, 2, 2])


def test_a_large_table_is_sampled_evenly_and_keeps_its_rare_rows():
    is_rare = np.arange(200_000) % 1000 == 0
    common, rare = sample_rows(is_rare, None)
    assert rare.tolist() == np.flatnonzero(is_rare).tolist()
    assert len(common) == SAMPLE_ROWS
    assert np.mean(common % 2) == pytest.approx(0.5, abs=0.02)
    assert common.mean() == pytest.approx(100_000, rel=0.01)
