"""A set of issue times, with all that a forecasting method may know at each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weatherbp.features.character import courses
from weatherbp.features.history import History
from weatherbp.features.inputs import build_inputs
from weatherbp.features.spec import FeatureSpec


@dataclass(frozen=True)
class Cases:
    """`rows` are positions in the history. Results are (case, lead, variable), in the precision of `inputs`.

    `shift` and `width`, at the spec's knots, are the built-in model's change to the baseline and the
    distance from its median to its 10 and 90% quantiles (case, knot, variable, side).
    """

    history: History
    rows: np.ndarray
    inputs: np.ndarray
    groups: list[str]  # of each input
    shift: np.ndarray | None = None
    width: np.ndarray | None = None
    courses: np.ndarray | None = None  # of a pooled spec

    @classmethod
    def at(cls, history: History, rows: np.ndarray, dtype: type = np.float32) -> "Cases":
        inputs, groups = build_inputs(history, rows)
        found = courses(history, rows) if history.spec.pooled else None
        return cls(history, rows, inputs.astype(dtype, copy=False), groups, courses=found)

    @property
    def spec(self) -> FeatureSpec:
        return self.history.spec

    @property
    def days(self) -> int:
        """About how many days the cases cover."""
        return len(np.unique(self.rows // self.spec.period))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray | slice) -> "Cases":
        arrays: dict[str, Any] = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return replace(self, **{name: part[which] for name, part in arrays.items()})

    def baseline(self, leads: np.ndarray) -> np.ndarray:
        """The first guess that a method improves on; zero where the values themselves are learnt."""
        if not self.spec.anomalies:
            return np.zeros((len(self), len(leads), self.history.count), self.inputs.dtype)
        return self.history.baseline(self.rows, leads).astype(self.inputs.dtype, copy=False)

    def unit(self, leads: np.ndarray) -> np.ndarray | float:
        """What departures from the baseline are measured in."""
        return self.history.spread(self.rows, leads)[..., : self.history.count] if self.spec.pooled else 1.0

    def outcomes(self, leads: np.ndarray) -> np.ndarray:
        """What was then observed, NaN where nothing was. Only for fitting."""
        return ahead(self.history.observed[:, : self.history.count].astype(self.inputs.dtype), self.rows, leads)


def ahead(values: np.ndarray, rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """(row, lead, ...): `values` so many steps after each of `rows`, and NaN beyond their end."""
    padded = np.concatenate([values, np.full((1, *values.shape[1:]), np.nan, values.dtype)])
    return padded.take(np.minimum(rows[:, None] + leads, len(values)), 0)
