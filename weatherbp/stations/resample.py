"""Readings to regular steps. A step uses no reading later than itself."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Settings
from weatherbp.stations import zones
from weatherbp.stations.observations import Observations
from weatherbp.stations.record import Origin
from weatherbp.variables import DAY, HOUR, MAXIMUM, MINIMUM, TEMPERATURE, VARIABLES

MAX_STEPS = 2_000_000  # This is 228 years of hours, and bounds the memory that a wrong date can claim.
_JITTER = 59  # A logger with one reading a step may be this many seconds late.
_DELAY = 120  # The steps of a logger that stamps its rows just after the hour fall this many seconds past it.
# The logger's interval is this quantile of the latest gaps, which outages do not move.
_LATEST_GAPS = 5000
_SHORT_GAP_QUANTILE = 0.1
_LONGEST_INTERVAL = 1.25  # In steps. Readings further apart than this leave many steps empty.
_FINER = 1.5  # With this many readings a step, some fall between steps.
_NEARLY_A_STEP = 0.9  # An interval of this many steps is one reading a step, with jitter.
# A logger stamps its rows just after the hour if this share are near it, which is under the half that a half-hourly
# logger has, and more than a stray few of those are late. One with three rows an hour always has a recent one.
_NEAR_HOUR_SHARE = 0.4
_LATE_SHARE = 0.02
_FREQUENT = HOUR / 3
_ROUTINE_STEPS = 6  # The usual time of a report is judged by this many steps.
_ROUTINE_SLACK = 300  # A routine report may come this many seconds early.
LEAST_DAY_COVERAGE = 0.8  # A day's mean, extremes and sum need readings in this share of its hours.


class Resampled(NamedTuple):
    times: pd.DatetimeIndex
    values: dict[str, np.ndarray]
    reported: np.ndarray  # Whether each step had a reading, even one that was masked.

    def take(self, steps: slice) -> "Resampled":
        values = {column: series[steps] for column, series in self.values.items()}
        return Resampled(self.times[steps], values, self.reported[steps])


def natural_step(cadence: float) -> int:
    """The seconds of the step that suits readings this far apart: an hour, or the nearest whole part of a day."""
    return HOUR * min((1, 2, 3, 4, 6, 8, 12, 24), key=lambda hours: abs(hours * HOUR - cadence))


def choose_step(observed: Observations, settings: Settings, like: Origin | None) -> int:
    """The step that is set; else the model's, if the readings are close enough together; else the data's own."""
    short_gap = (
        np.quantile(np.diff(observed.seconds[-_LATEST_GAPS:]), _SHORT_GAP_QUANTILE) if len(observed.seconds) > 1 else 0
    )
    if settings.step is None:
        if like and short_gap <= _LONGEST_INTERVAL * like.step_seconds and (like.step_seconds < DAY or like.summarised):
            return like.step_seconds
        return natural_step(observed.cadence)
    step = round(settings.step.total_seconds())
    if step < 60 or DAY % step:
        raise ConfigError(
            f"The setting step cannot be {settings.step}; give a whole part of a day, such as 10min, 3h or 1d."
        )
    if short_gap > _LONGEST_INTERVAL * step:
        raise DataError(
            f"{observed.name} has a reading every {observed.cadence / HOUR:g} h, "
            f"too few for a step of {settings.step}; give finer data or a longer step."
        )
    return step


def choose_delay(observed: Observations, step: int, like: Origin | None) -> int:
    """The seconds by which steps follow the hour. A reading at 14:00:02 is too late for 14:00, and stale by 15:00."""
    if step % HOUR or step == DAY:
        return 0
    if like and like.delay_seconds:
        return like.delay_seconds
    if observed.cadence < _FREQUENT:
        return 0
    past_hour = (observed.seconds + _standard_offset(observed) + _DELAY) % HOUR - _DELAY
    near_hour = past_hour[past_hour <= _DELAY]
    is_late = len(near_hour) > _NEAR_HOUR_SHARE * len(past_hour) and np.mean(near_hour > 0) > _LATE_SHARE
    return _DELAY if is_late else 0


def resample(
    observed: Observations, values: dict[str, np.ndarray], step: int, delay: int, *, unfinished: bool
) -> Resampled:
    """The checked `values` on steps. A last step whose readings are still coming is left out, unless `unfinished`."""
    if (observed.seconds[-1] - observed.seconds[0]) / step > MAX_STEPS:
        first, last = zones.to_index(observed.seconds[[0, -1]], observed.zone)
        raise DataError(
            f"{observed.name} runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, "
            f"over the limit of {MAX_STEPS:,} steps; give fewer years or a longer step."
        )
    if step == DAY:
        return _to_days(observed, values, unfinished)
    return _to_steps(observed, values, step, delay, unfinished)


def extremes_between(
    observed: Observations, values: np.ndarray | None, index: pd.DatetimeIndex, step: int
) -> np.ndarray | None:
    """(step, 2): the least and greatest of the values that each step passed over, if readings are that frequent."""
    if values is None or step == DAY or observed.cadence > step / _FINER:
        return None
    ticks = index.as_unit("s").asi8
    starts = np.searchsorted(observed.seconds, ticks - step, "right")
    ends = np.searchsorted(observed.seconds, ticks)
    edges = np.column_stack([starts, ends]).ravel()
    padded = np.append(values, np.nan)
    extremes = np.column_stack([extreme.reduceat(padded, edges)[::2] for extreme in (np.fmin, np.fmax)])
    return np.where((starts < ends)[:, None], extremes, np.nan)


def _standard_offset(observed: Observations) -> int:
    return zones.standard_offset(observed.zone, observed.seconds[-1]) if observed.zone else 0


def _to_steps(
    observed: Observations, values: dict[str, np.ndarray], step: int, delay: int, unfinished: bool
) -> Resampled:
    """Each step takes the last reading at or shortly before it, and the rain and top gust since the step before."""
    seconds = observed.seconds
    phase = delay - _standard_offset(observed)
    if step > HOUR and not step % HOUR and observed.cadence > step / _FINER:
        # Steps of several hours fall on the hours that have readings.
        hours = ceil_divide(seconds - phase, HOUR) % (step // HOUR)
        phase += HOUR * int(np.bincount(hours.astype(np.intp)).argmax())
    first, last = ceil_divide(seconds[[0, -1]] - phase, step)
    ticks = np.arange(first, last + 1) * step + phase
    ends = np.searchsorted(seconds, ticks, "right")
    starts = np.concatenate([[0], ends[:-1]])

    def is_current(rows: np.ndarray) -> np.ndarray:
        """Whether each step's reading is shortly before it, or so rare that the next was not yet due."""
        interval = np.where(rows > 0, seconds[rows] - seconds[np.maximum(rows - 1, 0)], step)
        next_due = np.where(interval > _NEARLY_A_STEP * step, interval + _JITTER, interval)
        return (rows >= starts) & (ticks - seconds[rows] < np.maximum(min(step, HOUR) / 2, next_due))

    table = {}
    for column, series in values.items():
        if VARIABLES[column].accumulates:
            table[column] = _sums(series, starts)
        elif VARIABLES[column].peaks:
            table[column] = _greatest(series, starts)
        else:
            rows = _latest_rows(series, ends)
            table[column] = np.where(is_current(rows), series[rows], np.nan)
    reported = is_current(ends - 1)
    reported[-1] &= unfinished or _last_step_is_complete(seconds, ticks, starts, ends)
    if not reported.any():
        reported[0] = True
    kept = np.flatnonzero(reported)
    return Resampled(zones.to_index(ticks, observed.zone), table, reported).take(slice(kept[0], kept[-1] + 1))


