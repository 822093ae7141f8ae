import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from weatherbp.config import load_settings
from weatherbp.nn import ridge
from weatherbp.nn.losses import LOSSES
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Perceptron
from weatherbp.nn.recurrent import CELLS, RecurrentLayer, RecurrentNetwork
from weatherbp.nn.trainer import train

SQUARED = LOSSES["squared"]


def in_float64(cell, steps=4, channels=2, neurons=3, hidden=(), seed=0, clip=np.inf):
    """A network and five patterns for it."""
    rng = np.random.default_rng(seed)
    layer = RecurrentLayer.random(cell, steps, channels, neurons, rng)
    readout = Perceptron.random([neurons, *hidden, 2], rng, activation="tanh", init_range=0.8)
    network = RecurrentNetwork(structs.replace(layer, weights=2 * layer.weights.astype(float)), readout, clip)
    return network, Patterns(rng.normal(size=(5, steps, channels)), *rng.uniform(0.1, 0.9, (2, 5, 2)))


@pytest.mark.parametrize("cell", CELLS)
@given(st.integers(1, 5), st.integers(1, 3), st.integers(1, 3), st.sampled_from([(), (3,)]), st.integers(0, 1000))
def test_backpropagation_through_time_matches_central_differences(cell, steps, channels, neurons, hidden, seed):
    network, patterns = in_float64(cell, steps, channels, neurons, hidden, seed)
    start = network.parameters.copy()
    found = network.backpropagation(SQUARED)(patterns, None)

    def error(parameters):
        network.parameters[:] = parameters
        return (patterns.weights * SQUARED.value(network.predict(patterns.inputs), patterns.targets)).sum()

    central = [(error(start + nudge) - error(start - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(start))]
    assert np.abs(central[: network.layer.weights.size]).max() > 1e-5
    np.testing.assert_allclose(found, central, atol=1e-7)


def test_two_steps_of_each_cell_follow_the_formulas():
    """Those of docs/other-networks.md, for one neuron. A row of weights is W, b and U."""
    sequence = np.array([[[1.0], [-2.0]]])
    elman = RecurrentLayer("elman", 2, np.array([[0.5, 0.1, 0.8]]))
    assert elman.last_state(sequence).item() == pytest.approx(np.tanh(-1 + 0.1 + 0.8 * np.tanh(0.6)))

    state = 0
    for x in (1, -2):
        update = 1 / (1 + np.exp(-(0.3 * x + 0.1 + 0.2 * state)))
        reset = 1 / (1 + np.exp(-(-0.4 * x + 0.2 + 0.6 * state)))
        state = (1 - update) * state + update * np.tanh(0.5 * x + 0.1 + reset * 0.8 * state)
    gru = RecurrentLayer("gru", 2, np.array([[0.3, 0.1, 0.2], [-0.4, 0.2, 0.6], [0.5, 0.1, 0.8]]))
    assert gru.last_state(sequence).item() == pytest.approx(state)


def gradient(**options):
    network, patterns = in_float64("gru", **options)
    return network.backpropagation(SQUARED)(patterns, None)


def test_only_a_long_gradient_is_clipped_and_it_keeps_its_direction():
    whole = gradient()
    length = np.linalg.norm(whole)
    np.testing.assert_allclose(gradient(clip=length / 4), whole / 4)
    np.testing.assert_array_equal(gradient(clip=2 * length), whole)


def test_blocks_of_patterns_add_up_to_the_whole_gradient(monkeypatch):
    whole = gradient()
    monkeypatch.setattr(ridge, "BLOCK", 2)
    np.testing.assert_allclose(gradient(), whole)


@pytest.mark.parametrize("cell", CELLS)
def test_each_cell_learns_to_remember_its_first_input(cell):
    rng = np.random.default_rng(0)
    sequences = rng.normal(size=(400, 4, 1)).astype(np.float32)
    patterns = Patterns(sequences, sequences[:, 0], np.ones((400, 1), np.float32))
    network = RecurrentNetwork(RecurrentLayer.random(cell, 4, 1, 8, rng), Perceptron.random([8, 1], rng), clip=1)
    changes = {"rate": 0.04, "weight_decay": 0, "batch": 32, "epochs": 20}
    log = train(
        network, patterns[:300], load_settings(None, {"training": changes}).training, rng, held_out=patterns[300:]
    )
    assert log.held_out_error[-1] < 0.1 * log.held_out_error[0]
