"""Stretches of the local clock on given dates, as positions in a record's table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError
from weatherbp.models.forecast import Forecast
from weatherbp.settings import Settings
from weatherbp.stations import Record, zone_notices, zones
from weatherbp.variables import TEMPERATURE

WHOLE_DAY = ("00:00", "24:00")
MOST_MISSING = 1 / 8  # With more of its steps missing (three hours of a day), a window may have lost its extreme.


def is_daily(step: pd.Timedelta) -> bool:
    return step.days >= 1


def steps_per_day(step: pd.Timedelta) -> int:
    return pd.Timedelta(days=1) // step


def has_local_days(record: Record, settings: Settings) -> bool:
    """Whether it is known when the station's days and nights are."""
    return not zone_notices(record, settings)


def require_local_days(record: Record, settings: Settings, wanted: str) -> None:
    if not has_local_days(record, settings):
        raise ConfigError(
            f"The times of {record.name} are in UTC, which does not say when its days and nights are. For {wanted}, "
            "set timezone, as in --set timezone=America/New_York, or longitude."
        )


def on_local_clock(forecast: Forecast, record: Record, settings: Settings) -> tuple[Forecast, Record]:
    """Both on the clock of `local_record`."""
    local = local_record(record, settings)
    if local is record:
        return forecast, record
    return replace(forecast, issued=forecast.issued.tz_convert(local.table.index.tz)), local


def local_record(record: Record, settings: Settings) -> Record:
    """`record` in mean solar time, to the nearest hour, where only the longitude tells the station's clock."""
    if settings.longitude is None or settings.timezone or record.origin.timezone != "UTC" or is_daily(record.step):
        return record
    return replace(record, table=record.table.tz_convert(zones.zone(zones.solar(settings.longitude))))


@dataclass(frozen=True)
class Windows:
    """Each window holds the steps from `first` up to but not including `stop`, which may lie outside the table."""

    first: np.ndarray
    stop: np.ndarray
    to_midnight: bool = False  # whether it also holds what is read between its last step and the next

    @classmethod
    def on(
        cls, dates: np.ndarray, record: Record, hours: tuple[str, str] = WHOLE_DAY, *, summed: bool = False
    ) -> "Windows":
        """From one clock time to another, both included, though 24:00 belongs to the next day.

        A window that passes midnight has the date on which it ends. One that falls between two steps takes both.
        A `summed` step holds what came before it, so it is not in a window that starts at its time.
        """
        if is_daily(record.step):
            first = (dates - local_dates(record.table.index[:1])).astype(int)
            return cls(first, first + 1)
        day = pd.Timedelta(days=1)
        start = pd.Timedelta(f"{hours[0]}:00")
        end = pd.Timedelta(f"{hours[1]}:00") or day  # An end at 00:00 means 24:00.
        if start >= end:
            start -= day
        if summed:
            start += pd.Timedelta(seconds=1)
        if summed or end < day:
            end += pd.Timedelta(seconds=1)  # so that a step at that very time is included
        first = _first_step_from(pd.DatetimeIndex(dates) + start, record)
        stop = _first_step_from(pd.DatetimeIndex(dates) + end, record)
        empty = first == stop
        return cls(np.where(empty, first - 1, first), np.where(empty, stop + 1, stop), to_midnight=end == day)

    @classmethod
    def of_rain(cls, dates: np.ndarray, record: Record) -> "Windows":
        """Whole days of a gauge."""
        return cls.on(dates, record, summed=True)

    def readings(self, values: np.ndarray, until: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each window's values up to and including a row, padded with NaN, and whether few enough are missing."""
        stop = self.stop if until is None else np.minimum(self.stop, until + 1)
        rows = self.first[:, None] + np.arange((stop - self.first).max(initial=1))
        inside = (rows < stop[:, None]) & (rows >= 0) & (rows < len(values))
        found = np.where(inside, values.take(rows, mode="clip"), np.nan)
        return found, self.has_enough(np.maximum(stop - self.first, 0) - (~np.isnan(found)).sum(1))

    def has_enough(self, missing: np.ndarray) -> np.ndarray:
        """Whether each window still tells its story with so many steps missing."""
        return missing <= MOST_MISSING * (self.stop - self.first)

    def step_extremes(
        self, record: Record, column: str, until: np.ndarray | None = None, *, lowest: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """`readings` of a column, each the least or greatest from its step until the next."""
        values, enough = self.readings(observed(record, column), until)
        if column == TEMPERATURE and record.between is not None:
            # Each row of `between` holds the lowest and highest reading since the step before it.
            intervals = Windows(self.first + 1, self.stop + 1 if self.to_midnight else self.stop)
            between, _ = intervals.readings(record.between[:, 0 if lowest else 1], until)
            followed = values[:, : between.shape[1]]
            (np.fmin if lowest else np.fmax)(followed, between, out=followed)
        return values, enough

    def extreme(
        self, record: Record, column: str, until: np.ndarray | None = None, *, lowest: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The least or greatest of `step_extremes`, and whether few enough are missing."""
        values, enough = self.step_extremes(record, column, until, lowest=lowest)
        return (np.fmin if lowest else np.fmax).reduce(values, axis=1), enough


def observed(record: Record, column: str) -> np.ndarray:
    """A column of the record's table, which is all NaN if the station lacks that variable."""
    table = record.table
    if column not in table:
        return np.full(len(table), np.nan)
    return table.to_numpy()[:, table.columns.get_loc(column)]  # This is a view, and quicker to make than a Series.


def local_dates(times: pd.DatetimeIndex) -> np.ndarray:
    return times.tz_localize(None).to_numpy().astype("M8[D]")


def _first_step_from(clock: pd.DatetimeIndex, record: Record) -> np.ndarray:
    """The position of the first step at or after each clock time."""
    start = record.table.index[0] - pd.Timedelta(seconds=record.origin.delay_seconds)
    times = clock.tz_localize(start.tz, ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward")
    return -np.asarray((start - times) // record.step, np.intp)
