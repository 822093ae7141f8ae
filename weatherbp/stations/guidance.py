"""Reading a numerical model's archived runs: rows of `issued,time,...`, or Open-Meteo's Previous Runs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import clocks, columns, sheets, sources, values
from weatherbp.stations.alignment import hours_behind
from weatherbp.stations.names import COLUMNS, recognise, squash
from weatherbp.stations.quality import LIMITS
from weatherbp.stations.record import Record
from weatherbp.stations.runs import DAY, HOUR, Points, on_steps, step_numbers
from weatherbp.stations.sources import File, NoTableError
from weatherbp.stations.surroundings import Guidance, GuidanceOrigin
from weatherbp.stations.times import NONE, Times, parse_times
from weatherbp.variables import DEWPOINT, HUMIDITY, TEMPERATURE, UNITS, VARIABLES, humidity

# Open-Meteo dates a run by its start, and says that global models typically take 4 to 6 hours to arrive.
PREVIOUS_RUNS_DELAY = 6 * HOUR
_ISSUED = re.compile(r"(issued?|init(iali[sz]ation)?|run|base|(forecast)?reference)(at|time|date)?(utc|gmt)?")
_PREVIOUS = re.compile(r"[_ ]previous[_ ]day([1-9]\d?)[a-z\d_]*", re.I)
_SPREAD = re.compile(r"[_ ](sd|std|stdev|spread)(?![a-z])", re.I)
_ROLES = (*columns.FORECAST, "dewpoint")
_REPEATS = 12  # last rows in which two days' columns agree, to be taken for one run


class _Heading(Struct):
    """A column of values or of their spreads. `days` is N of `_previous_dayN`, and otherwise zero."""

    column: columns.Column
    days: int
    spread: bool


@dataclass
class _Reading:
    """What the files of one source share, and what is learnt as they are read."""

    record: Record
    settings: Settings
    like: GuidanceOrigin | None
    units: dict[str, str]
    notices: list[str]
    pressure: str | None = None
    assumed: str | None = None


def guidance_files(source: Any) -> list[File]:
    """The bytes of a path, folder or glob, which `read_guidance` takes in its place on another machine."""
    return [sources.load(*entry) for entry in sources.listing(source).items()]


def read_guidance(source: Any, record: Record, settings: Settings, like: GuidanceOrigin | None = None) -> Guidance:
    """The runs in a path, folder, glob, DataFrame or list of `guidance_files`, on the steps of `record`.

    `like` is how a model's own guidance was read. NoTableError means that the source holds no runs at all.
    """
    if isinstance(source, pd.DataFrame):
        tables = [sheets.from_frame(source)]
    else:
        files = source if isinstance(source, list) and isinstance(source[0], File) else guidance_files(source)
        tables = [sheets.from_file(file, defaults().read) for packed in files for file in sources.unpack(packed)]
    reading = _Reading(record, settings, like, {}, [])
    found: dict[str, list[Points]] = {}
    for sheet in _own_files(tables, record):
        for column, points in _points(sheet, reading):
            found.setdefault(column, []).append(points)
    name = tables[0].name if len(tables) == 1 else f"{tables[0].name} with {len(tables) - 1} more files"
    if not found:
        raise NoTableError(f"{name} holds no runs for {record.name}; download the guidance again.")
    step, index = record.origin.step_seconds, record.table.index
    first = int((index[:1].tz_localize(None).normalize() if step >= DAY else index[:1]).as_unit("s").asi8[0])
    joined = {column: Points(*map(np.concatenate, zip(*parts, strict=True))) for column, parts in found.items()}
    runs = on_steps(joined, step, first % step)
    if not runs:
        raise DataError(
            f"{name} has no value for a time after its run became available, so it forecasts nothing; "
            "check that `issued` is each run's own time, and check guidance_delay."
        )
    origin = GuidanceOrigin(reading.units, reading.pressure, reading.assumed)
    guidance = Guidance(name, runs, origin)
    if reading.assumed and reading.assumed != (like and like.assumed):
        reading.notices.append(_checked_clock(guidance, record))
    return Guidance(name, runs, origin, tuple(dict.fromkeys(reading.notices)))


def _own_files(tables: list[sheets.Sheet], record: Record) -> list[sheets.Sheet]:
    """In a folder with a file for each station, this station's."""
    return [sheet for sheet in tables if _same(sources.stem(sheet.name), record.name)] or tables


def _same(name: str, other: str) -> bool:
    return name.strip().casefold().lstrip("0") == other.strip().casefold().lstrip("0")


