import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.nn.hopfield import ContinuousMemory, DiscreteMemory, signs

SEEDS = st.integers(0, 1000)


def bits(rng, *shape):
    return signs(rng.normal(size=shape))


def settled(memory, states):
    return list(memory.sweeps(states))[-1]


def test_hebbian_weights_and_the_energy_by_hand():
    memory = DiscreteMemory(np.float32([[1, 1, -1], [1, -1, 1]]))
    np.testing.assert_array_equal(memory.weights(), [[0, 0, 0], [0, 0, -2], [0, -2, 0]])
    np.testing.assert_array_equal(memory.energy(np.float32([[1, 1, -1], [1, 1, 1]])), [-2, 2])


@given(SEEDS, st.integers(1, 30), st.integers(0, 20))
def test_the_discrete_energy_never_rises_and_ends_in_a_minimum(seed, count, clamped):
    rng = np.random.default_rng(seed)
    memory = DiscreteMemory(bits(rng, count, 40))
    start = bits(rng, 8, 40)
    path = [start, *(states.copy() for states in memory.sweeps(start, clamped))]
    energies = np.array([memory.energy(states) for states in path])
    assert (np.diff(energies, axis=0) <= 0).all()
    assert energies[-1].sum() < energies[0].sum()
    np.testing.assert_array_equal(path[-1][:, :clamped], start[:, :clamped])
    for one_flipped in (1 - 2 * np.eye(40))[clamped:]:
        assert (memory.energy(path[-1] * one_flipped) >= energies[-1]).all()


@given(SEEDS)
def test_a_discrete_pattern_returns_from_a_noisy_copy_and_from_a_part(seed):
    rng = np.random.default_rng(seed)
    memory = DiscreteMemory(bits(rng, 6, 200))
    noisy = np.where(rng.random((6, 200)) < 0.15, -memory.patterns, memory.patterns)
    np.testing.assert_array_equal(settled(memory, noisy), memory.patterns)
    np.testing.assert_array_equal(memory.complete(memory.patterns[:, :100]), memory.patterns)
    np.testing.assert_array_equal(memory.nearest(noisy), range(6))


def test_beyond_its_capacity_the_discrete_network_forgets_what_the_continuous_one_holds():
    rng = np.random.default_rng(0)
    patterns = bits(rng, 60, 200)
    assert (settled(DiscreteMemory(patterns[:20]), patterns[:20]) == patterns[:20]).mean() > 0.99
    assert (settled(DiscreteMemory(patterns), patterns) == patterns).mean() < 0.85
    np.testing.assert_allclose(ContinuousMemory(patterns, 1).update(patterns), patterns)


@given(SEEDS, st.sampled_from([0.1, 1, 10]))
def test_the_continuous_energy_never_rises(seed, beta):
    rng = np.random.default_rng(seed)
    memory = ContinuousMemory(rng.normal(size=(30, 5)), beta)
    path = [rng.normal(0, 2, (8, 5))]
    for _ in range(10):
        path.append(memory.update(path[-1]))
    changes = np.diff([memory.energy(states) for states in path], axis=0)
    assert (changes[0] < 0).all()
    assert (changes < 1e-12).all()


@given(SEEDS)
def test_a_continuous_pattern_returns_from_a_noisy_copy_and_from_a_part(seed):
    rng = np.random.default_rng(seed)
    memory = ContinuousMemory(rng.normal(size=(200, 40)), 2)
    noisy = memory.patterns + rng.normal(0, 0.3, (200, 40))
    np.testing.assert_allclose(memory.update(noisy), memory.patterns, atol=1e-3)
    np.testing.assert_allclose(memory.update(noisy[:, :30]), memory.patterns, atol=0.05)


def test_for_patterns_of_one_length_the_update_is_a_softmax_of_dot_products():
    rng = np.random.default_rng(0)
    patterns = bits(rng, 5, 8).astype(float)
    state = rng.normal(size=8)
    shares = np.exp(0.7 * patterns @ state)
    assert ContinuousMemory(patterns, 0.7).update(state[None])[0] == pytest.approx(shares @ patterns / shares.sum())
