"""Several files' rows to one sorted series for each variable."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp import variables
from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import clocks, rain
from weatherbp.stations.columns import no_weather
from weatherbp.stations.names import COLUMNS
from weatherbp.stations.parts import Part
from weatherbp.stations.record import Origin, n_rows
from weatherbp.stations.series import Series
from weatherbp.stations.times import DAY
from weatherbp.stations.values import refuse_unit_change
from weatherbp.variables import (
    DEWPOINT,
    FORECAST,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    PRESSURE_KINDS,
    RAIN,
    TEMPERATURE,
    VARIABLES,
)

_RECENT, _FEW = 50_000, 24  # the readings that tell the cadence; where they are few, blank rows count as well


class Rows(Struct):
    """A station's readings before checks: strictly increasing `seconds`, and metric values by column with NaN for none.

    `cadence` is the usual seconds between readings, and `sources` say where each column came from.
    `name` is that of the files, for messages, and `title` that of the station. The rest is as in `Origin`.
    """

    name: str
    seconds: np.ndarray
    zone: str | None
    cadence: float
    values: dict[str, np.ndarray]
    sources: dict[str, Series]
    counts: dict[str, Counter[str]]
    rain: str | None
    notices: list[str]
    format: str
    order: str | None
    title: str = "station"
    station: str | None = None
    paths: tuple[Path, ...] = ()

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(completed(self.values), index=clocks.to_index(self.seconds, self.zone))


def completed(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Columns in their usual order, with missing humidity, dew point and daily means derived from the rest."""
    found = dict(values)
    if MINIMUM in found and MAXIMUM in found:
        middle = (found[MINIMUM] + found[MAXIMUM]) / 2
        found[TEMPERATURE] = np.where(np.isnan(found.get(TEMPERATURE, np.nan)), middle, found.get(TEMPERATURE, np.nan))
    for column, other, derive in ((HUMIDITY, DEWPOINT, variables.humidity), (DEWPOINT, HUMIDITY, variables.dewpoint)):
        if TEMPERATURE in found and other in values:
            given = values.get(column, np.full(len(values[other]), np.nan)).copy()
            holes = np.isnan(given)
            with np.errstate(all="ignore"):
                given[holes] = derive(found[TEMPERATURE][holes], values[other][holes])
            found[column] = given
    return {column: found[column] for column in VARIABLES if column in found}


def join(parts: list[Part], settings: Settings, like: Origin | None) -> Rows:
    """Join parts end to end and side by side. At a repeated time, each column takes its last reading."""
    name = parts[0].name + f" and {len({part.name for part in parts}) - 1} more" * (parts[0].name != parts[-1].name)
    notices = [notice for part in parts for notice in part.notices]
    zone, stamps = _one_clock(parts)
    values, sources, counts = _stack(parts, len(stamps), _pressure(parts, settings, like, notices), notices)
    seconds, values = _take(stamps, values, np.logical_or.reduce([~np.isnan(column) for column in values.values()]))
    if (seconds[1:] <= seconds[:-1]).any():
        seconds, values = _merge(name, seconds, values, zone, notices)
    seconds, values = _take(seconds, values, _believable(name, seconds, zone, notices))
    timed = seconds[-_RECENT:][~np.isnan(next(iter(values.values()))[-_RECENT:])]
    gaps = np.diff(timed if len(timed) > _FEW else np.unique(stamps[-_RECENT:]))
    cadence = float(np.median(gaps)) if len(gaps) else like.step_seconds if like else DAY if parts[0].days else 3600
    if cadence < 0.8 * DAY:
        values = {column: series for column, series in values.items() if column not in (MINIMUM, MAXIMUM)}
    values = {column: series for column, series in values.items() if not np.isnan(series).all()}
    if not values.keys() & set(FORECAST):
        raise no_weather(name, [one.column.header for one in sources.values()])
    for column, series in values.items() if settings.read.checks else ():
        refuse_unit_change(name, column, seconds, series)
    logged = None
    if RAIN in values:
        same = like is not None and like.columns.get(RAIN) == sources[RAIN].column.header
        logged = settings.read.rain or (like.rain if like and same else None)
        logged = logged or rain.kind(values[RAIN], "amount" if cadence >= 0.8 * DAY else sources[RAIN].column.kind)
        values[RAIN] = rain.amounts(seconds, values[RAIN], logged)
    if {MINIMUM, MAXIMUM} <= values.keys() and TEMPERATURE not in values:
        notices.append("Each day's temperature is taken as the middle of its minimum and maximum.")
    elif not values.keys() & {TEMPERATURE, MINIMUM, MAXIMUM}:
        notices.append(f"{name} has no outdoor temperature; if it should, set read.columns.temperature.")
    sources = {column: sources[column] for column in values}
    order = next((part.order for part in parts if part.order), None)
    return Rows(name, seconds, zone, cadence, values, sources, counts, logged, notices, parts[-1].format, order)


