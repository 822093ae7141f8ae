"""Stretches of the local clock on given dates, as positions in a record's table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.stations import Record
from weatherbp.variables import TEMPERATURE

DAY = pd.Timedelta(days=1)
WHOLE_DAY = ("00:00", "24:00")
MOST_MISSING = 1 / 8  # of a window's steps, for its readings to stand for it


@dataclass(frozen=True)
class Windows:
    """Each window holds the steps from `first` up to but not including `stop`, which may lie outside the table."""

    first: np.ndarray
    stop: np.ndarray
    to_midnight: bool = False  # whether it also holds what is read between its last step and the next

    @classmethod
    def on(cls, dates: np.ndarray, record: Record, hours: tuple[str, str] = WHOLE_DAY) -> "Windows":
        """From one clock time to another, both included, though 24:00 belongs to the next day.

        A window that passes midnight has the date on which it ends. One that falls between two steps takes both.
        """
        if record.step >= DAY:
            first = (dates - local_dates(record.table.index[:1])).astype(int)
            return cls(first, first + 1)
        start, end = (pd.Timedelta(f"{time}:00") for time in hours)
        end = end or DAY
        if start >= end:
            start -= DAY
        if end < DAY:
            end += pd.Timedelta(seconds=1)  # so that a step at that very time is included
        first, stop = (_step_from(pd.DatetimeIndex(dates) + time, record) for time in (start, end))
        return cls(first - (first == stop), stop + (first == stop), end == DAY)

    @classmethod
    def of_rain(cls, dates: np.ndarray, record: Record) -> "Windows":
        """Whole days of a gauge. A step holds what fell before it, so midnight's belongs to the day that it ends."""
        if record.step >= DAY:
            return cls.on(dates, record)
        times = pd.DatetimeIndex(dates) + pd.Timedelta(seconds=1)
        return cls(_step_from(times, record), _step_from(times + DAY, record))

    def readings(self, values: np.ndarray, until: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each window's values up to and including a row, padded with NaN, and whether few enough are missing."""
        stop = self.stop if until is None else np.minimum(self.stop, until + 1)
        places = self.first[:, None] + np.arange((stop - self.first).max(initial=1))
        inside = (places < stop[:, None]) & (places >= 0) & (places < len(values))
        found = np.where(inside, values.take(places, mode="clip"), np.nan)
        missing = np.maximum(stop - self.first, 0) - (~np.isnan(found)).sum(1)
        return found, missing <= MOST_MISSING * (self.stop - self.first)

    def extreme(
        self, record: Record, column: str, until: np.ndarray | None = None, *, lowest: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The least or greatest of `readings`, with those between the steps, and whether few enough are missing."""
        pick = np.fmin if lowest else np.fmax
        values, enough = self.readings(observed(record, column), until)
        if column == TEMPERATURE and record.between is not None:
            spans = Windows(self.first + 1, self.stop + self.to_midnight)
            values = np.hstack([values, spans.readings(record.between[:, int(not lowest)], until)[0]])
        return pick.reduce(values, axis=1), enough


def observed(record: Record, column: str) -> np.ndarray:
    return np.asarray(record.table[column]) if column in record.table else np.full(len(record.table), np.nan)


def local_dates(times: pd.DatetimeIndex) -> np.ndarray:
    return times.tz_localize(None).to_numpy().astype("M8[D]")


def _step_from(clock: pd.DatetimeIndex, record: Record) -> np.ndarray:
    """The position of the first step at or after each clock time."""
    start = record.table.index[0] - pd.Timedelta(seconds=record.origin.delay_seconds)
    times = clock.tz_localize(start.tz, ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward")
    return -np.asarray((start - times) // record.step)
