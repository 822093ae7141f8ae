"""What reading a station's files gives."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations.zones import parse_time
from weatherbp.variables import DAY

# Training needs two weeks of readings, or three months of daily ones. The shortest three months have 89 days.
MIN_DAYS = 14
MIN_DAILY_DAYS = 89


class Origin(Struct, frozen=True):
    """How a record was read. A model keeps it, to read later files alike and to know data that is not its own."""

    step_seconds: int
    format: str = "generic"
    station: str | None = None
    timezone: str | None = None  # an IANA name or a fixed offset; None where the clock's zone is unknown
    pressure: str | None = None  # station, sea_level or altimeter; None where the file does not say
    columns: dict[str, str] = {}  # the file's header for each of our columns
    units: dict[str, str] = {}  # the file's unit for each of our columns, as a key of variables.UNITS
    date_order: str | None = None  # dmy, mdy or ymd, where the dates could have been in another
    rain: str | None = None  # how it was logged: amount, total, or hourly for the hour's rain so far
    summarised: bool = False  # whether days were made from finer readings
    delay_seconds: int = 0  # by which steps follow the hour, for a logger that stamps its readings just after it


@dataclass(frozen=True)
class Record:
    """One station's checked observations.

    `table` has a row for every step from the first observation to the last, in an index named `time` that
    carries the zone where it is known. Its columns are keys of `variables.VARIABLES`, then the user's own
    headers, as float64 with NaN for what is missing or masked. No value depends on a reading later than its row.
    Steps are evenly spaced, so days are dated in the zone's standard offset all year. `reported` says of each step
    whether it had a reading, even one that was masked. Where readings are finer than steps, `between` (step, 2) holds
    the lowest and highest temperature read after the step before and ahead of this one.
    """

    table: pd.DataFrame
    origin: Origin
    name: str = "station"
    paths: tuple[Path, ...] = ()
    masked: dict[str, dict[str, int]] = field(default_factory=dict)  # counts by column, then by reason
    notices: tuple[str, ...] = ()
    reported: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    between: np.ndarray | None = None
    unused: dict[str, str | None] = field(default_factory=dict)  # headers, each with the variable that it seems to be

    @property
    def step(self) -> pd.Timedelta:
        return pd.Timedelta(seconds=self.origin.step_seconds)

    def head(self, steps: int) -> Self:
        between = None if self.between is None else self.between[:steps]
        return replace(self, table=self.table.iloc[:steps], reported=self.reported[:steps], between=between)

    def until(self, time: object) -> Self:
        """The record up to and including a time. One with no offset is on the station's clock."""
        index = self.table.index
        last = self.table.loc[: parse_time(time, index.tz)].last_valid_index()
        if last is None:
            raise DataError(f"{self.name} starts at {index[0].isoformat()}, after {time}; give a later --until.")
        return self.head(index.get_loc(last) + 1)


class Neighbour(Struct, frozen=True):
    """Another station's observations on this station's steps. No value is from later than its row."""

    name: str
    table: pd.DataFrame
    origin: Origin
    paths: tuple[Path, ...] = ()


def zone_notices(record: Record, settings: Settings) -> list[str]:
    """Unix and UTC times do not say when the station's night is, which matters for every daily figure."""
    if settings.timezone or settings.longitude is not None or record.origin.timezone != "UTC" or record.step.days:
        return []
    return [
        "The times are in UTC, which does not say when the station's days and nights are, so those are not forecast; "
        "set timezone, as in --set timezone=America/New_York, or longitude."
    ]


def too_little_data(record: Record) -> str | None:
    """A sentence saying how much data is needed, if the record has too little to train on.

    Only observed values count, of the most complete variable. A few of them may be missing.
    """
    per_day = DAY / record.origin.step_seconds
    needed = MIN_DAYS if per_day > 1 else MIN_DAILY_DAYS
    days = record.table.count().max() / per_day
    if days >= 0.9 * needed and len(record.table) / per_day >= needed - 0.25:
        return None
    return (
        f"{record.name} has {days:.3g} days of readings, and training needs {needed} days; "
        "add more data, or forecast with --model builtin."
    )
