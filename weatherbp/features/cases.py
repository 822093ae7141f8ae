"""A set of issue times, with all that a forecasting method may know at each."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from weatherbp.features.history import History, values_at
from weatherbp.features.inputs import basis_functions, build_inputs
from weatherbp.features.spec import FeatureSpec


class Outputs(NamedTuple):
    """What a forecaster predicts at the knots, before it is made into a forecast.

    - `correction` (case, knot, variable) is the change to the baseline.
    - `width` (case, knot, variable, side) is the distance from the median to the 10 and 90% quantiles.
    - `rain` (case, knot, 3) holds the chance of a wet day, that of a wet step, and a step's expected amount.
    - `direction` (case, knot, 2) is a vector.
    """

    correction: np.ndarray
    width: np.ndarray
    rain: Any = None
    direction: Any = None


@dataclass(frozen=True)
class Cases:
    """The inputs at some issue times. Its methods give (case, lead, variable), in the precision of `inputs`.

    - `rows` are positions in the history, which starts at position `start` of the table that it was made from.
    - `groups` name the group of each input. The primary variables are forecast from the first `primary_inputs`.
    - `bases` are the basis functions of a normalised specification.
    - The `pretrained_` arrays are the pretrained model's `Outputs`. For a variable that it lacks, the correction is
      zero and the width NaN.
    """

    history: History
    start: int
    rows: np.ndarray
    inputs: np.ndarray
    groups: list[str]
    primary_inputs: int
    bases: np.ndarray | None = None
    pretrained_correction: np.ndarray | None = None
    pretrained_width: np.ndarray | None = None
    pretrained_rain: np.ndarray | None = None
    pretrained_direction: np.ndarray | None = None

    @classmethod
    def at(cls, table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec, dtype: type = np.float32) -> "Cases":
        """The cases at these positions in `table`. Only the rows that they depend on, or forecast, are looked at."""
        start = spec.first_row(rows)
        history = History(table.iloc[start : rows.max() + 1 + spec.horizon], spec)
        rows = rows - start
        inputs, groups, primary_inputs = build_inputs(history, rows)
        bases = basis_functions(history, rows) if spec.normalised else None
        if not spec.normalised:  # Otherwise `unit` needs the spreads again.
            history.forget_derived()
        return cls(history, start, rows, inputs.astype(dtype, copy=False), groups, primary_inputs, bases)

    @property
    def spec(self) -> FeatureSpec:
        return self.history.spec

    @property
    def days(self) -> int:
        """About how many days the cases cover."""
        return self.spec.days_spanned(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray | slice) -> "Cases":
        arrays: dict[str, Any] = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return replace(self, **{name: part[which] for name, part in arrays.items()})

    def baseline(self, leads: np.ndarray) -> np.ndarray:
        """The first guess that a method improves on. It is zero where the values themselves are learnt."""
        if not self.spec.anomalies:
            return np.zeros((len(self), len(leads), self.history.count), self.inputs.dtype)
        return self.history.baseline(self.rows, leads).astype(self.inputs.dtype, copy=False)

    def unit(self, leads: np.ndarray) -> np.ndarray | float:
        """What departures from the baseline are measured in."""
        if not self.spec.normalised:
            return 1.0
        return self.history.spread(self.rows, leads)[..., : self.history.count]

    def outcomes(self, leads: np.ndarray) -> np.ndarray:
        """What was then observed, with NaN where nothing was. Only fitting and scoring may look at this."""
        return values_at(self.history.observed[:, : self.history.count], self.rows, leads, self.inputs.dtype)


def issue_rows(table: pd.DataFrame, spec: FeatureSpec) -> np.ndarray:
    """The positions at which at least one target was observed."""
    return np.flatnonzero(table.reindex(columns=spec.targets).notna().to_numpy().any(axis=1))
