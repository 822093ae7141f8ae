"""The observations of several tables to one sorted series for each variable."""

import time
from collections import Counter

import numpy as np
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import degrees, identity, rain, zones
from weatherbp.stations.columns import Column, no_weather
from weatherbp.stations.observations import Observations
from weatherbp.stations.record import Origin
from weatherbp.stations.units import Series
from weatherbp.text import files_named, n_rows
from weatherbp.variables import (
    DAY,
    DEWPOINT,
    HOUR,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    PRESSURE_KINDS,
    RAIN,
    SOLAR_RADIATION,
    TEMPERATURE,
    VARIABLES,
    columns_named,
    in_order,
)

_DAILY_CADENCE = 0.8 * DAY  # Readings at least this far apart are a row a day, with room for an uneven observer.
_RECENT_ROWS = 50_000  # The cadence is that of the latest rows, since a logger's interval may have been changed.
_CLOCK_ERROR = 600  # A logger's clock may be this many seconds fast.
# Readings at one time clash if they differ by more than rounding. Clashes are an error once they outnumber those of
# a repeated hour of five-minute rows, this share of the repeats, and this share of all times.
_ROUNDING = 1
_FEW_CLASHES = 12
_CLASH_SHARE_OF_REPEATS = 0.2
_CLASH_SHARE_OF_TIMES = 0.02
_CLOCK_CHANGE_BY = 4 * HOUR  # Summer time ends before this time of night.
# Rows beyond a gap longer than any season's outage are strays, if they are earlier and last under this share of the
# gap, as after a reset clock, or are later and no more than this many.
_STRAY_GAP = 300 * DAY
_STRAY_SPAN = 1 / 200
_STRAY_ROWS = 2
_FEW_READINGS = 24  # With no more readings than this, blank rows help to tell the cadence.
_Values = dict[str, np.ndarray]


def merge(parts: list[Observations], settings: Settings, like: Origin | None) -> Observations:
    """Join observations end to end and side by side."""
    name = files_named([part.name for part in parts])
    notices = [notice for part in parts for notice in part.notices]
    zone, all_seconds = _on_one_clock(parts)
    stacked = _stack(parts, _pressure_kind(parts, settings, like, notices), notices)
    values = {column: stacked[column].values for column in in_order(stacked)}

    has_reading = np.logical_or.reduce([~np.isnan(series) for series in values.values()])
    seconds, values = _take(all_seconds, values, has_reading)
    if (seconds[1:] <= seconds[:-1]).any():
        seconds, values = _sorted_and_unique(name, seconds, values, zone, notices)
    seconds, values = _take(seconds, values, _plausible_times(name, seconds, zone, notices))

    cadence = _cadence(seconds, next(iter(values.values())), all_seconds)
    if not cadence:
        cadence = like.step_seconds if like else (DAY if parts[0].dates_only else HOUR)
    for column, series in list(values.items()):
        if np.isnan(series).all() or (cadence < _DAILY_CADENCE and VARIABLES[column].use == "daily"):
            del values[column]
    # Radiation alone is more likely a solar array's log than a station's.
    if not values.keys() - ({DEWPOINT, SOLAR_RADIATION} - {*columns_named(settings.targets)}):
        raise no_weather(name, [series.column.header for series in stacked.values()])
    if settings.read.checks:
        for column, series in values.items():
            identity.refuse_turns(name, column, seconds, series)
            degrees.refuse_unit_change(name, column, seconds, values, zone)
    assumed = [
        stacked[column].unit
        for column in (TEMPERATURE, MINIMUM, MAXIMUM)
        if column in values and stacked[column].is_assumed
    ]
    if assumed:
        is_imperial = settings.units == "imperial" or any(series.unit == "mph" for series in stacked.values())
        degrees.refuse_wrong_guess(name, seconds, values, assumed[0], zone, settings.latitude, is_imperial=is_imperial)

    rain_kind = None
    if RAIN in values:
        rain_kind = settings.read.rain or _rain_kind(values[RAIN], stacked[RAIN].column, cadence, like)
        values[RAIN] = rain.amounts(seconds, values[RAIN], rain_kind)
        if rain.is_never_dry(seconds, values[RAIN]):
            header = stacked[RAIN].column.header
            notices.append(f"{name}: left out {header!r}, which is never zero; if it is a total, set read.rain=total.")
            del values[RAIN]
            rain_kind = None
    for column in values:
        if VARIABLES[column].accumulates and column != RAIN and cadence < _DAILY_CADENCE:
            values[column] = _amounts(seconds, values[column], stacked[column].column, cadence)
    if {MINIMUM, MAXIMUM} <= values.keys() and TEMPERATURE not in values:
        notices.append("Each day's temperature is taken as the middle of its minimum and maximum.")
    elif not values.keys() & {TEMPERATURE, MINIMUM, MAXIMUM} and not settings.targets:
        notices.append(f"{name} has no outdoor temperature; if it should, set read.columns.temperature.")
    merged = [replace(stacked[column], values=series) for column, series in values.items()]
    date_order = next((part.date_order for part in parts if part.date_order), None)
    return Observations(
        name,
        seconds,
        zone,
        merged,
        notices,
        parts[-1].format,
        date_order,
        cadence=cadence,
        rain=rain_kind,
        is_partial=any(part.is_partial for part in parts),
    )


