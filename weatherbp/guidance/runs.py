"""A numerical model's runs on a station's steps, and what they said as of any issue time."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.stations.record import Record
from weatherbp.stations.resample import ceil_divide
from weatherbp.variables import DAY, HOUR, MAXIMUM, MINIMUM, RAIN, TEMPERATURE, WIND_DIRECTION

# A provider's own chance of rain around the valid time, from 0 to 1. No station observes it, so it is no Variable.
RAIN_PROBABILITY = "precipitation_probability"

# A value's key is its valid step times this, plus its lead. It is far more steps than any run is long.
KEY_BASE = 1 << 24
_HOURS_FOR_A_DAY = 19  # A day's four six-hourly values span this many hourly ones.


class Points(NamedTuple):
    """One variable's forecast values. Those of one `run` may be interpolated; times are seconds."""

    run: np.ndarray
    available: np.ndarray
    valid: np.ndarray
    value: np.ndarray
    spread: np.ndarray

    def take(self, which: np.ndarray) -> "Points":
        return Points(*(part[which] for part in self))


class RunValues(NamedTuple):
    """What the latest usable run said, with NaN values where no run did.

    `age` is the steps for which that run had been usable. `before` and `after` are the steps to the times
    that the value was interpolated between.
    """

    value: np.ndarray
    spread: np.ndarray
    age: np.ndarray
    before: np.ndarray
    after: np.ndarray