def _points(sheet: sheets.Sheet, reading: _Reading) -> Iterator[tuple[str, Points]]:
    """Each variable's points, with times on the station's clock for daily data and otherwise as its index has them."""
    issued = next((i for i, name in enumerate(sheet.header) if _ISSUED.fullmatch(squash(name))), None)
    headings = _headings(sheet, issued is not None, reading)
    others = replace(sheet, header=["?" if i == issued else name for i, name in enumerate(sheet.header)])
    others.sample = [["" if i == issued else cell for i, cell in enumerate(row)] for row in sheet.sample]
    time, station = columns.time_columns(others, defaults().read), columns.labelled(sheet, "station")
    labels = [] if station is None else [station]
    cells = sheet.cells({one.column.index for one in headings}, time if issued is None else [*time, issued], labels)
    reading.notices += sheet.notices
    numbers = [_metric(sheet, cells[one.column.index], one, reading) for one in headings]
    rows = np.logical_or.reduce([~np.isnan(series) for series in numbers])
    if station is not None and len(names := cells[station].categories) > 1:
        rows &= np.isin(
            cells[station].codes, [i for i, name in enumerate(names) if _same(str(name), reading.record.name)]
        )
    if not rows.any():
        return
    cells = {index: cell[rows] for index, cell in cells.items()}
    valid, order = _seconds(sheet, cells, time, None, reading)
    started = valid if issued is None else _seconds(sheet, cells, [issued], order, reading)[0]
    delay = reading.settings.guidance_delay
    wait = int(delay.total_seconds()) if delay is not None else PREVIOUS_RUNS_DELAY * (issued is None)
    series = {
        (COLUMNS[one.column.role], one.days, one.spread): n[rows] for one, n in zip(headings, numbers, strict=True)
    }
    for days in {days for _, days, _ in series}:
        if {(TEMPERATURE, days, False), (DEWPOINT, days, False)} <= series.keys():
            derived = humidity(series[TEMPERATURE, days, False], series[DEWPOINT, days, False])
            series.setdefault((HUMIDITY, days, False), derived)
    for (column, days, spread), value in series.items():
        if not spread and column != DEWPOINT:
            value = _without_repeats(value, series.get((column, days + 1, False)))
            spreads = series.get((column, days, True), np.full(len(value), np.nan))
            run = np.full(len(value), days) if days else started
            yield column, Points(run, started - days * DAY + wait, valid, value, spreads)


def _headings(sheet: sheets.Sheet, dated: bool, reading: _Reading) -> list[_Heading]:
    """The columns to read. Without `dated` runs, only those that say how long before they were forecast."""
    found: dict[tuple[str, int, bool], _Heading] = {}
    for index, header in enumerate(sheet.header):
        previous = None if dated else _PREVIOUS.search(header)
        plain, spread = _SPREAD.subn("", _PREVIOUS.sub("", header) if previous else header)
        name = recognise(plain)
        if name is None or name.role not in _ROLES or not (dated or previous):
            continue
        column = columns.Column(index, header, name.role, (name.unit,) if name.unit else (), name.kind, name.doubt)
        if name.role == "pressure":
            wanted = reading.like.pressure if reading.like else reading.record.origin.pressure
            column = replace(column, doubt=name.doubt + 5 * (name.kind != wanted) + (name.kind == "station") / 2)
        heading = _Heading(column, int(previous[1]) if previous else 0, bool(spread))
        best = found.setdefault((name.role, heading.days, heading.spread), heading)
        if best is not heading and best.column.doubt == column.doubt and not heading.spread:
            raise DataError(
                f"{sheet.name} has both {best.column.header!r} and {header!r}; "
                "keep one model's column, or an ensemble's mean and spread."
            )
        if column.doubt < best.column.doubt:
            found[name.role, heading.days, heading.spread] = heading
    headings = [one for (role, days, _), one in found.items() if (role, days, False) in found]
    if not headings and not dated and any(getattr(recognise(name), "role", None) in _ROLES for name in sheet.header):
        raise DataError(
            f"{sheet.name} has no issue times, so it is a series stitched from the first hours of many runs, or "
            "observations. Training on it would leak what was not yet known. Give archived runs with the columns "
            "issued,time,temperature, or Open-Meteo's Previous Runs with columns such as temperature_2m_previous_day1."
        )
    if not headings:
        raise DataError(
            f"{sheet.name} has no forecasts of temperature, humidity or pressure among {', '.join(sheet.header[:12])}; "
            "name its columns issued,time,temperature."
        )
    for one in headings:
        if one.column.role == "pressure" and not one.spread:
            reading.pressure = one.column.kind
            if reading.like and None not in (kinds := (reading.like.pressure, reading.pressure)) and len({*kinds}) > 1:
                raise DataError(
                    f"{sheet.name} has {one.column.header!r}, and the model learnt from {kinds[0]} pressure; "
                    "download that kind, or train again."
                )
    return sorted(headings, key=lambda one: one.spread)