def _on_one_clock(parts: list[Observations]) -> tuple[str | None, np.ndarray]:
    """The station's zone, and all the parts' times on its clock."""
    latest = max(parts, key=lambda part: (part.zone is not None, part.seconds.max()))
    zone = latest.zone
    zoned = [part for part in parts if part.zone]
    if len({part.zone for part in zoned}) > 1:
        instants = np.concatenate([part.seconds[[0, -1]] for part in zoned])
        walls = np.concatenate([zones.to_wall(part.seconds[[0, -1]], part.zone) for part in zoned])
        zone = zones.zone_of_offsets(np.sort(walls), (walls - instants)[np.argsort(walls)])
    pieces = []
    for part in parts:
        if part.dates_only != latest.dates_only and min(len(part.seconds), len(latest.seconds)) > 1:
            daily, other = (part, latest) if part.dates_only else (latest, part)
            if np.median(np.abs(np.diff(other.seconds))) < _DAILY_CADENCE:
                raise DataError(f"{daily.name} has a row a day and {other.name} has more; give only one kind of file.")
        if zone and part.zone is None and not part.dates_only:
            raise DataError(f"{latest.name} says what zone its times are in and {part.name} does not; set timezone.")
        pieces.append(zones.localise(part.seconds, zone) if zone and part.dates_only else part.seconds)
    return zone, np.concatenate(pieces) if len(pieces) > 1 else pieces[0]


def _pressure_kind(
    parts: list[Observations], settings: Settings, like: Origin | None, notices: list[str]
) -> str | None:
    """The one kind of pressure to use: that asked for, else the model's, else the most complete. None is unstated."""
    pressures = [[series for series in part.series if series.column.role == "pressure"] for part in parts]
    hours_by_kind: Counter[str | None] = Counter()
    for part, of_part in zip(parts, pressures, strict=True):
        for series in of_part:
            # Hours are counted and not rows, since in a log of changes two sound sensors differ in rows by chance.
            hours = part.seconds[~np.isnan(series.values)] // HOUR
            hours_by_kind[series.column.kind] += int(np.count_nonzero(np.diff(hours, prepend=hours[:1] - 1)))
    asked = settings.read.pressure
    preferred: list[str | None] = [asked, None] if asked else []
    if asked and hours_by_kind and not hours_by_kind.keys() & set(preferred):
        choices = " or ".join(map(str, hours_by_kind))
        raise DataError(f"{parts[0].name} has no {asked} pressure; set read.pressure to {choices}.")
    if like and PRESSURE in like.columns:
        preferred.append(like.pressure)
    most_complete = max([*PRESSURE_KINDS, None], key=hours_by_kind.__getitem__)
    kind = next((kind for kind in preferred if kind in hours_by_kind), most_complete)
    kinds: dict[str, set[str | None]] = {}  # By file, since a long table gives a part for each kind.
    for part, of_part in zip(parts, pressures, strict=True):
        kinds.setdefault(part.name, set()).update(series.column.kind for series in of_part)
    for name, of_file in kinds.items():
        if of_file and kind not in of_file:
            notices.append(f"{name}: left out its pressure, which is of another kind than the other files'.")
    return kind


def _stack(parts: list[Observations], pressure_kind: str | None, notices: list[str]) -> dict[str, Series]:
    """Each variable with one part under another. The last part to have it gives its header and unit."""
    size = sum(len(part.seconds) for part in parts)
    stacked: dict[str, Series] = {}
    start = 0
    for part in parts:
        for series in part.series:
            column = series.column.variable.column
            earlier = stacked.get(column)
            if column == PRESSURE and series.column.kind != pressure_kind:
                continue
            if earlier and (series.column.kind == "total") != (earlier.column.kind == "total"):
                notices.append(f"{part.name}: left out {series.column.header!r}, since totals and amounts do not join.")
                continue
            values = series.values
            if len(parts) > 1:
                values = earlier.values if earlier else np.full(size, np.nan)
                values[start : start + len(part.seconds)] = series.values
            counts = earlier.counts if earlier else Counter()
            counts.update(series.counts)
            stacked[column] = replace(series, values=values, counts=counts)
        start += len(part.seconds)
    return stacked


def _take(seconds: np.ndarray, values: _Values, rows: np.ndarray) -> tuple[np.ndarray, _Values]:
    if rows.all():
        return seconds, values
    return seconds[rows], {column: series[rows] for column, series in values.items()}


