"""Zones, summer time, and times as text. Instants and clock readings are seconds since 1970."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError, UsageError
from weatherbp.variables import DAY, HOUR

MAX_OFFSET = 14 * HOUR  # No zone is further from UTC.
_MIDDLE_OF_THE_US = 40.0  # The latitude for the old names such as US/Central, which the table lacks.
# One zone for each common rule of summer time, to continue a file whose offsets change.
_SUMMER_TIME_ZONES = (
    "Europe/Berlin Europe/London Europe/Athens Atlantic/Azores America/New_York America/Chicago America/Denver "
    "America/Los_Angeles America/Anchorage America/Halifax America/St_Johns America/Mexico_City America/Havana "
    "America/Santiago America/Sao_Paulo America/Asuncion Australia/Sydney Australia/Adelaide Pacific/Auckland "
    "Asia/Jerusalem Asia/Tehran Africa/Cairo Europe/Moscow"
)


def iso(index: pd.DatetimeIndex) -> np.ndarray:
    """ISO 8601 strings to the second, in the index's own clock, with the offset where it has a zone."""
    index = pd.DatetimeIndex(index).as_unit("s")
    wall = index.tz_localize(None)
    text = np.datetime_as_string(wall.to_numpy(), unit="s").astype("U19")
    if index.tz is None:
        return text
    which, offsets = pd.factorize(wall.asi8 - index.asi8)
    return np.char.add(text, np.array([_offset_text(offset) for offset in offsets.tolist()], dtype="U9")[which])


def parse_time(text: object, tz: tzinfo | str | None) -> pd.Timestamp:
    """A time that the user gave, in the zone `tz`.

    One with no offset is on the station's clock, and is the first of the two in an hour that happens twice.
    Where the station's zone is unknown, an offset cannot be honoured and is refused.
    """
    try:
        time = pd.NaT if isinstance(text, str) and not re.match(r"\s*\d{4}", text) else pd.Timestamp(text)
    except (ValueError, TypeError):
        time = pd.NaT
    if time is pd.NaT or not 1700 <= time.year < 2200:
        raise UsageError(f"{text!r} is not a time; write it as 2024-03-01T06:00.")
    if time.tzinfo is None:
        return time.tz_localize(tz, ambiguous=True, nonexistent="shift_forward")
    if tz is None and time.utcoffset():
        raise UsageError(f"{text!r} has an offset, but the data's zone is unknown; leave it out, or set timezone.")
    return time.tz_convert(tz)


def zone(name: str) -> tzinfo:
    """The zone of an IANA name, or of a fixed offset such as `UTC+05:30`."""
    offset = stated_offset(name) if name.startswith("UTC") else None
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ConfigError(f"{name!r} is no time zone; give one such as Europe/Berlin, UTC or UTC+01:00.") from None


def place(name: str | None) -> tuple[str, float] | None:
    """The country code and the latitude of a zone's main city, by tzdata. None for a zone that is no place."""
    from importlib.resources import files

    if not name or "/" not in name:
        return None
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    found = re.search(rf"(?m)^(\w\w)\t([+-]\d\d)(\d\d)\S+\t{re.escape(name)}\s", table)
    if not found:
        return ("US", _MIDDLE_OF_THE_US) if name.startswith("US/") else None
    return found[1], float(f"{found[2]}.{int(found[3]) * 100 // 60:02}")


def fixed(offset: int) -> str:
    """The name of a fixed offset, given in seconds east of UTC."""
    return f"UTC{_offset_text(offset)}" if offset else "UTC"


def solar(longitude: float) -> str:
    """The name of the fixed offset, in whole hours, that is nearest to mean solar time."""
    return fixed(round(longitude / 360 * 24) * HOUR)


def stated_offset(text: str) -> int | None:
    """The seconds east of UTC that a header such as `Time (UTC)` or `Date Time, GMT+02:00` states."""
    found = re.search(r"(?<![a-z])(?:utc|gmt)(?![a-z]) ?(?:([+-])(\d\d?):?(\d\d)?)?", text.lower())
    if not found:
        return None
    seconds = int(found[2] or 0) % 24 * HOUR + int(found[3] or 0) % 60 * 60
    return -seconds if found[1] == "-" else seconds


def standard_offset(name: str, instant: int) -> int:
    """A zone's offset from UTC in seconds, without summer time, around an instant."""
    now = datetime.fromtimestamp(0, UTC) + timedelta(seconds=int(instant))
    seasons = [(now - timedelta(days=days)).astimezone(zone(name)) for days in (0, 120, 240)]
    return int(min(time.utcoffset() or timedelta() for time in seasons).total_seconds())


def to_index(instants: np.ndarray, name: str | None) -> pd.DatetimeIndex:
    index = pd.DatetimeIndex(instants.astype(np.int64, copy=False).view("M8[s]"), name="time")
    return index.tz_localize(UTC).tz_convert(zone(name)) if name else index


