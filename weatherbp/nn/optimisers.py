"""Optimisers. Each sees only a flat vector of parameters and its gradient, and updates it in place.

All that an optimiser remembers is in its arrays, so that training can be saved and resumed.
"""

import numpy as np


class SGD:
    """Gradient descent: Δw = −rate (gradient + decay w) + momentum Δw."""

    def __init__(self, parameters: np.ndarray, momentum: float, decay: float) -> None:
        self.parameters = parameters
        self.momentum = momentum
        self.decay = decay
        self.change = np.zeros_like(parameters)

    def step(self, gradient: np.ndarray, rate: float) -> None:
        """Make one update. `gradient` is overwritten."""
        if self.decay:
            gradient += self.decay * self.parameters
        gradient *= rate
        self.change *= self.momentum
        self.change -= gradient
        self.parameters += self.change


class AdamW:
    """Adam with decoupled weight decay (Loshchilov and Hutter, 2019). `momentum` is β₁."""

    BETA_2 = 0.99  # Training takes a few hundred updates, too few for the usual 0.999 to adapt.
    EPSILON = 1e-8  # Kingma and Ba (2015)

    def __init__(self, parameters: np.ndarray, momentum: float, decay: float) -> None:
        self.parameters = parameters
        self.momentum = momentum
        self.decay = decay
        # The two moments are kept as decaying sums. The factors that make them means are folded into the rate.
        self.first = np.zeros_like(parameters)
        self.second = np.zeros_like(parameters)
        self.steps = np.zeros((), int)

    def step(self, gradient: np.ndarray, rate: float) -> None:
        """Make one update. `gradient` is overwritten."""
        self.steps += 1
        first_share = (1 - self.momentum) / (1 - self.momentum ** int(self.steps))
        second_share = (1 - self.BETA_2) / (1 - self.BETA_2 ** int(self.steps))
        gradient += 1e-12  # A dead neuron's moments would otherwise decay to subnormal numbers, which are slow.
        self.first *= self.momentum
        self.first += gradient
        self.second *= self.BETA_2
        self.second += np.square(gradient, out=gradient)
        np.sqrt(self.second, out=gradient)
        gradient += self.EPSILON
        np.divide(self.first, gradient, out=gradient)
        gradient *= rate * first_share / second_share**0.5
        self.parameters *= 1 - rate * self.decay
        self.parameters -= gradient


OPTIMISERS: dict[str, type[SGD | AdamW]] = {"sgd": SGD, "adamw": AdamW}