def _sorted_and_unique(
    name: str, seconds: np.ndarray, values: _Values, zone: str | None, notices: list[str]
) -> tuple[np.ndarray, _Values]:
    """At a repeated time each column takes its last reading. Many that differ in the first column are an error."""
    order = np.argsort(seconds, kind="stable")
    seconds = seconds[order]
    is_new = np.concatenate([[True], seconds[1:] != seconds[:-1]])
    merged_row = np.cumsum(is_new) - 1
    overwritten = np.zeros(len(seconds), bool)
    merged = {}
    for column, series in values.items():
        present = np.flatnonzero(~np.isnan(series[order]))
        readings = series[order[present]]
        rows = merged_row[present]
        is_last = np.diff(rows, append=-1) != 0
        merged[column] = np.full(merged_row[-1] + 1, np.nan)
        merged[column][rows[is_last]] = readings[is_last]
        overwritten[present[~is_last]] = True
        clashes = np.flatnonzero(~is_last[:-1] & (np.abs(np.diff(readings)) > _ROUNDING))
        allowed = max(_FEW_CLASHES, _CLASH_SHARE_OF_REPEATS * np.sum(~is_last), _CLASH_SHARE_OF_TIMES * np.sum(is_last))
        if len(merged) == 1 and len(clashes) > allowed:
            at = clashes[0]
            raise DataError(
                f"{name} has {len(clashes):,} repeated times whose readings differ, such as {readings[at]:g} and "
                f"{readings[at + 1]:g} at {zones.to_time(seconds[present[at]], zone)}; if these are several "
                "stations, choose one with --station or set read.columns.station, or else check read.columns.time."
            )
    repeated = seconds[overwritten]
    if len(repeated):
        at_night = zone is None and (repeated % DAY <= _CLOCK_CHANGE_BY).all()
        hint = " If the clock went back at the end of summer time, set timezone." if at_night else ""
        first = zones.to_time(repeated[0], zone)
        notices.append(f"Merged {n_rows(len(repeated))} with a repeated time, first at {first:%Y-%m-%d %H:%M}.{hint}")
    return seconds[is_new], merged


def _plausible_times(name: str, seconds: np.ndarray, zone: str | None, notices: list[str]) -> np.ndarray:
    """Which sorted times are neither in the future nor strays far from the rest, such as those of a reset clock."""
    if not len(seconds):
        raise DataError(f"{name} has no rows with both a time and a reading; check read.columns.")
    keep = seconds <= time.time() + (_CLOCK_ERROR if zone else zones.MAX_OFFSET)
    if not keep.all():
        first = f"{zones.to_time(seconds[~keep][0], zone):%Y-%m-%d %H:%M}"
        if not keep.any():
            raise DataError(f"{name} starts in the future, at {first}; check the clock, timezone and read.time_format.")
        notices.append(f"Left out {n_rows(np.sum(~keep))} dated in the future, from {first} on.")
    past = seconds[: np.count_nonzero(keep)]
    stretches = np.split(past, np.flatnonzero(np.diff(past) > _STRAY_GAP) + 1)
    main = max(reversed(stretches), key=len)
    for stretch in stretches:
        brief_and_early = stretch[-1] - stretch[0] < (main[0] - stretch[-1]) * _STRAY_SPAN
        lone_and_late = stretch[0] > main[-1] and len(stretch) <= _STRAY_ROWS < len(main)
        if brief_and_early or lone_and_late:
            keep &= (seconds < stretch[0]) | (seconds > stretch[-1])
            date = zones.to_time(stretch[0], zone)
            notices.append(f"Left out {n_rows(len(stretch))} dated {date:%Y-%m-%d}, far from all the others.")
    return keep


def _cadence(seconds: np.ndarray, values: np.ndarray, all_seconds: np.ndarray) -> float | None:
    """The usual seconds between recent readings, or between rows, blank ones included, where readings are few."""
    read = seconds[-_RECENT_ROWS:][~np.isnan(values[-_RECENT_ROWS:])]
    gaps = np.diff(read if len(read) > _FEW_READINGS else np.unique(all_seconds[-_RECENT_ROWS:]))
    return float(np.median(gaps)) if len(gaps) else None


def _amounts(seconds: np.ndarray, values: np.ndarray, column: Column, cadence: float) -> np.ndarray:
    """Evaporation or sunshine since the reading before. Hours of sun are a total if they outlast the interval."""
    named = column.kind
    if column.role == "sunshine" and named != "amount":
        named = "total" if np.nanquantile(values, 0.9) * HOUR > 2 * cadence else "amount"
    return rain.amounts(seconds, values, rain.kind(values, named))


def _rain_kind(values: np.ndarray, column: Column, cadence: float, like: Origin | None) -> str:
    if like and like.rain and like.columns.get(RAIN) == column.header:
        return like.rain
    # In a row a day, a name such as "daily total" means the day's amount, so only the values can tell.
    return rain.kind(values, column.kind if cadence < _DAILY_CADENCE else None)
