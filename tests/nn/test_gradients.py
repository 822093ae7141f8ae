import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from weatherbp.models.rain import rain_loss
from weatherbp.nn.activations import ACTIVATIONS
from weatherbp.nn.losses import LOSSES
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Perceptron
from weatherbp.nn.residual import ResidualNetwork

DIFFERENTIABLE = [name for name, function in ACTIVATIONS.items() if not function.straight_through]
X = np.array([-2.0, -0.5, 0.25, 3.0])


def network_of(widths, seed=0, **options):
    network = Perceptron.random(widths, np.random.default_rng(seed), init_range=0.8, slope=1.7, **options)
    return structs.replace(network, parameters=network.parameters.astype(np.float64))


def assert_gradient(network, loss, seed=1, bases=None, outputs=None):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(6, network.widths[0]))
    targets, weights = rng.uniform(
        0.1, 0.9, (2, 6, outputs or (network.widths[-1] if bases is None else bases.shape[2]))
    )
    weights[0, 0] = 0

    def error(parameters):
        outputs = structs.replace(network, parameters=parameters).predict(inputs, bases)
        return (weights * loss.value(outputs, targets)).sum()

    nudges = 1e-6 * np.eye(len(network.parameters))
    central = [(error(network.parameters + nudge) - error(network.parameters - nudge)) / 2e-6 for nudge in nudges]
    assert np.abs(central).max() > 1e-3
    np.testing.assert_allclose(
        network.backpropagation(loss)(Patterns(inputs, targets, weights, bases), None), central, atol=1e-7
    )


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", DIFFERENTIABLE)
def test_hidden_layers_match_central_differences(activation, loss):
    assert_gradient(network_of([3, 4, 3, 2], activation=activation), LOSSES[loss])


@pytest.mark.parametrize("activation", DIFFERENTIABLE)
def test_output_layer_matches_central_differences(activation):
    assert_gradient(network_of([3, 4, 5], activation="tanh", output_activation=activation), LOSSES["squared"])


@given(st.lists(st.integers(1, 4), min_size=2, max_size=5), st.integers(0, 1000))
def test_any_depth_and_widths_match_central_differences(widths, seed):
    assert_gradient(network_of(widths, seed, activation="sigmoid"), LOSSES["squared"], seed)


@pytest.mark.parametrize(
    ("name", "expected"),
    [  # the formulas of docs/methods.md, with a slope of 2
        ("sigmoid", 1 / (1 + np.exp(-2 * X))),
        ("bipolar", 2 / (1 + np.exp(-2 * X)) - 1),
        ("gaussian", np.exp(-(X**2))),
        ("identity", X),
        ("saturating", [-1, -0.5, 0.25, 1]),
        ("arctan", np.arctan(X)),
        ("tanh", np.tanh(X)),
        ("relu", [0, 0, 0.25, 3]),
        ("step", [0, 0, 1, 1]),
        ("sign", [-1, -1, 1, 1]),
    ],
)
def test_activations_follow_their_formulas(name, expected):
    np.testing.assert_allclose(ACTIVATIONS[name].value(X, 2.0), expected)


@pytest.mark.parametrize("name", ["step", "sign"])
def test_straight_through_derivative_is_one_between_minus_one_and_one(name):
    function = ACTIVATIONS[name]
    np.testing.assert_array_equal(function.derivative(X, function.value(X, 1.0), 1.0), [0, 1, 1, 0])


def test_weights_and_thresholds_start_uniform_in_the_range():
    parameters = Perceptron.random([40, 50, 40], np.random.default_rng(0), init_range=0.3).parameters
    np.testing.assert_allclose(
        np.quantile(parameters, [0, 0.25, 0.5, 0.75, 1]), [-0.3, -0.15, 0, 0.15, 0.3], atol=0.015
    )


def test_outputs_that_weigh_bases_match_central_differences():
    bases = np.random.default_rng(2).normal(size=(6, 3, 2))
    assert_gradient(network_of([3, 4, 8], activation="tanh"), LOSSES["squared"], bases=bases)


@pytest.mark.parametrize(("blocks", "gates"), [(0, 3), (2, 3), (2, 0)])
def test_the_residual_network_matches_central_differences(blocks, gates):
    rng = np.random.default_rng(0)
    network = ResidualNetwork(3, 4, blocks, gates, 7, series=2, length=3, bases=2, nodes=2, parameters=np.empty(0))
    size = len(network.initialised(rng).parameters)
    network = structs.replace(network, parameters=rng.normal(0, 0.5, size))
    assert_gradient(network, LOSSES["squared"], bases=rng.normal(size=(6, 2, 6)), outputs=7)


def test_the_loss_of_rain_matches_central_differences():
    base = np.float32([[0.5, -1, -2], [0.2, -1, -2]])
    assert_gradient(network_of([3, 4, 6], activation="tanh"), rain_loss(base))