def to_time(instant: int, name: str | None) -> pd.Timestamp:
    return to_index(np.array([instant]), name)[0]


def to_wall(instants: np.ndarray, name: str | None) -> np.ndarray:
    """What a zone's clock reads at these instants."""
    return to_index(instants, name).tz_localize(None).asi8 if name else instants


def zone_of_offsets(wall: np.ndarray, offsets: np.ndarray) -> str:
    """A zone whose clock has these offsets at these readings; failing that, the last offset."""
    changes = np.flatnonzero(offsets[1:] != offsets[:-1])
    probes = np.concatenate([changes, changes + 1])
    for name in _SUMMER_TIME_ZONES.split() if len(changes) else ():
        if np.array_equal(to_wall(wall[probes] - offsets[probes], name), wall[probes]):
            return name
    return fixed(int(offsets[-1]))


def localise(wall: np.ndarray, name: str, *, earlier: bool = True) -> np.ndarray:
    """The instants of clock readings. `earlier` chooses between the two in the hour that happens twice."""
    return (
        to_index(wall, None).tz_localize(zone(name), ambiguous=earlier, nonexistent="shift_forward").as_unit("s").asi8
    )


def localise_log(wall: np.ndarray, name: str) -> tuple[np.ndarray, str | None]:
    """The instants of clock readings in the order they were logged, and a notice if the clock ignores summer time.

    In the hour that happens twice, the readings after the clock steps back are the later ones.
    """
    index = to_index(wall, None)
    instants = index.tz_localize(zone(name), ambiguous="NaT", nonexistent="NaT").asi8.copy()
    unplaced = np.flatnonzero(instants == pd.NaT.value)
    if not len(unplaced):
        return instants, None
    breaks = (np.diff(unplaced) > 1) | (np.abs(np.diff(wall[unplaced])) > 2 * HOUR)
    steps_back = False
    skipped = []
    for rows in np.split(unplaced, np.flatnonzero(breaks) + 1):  # Each group lies in one change of the clock.
        first = index[rows[0]].to_pydatetime().replace(tzinfo=zone(name))
        before, after = (int(first.replace(fold=fold).utcoffset().total_seconds()) for fold in (0, 1))
        instants[rows] = wall[rows] - before
        gaps = np.diff(wall[rows])
        if before < after:
            skipped += rows.tolist()
        elif (gaps <= 0).any():
            turn = np.argmax(gaps < 0 if (gaps < 0).any() else gaps == 0)
            instants[rows[turn + 1 :]] += before - after
            steps_back = steps_back or len(np.unique(wall)) > len(wall) / 1.5  # Not if most rows come twice.
    if not skipped:
        return instants, None
    notice = f"has a row at {index[skipped[0]]}, which summer time skips in {name}"
    seconds_skipped = len(skipped) * np.median(np.abs(np.diff(wall, append=0)))
    if steps_back or seconds_skipped < 25 * 60:  # The clock follows summer time, and changed a little late.
        return instants, f"{notice}; it is read as winter time."
    offset = standard_offset(name, wall[skipped[0]])
    cause = f"its clock seems to keep a fixed offset and is read as {fixed(offset)}"
    return wall - offset, f"{notice}, so {cause}; if it keeps another, set read.timezone."


def hours_behind(ours: np.ndarray, theirs: np.ndarray, step: int) -> int | None:
    """By how many hours, from −12 to 12, one series of temperatures follows another on the same steps.

    It is the lag at which their three-hour changes correlate best. None means that they share under three days, that
    steps are too long to show a daily cycle, or that no lag reaches a correlation of 0.3.
    """
    shared = np.flatnonzero(~np.isnan(ours + theirs))
    if len(shared) * step < 3 * DAY or step > 6 * HOUR:
        return None
    stride = max(HOUR // step, 1)
    hours_per_row = step * stride / HOUR
    both = np.array([ours, theirs])[:, shared[0] : shared[-1] + 1 : stride][:, -20_000:]  # Two years are plenty.
    span = max(round(3 / hours_per_row), 1)
    max_lag = round(12 / hours_per_row)
    ours, theirs = np.nan_to_num(both[:, span:] - both[:, :-span])
    correlations = np.correlate(np.pad(theirs, max_lag), ours) / max(
        np.linalg.norm(ours) * np.linalg.norm(theirs), 1e-9
    )
    return round((int(correlations.argmax()) - max_lag) * hours_per_row) if correlations.max() >= 0.3 else None


def _offset_text(offset: int) -> str:
    minutes, seconds = divmod(abs(offset), 60)
    text = f"{'-' if offset < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}"
    return f"{text}:{seconds:02}" if seconds else text
