"""How old the data is, and which sensors have fallen silent while the others go on."""

import time
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.errors import ConfigError, RetryError
from weatherbp.models.model import Model
from weatherbp.products.caveats import Caveat
from weatherbp.products.checks import source
from weatherbp.products.windows import is_daily, observed
from weatherbp.settings import Duration
from weatherbp.stations import Record
from weatherbp.variables import PRIMARY, RAIN, TEMPERATURE, VARIABLES, WIND_SPEED

LARGEST_LAG_BEHIND_UTC = pd.Timedelta(hours=12)
USUAL_GAPS = 100  # A sensor's usual interval is judged from this many of its last readings.
# Any other sensor may be blank for up to a day, as a vane is in a calm or a pyranometer at night.
STEADY_SENSORS = (*PRIMARY, WIND_SPEED, RAIN)
TIME_UNITS = {
    "years": pd.Timedelta(days=365.25),
    "days": pd.Timedelta(days=1),
    "hours": pd.Timedelta(hours=1),
    "minutes": pd.Timedelta(minutes=1),
    "seconds": pd.Timedelta(seconds=1),
}


@dataclass(frozen=True)
class Age:
    """Data that is neither `stale` nor `current` is of unknown age."""

    span: pd.Timedelta | None = None
    stale: bool = False
    current: bool = False
    notices: tuple[str, ...] = ()


class LastReading(Struct, frozen=True):
    """A station's latest usable reading. `time` is in ISO 8601, and `overdue_at` in seconds since 1970."""

    station: str
    time: str
    step_seconds: int
    overdue_at: float  # With no newer reading by then, the station is silent.


class StaleError(RetryError):
    """The data is older than `max_age`."""

    def __init__(self, message: str, reading: LastReading | None = None) -> None:
        super().__init__(message)
        self.reading = reading


def clock() -> float:
    """Seconds since 1970."""
    return time.time()


def longest_wait(record: Record) -> pd.Timedelta:
    """How long the next reading may take before the last one counts as old."""
    return max(pd.Timedelta(hours=3), 2 * record.step)


def latest_time(record: Record, columns: list[str]) -> pd.Timestamp | None:
    """The time of the latest usable reading in any of these columns."""
    rows = np.flatnonzero(~np.isnan([observed(record, column) for column in columns]).all(axis=0))
    return record.table.index[rows[-1]] if len(rows) and columns else None


def last_reading(record: Record, columns: list[str], max_age: Duration | None) -> LastReading:
    """The latest reading in any of these columns. It is overdue after `max_age`, or else once it counts as old."""
    latest = latest_time(record, columns)
    assert latest is not None
    overdue = latest + _delay(record) + (longest_wait(record) if max_age is None else max_age)
    return LastReading(record.name, latest.isoformat(), record.origin.step_seconds, overdue.timestamp())


def judge(record: Record, model: Model, max_age: Duration | None) -> Age:
    """The age of the latest usable reading that `model` takes. Raises if that, or the temperature, is past `max_age`.

    Masked readings do not count, so a logger that repeats its last values grows old like one that has stopped.
    """
    table = record.table
    variables = model.forecaster.spec.targets
    latest = latest_time(record, variables) or table.index[-1]
    now = pd.Timestamp(clock(), unit="s", tz="UTC")
    delay = _delay(record)
    if latest.tz is None:
        if max_age is not None:
            raise ConfigError(
                f"max_age needs the zone of {source(record)}, which the data does not state; "
                "set timezone to a name such as Europe/Berlin."
            )
        return _without_zone(record, latest, latest + delay)
    span = now - latest - delay
    for subject, columns in (("usable reading", variables), ("usable temperature", [TEMPERATURE])):
        last = latest_time(record, columns)
        if max_age is not None and last is not None and now - last - delay > max_age:
            raise StaleError(
                f"The latest {subject} of {source(record)} is from {last.isoformat()}, {_text(now - last - delay)} "
                f"ago, and max_age is {max_age}, so no forecast was issued; check the station and its logger.",
                last_reading(record, columns, max_age),
            )
    if max_age is not None and model.origin and TEMPERATURE in variables and TEMPERATURE not in table:
        raise RetryError(f"{source(record)} has no usable temperature and max_age is set; check the sensor.")
    if span > longest_wait(record):
        return Age(span, stale=True, notices=(_old_data_notice(latest, _text(span)),))
    return Age(max(span, pd.Timedelta(0)), current=True)


