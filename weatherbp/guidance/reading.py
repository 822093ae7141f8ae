"""Reading a numerical model's archived runs: rows of `issued,time,...`, or Open-Meteo's Previous Runs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.guidance.guidance_columns import LEAK, Heading, headings, issued_column, metric
from weatherbp.guidance.guidance_times import Clock, checked_clock
from weatherbp.guidance.runs import Guidance, GuidanceOrigin, Points, on_steps
from weatherbp.settings import Settings
from weatherbp.stations import columns, sheets, sources
from weatherbp.stations.names import COLUMNS
from weatherbp.stations.record import Record
from weatherbp.stations.sources import File, NoTableError
from weatherbp.stations.tables import same_station
from weatherbp.stations.time_columns import time_columns
from weatherbp.stations.times import DAY, HOUR
from weatherbp.variables import DEWPOINT, HUMIDITY, TEMPERATURE, humidity

# Open-Meteo dates a run by its start. Most global models reach it in 4 to 6 hours, and ECMWF's open data in under 8.
PREVIOUS_RUNS_DELAY = 8 * HOUR
LONGEST_RUN_DAYS = 50  # extended-range forecasts reach 46
_REPEATS = 12  # last rows in which two days' columns agree, to be taken for one run


def read_guidance(source: Any, record: Record, settings: Settings, like: GuidanceOrigin | None = None) -> Guidance:
    """The runs in a path, folder, glob, DataFrame or list of Files, on the steps of `record`.

    `like` is how a model's own guidance was read. NoTableError means that the source holds no runs at all.
    """
    if isinstance(source, pd.DataFrame):
        tables = [sheets.from_frame(source)]
    else:
        loaded = isinstance(source, list) and isinstance(source[0], File)
        files = source if loaded else [sources.load_file(*entry) for entry in sources.listing(source).items()]
        tables = [sheets.from_file(file, defaults().read) for packed in files for file in sources.unpack(packed)]
    clock, units = Clock(record, settings), dict(like.units if like else {})
    pressure, found = like.pressure if like else None, dict[str, list[Points]]()
    for sheet in _own_files(tables, record):
        wanted = headings(sheet, pressure or record.origin.pressure)
        pressure = _pressure_kind(sheet, wanted, pressure)
        for column, points in _points(sheet, wanted, clock, units):
            found.setdefault(column, []).append(points)
    name = sources.together([sheet.name for sheet in tables])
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
    guidance = Guidance(name, runs, GuidanceOrigin(units, pressure, clock.assumed))
    notices = [notice for sheet in tables for notice in sheet.notices]
    if clock.assumed and clock.assumed != (like and like.assumed):
        notices.append(checked_clock(guidance, record))
    return replace(guidance, notices=tuple(dict.fromkeys(notices)))


def _own_files(tables: list[sheets.Sheet], record: Record) -> list[sheets.Sheet]:
    """In a folder with a file for each station, this station's."""
    return [sheet for sheet in tables if same_station(sources.stem(sheet.name), record.name)] or tables


def _pressure_kind(sheet: sheets.Sheet, wanted: list[Heading], known: str | None) -> str | None:
    """The kind of pressure in `sheet`, which must be the one that is `known` from training or from other files."""
    for one in wanted:
        if one.column.role == "pressure" and one.column.kind:
            if known not in (None, one.column.kind):
                raise DataError(
                    f"{sheet.name} has {one.column.header!r}, and the guidance before it had "
                    f"{str(known).replace('_', '-')} pressure; download that kind, or train again."
                )
            return one.column.kind
    return known


def _points(
    sheet: sheets.Sheet, wanted: list[Heading], clock: Clock, units: dict[str, str]
) -> Iterator[tuple[str, Points]]:
    """Each variable's points, with times on the station's clock for daily data and otherwise as its index has them."""
    issued, station = issued_column(sheet), columns.labelled(sheet, "station")
    time = time_columns(sheet.without([issued]), defaults().read)
    times, labels = time if issued is None else [*time, issued], [] if station is None else [station]
    cells = sheet.cells({one.column.index for one in wanted}, times, labels)
    numbers = [metric(sheet, cells[one.column.index], one, units) for one in wanted]
    rows = np.logical_or.reduce([~np.isnan(series) for series in numbers])
    if station is not None and len(names := cells[station].categories) > 1:
        rows &= cells[station].isin([name for name in names if same_station(str(name), clock.record.name)])
    if not rows.any():
        return
    cells = {index: cell[rows] for index, cell in cells.items()}
    valid, order = clock.seconds(sheet, cells, time)
    started = valid if issued is None else clock.seconds(sheet, cells, [issued], order)[0]
    if (days := int(np.median(valid - started)) // DAY) > LONGEST_RUN_DAYS:
        raise DataError(
            f"Half of {sheet.name} is {days:,} days or more after its issue time, which no run reaches, so it is a "
            f"series stitched from many runs. {LEAK}"
        )
    delay = clock.settings.guidance_delay
    wait = int(delay.total_seconds()) if delay is not None else PREVIOUS_RUNS_DELAY * (issued is None)
    read = [(one, (COLUMNS[one.column.role], one.days), part[rows]) for one, part in zip(wanted, numbers, strict=True)]
    values = _with_humidity({key: part for one, key, part in read if not one.spread})
    spreads = {key: part for one, key, part in read if one.spread}
    for (column, days), value in values.items():
        value = _without_repeats(value, values.get((column, days + 1)))
        spread = spreads.get((column, days), np.full(len(value), np.nan))
        run = np.full(len(value), days) if days else started  # a column of Previous Runs counts as one run
        yield column, Points(run, started - days * DAY + wait, valid, value, spread)


def _with_humidity(values: dict[tuple[str, int], np.ndarray]) -> dict[tuple[str, int], np.ndarray]:
    """Values by column and days of notice, with humidity in place of dew point."""
    found = {(column, days): value for (column, days), value in values.items() if column != DEWPOINT}
    for (column, days), value in values.items():
        if column == DEWPOINT and (TEMPERATURE, days) in values:
            found.setdefault((HUMIDITY, days), humidity(values[TEMPERATURE, days], value))
    return found


def _without_repeats(value: np.ndarray, day_before: np.ndarray | None) -> np.ndarray:
    """Beyond its newest run, Open-Meteo repeats that run in every day's column. The oldest dating is the true one."""
    if day_before is None:
        return value
    differing = np.flatnonzero(np.abs(value - day_before) > 0)
    repeated = (np.arange(len(value)) > differing.max(initial=-1)) & (value == day_before)
    return np.where(repeated, np.nan, value) if len(differing) and repeated.sum() >= _REPEATS else value
