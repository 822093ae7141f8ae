import numpy as np
import pytest

from weatherbp.config import load_settings, packaged
from weatherbp.errors import ConfigError
from weatherbp.nn import trainer
from weatherbp.nn.losses import LOSSES
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Perceptron

SQUARED = LOSSES["squared"]
XOR = Patterns(np.float32([[0, 0], [0, 1], [1, 0], [1, 1]]), np.float32([[0.1], [0.9], [0.9], [0.1]]), np.ones((4, 1)))


def training(**changes):
    plain = {"stop_error": None, "stop_gradient": None, "patience": None, "momentum": 0, "rate": 0.5}
    return load_settings(packaged("configs/textbook.yaml"), {"training": plain | changes}).training


def sigmoids(widths, activation="sigmoid"):
    rng = np.random.default_rng(0)
    return Perceptron.random(widths, rng, activation=activation, output_activation="sigmoid", init_range=1.0)


def train(network, patterns, held_out=None, **changes):
    return trainer.train(network, patterns, training(**changes), np.random.default_rng(0), held_out=held_out)


def test_one_update_worked_by_hand():
    """The example in docs/methods.md: x = 1, T = 0.9, η = 0.5 and D = 2, with one neuron in each layer.

    Both sums are zero, so both neurons give 0.5. Output δ = 2 × 0.25 × 0.4 = 0.2, and hidden δ = 2 × 0.25 × 0.2 × 0.8
    = 0.08. Each weight then gains η δ times its input, and each bias η δ.
    """
    network = Perceptron([1, 1, 1], "sigmoid", "sigmoid", 2.0, np.array([0.3, -0.3, 0.8, -0.4]))
    log = train(network, Patterns(np.ones((1, 1)), np.full((1, 1), 0.9), np.ones((1, 1))), batch=1, epochs=1)
    np.testing.assert_allclose(network.parameters, [0.34, -0.26, 0.85, -0.3])
    assert log.training_error[0] == pytest.approx(0.4**2 / 2)


def test_a_batch_takes_the_mean_of_its_patterns_changes():
    changes = []
    for patterns in (XOR, *(XOR[i : i + 1] for i in range(4))):
        network = sigmoids([2, 3, 1])
        train(network, patterns, batch=4, epochs=1)
        changes.append(network.parameters - sigmoids([2, 3, 1]).parameters)
    np.testing.assert_allclose(changes[0], np.mean(changes[1:], 0), atol=1e-7)


def test_pattern_by_pattern_updates_after_each():
    twice, in_turn = sigmoids([2, 3, 1]), sigmoids([2, 3, 1])
    train(twice, XOR[np.array([1, 1])], batch=1, epochs=1)
    train(in_turn, XOR[1:2], batch=1, epochs=2)
    np.testing.assert_array_equal(twice.parameters, in_turn.parameters)


def test_stops_at_the_epoch_limit():
    log = train(sigmoids([2, 3, 1]), XOR, epochs=7)
    assert (log.stopped_by, len(log.training_error)) == ("epoch limit", 8)


def test_learns_xor_and_stops_as_the_error_passes_the_threshold():
    network = sigmoids([2, 4, 1])
    log = train(network, XOR, batch=1, momentum=0.9, epochs=5000, stop_error=0.001)
    assert log.stopped_by == "error threshold"
    assert log.training_error[-1] < 0.001 <= min(log.training_error[:-1])
    np.testing.assert_allclose(network.predict(XOR.inputs), XOR.targets, atol=0.1)


def test_stops_where_the_gradient_vanishes():
    network = sigmoids([2, 1])  # with no hidden layer, the best answer to XOR is 0.5 everywhere
    log = train(network, XOR, momentum=0.9, epochs=5000, stop_gradient=1e-5)
    assert log.stopped_by == "gradient norm"
    assert np.linalg.norm(network.backpropagation(SQUARED)(XOR, None) / 4) < 1e-5
    np.testing.assert_allclose(network.predict(XOR.inputs), 0.5, atol=0.01)


def test_stops_when_held_out_error_stops_falling_and_goes_back_to_its_least():
    network, patterns = sigmoids([2, 3, 1]), Patterns(XOR.inputs, np.full((4, 1), 0.99), XOR.weights)
    held_out = Patterns(XOR.inputs, np.full((4, 1), 0.85), XOR.weights)  # which the outputs pass on their way
    log = train(network, patterns, held_out, epochs=1000, patience=4)
    assert log.stopped_by == "held-out error"
    assert 0 < np.argmin(log.held_out_error) == len(log.held_out_error) - 5
    assert held_out.error(network.predict(held_out.inputs), SQUARED) == min(log.held_out_error)


def test_keeps_the_last_epoch_when_another_rule_ends_training():
    network = sigmoids([2, 4, 1])
    log = train(network, XOR, XOR, epochs=9, patience=3, stop_error=1.0)
    assert log.stopped_by == "error threshold"
    assert XOR.error(network.predict(XOR.inputs), SQUARED) == log.training_error[-1] < log.training_error[0]


def test_a_missing_target_has_no_effect():
    results = []
    for value in (0.0, 50.0):
        network, targets = sigmoids([2, 3, 1]), np.float32([[value], [0.9], [0.9], [0.1]])
        train(network, Patterns(XOR.inputs, targets, np.float32([[0], [1], [1], [1]])), epochs=5)
        results.append(network.parameters)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("output", ["identity", "sigmoid"])
def test_divergence_is_an_error_that_names_the_rate(output):
    network = Perceptron.random([2, 3, 1], np.random.default_rng(0), output_activation=output, init_range=0.1)
    with pytest.raises(ConfigError, match=r"diverged.*training\.rate \(500\)"):
        train(network, XOR, rate=500, batch=1, epochs=20)


def test_a_saturated_network_is_remarked_on():
    network = sigmoids([2, 3, 1])
    network.parameters[-1] = 30
    assert "saturated" in train(network, XOR, epochs=3).remarks()[0]


@pytest.mark.parametrize(("activation", "said"), [("step", True), ("sign", True), ("sigmoid", False)])
def test_says_when_the_derivative_is_straight_through(activation, said):
    network = sigmoids([2, 8, 1], activation)
    log = train(network, XOR, epochs=100)
    assert ("straight-through" in " ".join(log.remarks())) == said
    assert not np.allclose(network.layers()[0][0], sigmoids([2, 8, 1]).layers()[0][0])


def test_it_trains_any_network_that_has_a_gradient():
    class Scale:
        """y = wx, which is no perceptron."""

        parameters = np.zeros(1)
        widths = (1,)
        straight_through = False

        def predict(self, inputs, bases=None):
            return inputs * self.parameters

        def backpropagation(self, loss):
            def gradient(batch, dropout):
                return (loss.derivative(self.predict(batch.inputs), batch.targets) * batch.weights * batch.inputs).sum(
                    0
                )

            return gradient

    inputs = np.linspace(-1, 1, 20)[:, None]
    network = Scale()
    train(network, Patterns(inputs, 3 * inputs, np.ones_like(inputs)), epochs=50)
    assert network.parameters == pytest.approx(3, abs=1e-3)
