"""A residual network, for when there are patterns enough to train a deep one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, structs

from weatherbp.nn.activations import sigmoid
from weatherbp.nn.losses import Loss
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Dropout, layers_of

Layer = tuple[np.ndarray, np.ndarray]  # weights (in, out) and biases (out,)
EPSILON = 1e-5  # Added to the variance in layer normalisation, as Ba et al. (2016) do.


class _Trace(NamedTuple):
    """What the backward pass needs of the forward one: each block's normalised input, its deviation, and the
    outputs and slopes of its hidden neurons.
    """

    normalised: list[np.ndarray]
    deviations: list[np.ndarray]
    hidden: list[np.ndarray]
    slopes: list[np.ndarray]


class ResidualNetwork(Struct, frozen=True):
    """A linear layer, `blocks` of h + W₂ f(W₁ LayerNorm(h)), a last LayerNorm, and a linear output layer.

    f has so many `gates`, each of which is SiLU(u) × v of two sums (SwiGLU, Shazeer 2020), and so can scale one signal
    by another. In models of format 2 there are none, and f is `width` ReLUs.

    The first `series` × `length` outputs are curves. They also get a linear path from the inputs, and multiples of
    `bases` basis functions (pattern, basis, series × length). A basis's multiple changes smoothly along its curve: the
    network gives it at so many `nodes`, and it is interpolated between them.
    """

    inputs: int
    width: int
    blocks: int
    gates: int
    outputs: int
    series: int
    length: int
    bases: int
    nodes: int
    parameters: np.ndarray

    straight_through = False

    @property
    def widths(self) -> list[int]:
        return [self.inputs, self.width, self.outputs]

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """The sizes of the first layer, of each block's two, of the output layer and of the linear path."""
        multiples = self.bases * self.series * self.nodes
        block = [(self.width, 2 * self.gates or self.width), (self.gates or self.width, self.width)]
        return [
            (self.inputs, self.width),
            *block * self.blocks,
            (self.width, self.outputs + multiples),
            (self.inputs, self.series * self.length),
        ]

    def layers(self, flat: np.ndarray | None = None) -> list[Layer]:
        """The layers of `shapes`, as views of `parameters` or of a vector like it."""
        return layers_of(self.parameters if flat is None else flat, self.shapes)

    def initialised(self, rng: np.random.Generator) -> "ResidualNetwork":
        """The same network with new float32 weights, of variance 1 / fan-in. Its outputs start at zero."""
        size = sum((fan_in + 1) * fan_out for fan_in, fan_out in self.shapes)
        network = structs.replace(self, parameters=np.zeros(size, np.float32))
        for weights, _ in network.layers()[:-2]:
            weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)
        return network

    def features(self, inputs: np.ndarray) -> np.ndarray:
        """What the output layer receives, as (pattern, width)."""
        return self._forward(inputs, self._layers_like(inputs)).normalised[-1]

    def predict(self, inputs: np.ndarray, bases: np.ndarray | None = None) -> np.ndarray:
        """Outputs (pattern, output), in the precision of the inputs."""
        return self.outputs_from(self.features(inputs), inputs, bases)

    def outputs_from(self, features: np.ndarray, inputs: np.ndarray, bases: np.ndarray | None) -> np.ndarray:
        """The outputs, given the `features` of these inputs."""
        output_layer, linear_path = self._layers_like(inputs, slice(-2, None))
        signals = _affine(features, output_layer)
        outputs = signals[:, : self.outputs]
        curves = outputs[:, : self.series * self.length]
        curves += _affine(inputs, linear_path)
        if bases is not None:
            multiples = signals[:, self.outputs :].reshape(-1, self.nodes) @ self._interpolation(inputs.dtype)
            curves += np.einsum("pbn,pbn->pn", multiples.reshape(bases.shape), bases)
        return outputs

    def backpropagation(self, loss: Loss) -> Callable[[Patterns, Dropout | None], np.ndarray]:
        """A function from patterns to the gradient of Σ weight × loss. Each call overwrites the last one's result."""
        gradient = np.zeros_like(self.parameters)
        layers = self.layers()
        gradients = self.layers(gradient)
        interpolation = self._interpolation(gradient.dtype)

        def through(layer: int, signal: np.ndarray, delta: np.ndarray) -> None:
            np.matmul(signal.T, delta, out=gradients[layer][0])
            np.matmul(np.ones(len(delta), delta.dtype), delta, out=gradients[layer][1])

        def backpropagate(patterns: Patterns, dropout: Dropout | None) -> np.ndarray:
            trace = self._forward(patterns.inputs, layers, dropout, learning=True)
            outputs = self.outputs_from(trace.normalised[-1], patterns.inputs, patterns.bases)
            delta = np.zeros((len(patterns), self.shapes[-2][1]), gradient.dtype)
            np.multiply(loss.derivative(outputs, patterns.targets), patterns.weights, out=delta[:, : self.outputs])
            of_curves = delta[:, : self.series * self.length]
            if patterns.bases is not None:
                by_basis = (of_curves[:, None] * patterns.bases).reshape(-1, self.length)
                delta[:, self.outputs :] = (by_basis @ interpolation.T).reshape(len(delta), -1)
            through(-1, patterns.inputs, of_curves)
            through(-2, trace.normalised[-1], delta)

            stream = _through_norm(delta @ layers[-2][0].T, trace.normalised[-1], trace.deviations[-1])
            for block in reversed(range(self.blocks)):
                through(2 * block + 2, trace.hidden[block], stream)
                inner = stream @ layers[2 * block + 2][0].T
                inner = (inner[:, None] * trace.slopes[block]).reshape(len(inner), -1)
                through(2 * block + 1, trace.normalised[block], inner)
                inner = inner @ layers[2 * block + 1][0].T
                stream += _through_norm(inner, trace.normalised[block], trace.deviations[block])
            through(0, patterns.inputs, stream)
            return gradient

        return backpropagate

    def _layers_like(self, inputs: np.ndarray, which: slice = slice(-2)) -> list[Layer]:
        """Some layers in the precision of `inputs`. By default, all but the output layer and the linear path."""
        dtype = inputs.dtype
        return [(w.astype(dtype, copy=False), b.astype(dtype, copy=False)) for w, b in self.layers()[which]]

    def _forward(
        self, inputs: np.ndarray, layers: list[Layer], dropout: Dropout | None = None, *, learning: bool = False
    ) -> _Trace:
        trace = _Trace([], [], [], [])
        stream = _affine(inputs, layers[0])
        for block in range(self.blocks + 1):
            centred = stream - stream.mean(1, keepdims=True)
            deviation = np.sqrt(np.einsum("pn,pn->p", centred, centred)[:, None] / self.width + EPSILON)
            trace.normalised.append(np.divide(centred, deviation, out=centred))
            trace.deviations.append(deviation)
            if block < self.blocks:
                sums = _affine(centred, layers[2 * block + 1])
                hidden, slopes = _gated(sums, learning) if self.gates else _rectified(sums)
                if dropout:
                    mask = dropout(hidden.shape)
                    hidden *= mask
                    slopes = slopes * mask[:, None]
                trace.slopes.append(slopes)
                trace.hidden.append(hidden)
                stream += _affine(hidden, layers[2 * block + 2])
        return trace

    def _interpolation(self, dtype: np.dtype) -> np.ndarray:
        """The weights (node, place) that interpolate linearly from evenly spaced nodes."""
        places = np.linspace(0, self.nodes - 1, self.length)
        return np.maximum(1 - np.abs(places - np.arange(self.nodes)[:, None]), 0).astype(dtype)


def _affine(signal: np.ndarray, layer: Layer) -> np.ndarray:
    total = signal @ layer[0]
    total += layer[1]
    return total


def _gated(sums: np.ndarray, learning: bool) -> tuple[np.ndarray, Any]:
    """SiLU(u) × v of the two halves of `sums` and, for `learning`, its slopes (pattern, half, neuron)."""
    gate, signal = np.hsplit(sums, 2)
    opening = sigmoid(gate)
    silu = gate * opening
    slopes = np.stack([signal * (opening + silu * (1 - opening)), silu], axis=1) if learning else None
    return silu * signal, slopes


def _rectified(sums: np.ndarray) -> tuple[np.ndarray, Any]:
    return np.maximum(sums, 0), (sums > 0)[:, None]


def _through_norm(delta: np.ndarray, normalised: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    """The gradient before a layer normalisation, from the gradient `delta` after it, which is overwritten."""
    along = np.einsum("pn,pn->p", delta, normalised)[:, None] / delta.shape[1]
    delta -= delta.mean(1, keepdims=True)
    delta -= along * normalised
    delta /= deviation
    return delta
