"""How old the data is, and which sensors have fallen silent while the others go on."""

import time
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from weatherbp.errors import ConfigError, RetryError
from weatherbp.models.model import Model
from weatherbp.products.checks import source
from weatherbp.settings import Duration
from weatherbp.stations import Record
from weatherbp.variables import RAIN, TEMPERATURE, VARIABLES, WIND_SPEED

HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
WESTMOST = 12 * HOUR  # no clock is further behind UTC


@dataclass(frozen=True)
class Age:
    """Data that is neither `stale` nor `current` is of unknown age."""

    span: pd.Timedelta | None = None
    stale: bool = False
    current: bool = False
    notices: tuple[str, ...] = ()


def clock() -> float:
    """Seconds since 1970."""
    return time.time()


def patience(record: Record) -> pd.Timedelta:
    """How long the next reading may take before the last one counts as old."""
    return max(3 * HOUR, 2 * record.step)


def judge(record: Record, model: Model, max_age: Duration | None) -> Age:
    """The age of the latest usable reading that `model` takes. Raises if that, or the temperature, is past `max_age`.

    Masked readings do not count, so a logger that repeats its last values grows old like one that has stopped.
    """
    table, variables = record.table, model.forecaster.spec.variables
    latest, now = table.filter(variables).last_valid_index(), pd.Timestamp(clock(), unit="s", tz="UTC")
    known = DAY if record.step >= DAY else pd.Timedelta(0)  # a daily row is complete when its day ends
    if latest.tz is None:
        if max_age is not None:
            raise ConfigError(
                f"max_age needs the zone of {source(record)}, which the data does not state; "
                "set timezone to a name such as Europe/Berlin."
            )
        return _without_zone(record, latest, latest + known)
    span = now - latest - known
    for subject, columns in (("usable reading", variables), ("usable temperature", [TEMPERATURE])):
        last = table.filter(columns).last_valid_index()
        if max_age is not None and last is not None and now - last - known > max_age:
            raise RetryError(
                f"The latest {subject} of {source(record)} is from {last.isoformat()}, {words(now - last - known)} "
                f"ago, and max_age is {max_age}, so no forecast was issued; check the station and its logger."
            )
    if max_age is not None and model.origin and TEMPERATURE in variables and TEMPERATURE not in table:
        raise RetryError(f"{source(record)} has no usable temperature and max_age is set; check the sensor.")
    if span > patience(record):
        return Age(span, stale=True, notices=(_old(latest, words(span)),))
    return Age(max(span, pd.Timedelta(0)), current=True)


def silent_sensors(record: Record, model: Model) -> dict[str, pd.Timestamp | None]:
    """The last good reading, or None, of each variable that the model uses and that has lagged behind the others."""
    table, spec, silent = record.table, model.forecaster.spec, dict[str, pd.Timestamp | None]()
    for column in (*spec.variables, *(column for column in spec.covariates if column in (WIND_SPEED, RAIN))):
        seen = table.index[table[column].notna()][-100:] if column in table else table.index[:0]
        if seen.empty:
            silent |= {column: None} if model.origin else {}
            continue
        usual = (seen[1:] - seen[:-1]).to_series().quantile(0.9)  # some sensors report only every few hours
        if table.index[-1] - seen[-1] > max(patience(record), 2 * usual):
            silent[column] = seen[-1]
    return silent


def silence_notices(record: Record, silent: dict[str, pd.Timestamp | None]) -> list[str]:
    notices = []
    for column, seen in silent.items():
        label = VARIABLES[column].label
        if seen is None:
            notices.append(
                f"The data has no {label}, which the model was trained on; check the sensor, or train again."
            )
        else:
            notices.append(
                f"The {label} sensor seems dead or stuck: its last usable reading is from {seen.isoformat()}, "
                f"{words(record.table.index[-1] - seen)} before the issue time. Check the sensor."
            )
    return notices


def words(span: pd.Timedelta) -> str:
    """A span in its largest whole unit, such as `5 hours`."""
    sizes = {"years": 365.25 * DAY, "days": DAY, "hours": HOUR, "minutes": HOUR / 60, "seconds": HOUR / 3600}
    unit = next((unit for unit, size in sizes.items() if span >= 2 * size), "seconds")
    return f"{span // sizes[unit]} {unit}"


def _without_zone(record: Record, latest: pd.Timestamp, complete: pd.Timestamp) -> Age:
    """Data is surely old if it is so in every zone. Short of that, this computer's clock is the best guide."""
    least = pd.Timestamp(clock(), unit="s") - complete - WESTMOST
    if least > patience(record):
        return Age(stale=True, notices=(_old(latest, f"at least {words(least)}"),))
    local = datetime.fromtimestamp(clock()) - complete
    if local > patience(record):
        notice = f"The data may be old: it ends at {latest.isoformat()}, {words(local)} ago by this computer's clock."
        return Age(notices=(f"{notice} Set timezone, so that its age is known.",))
    return Age()


def _old(latest: pd.Timestamp, age: str) -> str:
    return (
        f"Old data: the latest usable reading is from {latest.isoformat()}, {age} ago, so this forecast is not current."
    )