@dataclass(frozen=True)
class Runs:
    """One variable's values, sorted by the step that they are for and then from the newest run to the oldest."""

    keys: np.ndarray
    values: np.ndarray  # (4, entry): value, spread, and the steps before and after

    def at(self, issued: np.ndarray, leads: np.ndarray | int) -> RunValues:
        """For forecasts issued at these step numbers, from nothing that became available later."""
        wanted = (issued + leads) * KEY_BASE + leads
        place = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        age = self.keys[place] - wanted
        hit = (age >= 0) & (age < KEY_BASE // 2)
        value, spread, before, after = self.values[:, place]
        return RunValues(
            value=np.where(hit, value, np.nan),
            spread=np.where(hit, spread, np.nan),
            age=np.where(hit, age, 0),
            before=np.where(hit, before, 0).astype(np.int32),
            after=np.where(hit, after, 0).astype(np.int32),
        )


class GuidanceOrigin(Struct, frozen=True):
    """How guidance was read. A model keeps it, to read later files alike."""

    units: dict[str, str]  # the file's unit for each of our columns
    pressure: str | None  # station or sea_level; None where the file does not say
    assumed: str | None  # the zone of the one side that stated it, where the other was taken to share it


class Guidance(Struct, frozen=True):
    name: str
    runs: dict[str, Runs]  # by column, or RAIN_PROBABILITY; rain is the amount in the step that ends at the valid time
    origin: GuidanceOrigin
    notices: tuple[str, ...] = ()
    credit: str | None = None  # the words that the provider's licence wants beside the data
    seconds_late: int = 0  # for a live forecast, by how much its newest run came after the last observation


class LateRuns(NamedTuple):
    """The step numbers of live forecasts that had a run from after their last observation, and its `seconds_late`."""

    steps: np.ndarray
    seconds: np.ndarray


def step_numbers(index: pd.DatetimeIndex, step: int) -> np.ndarray:
    """The number of each of a record's rows, counted from 1970, so that it survives cutting the table."""
    seconds = index.as_unit("s").asi8
    if step >= DAY and len(index):
        return index[:1].tz_localize(None).as_unit("s").asi8 // step + np.arange(len(index))
    return seconds // step


def last_time(record: Record) -> int:
    """The seconds of the record's last step, counted as the times of Points are."""
    step = record.origin.step_seconds
    if step >= DAY:
        return int(step_numbers(record.table.index, step)[-1]) * step
    return int(record.table.index[-1:].as_unit("s").asi8[0])


def seconds_late(points: dict[str, Points], record: Record, live_horizon: int | None) -> int:
    """How long after the last observation the newest run came that a live forecast may use, or else zero.

    `live_horizon` is the seconds that a live forecast reaches, and None for a replay. Where runs go on past the
    forecast's end, the record is a part of the past, and those after it are hindsight.
    """
    last = last_time(record)
    newest = max((int(some.available.max()) for some in points.values()), default=0)
    is_live = live_horizon is not None and min(newest, time.time()) <= last + live_horizon
    return max(newest - last, 0) if is_live else 0


def on_steps(
    points: dict[str, Points], record: Record, live_horizon: int | None, late: LateRuns | None = None
) -> dict[str, Runs]:
    """Each variable's runs on the steps of `record`. For daily data, the times of Points are on the station's clock.

    A run is usable from the first step at or after it became available. A day's row is complete only when
    the day is over, so a run is usable there from the day on which it came.

    In a live forecast, the runs that came after the last observation are usable at it, as `seconds_late` allows.
    `late` makes the same runs usable again for past forecasts, so that they can be compared with what they had.
    """
    step = record.origin.step_seconds
    last = last_time(record)
    phase = last % step
    if seconds := seconds_late(points, record, live_horizon):
        late = LateRuns(np.array([last // step]), np.array([seconds]))
    points = {column: _ordered(some) for column, some in points.items()}
    if step >= DAY:
        daily = {column: _daily(column, some) for column, some in points.items()}
        extremes = dict(zip((MINIMUM, MAXIMUM), daily.get(TEMPERATURE, [])[1:], strict=False))
        points = extremes | {column: statistics[0] for column, statistics in daily.items()}
    runs = {}
    for column, some in points.items():
        some = some._replace(available=some.available - phase, valid=some.valid - phase)
        some, before, after = _resampled(column, some, step, max(DAY, 3 * step))
        usable = some.available // step if step >= DAY else ceil_divide(some.available, step)
        if late:
            had_until = np.maximum.accumulate(late.steps * step + late.seconds)
            first_to_have = np.append(late.steps, usable.max(initial=0))[np.searchsorted(had_until, some.available)]
            usable = np.minimum(usable, first_to_have)
        lead = some.valid // step - usable
        keys = some.valid // step * KEY_BASE + lead
        order = np.lexsort((-some.available, keys))
        order = order[((lead > 0) & (lead < KEY_BASE // 2))[order]]
        if len(order):
            runs[column] = Runs(keys[order], np.array([some.value, some.spread, before, after], np.float32)[:, order])
    return runs


def _ordered(points: Points) -> Points:
    """Sorted by run and time, without blanks, and with the later row of any two for the same run and time."""
    points = points.take(np.flatnonzero(~np.isnan(points.value)))
    points = points.take(np.lexsort((points.valid, points.run)))
    last = np.ones(len(points.run), bool)
    last[:-1] = (np.diff(points.run) != 0) | (np.diff(points.valid) != 0)
    return points.take(last)


def _resampled(column: str, points: Points, step: int, widest: int) -> tuple[Points, np.ndarray, np.ndarray]:
    """What `_interpolated` gives, with rain shared among the steps and a direction turned the shorter way round."""
    if column == RAIN:
        return _amounts(points, step, widest)
    if column != WIND_DIRECTION:
        return _interpolated(points, step, widest)
    turned, before, after = _interpolated(points._replace(value=np.unwrap(points.value, period=360)), step, widest)
    return turned._replace(value=turned.value.round(3) % 360), before, after


def _spans(points: Points, widest: int) -> np.ndarray:
    """The seconds from each point to its run's next, or zero if there is none within `widest`."""
    span = np.diff(points.valid, append=points.valid[-1:])
    span[(np.diff(points.run, append=points.run[-1:]) != 0) | (span > widest)] = 0
    return span


def _amounts(points: Points, step: int, widest: int) -> tuple[Points, np.ndarray, np.ndarray]:
    """The amount in each step that a run covers whole, from amounts that fell evenly since the run's time before.

    A run's first amount is taken to cover as long as its second, or one step if it is alone.
    """
    span = _spans(points, widest)
    is_first = np.roll(span, 1) == 0
    firsts = np.flatnonzero(is_first)
    total = np.cumsum(points.value)
    totals = points._replace(run=np.cumsum(is_first), value=total)
    starts = totals.take(firsts)._replace(
        valid=(points.valid - np.where(span > 0, span, step))[firsts], value=np.append(0, total)[firsts]
    )
    totals = Points(*(np.insert(part, firsts, start) for part, start in zip(totals, starts, strict=True)))
    totals, before, after = _interpolated(totals, step, widest)
    whole = np.flatnonzero(np.diff(totals.run) == 0) + 1
    amounts = totals.take(whole)._replace(value=(totals.value[whole] - totals.value[whole - 1]).round(6))
    return amounts, before[whole], after[whole]


def _interpolated(points: Points, step: int, widest: int) -> tuple[Points, np.ndarray, np.ndarray]:
    """The values at every multiple of `step`, linear between a run's times that are at most `widest` apart.

    With them come the steps back and forward to the two times that each was interpolated between.
    """
    span = _spans(points, widest)
    # Each point gives the steps from its own time up to, and not including, the next point's.
    first_step = ceil_divide(points.valid, step)
    counts = ceil_divide(points.valid + np.maximum(span, 1), step) - first_step
    left = np.repeat(np.arange(len(counts)), counts.astype(np.intp))  # 32-bit NumPy refuses 64-bit counts.
    steps_on = np.arange(len(left)) - (np.cumsum(counts) - counts)[left]
    valid = (first_step[left] + steps_on) * step
    start = points.take(left)
    end = points.take(np.where(valid > start.valid, left + 1, left))
    weight = (valid - start.valid) / np.maximum(span[left], 1)
    value = start.value + weight * (end.value - start.value)
    spread = start.spread + weight * (end.spread - start.spread)
    filled = Points(start.run, np.maximum(start.available, end.available), valid, value, spread)
    return filled, np.round((valid - start.valid) / step), np.round((end.valid - valid) / step)


def _daily(column: str, points: Points) -> list[Points]:
    """One value a day as it is; finer ones as the mean, least and greatest of each day that a run covers.

    Rain gives the day's sum, a direction its circular mean, and the chance of rain its greatest.
    """
    same_day = (np.diff(points.run) == 0) & (np.diff(points.valid // DAY) == 0)
    if not same_day.any():
        return [points._replace(valid=points.valid // DAY * DAY)]
    hours = _resampled(column, points, HOUR, DAY // 2)[0]
    day = (hours.valid - 1 if column == RAIN else hours.valid) // DAY  # Midnight's rain fell on the day that it ends.
    starts = np.flatnonzero(np.diff(hours.run, prepend=-1) | np.diff(day, prepend=day[:1] - 1))
    counts = np.diff(starts, append=len(day))
    mean, spread = (np.add.reduceat(part, starts) / counts for part in (hours.value, hours.spread))
    days = Points(hours.run[starts], np.maximum.reduceat(hours.available, starts), day[starts] * DAY, mean, spread)
    extremes = [days._replace(value=pick.reduceat(hours.value, starts)) for pick in (np.minimum, np.maximum)]
    if column == RAIN:
        return [days._replace(value=mean * counts).take(counts == DAY // HOUR)]
    if column == WIND_DIRECTION:
        days = days._replace(value=np.angle(np.add.reduceat(np.exp(1j * np.radians(hours.value)), starts), deg=True))
    elif column == RAIN_PROBABILITY:
        days = extremes[1]
    return [some.take(counts >= _HOURS_FOR_A_DAY) for some in (days, *extremes)]
