import numpy as np
import pytest

from weatherbp.nn.optimisers import OPTIMISERS, SGD, AdamW


def test_momentum_repeats_a_share_of_the_last_change():
    weight = np.array([1.0])
    optimiser = SGD(weight, momentum=0.5, decay=0.0)
    optimiser.step(np.array([2.0]), 0.1)
    assert weight == pytest.approx(1 - 0.2)
    optimiser.step(np.array([1.0]), 0.1)
    assert weight == pytest.approx(0.8 - 0.1 - 0.5 * 0.2)


def test_decay_adds_to_the_gradient():
    weight = np.array([2.0])
    SGD(weight, momentum=0.0, decay=0.25).step(np.array([1.0]), 0.1)
    assert weight == pytest.approx(2 - 0.1 * (1 + 0.25 * 2))


def test_adamw_follows_the_recurrence_with_bias_corrected_means():
    rng = np.random.default_rng(0)
    weights = rng.normal(size=5)
    expected, mean, square = weights.copy(), 0, 0
    optimiser = AdamW(weights, momentum=0.9, decay=0.5)
    for step, gradient in enumerate(rng.normal(size=(20, 5)), 1):
        mean, square = 0.9 * mean + 0.1 * gradient, AdamW.BETA_2 * square + (1 - AdamW.BETA_2) * gradient**2
        expected -= 0.01 * (mean / (1 - 0.9**step) / np.sqrt(square / (1 - AdamW.BETA_2**step)) + 0.5 * expected)
        optimiser.step(gradient.copy(), 0.01)
    np.testing.assert_allclose(weights, expected, atol=1e-7)


@pytest.mark.parametrize("name", OPTIMISERS)
def test_finds_the_bottom_of_a_bowl(name):
    weights, bottom = np.zeros(3), np.array([1.0, -2.0, 0.5])
    optimiser = OPTIMISERS[name](weights, 0.9, 0.0)
    for rate in np.linspace(0.05, 0, 500):
        optimiser.step([1, 3, 0.5] * (weights - bottom), rate)
    np.testing.assert_allclose(weights, bottom, atol=1e-3)
