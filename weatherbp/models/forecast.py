"""Forecasts from any number of issue times, as distributions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from msgspec import Struct, field, structs

from weatherbp.variables import CLOUD, MAXIMUM, MINIMUM, RAIN, VARIABLES, WIND_DIRECTION, WIND_GUST, WIND_SPEED

# The probabilities at which a new model keeps the shape of its errors. They are closest in the tails, where it bends.
_LOWER_LEVELS = np.array([0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4])
LEVELS = np.concatenate([_LOWER_LEVELS, [0.5], 1 - _LOWER_LEVELS[::-1]])
# The fields of a Forecast that hold the columns which have no quantiles. The first is there whenever the column is.
FIELDS_BY_COLUMN = {
    RAIN: ("rain", "rain_step_chance", "rain_amount"),
    WIND_DIRECTION: ("direction",),
    CLOUD: ("cloud",),
}


class RainShape(Struct, frozen=True):
    """The distribution of rain about its chance and expected amount.

    Below `threshold` mm counts as none. What falls beyond it follows a Weibull distribution, whose shape is
    `step_shape` for a step and `day_shape` for a day. `ranks` (scenario, lead) are from the same cases as those of the
    other variables, so the scenarios are joint.
    """

    USUAL_SHAPE: ClassVar[float] = 0.7  # Daily amounts around the world have about 2/3 (Wilson and Toumi 2005).

    threshold: float
    step_shape: float
    day_shape: float
    ranks: np.ndarray

    @staticmethod
    def mean_excess(chance: np.ndarray, amount: np.ndarray, threshold: float) -> np.ndarray:
        """The expected amount beyond the threshold, given that it is wet. It is at least half the threshold."""
        return np.maximum(amount / np.maximum(chance, 1e-6) - threshold, threshold / 2)

    def quantile(self, chance: np.ndarray, amount: np.ndarray, level: Any, shape: float) -> np.ndarray:
        """The amount that is not exceeded with the probability `level`."""
        beyond = np.minimum((1 - level) / np.maximum(chance, 1e-6), 1)
        wet = self.threshold + self._scale(chance, amount, shape) * (-np.log(beyond)) ** (1 / shape)
        return np.where(beyond < 1, wet, 0 * chance)

    def exceedance(self, chance: np.ndarray, amount: np.ndarray, at_least: Any, shape: float) -> np.ndarray:
        """The chance of `at_least` so many mm."""
        excess = np.maximum(at_least - self.threshold, 0)
        return chance * np.exp(-((excess / self._scale(chance, amount, shape)) ** shape))

    def _scale(self, chance: np.ndarray, amount: np.ndarray, shape: float) -> np.ndarray:
        return self.mean_excess(chance, amount, self.threshold) / math.gamma(1 + 1 / shape)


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
    rain: RainShape | None = None

    def at(self, levels: np.ndarray, variable: int) -> np.ndarray:
        return np.interp(levels, self.levels, self.quantiles[:, variable])


@dataclass(frozen=True)
class Forecast:
    """Arrays are (issue, lead, variable) in metric units, for leads of 1 step, 2 steps and so on.

    - `rows` are the issue times' positions in the table that was forecast from.
    - `below` and `above` are the distances from the median to the 10 and 90% quantiles.
    - `rain` (issue, lead) is the probability that the 24 hours up to that lead are wet, or the time since issue if that
      is shorter. `rain_step_chance` is that for the step alone, and `rain_amount` the step's expected mm. Where those
      two are given, so is `shape.rain`.
    - `direction` (issue, lead) is that of the wind in degrees, and `cloud` the guidance's cloud cover in %.
    - `from_guidance` lists the columns that come from the guidance alone, since the station has no sensor for them.
    - `guidance` is the raw guidance that was used, with NaN where there was none. `run_rejected` (issue,) says
      where a newer run was passed over, since it did not fit the station.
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
    rain_step_chance: np.ndarray | None = None
    rain_amount: np.ndarray | None = None
    direction: np.ndarray | None = None
    cloud: np.ndarray | None = None
    guidance: np.ndarray | None = None
    run_rejected: np.ndarray | None = None
    from_guidance: tuple[str, ...] = ()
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
        rain = self.shape.rain and structs.replace(self.shape.rain, ranks=self.shape.rain.ranks[:, :leads])
        return replace(self, shape=structs.replace(self.shape, ranks=self.shape.ranks[:, :leads], rain=rain), **arrays)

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

    @property
    def columns(self) -> list[str]:
        """The variables, and then whichever of rain, direction and cloud it has."""
        others = [column for column, fields in FIELDS_BY_COLUMN.items() if getattr(self, fields[0]) is not None]
        return list(dict.fromkeys([*self.variables, *others]))

    def without(self, columns: Sequence[str]) -> "Forecast":
        """All but some of the `columns`."""
        blank: dict[str, Any] = {name: None for column in columns for name in FIELDS_BY_COLUMN.get(column, ())}
        marked = tuple(column for column in self.from_guidance if column not in columns)
        kept = self.only([variable for variable in self.variables if variable not in columns])
        return replace(kept, from_guidance=marked, **blank)

    def with_notices(self, notices: Sequence[str]) -> "Forecast":
        return replace(self, notices=(*self.notices, *notices))

    def quantile(self, level: float) -> np.ndarray:
        """A quantile, as (issue, lead, variable). A higher level never gives a lower value."""
        values = np.empty_like(self.median)
        for index in range(len(self.variables)):
            values[..., index] = self._values_at(index, np.array(level))[:, 0]
        return _gust_above_speed(values, self.variables)

    def scenarios(self, variable: str) -> np.ndarray:
        """Equally likely courses of a variable or of rain, as (issue, scenario, lead).

        They agree with its quantiles. The same scenario of several variables is one joint course of the weather.
        """
        if variable == RAIN:
            rain = self.shape.rain
            assert rain and self.rain_step_chance is not None and self.rain_amount is not None
            levels = (rain.ranks + 0.5) / len(rain.ranks)
            return rain.quantile(self.rain_step_chance[:, None], self.rain_amount[:, None], levels, rain.step_shape)
        index = self.variables.index(variable)
        ranks = self.shape.ranks[..., index]
        values = self._values_at(index, (ranks + 0.5) / len(ranks))
        if variable == WIND_GUST and WIND_SPEED in self.variables:
            return np.maximum(values, self.scenarios(WIND_SPEED))
        return values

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
    """`median` (..., variable), changed in place to keep each variable's bounds, and extremes and gusts in order."""
    low, high = np.array([VARIABLES[variable].bounds for variable in variables], median.dtype).reshape(-1, 2).T
    if MINIMUM in variables and MAXIMUM in variables:
        pair = [variables.index(MINIMUM), variables.index(MAXIMUM)]
        median[..., pair] = np.sort(median[..., pair], axis=-1)
    return _gust_above_speed(median.clip(low, high, out=median), variables)


def _gust_above_speed(values: np.ndarray, variables: Sequence[str]) -> np.ndarray:
    if WIND_GUST in variables and WIND_SPEED in variables:
        gust = values[..., variables.index(WIND_GUST)]
        np.maximum(gust, values[..., variables.index(WIND_SPEED)], out=gust)
    return values


def in_hours(leads: np.ndarray, step: pd.Timedelta) -> np.ndarray:
    """Leads in steps as the `lead_hours` column: whole numbers where they all are."""
    hours = leads * (step / pd.Timedelta(hours=1))
    return hours.astype(int) if (hours % 1 == 0).all() else hours.round(4)


def quantile_suffix(level: float) -> str:
    """What a quantile's column adds to the median's name: `_q10`, `_q05`, `_q97.5`."""
    return f"_q{round(100 * level, 4):02g}"
