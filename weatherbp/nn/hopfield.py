"""Hopfield's associative memories, whose state falls in energy towards a stored pattern.

Patterns are (pattern, neuron), and states (state, neuron).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weatherbp.nn.kohonen import closeness

CAPACITY = 0.14  # Patterns for each neuron. With more, Hebbian weights recall none of them.


def signs(values: np.ndarray) -> np.ndarray:
    """−1 below zero and otherwise 1, in float32."""
    return np.where(values < 0, np.float32(-1), np.float32(1))


@dataclass(frozen=True)
class DiscreteMemory:
    """Neurons of ±1 with Hebbian weights.

    The weights are left as whole numbers, not divided by the neurons, so no rounding can change what is recalled.
    """

    patterns: np.ndarray

    def weights(self, first: int = 0) -> np.ndarray:
        """wᵢⱼ = Σ xᵢxⱼ over the patterns, and wᵢᵢ = 0, for the neurons i from `first` on."""
        weights = self.patterns[:, first:].T @ self.patterns
        np.fill_diagonal(weights[:, first:], 0)
        return weights

    def energy(self, states: np.ndarray) -> np.ndarray:
        """E = −½ Σ wᵢⱼsᵢsⱼ."""
        return -((states @ self.weights()) * states).sum(1) / 2

    def sweeps(self, states: np.ndarray, clamped: int = 0) -> Iterator[np.ndarray]:
        """The states after each round in which the neurons, one at a time, take the sign of their input.

        The first so many neurons are `clamped`. Another may start at 0, for unknown. A neuron with no input stays as it
        is, so every change lowers the energy, and the rounds must end.
        """
        weights = self.weights(clamped)
        states = states.copy()
        constant_input = weights[:, :clamped] @ states[:, :clamped].T
        moving = np.arange(len(states))
        while len(moving):
            free = np.ascontiguousarray(states[moving, clamped:].T)
            for neuron, own_weights, constant in zip(
                free, weights[:, clamped:], constant_input[:, moving], strict=True
            ):
                total = own_weights @ free + constant
                np.sign(total, out=neuron, where=total != 0)
            changed = (states[moving, clamped:] != free.T).any(1)
            states[moving, clamped:] = free.T
            moving = moving[changed]
            yield states

    def complete(self, cues: np.ndarray) -> np.ndarray:
        """The states in which the network settles when its first neurons are held at the `cues`.

        The others start at the sign of their input from those.
        """
        clamped = cues.shape[1]
        start = signs(cues @ self.weights(clamped)[:, :clamped].T)
        *_, settled = self.sweeps(np.hstack([cues, start]), clamped)
        return settled

    def nearest(self, states: np.ndarray) -> np.ndarray:
        """The pattern that agrees with each state in the most neurons."""
        return (states @ self.patterns.T).argmax(1)


@dataclass(frozen=True)
class ContinuousMemory:
    """Real neurons with a softmax update. The greater `beta` is, the fewer patterns share in a recall.

    For patterns of equal length this is the network of Ramsauer et al. (2020). It compares by distance where they
    take the dot product, since otherwise the longest patterns would attract every state.
    """

    patterns: np.ndarray
    beta: float

    def energy(self, states: np.ndarray) -> np.ndarray:
        """E = −log Σ exp(−½ β |s − x|²) / β, over the patterns x."""
        log_sum = np.logaddexp.reduce(self.beta * closeness(states, self.patterns), axis=1)
        return np.square(states).sum(1) / 2 - log_sum / self.beta

    def update(self, states: np.ndarray) -> np.ndarray:
        """s ← Σ x softmax(−½ β |s − x|²). States that give only the first neurons are compared on those alone."""
        shares = closeness(states, self.patterns[:, : states.shape[1]])
        shares -= shares.max(1, keepdims=True)
        shares *= self.beta
        # Smaller shares would be subnormal numbers in float32, which are slow.
        np.exp(shares.clip(-50, None, out=shares), out=shares)
        return shares @ self.patterns.astype(states.dtype, copy=False) / shares.sum(1, keepdims=True)