def _last_step_is_complete(seconds: np.ndarray, ticks: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether the last step has its reading: one on the step, or the routine one before it, with no other due."""
    *earlier_lags, lag = (ticks - seconds[ends - 1])[ends > starts][-_ROUTINE_STEPS - 1 :]
    if not lag or not earlier_lags:
        return not lag
    recent = seconds[max(0, starts[-_ROUTINE_STEPS - 1 :][0] - 1) :]
    cadence = np.quantile(np.diff(recent), 0.25, method="lower")
    return bool(lag < cadence and lag <= np.median(earlier_lags) + min(cadence / 2, _ROUTINE_SLACK))


def _to_days(observed: Observations, values: dict[str, np.ndarray], unfinished: bool) -> Resampled:
    """One row for each local date. Finer readings give a mean, extremes and a sum, where they cover the day."""
    wall = np.maximum.accumulate(zones.to_wall(observed.seconds, observed.zone))
    period = natural_step(observed.cadence)
    midnights = np.arange(wall[0] // DAY, wall[-1] // DAY + 1) * DAY
    starts = np.searchsorted(wall, midnights)
    ends = np.searchsorted(wall, midnights + DAY)
    table = {}
    for column, series in values.items():
        if period < DAY:
            periods = np.unique(wall[~np.isnan(series)] // period) * period
            covered = (
                np.diff(np.searchsorted(periods, midnights), append=len(periods)) >= LEAST_DAY_COVERAGE * DAY / period
            )
            for name, daily in daily_summary(column, series, starts).items():
                table[name] = np.where(covered, daily, np.nan)
        elif VARIABLES[column].accumulates:
            table[column] = _sums(series, starts)
        else:
            rows = _latest_rows(series, ends)
            table[column] = np.where(rows >= starts, series[rows], np.nan)
    offset = _standard_offset(observed)
    days = Resampled(zones.to_index(midnights - offset, observed.zone and zones.fixed(offset)), table, ends > starts)
    more_to_come = period < DAY and wall[-1] % DAY + observed.cadence < DAY
    return days.take(slice(-1)) if more_to_come and not unfinished else days


def daily_summary(column: str, values: np.ndarray, starts: np.ndarray) -> dict[str, np.ndarray]:
    """The daily columns that finer readings give, for days that begin at the positions `starts`."""
    if VARIABLES[column].accumulates:
        return {column: _sums(values, starts)}
    if VARIABLES[column].peaks:
        return {column: _greatest(values, starts)}
    if VARIABLES[column].distribution == "circular":
        return {column: np.angle(_sums(np.exp(1j * np.radians(values)), starts), deg=True) % 360}
    summary = {column: _sums(values, starts) / _sums(values * 0 + 1, starts)}
    if column == TEMPERATURE:
        summary[MINIMUM] = np.fmin.reduceat(values, starts)
        summary[MAXIMUM] = np.fmax.reduceat(values, starts)
    return summary


def _latest_rows(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The position of the last value before each of `ends`, or -1."""
    if not np.isnan(values[ends - 1]).any():
        return ends - 1
    present = np.flatnonzero(~np.isnan(values))
    return np.append(present, -1)[np.searchsorted(present, ends) - 1]


def _sums(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The sum of the values from each of `starts` to the next, or NaN where there is none."""
    present = ~np.isnan(values)
    has_any = np.logical_or.reduceat(present, starts) & (np.diff(starts, append=len(values)) > 0)
    return np.where(has_any, np.add.reduceat(np.where(present, values, 0), starts), np.nan)


def _greatest(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The greatest of the values from each of `starts` to the next, or NaN where there is none."""
    return np.where(np.diff(starts, append=len(values)) > 0, np.fmax.reduceat(values, starts), np.nan)


def ceil_divide(seconds: np.ndarray, step: int) -> np.ndarray:
    """The number of the first step at or after each time."""
    return -(-seconds // step)
