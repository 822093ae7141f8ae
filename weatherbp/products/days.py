"""Each local day's extremes and probabilities, from a forecast's scenarios and what was observed before it."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast, quantile_suffix
from weatherbp.products import thresholds
from weatherbp.products.windows import Windows, is_daily, local_dates, observed
from weatherbp.settings import Event, Settings
from weatherbp.stations import Record
from weatherbp.variables import MAXIMUM, MINIMUM, RAIN, TEMPERATURE, VARIABLES

BATCH = 10_000  # Scenarios are drawn for this many issue times by leads at once, to bound memory.
# The extreme of a day lies beyond that of its steps by about this share of their mean absolute second difference.
# It is what thinning hourly records to every 2, 3 and 6 hours loses, at seven stations.
OVERSHOOT = 0.15
OVERSHOOT_SPAN = pd.Timedelta(days=7)
RESOLUTION_STEPS = 168  # So many readings take nearly every value in their range, which shows the sensor's resolution.
COARSEST_RESOLUTION = 1.0  # In any variable's metric unit. Wider gaps only mean that there are few readings.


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
        # The part of each window that is still to come, as a slice of the leads.
        first = np.clip(windows.first - self.issue_rows - 1, 0, self.horizon)
        stop = np.clip(self._last_lead(windows), 0, self.horizon)
        to_come = np.full((len(first), scenarios.shape[2]), np.nan, np.float32)
        for row in np.flatnonzero(self.covers(windows) & (stop > first)):
            pick.reduce(scenarios[self.case[row], first[row] : stop[row]], out=to_come[row])
        shift = self.forecast.shape.minimum_shift
        if lowest and column == TEMPERATURE and shift is not None:
            middle = np.minimum((first + stop) // 2, self.horizon - 1)
            width = self.forecast.below[self.case, middle, self.forecast.variables.index(column), None]
            to_come += np.interp(to_come, *shift) * width
        on_the_hour = as_read and self.forecast.step <= pd.Timedelta(hours=1) and self.record.between is None
        if not self.daily and not on_the_hour:
            overshoot = self._overshoot(column)[self.case, None]
            to_come = to_come - overshoot if lowest else to_come + overshoot
            to_come = to_come.clip(*VARIABLES[column].bounds)
        if as_read:  # A sensor that reads whole degrees shows frost only from −0.5 °C down.
            resolution = self._resolution(column)[self.case, None]
            to_come = np.round(to_come / resolution) * resolution
        so_far, _ = windows.extreme(self.record, column, self.issue_rows, lowest=lowest)
        return pick(to_come, np.where(self.covers(windows), so_far, np.nan)[:, None])

    def windows(self, event: Event) -> Windows:
        return Windows.on(self.dates, self.record, (event.start, event.end))

    def chance(self, event: Event) -> np.ndarray:
        """The share of scenarios in which it happens, which is 1 once it has been observed."""
        column = str(thresholds.column_of(event, self.forecast.step))
        extremes = self.extremes(column, self.windows(event), lowest=event.below is not None, as_read=True)
        return np.where(np.isnan(extremes[:, 0]), np.nan, thresholds.crosses(event, extremes).mean(1))

    def rain(self, threshold: float) -> np.ndarray:
        """The chance of a wet day. `threshold` (mm) must be the one that the model learnt."""
        assert self.forecast.rain is not None
        lead = np.minimum(self._last_lead(Windows.of_rain(self.dates, self.record)), self.horizon)
        chance = np.where(lead > 0, self.forecast.rain[self.case, lead - 1], 0)
        return np.where(self.covers(self.days), np.maximum(chance, self.already_wet(threshold)), np.nan)

    def already_wet(self, threshold: float) -> np.ndarray:
        """Whether `threshold` mm had fallen on the day by the issue time."""
        amounts, _ = self._rain_so_far()
        return thresholds.is_wet(amounts, threshold)

    def frame(self, settings: Settings, wet_from: float) -> pd.DataFrame:
        """The whole days. `complete` is false where hours that have passed have too few readings."""
        forecast = self.forecast
        levels = sorted(set(settings.quantiles))
        suffixes = ["", *map(quantile_suffix, levels)]
        columns = {"issued": forecast.issued[self.case], "date": self.dates.astype(str), "lead_days": self.days_ahead}
        if self.daily:
            steps = forecast.frame(levels)
            order = sorted(forecast.variables, key=lambda column: column not in (MINIMUM, MAXIMUM))
            columns |= {column + suffix: steps[column + suffix].to_numpy() for column in order for suffix in suffixes}
        elif TEMPERATURE in forecast.variables:
            for column in (MINIMUM, MAXIMUM):
                extremes = self.extremes(TEMPERATURE, self.days, lowest=column == MINIMUM)
                quantiles = np.quantile(extremes, [0.5, *levels], axis=1)
                columns |= {column + suffix: values for suffix, values in zip(suffixes, quantiles, strict=True)}
        columns |= {f"{name}_probability": values for name, values in self.chances(settings, wet_from).items()}
        _, columns["complete"] = self.days.readings(observed(self.record, forecast.variables[0]), self.issue_rows)
        if forecast.rain is not None:
            _, gauge_complete = self._rain_so_far()
            columns["complete"] &= gauge_complete
        return pd.DataFrame(columns)[self.covers(self.days)]

    def chances(self, settings: Settings, wet_from: float) -> dict[str, np.ndarray]:
        """The probabilities of frost, rain and the user's events by name, as far as the forecast can give them."""
        chances = {event.name: self.chance(event) for event in thresholds.events(self.forecast, settings)}
        if self.forecast.rain is not None:
            chances[thresholds.WET] = self.rain(wet_from)
        return chances

    def _last_lead(self, windows: Windows) -> np.ndarray:
        """The lead, in steps, of each window's last step."""
        return windows.stop - 1 - self.issue_rows

    def _rain_so_far(self) -> tuple[np.ndarray, np.ndarray]:
        """Each day's amounts up to the issue time, and whether few enough are missing."""
        return Windows.of_rain(self.dates, self.record).readings(observed(self.record, RAIN), self.issue_rows)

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
        gaps = pd.DataFrame(np.diff(np.sort(readings)))
        usual = gaps.where(gaps > 1e-3).quantile(0.5, axis=1, interpolation="lower").to_numpy()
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


def daily_frame(forecast: Forecast, record: Record, settings: Settings, wet_from: float) -> pd.DataFrame:
    """One row for each issue time and whole local day, in metric units."""
    return pd.concat([outlook.frame(settings, wet_from) for outlook in outlooks(forecast, record)], ignore_index=True)
