"""Recurrent networks, Elman's and the gated recurrent unit, and backpropagation through time.

Sequences are (pattern, step, channel), oldest first. Within a step, arrays are (neuron, pattern), so that each gate is
one contiguous block.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from weatherbp.nn.activations import sigmoid
from weatherbp.nn.losses import Loss
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Dropout, Perceptron
from weatherbp.nn.ridge import blocks

# From the loss's gradient in a cell's new state to its gradients in Wx + b, in Uh, and in h by any other path.
Backward = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray | float]]


def _elman(fed: np.ndarray, recurrent: np.ndarray, before: np.ndarray) -> tuple[np.ndarray, Backward]:
    """h ← tanh(Wx + b + Uh)."""
    state = np.tanh(fed + recurrent)

    def backward(gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        delta = gradient * (1 - state * state)
        return delta, delta, 0.0

    return state, backward


def _gru(fed: np.ndarray, recurrent: np.ndarray, before: np.ndarray) -> tuple[np.ndarray, Backward]:
    """h ← h + z (c − h), with the update gate z, the reset gate r and the candidate c = tanh(Wx + b + r Uh)."""
    neurons = len(before)
    gates = sigmoid(fed[: 2 * neurons] + recurrent[: 2 * neurons])
    update = gates[:neurons]
    reset = gates[neurons:]
    recalled = reset * recurrent[2 * neurons :]
    candidate = np.tanh(fed[2 * neurons :] + recalled)
    change = update * (candidate - before)

    def backward(gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        updated = gradient * update
        kept = gradient - updated
        candidate_delta = updated * (1 - candidate * candidate)
        recalled_delta = candidate_delta * reset
        gate_deltas = [kept * change, (candidate_delta - recalled_delta) * recalled]
        return np.vstack([*gate_deltas, candidate_delta]), np.vstack([*gate_deltas, recalled_delta]), kept

    return before + change, backward


class Cell(NamedTuple):
    """Each neuron has so many weighted `sums`. `forward` takes Wx + b, Uh and the state h, and gives the next state."""

    sums: int
    forward: Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, Backward]]


CELLS = {"elman": Cell(1, _elman), "gru": Cell(3, _gru)}


class Step(NamedTuple):
    """One step of the forward pass. `signals` are its inputs, a 1 for the bias, and the state before it."""

    signals: np.ndarray
    state: np.ndarray
    backward: Backward


class RecurrentLayer(Struct, frozen=True):
    """A layer that reads so many `steps`, from a state of zero. Each row of `weights` is W, b and U of one sum."""

    cell: str
    steps: int
    weights: np.ndarray

    @classmethod
    def random(cls, cell: str, steps: int, channels: int, neurons: int, rng: np.random.Generator) -> "RecurrentLayer":
        """A float32 layer in which W and b, and U, are each uniform in ±1/√fan-in."""
        parts = [rng.uniform(-1, 1, (CELLS[cell].sums * neurons, size)) / size**0.5 for size in (channels + 1, neurons)]
        return cls(cell, steps, np.hstack(parts, dtype=np.float32))

    @property
    def neurons(self) -> int:
        return len(self.weights) // CELLS[self.cell].sums

    @property
    def channels(self) -> int:
        return self.weights.shape[1] - self.neurons - 1

    def unroll(self, sequences: np.ndarray) -> Iterator[Step]:
        """The forward pass, in the precision of the sequences."""
        feed, recur = np.hsplit(self.weights.astype(sequences.dtype, copy=False), [-self.neurons])
        state = np.zeros((self.neurons, len(sequences)), sequences.dtype)
        for inputs in sequences.transpose(1, 2, 0):
            signals = np.ones((self.weights.shape[1], len(sequences)), sequences.dtype)
            signals[: self.channels] = inputs
            signals[-self.neurons :] = state
            state, backward = CELLS[self.cell].forward(feed @ signals[: -self.neurons], recur @ state, state)
            yield Step(signals, state, backward)

    def last_state(self, sequences: np.ndarray) -> np.ndarray:
        """The state (pattern, neuron) after the last step."""
        return deque(self.unroll(sequences), maxlen=1)[0].state.T

    def add_gradient(self, steps: list[Step], state_gradient: np.ndarray, total: np.ndarray) -> None:
        """Carry the gradient in the last state (pattern, neuron) back in time. The weights' is added to `total`."""
        neurons = self.neurons
        gradient = np.ascontiguousarray(state_gradient.T)
        for step in reversed(steps):
            fed, recurrent, direct = step.backward(gradient)
            total[:, :-neurons] += fed @ step.signals[:-neurons].T
            total[:, -neurons:] += recurrent @ step.signals[-neurons:].T
            gradient = self.weights[:, -neurons:].T @ recurrent + direct


class RecurrentNetwork:
    """A recurrent `layer` and a perceptron, the `readout`, that turns its last state into the outputs.

    Both are copies of those given, with their weights in the one vector `parameters`. A gradient that is longer than
    `clip` is shortened to it.
    """

    def __init__(self, layer: RecurrentLayer, readout: Perceptron, clip: float = np.inf) -> None:
        self.parameters = np.concatenate([layer.weights.ravel(), readout.parameters])
        weights, rest = np.split(self.parameters, [layer.weights.size])
        self.layer = structs.replace(layer, weights=weights.reshape(layer.weights.shape))
        self.readout = structs.replace(readout, parameters=rest)
        self.clip = clip
        self.widths = [layer.steps * layer.channels, *readout.widths]
        self.straight_through = readout.straight_through

    def predict(self, inputs: np.ndarray, bases: np.ndarray | None = None) -> np.ndarray:
        """Outputs (pattern, output) from sequences."""
        return self.readout.predict(self.layer.last_state(inputs), bases)

    def backpropagation(self, loss: Loss) -> Callable[[Patterns, Dropout | None], np.ndarray]:
        """A function from patterns to the gradient of Σ weight × loss, clipped."""
        state_gradients: list[np.ndarray] = []
        through_readout = self.readout.backpropagation(loss, to_inputs=state_gradients.append)

        def backpropagate(patterns: Patterns, dropout: Dropout | None) -> np.ndarray:
            gradient = np.zeros_like(self.parameters)
            of_layer, of_readout = np.split(gradient, [self.layer.weights.size])
            for block in blocks(len(patterns)):  # Every step is kept for the way back, so this bounds memory.
                steps = list(self.layer.unroll(patterns.inputs[block]))
                of_readout += through_readout(replace(patterns[block], inputs=steps[-1].state.T), dropout)
                self.layer.add_gradient(steps, state_gradients.pop(), of_layer.reshape(self.layer.weights.shape))
            length = np.linalg.norm(gradient)
            if length > self.clip:
                gradient *= self.clip / length
            return gradient

        return backpropagate
