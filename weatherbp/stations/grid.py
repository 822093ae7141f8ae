"""Readings to regular steps. A step uses no reading later than itself."""

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Settings
from weatherbp.stations import clocks
from weatherbp.stations.joining import Rows
from weatherbp.stations.record import Origin
from weatherbp.stations.times import DAY, HOUR
from weatherbp.variables import MAXIMUM, MINIMUM, RAIN, TEMPERATURE, WIND_DIRECTION

MAX_STEPS = 2_000_000
_SLACK = 59  # seconds by which a logger with one reading a step may be late
_DELAY = 120  # seconds past the hour at which the steps of a late logger fall
Grid = tuple[pd.DatetimeIndex, dict[str, np.ndarray], np.ndarray]


def own_step(cadence: float) -> int:
    """The seconds of the step that suits readings this far apart: an hour, or the nearest whole part of a day."""
    return HOUR * min((1, 2, 3, 4, 6, 8, 12, 24), key=lambda hours: abs(hours * HOUR - cadence))


def choose_step(rows: Rows, settings: Settings, like: Origin | None) -> int:
    """The step that is set; else the model's, if the readings are close enough together; else the data's own."""
    own = own_step(rows.cadence)
    closest = np.quantile(np.diff(rows.seconds[-5000:]), 0.1) if len(rows.seconds) > 1 else 0
    if settings.step is None:
        allowed = like and closest <= 1.25 * like.step_seconds and (like.step_seconds < DAY or like.summarised)
        return like.step_seconds if like and allowed else own
    step = round(settings.step.total_seconds())
    if step < 60 or DAY % step:
        raise ConfigError(
            f"The setting step cannot be {settings.step}; give a whole part of a day, such as 10min, 3h or 1d."
        )
    if closest > 1.25 * step:
        raise DataError(
            f"{rows.name} has a reading every {rows.cadence / HOUR:g} h, "
            f"too few for a step of {settings.step}; give finer data or a longer step."
        )
    return step


def choose_delay(rows: Rows, step: int, like: Origin | None) -> int:
    """The seconds by which steps follow the hour. A reading at 14:00:02 is too late for 14:00, and stale by 15:00."""
    if step % HOUR or step == DAY:
        return 0
    if like and like.delay_seconds:
        return like.delay_seconds
    if rows.cadence < HOUR / 3:
        return 0
    past = (rows.seconds - _midnight(rows) + _DELAY) % HOUR - _DELAY
    near = past[past <= _DELAY]
    return _DELAY if len(near) > 0.4 * len(past) and np.mean(near > 0) > 0.02 else 0


def regular(rows: Rows, step: int, delay: int, *, unfinished: bool) -> Grid:
    """The index of the steps, each column's values at them, and whether each step had a reading.

    A last step whose readings are still coming is left out, unless `unfinished`.
    """
    if (rows.seconds[-1] - rows.seconds[0]) / step > MAX_STEPS:
        first, last = clocks.to_index(rows.seconds[[0, -1]], rows.zone)
        raise DataError(
            f"{rows.name} runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, "
            f"over the limit of {MAX_STEPS:,} steps; give fewer years or a longer step."
        )
    return _days(rows, unfinished) if step == DAY else _steps(rows, step, delay, unfinished)


def between(rows: Rows, values: np.ndarray | None, index: pd.DatetimeIndex, step: int) -> np.ndarray | None:
    """(step, 2): the least and greatest of the values that each step passed over, if readings are that frequent."""
    if values is None or step == DAY or rows.cadence > step / 1.5:
        return None
    ticks = index.as_unit("s").asi8
    edges = np.column_stack(
        [np.searchsorted(rows.seconds, ticks - step, "right"), np.searchsorted(rows.seconds, ticks)]
    )
    padded = np.append(values, np.nan)
    found = np.column_stack([pick.reduceat(padded, edges.ravel())[::2] for pick in (np.fmin, np.fmax)])
    return np.where(edges[:, :1] < edges[:, 1:], found, np.nan)


def _midnight(rows: Rows) -> int:
    """The seconds from midnight UTC to the station's midnight, in standard time."""
    return -clocks.standard_offset(rows.zone, rows.seconds[-1]) if rows.zone else 0


