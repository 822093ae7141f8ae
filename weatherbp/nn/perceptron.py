"""The layers: the forward pass, and backpropagation through it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from weatherbp.nn.activations import ACTIVATIONS, Activation
from weatherbp.nn.losses import Loss

Layers = list[tuple[np.ndarray, np.ndarray]]


class Network(Struct, frozen=True):
    """Layers of `widths` neurons, inputs first. All weights and biases lie in the flat `parameters`."""

    widths: list[int]
    activation: str
    output_activation: str
    slope: float
    parameters: np.ndarray

    def layers(self, flat: np.ndarray | None = None) -> Layers:
        """Each layer's weights (in, out) and biases (out,), as views of `parameters` or a vector like it."""
        rest = self.parameters if flat is None else flat
        layers = []
        for fan_in, fan_out in pairwise(self.widths):
            block, rest = rest[: (fan_in + 1) * fan_out].reshape(-1, fan_out), rest[(fan_in + 1) * fan_out :]
            layers.append((block[:-1], block[-1]))
        return layers

    def functions(self) -> list[Activation]:
        return [ACTIVATIONS[self.activation]] * (len(self.widths) - 2) + [ACTIVATIONS[self.output_activation]]

    def predict(self, inputs: np.ndarray, bases: np.ndarray | None = None) -> np.ndarray:
        """Outputs (patterns, n) from inputs (patterns, widths[0]), in the precision of the inputs. See `combine`."""
        layers = self.layers(self.parameters.astype(inputs.dtype, copy=False))
        for (weights, biases), function in zip(layers, self.functions(), strict=True):
            inputs = inputs @ weights
            inputs += biases
            inputs = function.value(inputs, self.slope)
        return combine(inputs, bases)


def combine(signals: np.ndarray, bases: np.ndarray | None) -> np.ndarray:
    """The outputs, given the last layer's signals. Without `bases` (patterns, basis, n), they are the same.

    With them, the layer has n neurons and then n more for each basis, which say how much of it to add.
    """
    if bases is None:
        return signals
    count = bases.shape[2]
    return signals[:, :count] + np.einsum("pbn,pbn->pn", signals[:, count:].reshape(bases.shape), bases)


def initialise(
    widths: Sequence[int],
    rng: np.random.Generator,
    *,
    activation: str = "relu",
    output_activation: str = "identity",
    slope: float = 1.0,
    init_range: float | None = None,
) -> Network:
    """A float32 network with everything uniform in ±`init_range`.

    Without a range, each layer's is 1/√fan-in, and an identity output layer starts at zero.
    """
    size = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(widths))
    parameters = (rng.uniform(-1, 1, size) * (init_range or 1)).astype(np.float32)
    network = Network(list(widths), activation, output_activation, slope, parameters)
    if init_range is None:
        for weights, biases in network.layers():
            weights *= len(weights) ** -0.5
            biases *= len(weights) ** -0.5
        if output_activation == "identity":
            weights[:] = biases[:] = 0
    return network


class Backpropagation:
    """The gradient of a weighted loss with respect to a network's parameters, in one reused vector."""

    def __init__(self, network: Network, loss: Loss) -> None:
        self.loss, self.slope = loss, network.slope
        self.gradient = np.zeros_like(network.parameters)
        self.layers = list(zip(network.layers(), network.layers(self.gradient), network.functions(), strict=True))

    def __call__(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        dropout: Callable[[tuple[int, ...]], np.ndarray] | None = None,
        bases: np.ndarray | None = None,
    ) -> np.ndarray:
        """The gradient of Σ weights × loss over patterns and outputs. `dropout` gives a hidden layer's mask."""
        signals, slopes = [inputs], []
        for depth, ((matrix, biases), _, function) in enumerate(self.layers, 1):
            total = signals[-1] @ matrix
            total += biases
            signal = function.value(total, self.slope)
            slope = function.derivative(total, signal, self.slope)
            if dropout and depth < len(self.layers):
                mask = dropout(signal.shape)
                signal *= mask
                slope = slope * mask
            signals.append(signal)
            slopes.append(slope)
        delta = self.loss.derivative(combine(signals.pop(), bases), targets)
        delta *= weights
        if bases is not None:
            delta = np.hstack([delta, (delta[:, None] * bases).reshape(len(delta), -1)])
        ones = np.ones(len(delta), delta.dtype)
        for (matrix, _), (matrix_gradient, bias_gradient), _ in reversed(self.layers):
            delta *= slopes.pop()
            np.matmul(signals.pop().T, delta, out=matrix_gradient)
            np.matmul(ones, delta, out=bias_gradient)
            if signals:
                delta = delta @ matrix.T
        return self.gradient