def _stack(
    parts: list[Part], size: int, pressure: str | None, notices: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, Series], dict[str, Counter[str]]]:
    """Each column's values with one part under another, where they came from, and the counts of what was no reading."""
    values, sources, counts, start = dict[str, np.ndarray](), dict[str, Series](), dict[str, Counter[str]](), 0
    for part in parts:
        for one in part.series:
            column, kind = COLUMNS[one.column.role], one.column.kind
            if column == PRESSURE and kind != pressure:
                continue
            if column == RAIN and (kind == "total") != (sources.get(RAIN, one).column.kind == "total"):
                notices.append(f"{part.name}: left out {one.column.header!r}, since totals and amounts do not join.")
                continue
            if len(parts) == 1:
                values[column] = one.values
            else:
                values[column] = values[column] if column in values else np.full(size, np.nan)
                values[column][start : start + len(one.values)] = one.values
            sources[column] = one
            counts.setdefault(column, Counter()).update(one.counts)
        start += len(part.seconds)
    return {column: values[column] for column in VARIABLES if column in values}, sources, counts


def _one_clock(parts: list[Part]) -> tuple[str | None, np.ndarray]:
    """The station's zone, and all the parts' times on its clock."""
    latest = max(parts, key=lambda part: (part.zone is not None, part.seconds.max()))
    zone, pieces = latest.zone, []
    if len({part.zone for part in parts} - {None}) > 1:
        zoned = [part for part in parts if part.zone]
        instants = np.concatenate([part.seconds[[0, -1]] for part in zoned])
        walls = np.concatenate([clocks.to_wall(part.seconds[[0, -1]], part.zone) for part in zoned])
        zone = clocks.zone_of_offsets(np.sort(walls), (walls - instants)[np.argsort(walls)])
    for part in parts:
        if part.days != latest.days and min(len(part.seconds), len(latest.seconds)) > 1:
            daily, other = (part, latest) if part.days else (latest, part)
            if np.median(np.abs(np.diff(other.seconds))) < 0.8 * DAY:
                raise DataError(f"{daily.name} has a row a day and {other.name} has more; give only one kind of file.")
        if zone and part.zone is None and not part.days:
            raise DataError(f"{latest.name} says what zone its times are in and {part.name} does not; set timezone.")
        if zone and part.days:
            first = np.ones(len(part.seconds), bool)
            midnights = clocks.to_index(part.seconds, None).tz_localize(clocks.zone(zone), first, "shift_forward")
            pieces.append(midnights.as_unit("s").asi8)
        else:
            pieces.append(part.seconds)
    return zone, np.concatenate(pieces) if len(pieces) > 1 else pieces[0]


