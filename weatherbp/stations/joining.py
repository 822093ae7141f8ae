"""Several files' rows to one sorted series for each variable."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp import variables
from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import clocks, rain
from weatherbp.stations.columns import Column, no_weather
from weatherbp.stations.names import COLUMNS
from weatherbp.stations.ordering import in_order
from weatherbp.stations.parts import Part
from weatherbp.stations.record import Origin
from weatherbp.stations.series import Series
from weatherbp.stations.sources import together
from weatherbp.stations.times import DAY, HOUR
from weatherbp.stations.values import refuse_unit_change
from weatherbp.variables import (
    DEWPOINT,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    PRESSURE_KINDS,
    RAIN,
    TARGETS,
    TEMPERATURE,
    VARIABLES,
)

_RECENT, _FEW = 50_000, 24  # readings
_DAILY = 0.8 * DAY  # the least cadence of a record with a row a day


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
    """Join parts end to end and side by side."""
    name = together([part.name for part in parts])
    notices = [notice for part in parts for notice in part.notices]
    zone, stamps = _one_clock(parts)
    values, sources, counts = _stack(parts, len(stamps), _pressure(parts, settings, like, notices), notices)
    seconds, values = in_order(name, stamps, values, zone, notices)
    cadence = _cadence(seconds, next(iter(values.values())), stamps)
    cadence = cadence or (like.step_seconds if like else DAY if parts[0].days else HOUR)
    if cadence < _DAILY:
        values = {column: series for column, series in values.items() if column not in (MINIMUM, MAXIMUM)}
    values = {column: series for column, series in values.items() if not np.isnan(series).all()}
    if not values.keys() & set(TARGETS):
        raise no_weather(name, [one.column.header for one in sources.values()])
    for column, series in values.items() if settings.read.checks else ():
        refuse_unit_change(name, column, seconds, series)
    logged = None
    if RAIN in values:
        logged = settings.read.rain or _rain_kind(values[RAIN], sources[RAIN].column, cadence, like)
        values[RAIN] = rain.amounts(seconds, values[RAIN], logged)
    if {MINIMUM, MAXIMUM} <= values.keys() and TEMPERATURE not in values:
        notices.append("Each day's temperature is taken as the middle of its minimum and maximum.")
    elif not values.keys() & {TEMPERATURE, MINIMUM, MAXIMUM}:
        notices.append(f"{name} has no outdoor temperature; if it should, set read.columns.temperature.")
    sources = {column: sources[column] for column in values}
    order = next((part.order for part in parts if part.order), None)
    return Rows(name, seconds, zone, cadence, values, sources, counts, logged, notices, parts[-1].format, order)


def _cadence(seconds: np.ndarray, values: np.ndarray, stamps: np.ndarray) -> float | None:
    """The usual seconds between recent readings, or between all the rows' `stamps` where readings are few."""
    timed = seconds[-_RECENT:][~np.isnan(values[-_RECENT:])]
    gaps = np.diff(timed if len(timed) > _FEW else np.unique(stamps[-_RECENT:]))
    return float(np.median(gaps)) if len(gaps) else None


def _rain_kind(values: np.ndarray, column: Column, cadence: float, like: Origin | None) -> str:
    if like and like.rain and like.columns.get(RAIN) == column.header:
        return like.rain
    return "amount" if cadence >= _DAILY else rain.kind(values, column.kind)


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
            if np.median(np.abs(np.diff(other.seconds))) < _DAILY:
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