def _steps(rows: Rows, step: int, delay: int, unfinished: bool) -> Grid:
    """Each step takes the last reading at or shortly before it, and the sum of the rain since the step before."""
    seconds, phase = rows.seconds, _midnight(rows) + delay
    if step > HOUR and rows.cadence > step / 1.5 and not step % HOUR:  # steps fall on the hours that have readings
        phase += HOUR * int(np.bincount(-((phase - seconds) // HOUR) % (step // HOUR)).argmax())
    first, last = -((phase - seconds[[0, -1]]) // step)
    ticks = np.arange(first - 1, last + 1) * step + phase
    ends = np.searchsorted(seconds, ticks, "right")
    ticks, starts, ends = ticks[1:], ends[:-1], ends[1:]

    def serves(readings: np.ndarray) -> np.ndarray:
        """Whether each step's reading is shortly before it, or so rare that the next was not yet due."""
        interval = np.where(readings > 0, seconds[readings] - seconds[np.maximum(readings - 1, 0)], step)
        due = np.maximum(min(step / 2, 1800), interval + _SLACK * (interval > 0.9 * step))
        return (readings >= starts) & (ticks - seconds[readings] < due)

    table = {}
    for column, values in rows.values.items():
        readings = _latest(values, ends)
        table[column] = _sum(values, starts) if column == RAIN else np.where(serves(readings), values[readings], np.nan)
    reported = serves(ends - 1)
    reported[-1] &= unfinished or _closed(seconds, ticks, starts, ends)
    kept = np.flatnonzero(reported) if reported.any() else [0]
    reported[kept[0]], span = True, slice(kept[0], kept[-1] + 1)
    return (
        clocks.to_index(ticks[span], rows.zone),
        {name: values[span] for name, values in table.items()},
        reported[span],
    )


def _closed(seconds: np.ndarray, ticks: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether the last step has its reading: one on the step, or the routine one before it, with no other due."""
    *earlier, lag = (ticks - seconds[ends - 1])[ends > starts][-7:]
    if not lag or not earlier:
        return not lag
    cadence = np.quantile(np.diff(seconds[max(0, starts[-7:][0] - 1) :]), 0.25, method="lower")
    return bool(lag < cadence and lag <= np.median(earlier) + min(cadence / 2, 300))


def _days(rows: Rows, unfinished: bool) -> Grid:
    """One row for each local date. Finer readings give a mean, extremes and a sum, where they cover the day."""
    wall, part = np.maximum.accumulate(clocks.to_wall(rows.seconds, rows.zone)), own_step(rows.cadence)
    midnights = np.arange(wall[0] // DAY, wall[-1] // DAY + 1) * DAY
    starts, ends = np.searchsorted(wall, midnights), np.searchsorted(wall, midnights + DAY)
    table: dict[str, np.ndarray] = {}
    for column, values in rows.values.items():
        if part == DAY:
            readings = _latest(values, ends)
            found = {
                column: _sum(values, starts)
                if column == RAIN
                else np.where(readings >= starts, values[readings], np.nan)
            }
        else:
            parts = np.unique(wall[~np.isnan(values)] // part) * part
            covered = np.diff(np.searchsorted(parts, midnights), append=len(parts)) >= 0.8 * DAY / part
            found = {name: np.where(covered, daily, np.nan) for name, daily in _summary(column, values, starts).items()}
        table |= found
    size = len(midnights) - int(not unfinished and part < DAY and wall[-1] % DAY + rows.cadence < DAY)
    offset = -_midnight(rows)
    index = clocks.to_index(midnights[:size] - offset, rows.zone and clocks.fixed(offset))
    return index, {name: values[:size] for name, values in table.items()}, (ends > starts)[:size]


def _summary(column: str, values: np.ndarray, starts: np.ndarray) -> dict[str, np.ndarray]:
    if column == RAIN:
        return {column: _sum(values, starts)}
    if column == WIND_DIRECTION:
        return {column: np.angle(_sum(np.exp(1j * np.radians(values)), starts), deg=True) % 360}
    found = {column: _sum(values, starts) / _sum(values * 0 + 1, starts)}
    if column == TEMPERATURE:
        found |= {MINIMUM: np.fmin.reduceat(values, starts), MAXIMUM: np.fmax.reduceat(values, starts)}
    return found


def _latest(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The position of the last value before each of `ends`, or -1."""
    if not np.isnan(values[ends - 1]).any():
        return ends - 1
    seen = np.flatnonzero(~np.isnan(values))
    return np.append(seen, -1)[np.searchsorted(seen, ends) - 1]


def _sum(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The sum of the values from each of `starts` to the next, or NaN where there is none."""
    seen = ~np.isnan(values)
    some = np.logical_or.reduceat(seen, starts) & (np.diff(starts, append=len(values)) > 0)
    return np.where(some, np.add.reduceat(np.where(seen, values, 0), starts), np.nan)
