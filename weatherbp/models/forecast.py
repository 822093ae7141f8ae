"""Forecasts from any number of issue times, as distributions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct, field, structs

from weatherbp.variables import MAXIMUM, MINIMUM, VARIABLES

# The probabilities at which a new model keeps the shape of its errors. They are closest in the tails, where it bends.
_LOWER_LEVELS = np.array([0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4])
LEVELS = np.concatenate([_LOWER_LEVELS, [0.5], 1 - _LOWER_LEVELS[::-1]])


class ErrorShape(Struct, frozen=True):
    """What held-out errors looked like, once divided by the forecast's width on their side.

    `quantiles` (level, variable) are at `levels`, and are −1 at 10%, 0 at the median and 1 at 90%. `ranks` (scenario,
    lead, variable) order real sequences of errors at each lead. They keep how errors persist, as in the Schaake shuffle
    (Clark et al. 2004). `minimum_shift` calibrates the scenarios' lowest temperature; see `minima`.
    """

    quantiles: np.ndarray
    ranks: np.ndarray
    levels: np.ndarray = field(default_factory=LEVELS.copy)
    minimum_shift: np.ndarray | None = None

    def at(self, levels: np.ndarray, variable: int) -> np.ndarray:
        return np.interp(levels, self.levels, self.quantiles[:, variable])


@dataclass(frozen=True)
class Forecast:
    """Arrays are (issue, lead, variable) in metric units, for leads of 1 step, 2 steps and so on.

    - `rows` are the issue times' positions in the table that was forecast from.
    - `below` and `above` are the distances from the median to the 10 and 90% quantiles.
    - `rain` (issue, lead) is the probability that the 24 hours up to that lead are wet, or the time since issue if that
      is shorter.
    - `guidance` is the raw guidance that was used, with NaN where there was none.
    """

    issued: pd.DatetimeIndex
    rows: np.ndarray
    step: pd.Timedelta
    variables: list[str]
    median: np.ndarray
    below: np.ndarray
    above: np.ndarray
    shape: ErrorShape
    rain: np.ndarray | None = None
    guidance: np.ndarray | None = None
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.issued)

    def __getitem__(self, which: np.ndarray | slice) -> "Forecast":
        """The forecasts of some of the issue times."""
        return replace(self, issued=self.issued[which], **{name: part[which] for name, part in self._arrays().items()})

    @classmethod
    def join(cls, parts: Sequence["Forecast"]) -> "Forecast":
        """The issue times of all the parts, in time order. The shape of the errors is the first part's."""
        first = parts[0]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in first._arrays()
        }
        whole = replace(first, issued=first.issued.append([part.issued for part in parts[1:]]), **arrays)
        return whole if whole.issued.is_monotonic_increasing else whole[np.argsort(whole.rows)]

    @property
    def leads(self) -> np.ndarray:
        """The leads in steps."""
        return np.arange(1, self.median.shape[1] + 1)

    @property
    def lead_hours(self) -> np.ndarray:
        return in_hours(self.leads, self.step)

    def times(self) -> pd.DatetimeIndex:
        """The valid times, by issue and then by lead. Whole days are counted on the local calendar."""
        issued = self.issued.repeat(len(self.leads))
        offsets = np.tile(self.leads, len(self)) * self.step
        if issued.tz is None or self.step < pd.Timedelta(days=1):
            return issued + offsets
        return (issued.tz_localize(None) + offsets).tz_localize(issued.tz, ambiguous=True, nonexistent="shift_forward")

    def up_to(self, leads: int) -> "Forecast":
        """The first so many leads."""
        arrays = {name: part[:, :leads] for name, part in self._arrays().items() if part.ndim > 1}
        return replace(self, shape=structs.replace(self.shape, ranks=self.shape.ranks[:, :leads]), **arrays)

    def only(self, variables: list[str]) -> "Forecast":
        """Some of the variables."""
        if variables == self.variables:
            return self
        kept = [self.variables.index(variable) for variable in variables]
        arrays = {name: part[..., kept] for name, part in self._arrays().items() if part.ndim == 3}
        shape = structs.replace(
            self.shape, quantiles=self.shape.quantiles[..., kept], ranks=self.shape.ranks[..., kept]
        )
        return replace(self, variables=variables, shape=shape, **arrays)

    def with_notices(self, notices: Sequence[str]) -> "Forecast":
        return replace(self, notices=(*self.notices, *notices))

    def quantile(self, level: float) -> np.ndarray:
        """A quantile, as (issue, lead, variable). A higher level never gives a lower value."""
        columns = [self._values_at(index, np.array(level)) for index in range(len(self.variables))]
        return np.concatenate(columns, axis=1).transpose(0, 2, 1)

    def scenarios(self, variable: str) -> np.ndarray:
        """Equally likely courses of one variable, which agree with its quantiles, as (issue, scenario, lead)."""
        index = self.variables.index(variable)
        ranks = self.shape.ranks[..., index]
        return self._values_at(index, (ranks + 0.5) / len(ranks))

    def frame(self, levels: Sequence[float] = (0.1, 0.9)) -> pd.DataFrame:
        """One row per issue time and lead: `issued`, `time`, `lead_hours`, then each median and its quantiles."""
        arrays = {"": self.median} | {quantile_suffix(level): self.quantile(level) for level in sorted(levels)}
        columns = {
            "issued": self.issued.repeat(len(self.leads)),
            "time": self.times(),
            "lead_hours": np.tile(self.lead_hours, len(self)),
        }
        for index, variable in enumerate(self.variables):
            columns |= {variable + suffix: array[..., index].ravel() for suffix, array in arrays.items()}
        return pd.DataFrame(columns, copy=False)

    def _values_at(self, index: int, levels: np.ndarray) -> np.ndarray:
        """One variable's quantiles (issue, scenario, lead) at `levels`, which broadcast to (scenario, lead)."""
        errors = self.shape.at(levels, index).astype(self.median.dtype)
        widths = np.where(errors < 0, self.below[:, None, :, index], self.above[:, None, :, index])
        values = self.median[:, None, :, index] + errors * widths
        return values.clip(*VARIABLES[self.variables[index]].bounds, out=values)

    def _arrays(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}


def bounded(median: np.ndarray, variables: Sequence[str]) -> np.ndarray:
    """`median` (..., variable), changed in place to keep each variable's bounds and a day's extremes in order."""
    low, high = np.array([VARIABLES[variable].bounds for variable in variables], median.dtype).T
    if MINIMUM in variables and MAXIMUM in variables:
        pair = [variables.index(MINIMUM), variables.index(MAXIMUM)]
        median[..., pair] = np.sort(median[..., pair], axis=-1)
    return median.clip(low, high, out=median)


def in_hours(leads: np.ndarray, step: pd.Timedelta) -> np.ndarray:
    """Leads in steps as the `lead_hours` column: whole numbers where they all are."""
    hours = leads * (step / pd.Timedelta(hours=1))
    return hours.astype(int) if (hours % 1 == 0).all() else hours.round(4)


def quantile_suffix(level: float) -> str:
    """What a quantile's column adds to the median's name: `_q10`, `_q05`, `_q97.5`."""
    return f"_q{round(100 * level, 4):02g}"