def silent_sensors(record: Record, model: Model, rows: np.ndarray) -> list[Caveat]:
    """A caveat for each variable that the model uses and that has had no usable reading of late, at any of `rows`."""
    index = record.table.index
    caveats = []
    for column in model.forecaster.spec.columns:
        if VARIABLES[column].use == "derived":
            continue
        seen = np.flatnonzero(~np.isnan(observed(record, column)))
        counts = seen.searchsorted(rows, side="right")
        # A pooled model has no origin, and does not expect a sensor that it has not yet seen.
        silent = np.where(counts > 0, _overdue(record, column, seen, counts, rows), model.origin is not None)
        if not silent.any():
            continue
        label = VARIABLES[column].label
        if not len(seen):
            notice = f"The data has no {label}, which the model was trained on; check the sensor, or train again."
        elif len(rows) > 1:
            notice = f"The {label} sensor seems dead or stuck at {silent.sum():,} of the {len(rows):,} issue times."
        else:
            notice = (
                f"The {label} sensor seems dead or stuck: its last usable reading is from "
                f"{index[seen[-1]].isoformat()}, {_text(index[-1] - index[seen[-1]])} before the issue time. "
                "Check the sensor."
            )
        caveats.append(Caveat("silent", column, notice, urgent=True, times=index[rows[silent]]))
    return caveats


def _delay(record: Record) -> pd.Timedelta:
    """How long after its time a row is complete, which for a daily row is when its day ends."""
    return pd.Timedelta(days=1 if is_daily(record.step) else 0)


def _overdue(record: Record, column: str, seen: np.ndarray, counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whether a sensor's next reading is overdue at each row, by which it has given `counts` of those at `seen`."""
    waits = rows - np.append(0, seen)[counts]
    patience = longest_wait(record) if column in STEADY_SENSORS else max(longest_wait(record), pd.Timedelta(days=1))
    overdue = waits > patience / record.step
    for count in np.unique(counts[overdue & (counts > 1)]):  # Some sensors report only every few hours.
        usual = np.quantile(np.diff(seen[:count][-USUAL_GAPS:]), 0.9)
        overdue[(counts == count) & (waits <= 2 * usual)] = False
    return overdue


def count_and_unit(span: pd.Timedelta) -> tuple[int, str]:
    """A span in the largest of TIME_UNITS that it holds twice or more, such as (5, "hours")."""
    unit = next((unit for unit, size in TIME_UNITS.items() if span >= 2 * size), "seconds")
    return span // TIME_UNITS[unit], unit


def _text(span: pd.Timedelta) -> str:
    count, unit = count_and_unit(span)
    return f"{count} {unit}"


def _without_zone(record: Record, latest: pd.Timestamp, complete: pd.Timestamp) -> Age:
    """Data is surely old if it is so in every zone. Short of that, this computer's clock is the best guide."""
    least = pd.Timestamp(clock(), unit="s") - complete - LARGEST_LAG_BEHIND_UTC
    if least > longest_wait(record):
        return Age(stale=True, notices=(_old_data_notice(latest, f"at least {_text(least)}"),))
    local = datetime.fromtimestamp(clock()) - complete
    if local > longest_wait(record):
        notice = f"The data may be old: it ends at {latest.isoformat()}, {_text(local)} ago by this computer's clock."
        return Age(notices=(f"{notice} Set timezone, so that its age is known.",))
    return Age()


def _old_data_notice(latest: pd.Timestamp, age: str) -> str:
    return (
        f"Old data: the latest usable reading is from {latest.isoformat()}, {age} ago, so this forecast is not current."
    )
