"""Each local day's extremes and probabilities, from a forecast's scenarios and what was observed before it."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from weatherbp.events import variable_of
from weatherbp.models.forecast import Forecast
from weatherbp.models.rain import is_wet
from weatherbp.products import thresholds
from weatherbp.products.windows import Windows, is_daily, local_dates, observed
from weatherbp.settings import Event, Settings
from weatherbp.stations import Record
from weatherbp.variables import (
    RAIN,
    TEMPERATURE,
)

BATCH = 10_000  # Scenarios are drawn for this many issue times by leads at once, to bound memory.
# The extreme of a day lies beyond that of its steps by about this share of their mean absolute second difference.
# It is what thinning hourly records to every 2, 3 and 6 hours loses, at seven stations.
OVERSHOOT = 0.15
OVERSHOOT_SPAN = pd.Timedelta(days=7)
RESOLUTION_STEPS = 168  # So many readings take nearly every value in their range, which shows the sensor's resolution.
COARSEST_RESOLUTION = 1.0  # In any variable's metric unit. Wider gaps only mean that there are few readings.

# A start counts for the steps within so many hours too. Scenarios are too few to tell the likeliest hour alone, and a
# window's first step, which gathers all that began before it, would often win with a small share of them.
START_KERNEL_HOURS = 4


class Outlook:
    """The days that some forecasts touch. Results have a row for each, by issue time and then by date.

    They are NaN where the horizon ends before the window does. Nothing in `record` after an issue time is used.
    """

    def __init__(self, forecast: Forecast, record: Record) -> None:
        self.forecast = forecast
        self.record = record
        self.daily = is_daily(forecast.step)
        self.horizon = len(forecast.leads)
        first_day = 1 if self.daily else 0  # With daily rows, the day of issue has been observed.
        last_day = math.ceil(self.horizon * forecast.step / pd.Timedelta(days=1))
        days = np.arange(first_day, last_day + 1)
        self.case = np.arange(len(forecast)).repeat(len(days))  # each row's position in `forecast`
        self.issue_rows = forecast.rows[self.case]  # each row's issue time, as a position in `record`
        self.days_ahead = np.tile(days, len(forecast))
        self.dates = local_dates(forecast.issued)[self.case] + self.days_ahead
        self.days = Windows.on(self.dates, record)
        self._scenario_cache: dict[str, np.ndarray] = {}
        self._window_cache: dict[str, Windows] = {}
        self._spell_cache: dict[str, np.ndarray] = {}

    def covers(self, windows: Windows) -> np.ndarray:
        """Whether the horizon reaches each window's last step."""
        return self._last_lead(windows) <= self.horizon

    def pending(self, windows: Windows) -> np.ndarray:
        """Whether any of a window's steps is still to come."""
        return self._last_lead(windows) > 0

    def extremes(self, column: str, windows: Windows, *, lowest: bool, as_read: bool = False) -> np.ndarray:
        """(row, scenario): equally likely values of the least or greatest value in each window.

        With `as_read` they are what the station would record: at its resolution, and at an hourly station that has no
        finer readings, on the hour.
        """
        pick = np.fmin if lowest else np.fmax
        scenarios = self._scenarios(column)
        first, stop = self._to_come(windows)
        to_come = np.full((len(first), scenarios.shape[2]), np.nan, np.float32)
        for row in np.flatnonzero(self.covers(windows) & (stop > first)):
            pick.reduce(scenarios[self.case[row], first[row] : stop[row]], out=to_come[row])
        shift = self.forecast.shape.minimum_shift
        if lowest and column == TEMPERATURE and shift is not None:
            middle = np.minimum((first + stop) // 2, self.horizon - 1)
            width = self.forecast.below[self.case, middle, self.forecast.variables.index(column), None]
            to_come += np.interp(to_come, *shift) * width
        on_the_hour = as_read and self.forecast.step <= pd.Timedelta(hours=1) and self.record.between is None
        if column == TEMPERATURE and not self.daily and not on_the_hour:
            overshoot = self._overshoot(column)[self.case, None]
            to_come = to_come - overshoot if lowest else to_come + overshoot
        if as_read:  # A sensor that reads whole degrees shows frost only from −0.5 °C down.
            resolution = self._resolution(column)[self.case, None]
            to_come = np.round(to_come / resolution) * resolution
        so_far, _ = windows.extreme(self.record, column, self.issue_rows, lowest=lowest)
        return pick(to_come, np.where(self.covers(windows), so_far, np.nan)[:, None])

    def windows(self, event: Event) -> Windows:
        if event.name not in self._window_cache:
            self._window_cache[event.name] = thresholds.windows_of(event, self.dates, self.record)
        return self._window_cache[event.name]

    def chance(self, event: Event) -> np.ndarray:
        """The share of scenarios in which it happens, which is 1 once it has been observed."""
        windows = self.windows(event)
        if thresholds.is_on_extreme(event, self.forecast.step):
            (limit,) = thresholds.limits_at(event, self.forecast.step)
            extremes = self.extremes(limit.column, windows, lowest=limit.below, as_read=True)
            return np.where(np.isnan(extremes[:, 0]), np.nan, thresholds.crosses(limit, extremes).mean(1))
        _, known = thresholds.observed_steps(event, windows, self.record, self.issue_rows)
        answered = self.covers(windows) & (self.pending(windows) | known.any(1))
        return np.where(answered, (self._spell_starts(event) != thresholds.NEVER).mean(1), np.nan)

    def has_happened(self, event: Event) -> np.ndarray:
        """Whether it had been observed by the issue time."""
        met, _ = thresholds.observed_steps(event, self.windows(event), self.record, self.issue_rows)
        return thresholds.spell_starts(met.T, thresholds.steps_of(event, self.forecast.step)) != thresholds.NEVER

    def start(self, event: Event) -> pd.DatetimeIndex:
        """The step at which it is likeliest to start if it happens, or NaT if it does so in no scenario."""
        windows = self.windows(event)
        starts = self._spell_starts(event)
        rows, _ = np.nonzero(starts != thresholds.NEVER)
        width = max(int(starts.max()), 0) + 1
        counts = np.bincount(rows * width + starts[starts != thresholds.NEVER], minlength=len(starts) * width)
        counts = counts.reshape(-1, width)
        reach = max(pd.Timedelta(hours=START_KERNEL_HOURS) / self.forecast.step, 2)
        apart = np.abs(np.arange(width)[:, None] - np.arange(width))
        smoothed = np.where(counts > 0, counts @ np.maximum(1 - apart / reach, 0), 0)
        times = self.record.table.index[0] + pd.to_timedelta((windows.first + smoothed.argmax(1)) * self.forecast.step)
        return times.where(counts.any(1) & (self.chance(event) > 0))

    def rain(self, threshold: float) -> np.ndarray:
        """The chance of a wet day. `threshold` (mm) must be the one that the model learnt."""
        return np.where(self.covers(self.days), np.maximum(self._wet_chance(), self.already_wet(threshold)), np.nan)

    def heavy_rain(self, at_least: float) -> np.ndarray:
        """The chance that the day's rain, with what has fallen, comes to so many mm."""
        shape = self.forecast.shape.rain
        assert shape
        chance = shape.exceedance(self._wet_chance(), self._expected_rain(), at_least - self._fallen(), shape.day_shape)
        return np.where(self.covers(self.days), np.maximum(chance, self.already_wet(at_least)), np.nan)

    def already_wet(self, threshold: float) -> np.ndarray:
        """Whether `threshold` mm had fallen on the day by the issue time."""
        return is_wet(self._fallen(), threshold)

    def chances(self, settings: Settings) -> dict[str, np.ndarray]:
        """The probabilities of frost, rain and the user's events by name, as far as the forecast can give them."""
        chances = {event.name: self.chance(event) for event in thresholds.events(self.forecast, settings)}
        if self.forecast.rain is not None:
            chances[thresholds.WET] = self.rain(settings.rain_at_least)
            has_own = any(event.name == thresholds.HEAVY_RAIN for event in settings.events)
            if self.forecast.rain_amount is not None and not has_own:
                chances[thresholds.HEAVY_RAIN] = self.heavy_rain(settings.heavy_rain_at_least)
        return chances

    def totals(self, column: str) -> np.ndarray:
        """(row, scenario): equally likely values of each day's sum of a variable that accumulates."""
        windows = self._rain_days
        so_far, _ = windows.readings(observed(self.record, column), self.issue_rows)
        return np.nansum(so_far, axis=1)[:, None] + self._sum(self._scenarios(column), windows)

    def rain_amount(self, level: float | None = None) -> np.ndarray:
        """The day's expected mm, or their quantile at a `level`, with what has fallen."""
        to_come = self._expected_rain()
        if level is not None:
            shape = self.forecast.shape.rain
            assert shape
            to_come = shape.quantile(self._wet_chance(), to_come, level, shape.day_shape)
        return self._fallen() + to_come

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of `values` (issue, lead) over what is still to come of each day, or NaN if nothing is."""
        count = self._sum(~np.isnan(values), self.days)
        return self._sum(np.nan_to_num(values), self.days) * (1 / np.where(count > 0, count, np.nan))

    def complete(self) -> np.ndarray:
        """Whether the first of the station's own variables, and its gauge, have had enough readings so far."""
        forecast = self.forecast
        complete = np.ones(len(self.case), bool)
        measured = [column for column in forecast.variables if column not in forecast.from_guidance]
        if measured:
            _, complete = self.days.readings(observed(self.record, measured[0]), self.issue_rows)
        if forecast.rain is not None and RAIN not in forecast.from_guidance:
            _, gauge_complete = self._rain_so_far
            complete &= gauge_complete
        return complete

    def _spell_starts(self, event: Event) -> np.ndarray:
        """(row, scenario): where in its window it starts, in the readings so far and then the scenario."""
        if event.name not in self._spell_cache:
            windows = self.windows(event)
            limits = thresholds.limits_at(event, self.forecast.step)
            ahead = np.all([thresholds.crosses(limit, self._as_read(limit.column)) for limit in limits], axis=0)
            leads = (windows.first - self.issue_rows) + np.arange((windows.stop - windows.first).max())[:, None]
            to_come = (leads > 0) & (leads <= np.minimum(self._last_lead(windows), self.horizon))
            met = ahead[self.case, np.clip(leads - 1, 0, self.horizon - 1)] & to_come[..., None]
            so_far, _ = thresholds.observed_steps(event, windows, self.record, self.issue_rows)
            met[: so_far.shape[1]] |= so_far.T[..., None]
            self._spell_cache[event.name] = thresholds.spell_starts(met, thresholds.steps_of(event, self.forecast.step))
        return self._spell_cache[event.name]

    def _as_read(self, column: str) -> np.ndarray:
        """Scenarios (issue, lead, scenario) of any column that an event may name, at the sensor's resolution."""
        scenarios = thresholds.values_of(column, self._scenarios, self.forecast.variables)
        if column not in self.forecast.variables or variable_of(column).use == "own":
            return scenarios
        resolution = self._resolution(column)[:, None, None]
        return np.round(scenarios / resolution) * resolution

    def _last_lead(self, windows: Windows) -> np.ndarray:
        """The lead, in steps, of each window's last step."""
        return windows.stop - 1 - self.issue_rows

    def _to_come(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        """The part of each window that is still to come, as the two ends of a slice of the leads."""
        first = np.clip(windows.first - self.issue_rows - 1, 0, self.horizon)
        return first, np.clip(self._last_lead(windows), 0, self.horizon)

    def _sum(self, values: np.ndarray, windows: Windows) -> np.ndarray:
        """For each row, the sum of `values` (issue, lead, ...) over what is still to come of its window."""
        first, stop = self._to_come(windows)
        running = np.insert(np.cumsum(values, axis=1, dtype=np.result_type(values, float)), 0, 0, axis=1)
        return running[self.case, stop] - running[self.case, first]

    def _wet_chance(self) -> np.ndarray:
        """The chance that what is left of each day is wet."""
        assert self.forecast.rain is not None
        _, lead = self._to_come(self._rain_days)
        return np.where(lead > 0, self.forecast.rain[self.case, lead - 1], 0)

    def _expected_rain(self) -> np.ndarray:
        """The mm expected in what is left of each day."""
        assert self.forecast.rain_amount is not None
        return self._sum(self.forecast.rain_amount, self._rain_days)

    def _fallen(self) -> np.ndarray:
        return np.nansum(self._rain_so_far[0], axis=1)

    @cached_property
    def _rain_days(self) -> Windows:
        return Windows.of_rain(self.dates, self.record)

    @cached_property
    def _rain_so_far(self) -> tuple[np.ndarray, np.ndarray]:
        """Each day's amounts up to the issue time, and whether few enough are missing."""
        return self._rain_days.readings(observed(self.record, RAIN), self.issue_rows)

    def _overshoot(self, column: str) -> np.ndarray:
        """By issue time: how far an extreme between two steps passes them, judged from the last week's curvature."""
        stop = self.forecast.rows + 1
        last_week = Windows(stop - OVERSHOOT_SPAN // self.forecast.step, stop)
        readings, _ = last_week.readings(observed(self.record, column))
        curvature = np.abs(np.diff(readings, 2))
        return OVERSHOOT * np.nansum(curvature, 1) / np.maximum((~np.isnan(curvature)).sum(1), 1)

    def _resolution(self, column: str) -> np.ndarray:
        """By issue time: the usual gap between neighbouring values among the latest readings, or next to nothing."""
        stop = self.forecast.rows + 1
        readings, _ = Windows(stop - RESOLUTION_STEPS, stop).readings(observed(self.record, column))
        gaps = np.diff(np.sort(readings))
        gaps = np.sort(np.where(gaps > 1e-3, gaps, np.nan))  # NaN sorts last.
        middle = np.maximum(np.count_nonzero(~np.isnan(gaps), axis=1) - 1, 0) // 2
        usual = gaps[np.arange(len(gaps)), middle]
        return np.where(usual <= COARSEST_RESOLUTION, usual, 1e-3)

    def _scenarios(self, column: str) -> np.ndarray:
        """The forecast's scenarios as (issue, lead, scenario), which is the quickest order to reduce over leads."""
        if column not in self._scenario_cache:
            scenarios = self.forecast.scenarios(column).swapaxes(1, 2)
            self._scenario_cache[column] = np.ascontiguousarray(scenarios, np.float32)
        return self._scenario_cache[column]


def outlooks(forecast: Forecast, record: Record) -> Iterator[Outlook]:
    """The outlooks of a few issue times at a time."""
    size = max(BATCH // len(forecast.leads), 1)
    return (Outlook(forecast[first : first + size], record) for first in range(0, len(forecast), size))
