import numpy as np
import pytest

from weatherbp.config import load_settings
from weatherbp.nn.kohonen import grid_shape, group_means, k_means, move, neighbourhood, organise, winners


def test_one_pattern_moves_the_winner_and_less_so_its_neighbours():
    """w + η h (x − w) by hand, for a row of three neurons, η = 0.5 and σ = 1."""
    weights = np.array([[0.0], [1.0], [2.0]])
    move(weights, np.array([[-1.0]]), neighbourhood(3, 1.0), 0.5)
    np.testing.assert_allclose(weights[:, 0], [-0.5, 1 - np.exp(-0.5), 2 - 1.5 * np.exp(-2)])


@pytest.mark.parametrize("seed", range(3))
def test_a_map_of_a_square_covers_it_and_keeps_neighbours_together(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((2000, 2))
    weights = organise(points, load_settings(None, {"som.neurons": 25}).som, rng)
    distances = np.linalg.norm(points[:, None] - weights, axis=2)
    np.testing.assert_array_equal(winners(points, weights), distances.argmin(1))
    assert distances.min(1).mean() < 0.1  # The centres of 25 equal squares give 0.077, and a map shuns the edges.
    rows, columns = np.divmod(distances.argsort(1)[:, :2], 5)
    assert ((np.ptp(rows, axis=1) <= 1) & (np.ptp(columns, axis=1) <= 1)).mean() > 0.98


def test_a_grid_has_the_same_shape_when_it_is_found_from_its_own_neurons():
    assert [grid_shape(count) for count in (1, 12, 32, 35)] == [(1, 1), (3, 4), (5, 6), (5, 7)]
    assert all(grid_shape(np.prod(grid_shape(count))) == grid_shape(count) for count in range(1, 401))


def test_k_means_keeps_far_clusters_apart_and_leaves_no_group_empty():
    points = np.repeat([[0.0], [10.0], [20.0]], 5, axis=0)
    groups = k_means(points, 15, np.random.default_rng(0))
    assert set(groups) == {0, 1, 2}
    np.testing.assert_array_equal(group_means(points, groups)[groups], points)


def test_group_means_ignore_what_is_missing():
    means = group_means(np.array([[1, np.nan], [3, 4], [5, np.nan]]), np.array([0, 0, 1]), 3)
    np.testing.assert_array_equal(means, [[2, 4], [5, np.nan], [np.nan, np.nan]])
