"""The table of activation functions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Activation:
    """`value(x, slope)` is y, and `derivative(x, y, slope)` is dy/dx.

    `span` is the part of the range that targets are scaled to when this is the output layer's function.
    A `straight_through` function has no useful derivative, so that of a saturating line stands in for it.
    """

    value: Callable[[np.ndarray, float], np.ndarray]
    derivative: Callable[[np.ndarray, np.ndarray, float], np.ndarray | float]
    span: tuple[float, float] | None = None
    straight_through: bool = False


def sigmoid(x: np.ndarray, slope: float = 1.0) -> np.ndarray:
    """1 / (1 + exp(−slope x)), written with tanh so that it cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * slope * x)


def _inside(x: np.ndarray, y: np.ndarray, slope: float) -> np.ndarray:
    return np.abs(x) < 1


ACTIVATIONS = {
    "relu": Activation(lambda x, _: np.maximum(x, np.zeros(x.shape[-1], x.dtype)), lambda x, y, _: x > 0, (0.1, 1.0)),
    "sigmoid": Activation(sigmoid, lambda x, y, slope: slope * y * (1 - y), (0.1, 0.9)),
    "bipolar": Activation(
        lambda x, slope: np.tanh(0.5 * slope * x), lambda x, y, slope: 0.5 * slope * (1 - y * y), (-0.8, 0.8)
    ),
    "tanh": Activation(lambda x, _: np.tanh(x), lambda x, y, _: 1 - y * y, (-0.8, 0.8)),
    "arctan": Activation(lambda x, _: np.arctan(x), lambda x, y, _: 1 / (1 + x * x), (-1.0, 1.0)),
    "gaussian": Activation(lambda x, _: np.exp(-x * x), lambda x, y, _: -2 * x * y, (0.1, 0.9)),
    "identity": Activation(lambda x, _: x, lambda x, y, _: 1.0),
    "saturating": Activation(lambda x, _: np.clip(x, -1, 1), _inside, (-0.8, 0.8)),
    "step": Activation(lambda x, _: (x >= 0).astype(x.dtype), _inside, (0.0, 1.0), straight_through=True),
    "sign": Activation(lambda x, _: np.copysign(np.ones_like(x), x), _inside, (-1.0, 1.0), straight_through=True),
}
