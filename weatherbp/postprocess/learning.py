"""Learning from a window's past forecasts, anew each day and from those alone that had verified when the day began."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weatherbp.features.guidance import Outlook, Window
from weatherbp.features.spec import interpolate
from weatherbp.postprocess.folds import smoothed

# The leads in steps that are learnt from, up to LONGEST_DAYS. The others are interpolated.
KNOTS = np.array([1, 2, 3, 4, 5, 7, 9, 12, 15, 18, 21, 24, 29, 35, 42, 50, 60, 72, 88, 108])
LONGEST_DAYS = 10
STRIDE = 5  # The steps between past forecasts. It shares no factor with a day's, so that every hour has its turn.


class Lesson(NamedTuple):
    """What the forecasts `issues` may learn from: `days` (origin, knot) is each past cell's weight, in days."""

    issues: np.ndarray
    days: np.ndarray
    age: np.ndarray  # the steps since each cell verified
    start: int  # the position at which the day began


class Replay:
    """The forecasts that are `wanted`, and `past` ones from regular times in the same window."""

    def __init__(self, window: Window, origins: np.ndarray, horizon: int) -> None:
        self.window = window
        self.stride = STRIDE if window.hours <= 1 else 1
        self.wanted = Outlook(window, origins, np.arange(1, horizon + 1))
        self.knots = KNOTS[LONGEST_DAYS * window.period >= KNOTS]
        self.past = Outlook(window, np.flatnonzero(window.steps % self.stride == 0), self.knots)
        self._kernel = smoothed(np.eye(len(self.knots)), self.knots, 0)
        self._kernel /= self._kernel.sum(1, keepdims=True)

    def lessons(self, known: np.ndarray) -> Iterator[Lesson]:
        """One for each day that has wanted forecasts. `known` (origin, knot) marks the past cells that can serve."""
        origins = self.wanted.origins
        starts = origins - self.window.steps[origins] % self.window.period
        for start in np.unique(starts):
            age = start - self.past.valid
            days = (known & (age >= 0)) * np.float32(self.stride / self.window.period)
            yield Lesson(np.flatnonzero(starts == start), days, np.maximum(age, 0), max(start, 0))

    def pooled(self, sums: np.ndarray) -> np.ndarray:
        """`sums` (knot, ...) averaged over nearby knots, which steadies what is estimated for one."""
        return np.tensordot(self._kernel, sums, 1)

    def ridge(self, design: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float) -> np.ndarray:
        """Coefficients (knot, input) for `design` (knot, input, origin), which may be complex.

        `targets` and `weights` are (origin, knot). The weights and the `penalty` are in days.
        """
        weighted = design.conj() * weights.T[:, None].astype(np.float32)
        gram = self.pooled(weighted @ design.mT) + penalty * np.eye(design.shape[1])
        moments = self.pooled(weighted @ targets.T[..., None].astype(design.dtype))
        return np.linalg.solve(gram, moments)[..., 0]

    def at_leads(self, values: np.ndarray) -> np.ndarray:
        """`values` (knot, ...) at the wanted leads."""
        return interpolate(values[None], self.knots, self.wanted.leads)[0]

    def predict(self, design: np.ndarray, coefficients: np.ndarray, issues: np.ndarray) -> np.ndarray:
        """The values (issue, lead) for the wanted `design` (lead, input, origin)."""
        return np.einsum("lio,li->ol", design[..., issues], self.at_leads(coefficients))


def design_of(inputs: list[np.ndarray], shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Inputs that broadcast to `shape` (origin, lead), as (lead, input, origin) with zero for what is unknown."""
    design: np.ndarray = np.stack([np.broadcast_to(values, shape).T for values in inputs], 1, dtype=dtype)
    design[np.isnan(design)] = 0
    return design
