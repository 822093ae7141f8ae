"""Passing over runs that cannot be for this station: those in another unit, for another place, or of one value.

A run is judged anew at each issue time, from what the station had observed by then. Only its beginning is compared with
the station, so a front further on is never held against it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.guidance.runs import KEY_BASE, Guidance, Runs, RunValues, step_numbers
from weatherbp.variables import (
    DAY,
    HOUR,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    TEMPERATURE,
    VARIABLES,
    WIND_GUST,
    WIND_SPEED,
)

OFFSET_DAYS = 30  # The usual offset is the median error over this time, so that two weeks of wrong runs do not move it.
MEMORY_DAYS = 2 * OFFSET_DAYS  # The usual size of the errors is a median about that offset, over as long again.
LONGEST_RUN_DAYS = 17  # No public model's runs are longer.
SETTLED_HOURS = 12  # An error that lasts this long is no passing shower.
FLAT_VALUES = 4  # A run with this many values, all equal and over a day or all zero, is a placeholder.


class Tolerance(NamedTuple):
    """How far a run may be from the station, beyond their usual offset, which is itself at most `offset`.

    The limit is `brief` for one reading, `lasting` for the mean of SETTLED_HOURS, and `ahead` between the last reading
    and a run that begins a day later. They grow, to at most double, where the median error exceeds `typical`.
    """

    offset: float
    typical: float
    lasting: float
    brief: float
    ahead: float


# An offset of 8 °C is that of 1,200 m of height. Pressure may have any, as between a station and sea level. The other
# limits are round figures that the real archives in docs/guidance.md almost never pass.
_AIR = Tolerance(offset=8, typical=1, lasting=6.5, brief=9, ahead=20)
TOLERANCES = {
    TEMPERATURE: _AIR,
    MINIMUM: _AIR,
    MAXIMUM: _AIR,
    HUMIDITY: Tolerance(offset=25, typical=7, lasting=40, brief=55, ahead=100),
    PRESSURE: Tolerance(offset=np.inf, typical=1, lasting=8, brief=10, ahead=45),
    WIND_SPEED: Tolerance(offset=8, typical=2, lasting=10, brief=20, ahead=40),
    WIND_GUST: Tolerance(offset=12, typical=3, lasting=15, brief=30, ahead=60),
}


class Verdicts:
    """Whether each run of one variable is believed at each time. Runs and times are step numbers.

    `observed` holds the station's readings at the consecutive `steps`. `offset` fixes their usual offset from the runs.
    """

    def __init__(
        self, variable: str, runs: Runs, observed: np.ndarray, steps: np.ndarray, step: int, offset: float | None
    ) -> None:
        self.tolerance = TOLERANCES[variable]
        self.hours = step / HOUR
        self.first = steps[0]
        period = max(DAY // step, 1)
        reach = (np.array([steps[0], steps[-1] + LONGEST_RUN_DAYS * period + 1])) * KEY_BASE
        entries = slice(*np.searchsorted(runs.keys, reach))
        valid, lead = np.divmod(runs.keys[entries], KEY_BASE)
        # Of two runs that came within one step, only the newer is ever used.
        self.keys, chosen = np.unique((valid - lead) * KEY_BASE + lead, return_index=True)
        valid = valid[chosen]
        lead = lead[chosen]
        value = runs.values[0, entries][chosen].astype(float)
        self.runs, self.starts, counts = np.unique(valid - lead, return_index=True, return_counts=True)
        if not len(self.runs):
            return

        errors = pd.Series(observed - runs.at(steps - 1, 1).value)
        usual = errors.rolling(OFFSET_DAYS * period, min_periods=1).median().to_numpy()
        size = (errors - usual).abs().rolling(OFFSET_DAYS * period, min_periods=period).median().to_numpy()
        self.slack = np.nan_to_num(size / self.tolerance.typical).clip(1, 2)
        self.usual = usual.clip(-self.tolerance.offset, self.tolerance.offset)
        if offset is not None:
            self.usual = np.full(len(steps), offset)
        self.lately = errors.rolling(max(period, 2), min_periods=max(period // 2, 2)).mean().to_numpy()

        errors = np.append(observed, np.nan)[np.minimum(valid - self.first, len(steps))] - value
        self.sums = np.append(0, np.nancumsum(errors))
        self.counts = np.append(0, np.cumsum(~np.isnan(errors)))
        self.last_reading = pd.Series(observed).ffill(limit=max(period // 8, 1)).to_numpy()
        self.first_value = value[self.starts]
        self.first_valid = valid[self.starts]

        least, most = (pick.reduceat(value, self.starts) for pick in (np.minimum, np.maximum))
        limits = VARIABLES[variable].limits
        long = (lead[self.starts + counts - 1] - lead[self.starts]) * step >= DAY
        flat = (least == most) & (counts >= FLAT_VALUES) & (long | (most == 0)) & (most < limits.stuck_between[1])
        if variable == HUMIDITY:
            # A run's humidity may touch zero in a desert, and be far above saturation over ice.
            least = most = np.add.reduceat(value, self.starts) / counts
        self.absurd = flat | limits.excludes(least) | limits.excludes(most)

    def rejects(self, runs: np.ndarray, issued: np.ndarray) -> np.ndarray:
        """For each pair of a run and an issue time. A run that lacks the variable is not rejected."""
        if not len(self.runs):
            return np.zeros(len(runs), bool)
        tolerance = self.tolerance
        which = np.minimum(np.searchsorted(self.runs, runs), len(self.runs) - 1)
        now = (issued - self.first).clip(0, len(self.usual) - 1)
        start = self.starts[which]
        stop = np.searchsorted(self.keys, runs * KEY_BASE + issued - runs, side="right")
        verified = self.counts[stop] - self.counts[start]

        # Until an observation verifies the run, its first value is compared with the last reading.
        error = np.where(
            verified > 0,
            (self.sums[stop] - self.sums[start]) / np.maximum(verified, 1),
            self.last_reading[now] - self.first_value[which],
        )
        wait_hours = np.abs(self.first_valid[which] - issued) * self.hours
        limit = np.where(
            verified > 0,
            np.interp(verified * self.hours, [1, SETTLED_HOURS], [tolerance.brief, tolerance.lasting]),
            np.interp(wait_hours, [0, 24], [tolerance.brief, tolerance.ahead]),
        )
        usual = self.usual[now]
        limit[np.isnan(usual)] += tolerance.offset
        error = (error - np.nan_to_num(usual)) / self.slack[now]
        # After a day of wrong runs, one that errs the same way gets no benefit of the doubt.
        lately = (self.lately[now] - usual) / self.slack[now]
        limit[(np.abs(lately) > tolerance.lasting) & (lately * error > 0)] = tolerance.lasting / 2
        return (self.runs[which] == runs) & (self.absurd[which] | (np.abs(error) > limit))


@dataclass(frozen=True)
class ScreenedRuns(Runs):
    """Runs of which `at` passes over any that one of `verdicts` rejects at the issue time."""

    verdicts: tuple[Verdicts, ...] = ()

    def at(self, issued: np.ndarray, leads: np.ndarray | int) -> RunValues:
        found = super().at(issued, leads)
        issued, leads = (np.broadcast_to(part, found.age.shape) for part in (issued, leads))
        cells = np.nonzero(~np.isnan(found.value))
        while len(cells[0]):
            rejected = self._rejects(issued[cells], found.age[cells])
            cells = tuple(axis[rejected] for axis in cells)
            back = found.age[cells] + 1
            older = super().at(issued[cells] - back, leads[cells] + back)
            known = ~np.isnan(older.value)
            for whole, part in zip(found, older._replace(age=known * (older.age + back)), strict=True):
                whole[cells] = part
            cells = tuple(axis[known] for axis in cells)
        return found

    def passed_over(self, issued: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """Whether the newest run was rejected, for each issue time and lead."""
        newest = super().at(issued, leads)
        rejected = self._rejects(np.broadcast_to(issued, newest.age.shape).ravel(), newest.age.ravel())
        return rejected.reshape(newest.age.shape) & ~np.isnan(newest.value)

    def _rejects(self, issued: np.ndarray, age: np.ndarray) -> np.ndarray:
        # Neighbouring leads mostly share their run, which is then judged once.
        changes = np.diff(issued * KEY_BASE + age, prepend=-1) != 0
        issued = issued[changes]
        rejected = np.zeros(len(issued), bool)
        for verdicts in self.verdicts:
            rejected |= verdicts.rejects(issued - age[changes], issued)
        return rejected[np.cumsum(changes) - 1]


def screen(
    guidance: Guidance, table: pd.DataFrame, step: int, since: int, offsets: dict[str, float]
) -> dict[str, ScreenedRuns]:
    """The runs by variable, for issue times from the position `since` in `table`. `step` is in seconds.

    A run whose temperature is rejected is rejected whole. `offsets` fix the usual offset of some variables.
    """
    table = table.iloc[max(since - MEMORY_DAYS * max(DAY // step, 1), 0) :]
    steps = step_numbers(table.index, step)
    observed = table.reindex(columns=list(TOLERANCES))
    verdicts = {
        variable: Verdicts(variable, runs, observed[variable].to_numpy(float), steps, step, offsets.get(variable))
        for variable, runs in guidance.runs.items()
        if variable in TOLERANCES
    }
    return {
        variable: ScreenedRuns(
            **vars(runs), verdicts=tuple(verdicts[name] for name in verdicts if name in (variable, TEMPERATURE))
        )
        for variable, runs in guidance.runs.items()
    }


def passed_over(runs: Mapping[str, Runs], issued: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """For each of the step numbers `issued`, whether the newest run for any variable and lead was rejected."""
    rejected = np.zeros(len(issued), bool)
    for variable, some in runs.items():
        if variable in TOLERANCES and isinstance(some, ScreenedRuns):
            rejected |= some.passed_over(issued[:, None], leads).any(1)
    return rejected
