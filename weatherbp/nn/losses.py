"""The table of losses. Each takes outputs and targets of one shape and works element by element."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weatherbp.nn.activations import sigmoid

HUBER_DELTA = 0.3  # in standard deviations of the target; small, so that the fit is close to the median
SPREAD_LEVEL = 0.9


@dataclass(frozen=True)
class Loss:
    value: Callable[[np.ndarray, np.ndarray], np.ndarray]
    derivative: Callable[[np.ndarray, np.ndarray], np.ndarray]  # with respect to the output


def _huber_slope(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    error = output - target
    return error.clip(-HUBER_DELTA, HUBER_DELTA, out=error)


def _huber(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    slope = _huber_slope(output, target)
    return slope * (output - target - slope / 2)


def _spread_slope(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    return (np.exp(output) > target) - output.dtype.type(SPREAD_LEVEL)


def _spread(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The pinball loss of log target, whose minimum is the log of the target's upper quantile."""
    return _spread_slope(output, target) * (output - np.log(np.maximum(target, 1e-6)))


LOSSES = {
    "squared": Loss(lambda output, target: (output - target) ** 2 / 2, np.subtract),
    "absolute": Loss(lambda output, target: np.abs(output - target), lambda output, target: np.sign(output - target)),
    "huber": Loss(_huber, _huber_slope),
    "spread": Loss(_spread, _spread_slope),
    "logistic": Loss(
        lambda output, target: np.logaddexp(0, output) - target * output,
        lambda output, target: sigmoid(output) - target,
    ),
}
