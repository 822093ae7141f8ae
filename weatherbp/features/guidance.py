"""A stretch of a station's record beside the runs of a numerical model, and what each run said from each time."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from weatherbp.features.spec import FeatureSpec
from weatherbp.guidance.runs import Runs, RunValues, step_numbers
from weatherbp.variables import DAY, HOUR, RAIN, WIND_DIRECTION, YEAR_DAYS

AHEAD = 3  # The steps past a valid time over which a run's slope is taken.


class Window:
    """Consecutive steps of a record. A position counts them from a blank one that stands before the first."""

    def __init__(self, table: pd.DataFrame, steps: np.ndarray, runs: Mapping[str, Runs], step_seconds: int) -> None:
        self.table = table
        self.runs = runs
        self.steps = np.append(steps[0] - 1, steps)
        self.hours = step_seconds / HOUR
        self.period = max(DAY // step_seconds, 1)
        self._latest: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.steps)

    def observed(self, variable: str) -> np.ndarray:
        """The readings by position, all NaN if the station has no such sensor."""
        if variable not in self.table:
            return np.full(len(self), np.nan)
        return np.append(np.nan, self.table[variable].to_numpy(float))

    def latest(self, variable: str) -> np.ndarray:
        """By position, the last forecast that was made for it.

        Where no earlier run covers a position, a run that has just come is extended back to it, so that the very first
        forecast knows the run's present error.
        """
        if variable not in self._latest:
            runs = self.runs[variable]
            values = runs.at(self.steps - 1, 1).value
            if self.hours <= 1 and variable not in (RAIN, WIND_DIRECTION):
                gaps = np.isnan(values)
                first, second = runs.at(self.steps[gaps, None], np.array([1, 2])).value.T
                values[gaps] = 2 * first - second
            self._latest[variable] = values
        return self._latest[variable]

    def same_hour(self, values: np.ndarray, origins: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """`values` at the last position up to each origin that has the lead's time of day, as (origin, lead)."""
        return values[np.maximum(origins[:, None] - -leads % self.period, 0)]

    def hourly_mean(self, values: np.ndarray, half_life_days: float) -> np.ndarray:
        """By position, the decaying mean of `values` at its time of day."""
        if self.period == 1:
            return decaying_mean(values, half_life_days)
        days = np.append(values, np.full(-len(values) % self.period, np.nan)).reshape(-1, self.period)
        ago = np.subtract.outer(np.arange(len(days)), np.arange(len(days)))
        weights = np.tril(0.5 ** (np.abs(ago) / half_life_days))
        known = ~np.isnan(days)
        total = weights @ known
        return (weights @ np.where(known, days, 0) / np.where(total > 0, total, np.nan)).ravel()[: len(values)]

    def harmonics(self, positions: np.ndarray, order: int) -> list[np.ndarray]:
        """The sine and cosine of each harmonic of the day, or of the year where the step shows no daily cycle."""
        cycle_hours = 24 if self.period > 1 else 24 * YEAR_DAYS
        angle = ((self.steps[0] + positions) * self.hours / cycle_hours % 1 * 2 * np.pi).astype(np.float32)
        return [wave(harmonic * angle) for harmonic in range(1, order + 1) for wave in (np.sin, np.cos)]


class Outlook:
    """What the runs said of `leads`, which ascend, as they stood at the positions `origins` of a window."""

    def __init__(self, window: Window, origins: np.ndarray, leads: np.ndarray) -> None:
        self.window = window
        self.origins = origins
        self.leads = leads
        self.valid = origins[:, None] + leads
        self.columns = window.period + leads - 1  # where the leads lie in a course
        self._found: dict[str, RunValues] = {}

    def course(self, variable: str) -> np.ndarray:
        """The values (origin, step) from a day before the origin until AHEAD steps after the last lead."""
        past = np.maximum(self.origins[:, None] + np.arange(1 - self.window.period, 1), 0)
        return np.hstack([self.window.latest(variable)[past], self._every_step(variable).value])

    def found(self, variable: str) -> RunValues:
        """The newest run's values (origin, lead)."""
        return RunValues(*(part[:, self.leads - 1] for part in self._every_step(variable)))

    def run_before(self, variable: str) -> np.ndarray:
        """The values (origin, lead) of the run before the newest."""
        back = self.found(variable).age + 1
        return self.window.runs[variable].at(self.window.steps[self.origins, None] - back, self.leads + back).value

    def mean_over(self, course: np.ndarray, first: int, last: int) -> np.ndarray:
        """The mean (origin, lead) of what `course` has from `first` to `last` steps after each lead."""
        offsets = np.arange(course.shape[1])[:, None] - self.columns
        inside = ((offsets >= first) & (offsets <= last)).astype(np.float32)
        known = ~np.isnan(course)
        counts = known.astype(np.float32) @ inside
        return np.where(known, course, 0) @ inside / np.where(counts > 0, counts, np.nan)

    def observed(self, values: np.ndarray) -> np.ndarray:
        """`values`, which are by position, at each origin and lead, with NaN after the window."""
        return np.append(values, np.nan)[np.minimum(self.valid, len(values))]

    @cached_property
    def waves(self) -> list[np.ndarray]:
        """The first five harmonics at the valid times."""
        return self.window.harmonics(self.valid, 5)

    def _every_step(self, variable: str) -> RunValues:
        if variable not in self._found:
            leads = np.arange(1, self.leads[-1] + AHEAD + 1)
            self._found[variable] = self.window.runs[variable].at(self.window.steps[self.origins, None], leads)
        return self._found[variable]


def decaying_mean(values: np.ndarray, half_life: float) -> np.ndarray:
    """The exponentially weighted mean of what is not NaN."""
    return pd.Series(values).ewm(halflife=half_life).mean().to_numpy()


def has_run(runs: dict[str, Runs], table: pd.DataFrame, spec: FeatureSpec) -> np.ndarray:
    """For each row of `table`, whether a run then available says anything of the leads that are forecast."""
    steps = step_numbers(table.index, spec.step_seconds)
    found = np.zeros(len(table), bool)
    for variable in runs.keys() & set(spec.variables):
        for lead in spec.knots:
            found |= ~np.isnan(runs[variable].at(steps, lead).value)
    return found
