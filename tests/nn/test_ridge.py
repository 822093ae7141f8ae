import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.nn.ridge import NormalEquations, ridge


def normal_equations(design, target, penalty):
    return np.linalg.solve(design.T @ design + penalty * np.eye(design.shape[1]), design.T @ target)


@given(st.integers(2, 60), st.integers(1, 8), st.integers(0, 1000))
def test_each_target_solves_the_normal_equations_with_its_own_penalty(patterns, columns, seed):
    rng = np.random.default_rng(seed)
    design, targets, penalties = rng.normal(size=(patterns, columns)), rng.normal(size=(patterns, 3, 2)), [0.1, 2, 50]
    weights = ridge(design, targets, np.array(penalties))
    for n, penalty in enumerate(penalties):
        np.testing.assert_allclose(weights[:, n], normal_equations(design, targets[:, n], penalty), atol=1e-5)


def test_patterns_without_a_series_are_left_out_of_that_series_alone():
    rng = np.random.default_rng(0)
    design, targets = rng.normal(size=(5000, 4)), rng.normal(size=(5000, 1, 2))
    targets[:3000, :, 1] = np.nan
    weights = ridge(design, targets, np.ones(1))[:, 0]
    np.testing.assert_allclose(weights[:, 0], normal_equations(design, targets[:, 0, 0], 1), atol=1e-6)
    np.testing.assert_allclose(weights[:, 1], normal_equations(design[3000:], targets[3000:, 0, 1], 1), atol=1e-6)


def test_a_missing_target_does_not_drag_the_fit_towards_zero():
    pressure = np.full((100, 3, 1), 1000.0)
    pressure[-10:, 2] = np.nan  # as at the end of a record
    np.testing.assert_allclose(ridge(np.ones((100, 1)), pressure, np.full(3, 1e-9)), 1000)


def test_weighted_equations_less_a_part_are_those_of_the_rest():
    rng = np.random.default_rng(0)
    design, targets, weights = rng.normal(size=(3, 40, 4)), rng.normal(size=(3, 40, 1)), rng.uniform(size=(3, 40))
    part = NormalEquations.of(design[:, :10], targets[:, :10], weights[:, :10])
    found = (NormalEquations.of(design, targets, weights) - part).solve(np.full(4, 2.0))
    root = np.sqrt(weights[1, 10:, None])
    np.testing.assert_allclose(found[1], normal_equations(design[1, 10:] * root, targets[1, 10:] * root, 2), atol=1e-6)