def _metric(sheet: sheets.Sheet, cells: Any, one: _Heading, reading: _Reading) -> np.ndarray:
    """A column in its variable's own unit, with NaN for markers and impossible values."""
    column, name = one.column, COLUMNS[one.column.role]
    numbers, carried, _ = values.numbers(
        cells, replace(column, role="humidity") if one.spread else column, sheet.decimal, []
    )
    unit = next(iter(column.units), None if one.spread else carried)
    if one.spread:
        spread = numbers * UNITS[unit or reading.units[name]].factor
        return np.where((spread >= 0) & (spread < 90), spread, np.nan)
    if unit is None:
        fitting = values.fitting_units(values.sample(numbers), column)
        remembered = reading.like.units.get(name) if reading.like else None
        unit = remembered if remembered in fitting else next(iter(fitting), VARIABLES[name].metric)
        if unit not in (VARIABLES[name].metric, remembered):
            reading.notices.append(f"{sheet.name}: took {column.header!r} as {UNITS[str(unit)].symbol}, by its values.")
    reading.units[name] = str(unit)
    metric = values.to_metric(numbers, column, str(unit), Counter())
    low, high = LIMITS[name].possible
    return np.where((metric >= low) & (metric <= high), metric, np.nan)


def _without_repeats(value: np.ndarray, day_before: np.ndarray | None) -> np.ndarray:
    """Beyond its newest run, Open-Meteo repeats that run in every day's column. The oldest dating is the true one."""
    if day_before is None:
        return value
    differing = np.flatnonzero(np.abs(value - day_before) > 0)
    repeated = (np.arange(len(value)) > differing.max(initial=-1)) & (value == day_before)
    return np.where(repeated, np.nan, value) if len(differing) and repeated.sum() >= _REPEATS else value


def _seconds(
    sheet: sheets.Sheet, cells: dict[int, Any], place: list[int], order: str | None, reading: _Reading
) -> tuple[np.ndarray, str | None]:
    """A time column's seconds on the station's scale, and the order of day and month that it was read in."""
    times = parse_times([cells[index] for index in place], sheet.name, prefer=order or reading.record.origin.date_order)
    if len(bad := np.flatnonzero(times.wall == NONE)):
        cell = cells[place[0]][bad[0]]
        text = cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)
        raise DataError(
            f"{sheet.name} has {text.strip()!r} as {sheet.header[place[0]]!r} at line {cells[sheets.LINE][bad[0]]}, "
            "which is no time; write it as 2024-03-01T06:00Z."
        )
    heading = re.search(sheet.format.heading, sheet.top)
    stated = heading.groupdict().get("offset") if heading else None
    offset = (
        clocks.stated_offset(sheet.header[place[0]]) if stated is None else int(stated) % DAY - DAY * ("-" in stated)
    )
    if times.offsets is None and offset is not None:
        times = Times(times.wall, np.full(len(times.wall), offset))
    return _placed(sheet.name, times, reading), times.order


def _placed(name: str, times: Times, reading: _Reading) -> np.ndarray:
    """Times with no offset are on the station's clock. Where only one side knows its zone, that is noted."""
    home, daily = reading.record.origin.timezone, reading.record.origin.step_seconds >= DAY
    wall, offsets = times.wall, times.offsets
    if offsets is not None and (offsets == NONE).any():
        example = np.datetime64(int(wall[offsets == NONE][0]), "s")
        raise DataError(
            f"{name} has times with an offset and times with none, such as {example}; give each its offset."
        )
    if daily:
        dates = offsets is None or home is None or not (wall % DAY).any()
        return wall if dates else clocks.to_wall(wall - offsets, home)
    if offsets is not None:
        if home is None:
            reading.assumed = clocks.fixed(int(offsets.min()))
        return wall - offsets if home else wall
    if home is None:
        return wall
    if not reading.settings.timezone or reading.settings.read.timezone:
        reading.assumed = home
    # In the hour that happens twice, the later reading of the clock cannot leak.
    return clocks.to_index(wall, None).tz_localize(clocks.zone(home), ambiguous=False, nonexistent="shift_forward").asi8


def _checked_clock(guidance: Guidance, record: Record) -> str:
    """A notice that two clocks were taken to be one, if the temperatures bear that out."""
    step, zone, behind = record.origin.step_seconds, guidance.origin.assumed, None
    if TEMPERATURE in guidance.runs and TEMPERATURE in record.table:
        theirs = guidance.runs[TEMPERATURE].at(step_numbers(record.table.index, step) - 1, 1).value
        behind = hours_behind(record.table[TEMPERATURE].to_numpy(), theirs, step)
    if record.origin.timezone:
        facts = f"{guidance.name} has times with no offset, and {record.name} is in {zone}"
        remedy = "write each time's offset, as in 2024-03-01T06:00Z"
    else:
        facts, remedy = f"{guidance.name} is in {zone}, and the zone of {record.name} is unknown", "set timezone"
    if behind is None or abs(behind) > 1:
        found = "" if behind is None else f", and their temperatures are {abs(behind)} hours apart"
        raise DataError(f"{facts}{found}; {remedy}.")
    return f"{facts}. Their temperatures keep time, so they are taken to share a clock; to be sure, {remedy}."
