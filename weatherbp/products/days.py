"""Each local day's extremes and probabilities, from a forecast's scenarios and what was observed before it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast, quantile_suffix
from weatherbp.products import thresholds
from weatherbp.products.windows import DAY, Windows, local_dates, observed
from weatherbp.settings import Event, Settings
from weatherbp.stations import Record
from weatherbp.variables import MAXIMUM, MINIMUM, RAIN, TEMPERATURE, VARIABLES

BATCH = 10_000  # issue times by leads, whose scenarios are held at a time
# The extreme of a day lies beyond that of its steps by about this share of their mean absolute second difference.
# It is what thinning hourly records to every 2, 3 and 6 hours loses, at seven stations.
OVERSHOOT, OVERSHOOT_SPAN = 0.15, 7 * DAY


class Outlook:
    """The days that some forecasts touch. Results have a row for each, by issue time and then by date.

    They are NaN where the horizon ends before the window does. Nothing in `record` after an issue time is used.
    """

    def __init__(self, forecast: Forecast, record: Record) -> None:
        self.forecast, self.record, self.daily = forecast, record, forecast.step >= DAY
        days = np.arange(int(self.daily), -(-len(forecast.leads) * forecast.step // DAY) + 1)
        self.case = np.arange(len(forecast)).repeat(len(days))
        self.days_ahead = np.tile(days, len(forecast))
        self.dates = local_dates(forecast.issued)[self.case] + self.days_ahead
        self.now = forecast.rows[self.case]
        self.days = Windows.on(self.dates, record)
        self._courses: dict[str, np.ndarray] = {}

    def covers(self, windows: Windows) -> np.ndarray:
        return windows.stop - 1 - self.now <= len(self.forecast.leads)

    def pending(self, windows: Windows) -> np.ndarray:
        """Whether any of a window's steps is still to come."""
        return windows.stop - 1 > self.now

    def extremes(self, column: str, windows: Windows, *, lowest: bool) -> np.ndarray:
        """(row, scenario): equally likely values of the least or greatest reading in each window."""
        pick, leads = np.fmin if lowest else np.fmax, len(self.forecast.leads)
        first, stop = (np.clip(edge - self.now - 1, 0, leads) for edge in (windows.first, windows.stop))
        courses, ahead = self._scenarios(column), np.flatnonzero(self.covers(windows) & (stop > first))
        found = np.full((len(first), courses.shape[2]), np.nan, np.float32)
        for row in ahead:
            pick.reduce(courses[self.case[row], first[row] : stop[row]], out=found[row])
        if not self.daily:
            beyond = self._overshoot(column)[self.case, None]
            found = (found - beyond if lowest else found + beyond).clip(*VARIABLES[column].bounds)
        seen = windows.extreme(self.record, column, self.now, lowest=lowest)[0]
        return pick(found, np.where(self.covers(windows), seen, np.nan)[:, None])

    def windows(self, event: Event) -> Windows:
        return Windows.on(self.dates, self.record, (event.start, event.end))

    def chance(self, event: Event) -> np.ndarray:
        """The share of scenarios in which it happens, which is 1 once it has been observed."""
        column = str(thresholds.column_of(event, self.forecast.step))
        extremes = self.extremes(column, self.windows(event), lowest=event.below is not None)
        return np.where(np.isnan(extremes[:, 0]), np.nan, thresholds.crosses(event, extremes).mean(1))

    def rain(self, threshold: float) -> np.ndarray:
        """The chance of a wet day. `threshold` (mm) must be the one that the model learnt."""
        assert self.forecast.rain is not None
        windows = Windows.of_rain(self.dates, self.record)
        lead = np.minimum(windows.stop - 1 - self.now, len(self.forecast.leads))
        chance = np.where(lead > 0, self.forecast.rain[self.case, lead - 1], 0)
        return np.where(self.covers(self.days), np.maximum(chance, self.fallen(threshold)), np.nan)

    def fallen(self, threshold: float) -> np.ndarray:
        """Whether the day is wet already."""
        return thresholds.is_wet(self._gauge()[0], threshold)

    def frame(self, settings: Settings, wet_from: float) -> pd.DataFrame:
        """The whole days. `complete` is false where hours that have passed have too few readings."""
        forecast, levels = self.forecast, sorted(set(settings.quantiles))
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
        columns["complete"] = self.days.readings(observed(self.record, forecast.variables[0]), self.now)[1]
        if forecast.rain is not None:
            columns["complete"] &= self._gauge()[1]
        return pd.DataFrame(columns)[self.covers(self.days)]

    def chances(self, settings: Settings, wet_from: float) -> dict[str, np.ndarray]:
        """By name: frost, rain and the settings' own events, as far as the forecast can speak of them."""
        found = {event.name: self.chance(event) for event in thresholds.events(self.forecast, settings)}
        return found if self.forecast.rain is None else found | {thresholds.WET: self.rain(wet_from)}

    def _gauge(self) -> tuple[np.ndarray, np.ndarray]:
        return Windows.of_rain(self.dates, self.record).readings(observed(self.record, RAIN), self.now)

    def _overshoot(self, column: str) -> np.ndarray:
        """By issue time: how far an extreme between two steps passes them, judged from how the last week's bend."""
        stop = self.forecast.rows + 1
        week = Windows(stop - OVERSHOOT_SPAN // self.forecast.step, stop).readings(observed(self.record, column))[0]
        bends = np.abs(np.diff(week, 2))
        return OVERSHOOT * np.nansum(bends, 1) / np.maximum((~np.isnan(bends)).sum(1), 1)

    def _scenarios(self, column: str) -> np.ndarray:
        """(issue, lead, scenario)"""
        if column not in self._courses:
            self._courses[column] = np.ascontiguousarray(self.forecast.scenarios(column).swapaxes(1, 2), np.float32)
        return self._courses[column]


def outlooks(forecast: Forecast, record: Record) -> Iterator[Outlook]:
    """A few issue times at a time, to bound memory."""
    size = max(BATCH // len(forecast.leads), 1)
    return (Outlook(forecast[first : first + size], record) for first in range(0, len(forecast), size))


def daily_frame(forecast: Forecast, record: Record, settings: Settings, wet_from: float) -> pd.DataFrame:
    """One row for each issue time and whole local day, in metric units."""
    return pd.concat([outlook.frame(settings, wet_from) for outlook in outlooks(forecast, record)], ignore_index=True)