def _pressure(parts: list[Part], settings: Settings, like: Origin | None, notices: list[str]) -> str | None:
    """The one kind of pressure to use: that asked for, else the model's, else the most complete."""
    sizes: Counter[str | None] = Counter()
    for one in (one for part in parts for one in part.series if one.column.role == "pressure"):
        sizes[one.column.kind] += int(np.count_nonzero(~np.isnan(one.values)))
    if (asked := settings.read.pressure) and sizes and not sizes.keys() & {asked, None}:
        raise DataError(
            f"{parts[0].name} has no {asked} pressure; set read.pressure to {' or '.join(map(str, sizes))}."
        )
    preferred = ([asked, None] if asked else []) + ([like.pressure] if like and PRESSURE in like.columns else [])
    kind = next((kind for kind in preferred if kind in sizes), max([*PRESSURE_KINDS, None], key=sizes.__getitem__))
    for part in parts:
        kinds = [one.column.kind for one in part.series if one.column.role == "pressure"]
        if kinds and kind not in kinds:
            notices.append(f"{part.name}: left out its pressure, which is of another kind than the other files'.")
    return kind


def _take(seconds: np.ndarray, values: dict[str, np.ndarray], rows: Any) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    if rows.dtype == bool and rows.all():
        return seconds, values
    return seconds[rows], {column: series[rows] for column, series in values.items()}


def _merge(
    name: str, seconds: np.ndarray, values: dict[str, np.ndarray], zone: str | None, notices: list[str]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    order = np.argsort(seconds, kind="stable")
    seconds = seconds[order]
    new = np.concatenate([[True], seconds[1:] != seconds[:-1]])
    slots, merged, twice = np.cumsum(new) - 1, {}, np.zeros(len(seconds), bool)
    for column, series in values.items():
        seen = ~np.isnan(series[order])
        readings, places = series[order[seen]], slots[seen]
        last = np.append(places[1:] != places[:-1], True)[: len(places)]
        merged[column] = np.full(slots[-1] + 1, np.nan)
        merged[column][places[last]] = readings[last]
        twice[np.flatnonzero(seen)[~last]] = True
        clashes = np.flatnonzero(~last[:-1] & (np.abs(np.diff(readings)) > 1))
        if len(merged) == 1 and len(clashes) > max(12, 0.2 * np.sum(~last), 0.02 * np.sum(last)):
            at = clashes[0]
            raise DataError(
                f"{name} has {len(clashes):,} repeated times whose readings differ, such as {readings[at]:g} and "
                f"{readings[at + 1]:g} at {clocks.to_index(seconds[seen][[at]], zone)[0]}; if these are several "
                "stations, choose one with --station or set read.columns.station, or else check read.columns.time."
            )
    repeated = seconds[twice]
    if len(repeated):
        nightly = zone is None and (repeated % DAY <= 4 * 3600).all()
        hint = " If the clock went back at the end of summer time, set timezone." if nightly else ""
        first = clocks.to_index(repeated[:1], zone)[0]
        notices.append(f"Merged {n_rows(len(repeated))} with a repeated time, first at {first:%Y-%m-%d %H:%M}.{hint}")
    return seconds[new], merged


def _believable(name: str, seconds: np.ndarray, zone: str | None, notices: list[str]) -> np.ndarray:
    """Which rows are neither in the future nor a few strays far from the rest, such as those of a reset clock."""
    keep = seconds <= time.time() + (600 if zone else 14 * 3600)
    if not len(seconds):
        raise DataError(f"{name} has no rows with both a time and a reading; check read.columns.")
    if not keep.all():
        first = f"{clocks.to_index(seconds[~keep][:1], zone)[0]:%Y-%m-%d %H:%M}"
        if not keep.any():
            raise DataError(f"{name} starts in the future, at {first}; check the clock, timezone and read.time_format.")
        notices.append(f"Left out {n_rows(np.sum(~keep))} dated in the future, from {first} on.")
    past = seconds[: np.count_nonzero(keep)]
    runs = np.split(past, np.flatnonzero(np.diff(past) > 300 * DAY) + 1)
    main = max(reversed(runs), key=len)
    for run in runs:
        early = run[-1] - run[0] < (main[0] - run[-1]) / 200
        if early or (run[0] > main[-1] and len(run) <= 2 < len(main)):
            keep[np.searchsorted(seconds, run[0]) : np.searchsorted(seconds, run[-1], "right")] = False
            date = f"{clocks.to_index(run[:1], zone)[0]:%Y-%m-%d}"
            notices.append(f"Left out {n_rows(len(run))} dated {date}, far from all the others.")
    return keep
