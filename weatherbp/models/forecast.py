"""Forecasts from any number of issue times, as distributions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.variables import VARIABLES

# The probabilities at which the shape of the errors is kept.
LEVELS = np.array([0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5])
LEVELS = np.concatenate([LEVELS, 1 - LEVELS[-2::-1]])


class ErrorShape(Struct, frozen=True):
    """What held-out errors looked like, once divided by the forecast's width on their side.

    `quantiles` (level, variable) are at LEVELS: −1 at 10%, 0 at the median and 1 at 90%.
    `ranks` (scenario, lead, variable) order real runs of errors at each lead, and so keep how errors persist.
    """

    quantiles: np.ndarray
    ranks: np.ndarray

    def at(self, levels: np.ndarray, variable: int) -> np.ndarray:
        return np.interp(levels, LEVELS, self.quantiles[:, variable])


@dataclass(frozen=True)
class Forecast:
    """Arrays are (issue, lead, variable) in metric units, for leads of 1 step, 2 steps and so on.

    `below` and `above` are the distances from the median to the 10 and 90% quantiles. `rain` (issue, lead) is the
    probability of a wet spell's worth of rain in the day that ends at that lead, or since issue if that is shorter.
    """

    issued: pd.DatetimeIndex
    rows: np.ndarray  # the issue times' positions in the table that was forecast from
    step: pd.Timedelta
    variables: list[str]
    median: np.ndarray
    below: np.ndarray
    above: np.ndarray
    shape: ErrorShape
    rain: np.ndarray | None = None
    guidance: np.ndarray | None = None  # the raw guidance that was used; NaN where there was none
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.issued)

    def __getitem__(self, which: np.ndarray | slice) -> "Forecast":
        """The forecasts of some of the issue times."""
        return replace(self, **{name: part[which] for name, part in self._by_issue().items()})

    @classmethod
    def join(cls, parts: Sequence["Forecast"]) -> "Forecast":
        """The issue times of all the parts, in turn. The shape of the errors is the first part's."""
        first, rest = parts[0], parts[1:]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in first._by_issue().keys() - {"issued"}
        }
        return replace(first, issued=first.issued.append([part.issued for part in rest]), **arrays)

    @property
    def leads(self) -> np.ndarray:
        """In steps."""
        return np.arange(1, self.median.shape[1] + 1)

    @property
    def lead_hours(self) -> np.ndarray:
        return in_hours(self.leads, self.step)

    def times(self) -> pd.DatetimeIndex:
        """The times forecast, by issue and then by lead. Whole days are counted on the local calendar."""
        issued, offsets = self.issued.repeat(len(self.leads)), np.tile(self.leads, len(self)) * self.step
        if issued.tz is None or self.step < pd.Timedelta(days=1):
            return issued + offsets
        return (issued.tz_localize(None) + offsets).tz_localize(issued.tz, ambiguous=True, nonexistent="shift_forward")

    def up_to(self, leads: int) -> "Forecast":
        """The first so many leads."""
        arrays = {name: part[:, :leads] for name, part in self._by_issue().items() if part.ndim > 1}
        return replace(self, shape=ErrorShape(self.shape.quantiles, self.shape.ranks[:, :leads]), **arrays)

    def quantile(self, level: float) -> np.ndarray:
        """(issue, lead, variable). A higher level never gives a lower value."""
        columns = [self._offset(i, self.shape.at(np.array(level), i)) for i in range(len(self.variables))]
        return np.concatenate(columns, axis=1).transpose(0, 2, 1)

    def scenarios(self, variable: str) -> np.ndarray:
        """(issue, scenario, lead): equally likely courses of one variable, which agree with its quantiles."""
        index, ranks = self.variables.index(variable), self.shape.ranks
        return self._offset(index, self.shape.at((ranks[..., index] + 0.5) / len(ranks), index))

    def frame(self, levels: Sequence[float] = (0.1, 0.9)) -> pd.DataFrame:
        """One row per issue time and lead: `issued`, `time`, `lead_hours`, then each median and its quantiles."""
        cubes = {"": self.median} | {quantile_suffix(level): self.quantile(level) for level in sorted(levels)}
        columns = {
            "issued": self.issued.repeat(len(self.leads)),
            "time": self.times(),
            "lead_hours": np.tile(self.lead_hours, len(self)),
        }
        for index, variable in enumerate(self.variables):
            columns |= {variable + suffix: cube[..., index].ravel() for suffix, cube in cubes.items()}
        return pd.DataFrame(columns, copy=False)

    def _offset(self, index: int, errors: np.ndarray) -> np.ndarray:
        median, below, above = (part[:, None, :, index] for part in (self.median, self.below, self.above))
        errors = errors.astype(median.dtype)
        values = median + errors * np.where(errors < 0, below, above)
        return values.clip(*VARIABLES[self.variables[index]].bounds, out=values)

    def _by_issue(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray | pd.Index)}


def in_hours(leads: np.ndarray, step: pd.Timedelta) -> np.ndarray:
    """Leads in steps as the `lead_hours` column: whole numbers where they all are."""
    hours = leads * (step / pd.Timedelta(hours=1))
    return hours.astype(int) if (hours % 1 == 0).all() else hours.round(4)


def quantile_suffix(level: float) -> str:
    """What a quantile's column adds to the median's name: `_q10`, `_q05`, `_q97.5`."""
    return f"_q{round(100 * level, 4):02g}"
