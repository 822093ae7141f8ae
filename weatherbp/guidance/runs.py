"""A numerical model's runs on a station's steps, and what they said as of any issue time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.stations.times import DAY, HOUR
from weatherbp.variables import MAXIMUM, MINIMUM, TEMPERATURE

_REACH = 1 << 24  # steps; more than any run's length


class Points(NamedTuple):
    """One variable's forecast values. Those of one `run` may be interpolated; times are seconds."""

    run: np.ndarray
    available: np.ndarray
    valid: np.ndarray
    value: np.ndarray
    spread: np.ndarray

    def take(self, which: np.ndarray) -> "Points":
        return Points(*(part[which] for part in self))


class Found(NamedTuple):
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

    def at(self, issued: np.ndarray, leads: np.ndarray | int) -> Found:
        """For forecasts issued at these step numbers, from nothing that became available later."""
        wanted = (issued + leads) * _REACH + leads
        place = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        age = self.keys[place] - wanted
        hit = (age >= 0) & (age < _REACH // 2)
        value, spread, before, after = self.values[:, place]
        before, after = (before * hit).astype(np.int32), (after * hit).astype(np.int32)
        return Found(np.where(hit, value, np.nan), np.where(hit, spread, np.nan), age * hit, before, after)


class GuidanceOrigin(Struct, frozen=True):
    """How guidance was read. A model keeps it, to read later files alike."""

    units: dict[str, str]  # the file's unit for each of our columns
    pressure: str | None  # station or sea_level; None where the file does not say
    assumed: str | None  # the zone of the one side that stated it, where the other was taken to share it


class Guidance(Struct, frozen=True):
    name: str
    runs: dict[str, Runs]  # by column
    origin: GuidanceOrigin
    notices: tuple[str, ...] = ()


def step_numbers(index: pd.DatetimeIndex, step: int) -> np.ndarray:
    """The number of each of a record's rows, counted from 1970, so that it survives cutting the table."""
    seconds = index.as_unit("s").asi8
    if step >= DAY and len(index):
        return index[:1].tz_localize(None).as_unit("s").asi8 // step + np.arange(len(index))
    return seconds // step


def on_steps(points: dict[str, Points], step: int, phase: int) -> dict[str, Runs]:
    """Each variable's runs on steps that lie `phase` seconds past a multiple of `step`.

    A run is usable from the first step at or after it became available. A day's row is complete only when
    the day is over, so a run is usable there from the day on which it came.
    """
    points = {column: _ordered(some) for column, some in points.items()}
    if step >= DAY:
        days = {column: _days(some) for column, some in points.items()}
        points = {column: found[0] for column, found in days.items()}
        extremes = dict(zip((MINIMUM, MAXIMUM), days.get(TEMPERATURE, [])[1:], strict=False))
        points = extremes | points
    runs = {}
    for column, some in points.items():
        some = some._replace(available=some.available - phase, valid=some.valid - phase)
        some, before, after = _filled(some, step, max(DAY, 3 * step))
        usable = some.available // step if step >= DAY else -(-some.available // step)
        lead = some.valid // step - usable
        keys = some.valid // step * _REACH + lead
        order = np.lexsort((-some.available, keys))
        order = order[((lead > 0) & (lead < _REACH // 2))[order]]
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


def _filled(points: Points, step: int, widest: int) -> tuple[Points, np.ndarray, np.ndarray]:
    """The values at every multiple of `step`, linear between a run's times that are at most `widest` apart."""
    span = np.diff(points.valid, append=points.valid[-1:])
    span[(np.diff(points.run, append=points.run[-1:]) != 0) | (span > widest)] = 0
    first = -(-points.valid // step)
    counts = -(-(points.valid + np.maximum(span, 1)) // step) - first
    left = np.repeat(np.arange(len(counts)), counts)
    valid = (first[left] + np.arange(len(left)) - (np.cumsum(counts) - counts)[left]) * step
    between = valid > points.valid[left]
    start, end = points.take(left), points.take(left + between)
    share = (valid - start.valid) / np.maximum(span[left], 1)
    value, spread = (a + share * (b - a) for a, b in ((start.value, end.value), (start.spread, end.spread)))
    filled = Points(start.run, np.maximum(start.available, end.available), valid, value, spread)
    return filled, np.round((valid - start.valid) / step), np.round((end.valid - valid) / step)


def _days(points: Points) -> list[Points]:
    """One value a day as it is; finer ones as the mean, least and greatest of each day that a run covers."""
    same_day = (np.diff(points.run) == 0) & (np.diff(points.valid // DAY) == 0)
    if not same_day.any():
        return [points._replace(valid=points.valid // DAY * DAY)]
    hours = _filled(points, HOUR, DAY // 2)[0]
    day = hours.valid // DAY
    starts = np.flatnonzero(np.diff(hours.run, prepend=-1) | np.diff(day, prepend=day[:1] - 1))
    counts = np.diff(starts, append=len(day))
    mean, spread = (np.add.reduceat(part, starts) / counts for part in (hours.value, hours.spread))
    days = Points(hours.run[starts], np.maximum.reduceat(hours.available, starts), day[starts] * DAY, mean, spread)
    extremes = [days._replace(value=pick.reduceat(hours.value, starts)) for pick in (np.minimum, np.maximum)]
    return [some.take(counts >= 19) for some in (days, *extremes)]  # 19 hours hold a day's four six-hourly values
