"""The table of losses. Each takes outputs and targets of one shape and works element by element."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

HUBER_DELTA = 0.3  # In standard deviations of the target. It is small, so that the fit is close to the median.
UPPER_LEVEL = 0.9  # The quantile that the `log_pinball` loss learns, which is the edge of an 80% interval.


@dataclass(frozen=True)
class Loss:
    """`value(output, target)`, and its `derivative` with respect to the output."""

    value: Callable[[np.ndarray, np.ndarray], np.ndarray]
    derivative: Callable[[np.ndarray, np.ndarray], np.ndarray]


def _huber_slope(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    error = output - target
    return error.clip(-HUBER_DELTA, HUBER_DELTA, out=error)


def _huber(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    slope = _huber_slope(output, target)
    return slope * (output - target - slope / 2)


def _log_pinball_slope(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    return (np.exp(output) > target) - output.dtype.type(UPPER_LEVEL)


def _log_pinball(output: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The pinball loss of log target, whose minimum is the log of the target's upper quantile."""
    return _log_pinball_slope(output, target) * (output - np.log(np.maximum(target, 1e-6)))


LOSSES = {
    "squared": Loss(lambda output, target: (output - target) ** 2 / 2, np.subtract),
    "absolute": Loss(lambda output, target: np.abs(output - target), lambda output, target: np.sign(output - target)),
    "huber": Loss(_huber, _huber_slope),
    "log_pinball": Loss(_log_pinball, _log_pinball_slope),
}
