"""The multilayer perceptron: its forward pass, and backpropagation through it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from weatherbp.nn.activations import ACTIVATIONS, Activation
from weatherbp.nn.losses import Loss
from weatherbp.nn.patterns import Patterns

Dropout = Callable[[tuple[int, ...]], np.ndarray]  # Draws a mask of the given shape.


class Perceptron(Struct, frozen=True):
    """Layers of `widths` neurons, inputs first. All weights and biases lie in the flat vector `parameters`.

    To weigh basis functions, the last layer has a neuron for each output, and then as many again for each basis.
    """

    widths: list[int]
    activation: str
    output_activation: str
    slope: float
    parameters: np.ndarray

    @classmethod
    def random(
        cls,
        widths: Sequence[int],
        rng: np.random.Generator,
        *,
        activation: str = "relu",
        output_activation: str = "identity",
        slope: float = 1.0,
        init_range: float | None = None,
    ) -> "Perceptron":
        """A float32 network whose weights and biases are uniform in ±`init_range`.

        Without a range, each layer's is 1/√fan-in, and an identity output layer starts at zero.
        """
        parameters = rng.uniform(-1, 1, parameter_count(widths)) * (init_range or 1)
        network = cls(list(widths), activation, output_activation, slope, parameters.astype(np.float32))
        if init_range is None:
            for weights, biases in network.layers():
                weights *= len(weights) ** -0.5
                biases *= len(weights) ** -0.5
            if output_activation == "identity":
                for array in network.layers()[-1]:
                    array[:] = 0
        return network

    @property
    def straight_through(self) -> bool:
        """Whether an activation's derivative is a stand-in."""
        return any(function.straight_through for function in self.functions())

    def layers(self, flat: np.ndarray | None = None) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's weights (in, out) and biases (out,), as views of `parameters` or of a vector like it."""
        return layers_of(self.parameters if flat is None else flat, pairwise(self.widths))

    def functions(self) -> list[Activation]:
        """Each layer's activation."""
        hidden = [ACTIVATIONS[self.activation]] * (len(self.widths) - 2)
        return [*hidden, ACTIVATIONS[self.output_activation]]

    def predict(self, inputs: np.ndarray, bases: np.ndarray | None = None) -> np.ndarray:
        """Outputs (pattern, output) from inputs (pattern, widths[0]), in the precision of the inputs."""
        layers = self.layers(self.parameters.astype(inputs.dtype, copy=False))
        signal = inputs
        for (weights, biases), function in zip(layers, self.functions(), strict=True):
            total = signal @ weights
            total += biases
            signal = function.value(total, self.slope)
        return _add_bases(signal, bases)

    def backpropagation(
        self, loss: Loss, to_inputs: Callable[[np.ndarray], None] | None = None
    ) -> Callable[[Patterns, Dropout | None], np.ndarray]:
        """A function from patterns to the gradient of Σ weight × loss. Each call overwrites the last one's result.

        `to_inputs` is given the gradient in the inputs (pattern, input), for a layer that lies before this network.
        """
        gradient = np.zeros_like(self.parameters)
        layers = list(zip(self.layers(), self.layers(gradient), self.functions(), strict=True))

        def backpropagate(patterns: Patterns, dropout: Dropout | None) -> np.ndarray:
            signals = [patterns.inputs]
            derivatives = []
            for depth, ((weights, biases), _, function) in enumerate(layers, 1):
                total = signals[-1] @ weights
                total += biases
                signal = function.value(total, self.slope)
                derivative = function.derivative(total, signal, self.slope)
                if dropout and depth < len(layers):
                    mask = dropout(signal.shape)
                    signal *= mask
                    derivative = derivative * mask
                signals.append(signal)
                derivatives.append(derivative)

            outputs = _add_bases(signals.pop(), patterns.bases)
            delta = loss.derivative(outputs, patterns.targets)
            delta *= patterns.weights
            if patterns.bases is not None:
                by_basis = delta[:, None] * patterns.bases
                delta = np.hstack([delta, by_basis.reshape(len(delta), -1)])

            ones = np.ones(len(delta), delta.dtype)  # BLAS sums the rows faster than `sum` does.
            for (weights, _), (weight_gradient, bias_gradient), _ in reversed(layers):
                delta *= derivatives.pop()
                np.matmul(signals.pop().T, delta, out=weight_gradient)
                np.matmul(ones, delta, out=bias_gradient)
                if signals:
                    delta = np.dot(delta, weights.T)  # With one output, `@` takes eight times as long.
                elif to_inputs:
                    to_inputs(delta @ weights.T)
            return gradient

        return backpropagate


def layers_of(flat: np.ndarray, shapes: Iterable[tuple[int, int]]) -> list[tuple[np.ndarray, np.ndarray]]:
    """A vector of parameters as the weights and biases of layers with these numbers of inputs and outputs."""
    layers = []
    for fan_in, fan_out in shapes:
        size = (fan_in + 1) * fan_out
        block = flat[:size].reshape(-1, fan_out)
        layers.append((block[:-1], block[-1]))
        flat = flat[size:]
    return layers


def parameter_count(widths: Sequence[int]) -> int:
    """The number of weights and biases in layers of these widths."""
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(widths))


def _add_bases(signals: np.ndarray, bases: np.ndarray | None) -> np.ndarray:
    """The outputs, given the last layer's signals."""
    if bases is None:
        return signals
    count = bases.shape[2]
    coefficients = signals[:, count:].reshape(bases.shape)
    return signals[:, :count] + np.einsum("pbn,pbn->pn", coefficients, bases)
