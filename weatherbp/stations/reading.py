"""From a source to a record: the steps of reading, in order."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import columns, quality, resample, zones
from weatherbp.stations.formats import positions
from weatherbp.stations.merge import merge
from weatherbp.stations.observations import Observations, read_observations
from weatherbp.stations.readers import RawTable
from weatherbp.stations.record import Origin, Record
from weatherbp.stations.selection import input_paths, one_station
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import AmbiguousDatesError
from weatherbp.text import files_named
from weatherbp.variables import DAY, HUMIDITY, PRESSURE, TEMPERATURE, with_derived


def read_record(source: Any, settings: Settings, *, like: Origin | None = None) -> Record:
    """One station's checked, regular record.

    `source` is a path, folder or glob, a list of them, a DataFrame, or an item of `split_stations`.
    `like` is how a model's own data was read. It settles what the files leave open, and never overrules them.
    """
    return to_record(read_merged(source, settings, like), settings, like)


def read_merged(source: Any, settings: Settings, like: Origin | None = None) -> Observations:
    """One station's merged observations, before quality control and resampling."""
    notices: list[str] = []
    title, station, tables = one_station(source, settings, like.station if like else None, notices)
    columns.refuse_absent(tables, settings.read)
    roles = {name: role for table in tables for name, role in columns.value_roles(table).items()}
    parts = _read_with_own(tables, settings, like, notices)
    merged = merge(parts, settings, like)
    # Files that follow each other may have different headers for one variable.
    kept = {(series.column.role, series.column.kind) for series in merged.series}
    columns_read = [series.column for part in parts for series in part.series]
    used = {column.header for column in columns_read if (column.role, column.kind) in kept}
    names = list(roles)
    used |= {names[index] for header in columns.own_names(settings) for index in positions(header, names)}
    unused = {name: role for name, role in roles.items() if name not in used}
    notices = list(dict.fromkeys(merged.notices + notices))
    paths = tuple(input_paths(source))
    return replace(merged, notices=notices, title=title, station=station, paths=paths, unused=unused)


def to_record(
    rows: Observations, settings: Settings, like: Origin | None = None, *, unfinished: bool = False
) -> Record:
    """Observations checked and on regular steps. `unfinished` keeps a last step whose readings are still coming."""
    notices = list(rows.notices)
    step = resample.choose_step(rows, settings, like)
    if step == DAY and resample.natural_step(rows.cadence) < DAY:
        rows = _on_local_days(rows, settings)
    delay = resample.choose_delay(rows, step, like)
    values = rows.values()
    faults: dict[str, dict[str, int]] = {}
    if settings.read.checks:
        values, faults = quality.mask_faults(rows.seconds, values, notices)
    regular = resample.resample(rows, values, step, delay, unfinished=unfinished)
    table = {column: series for column, series in with_derived(regular.values).items() if not np.isnan(series).all()}
    if not table:
        raise DataError(
            f"{rows.name} has no whole step with a reading that passes the checks; add data, or check read.units."
        )
    if HUMIDITY in table:
        table[HUMIDITY] = np.minimum(table[HUMIDITY], 100)

    sources = {series.column.variable.column: series for series in rows.series}
    origin = Origin(
        step_seconds=step,
        format=rows.format,
        station=rows.station,
        timezone=rows.zone,
        pressure=(sources[PRESSURE].column.kind or settings.read.pressure) if PRESSURE in sources else None,
        columns={column: series.column.header for column, series in sources.items()},
        units={column: series.unit for column, series in sources.items() if series.unit},
        date_order=rows.date_order,
        rain=rows.rain,
        summarised=step == DAY and resample.natural_step(rows.cadence) < DAY,
        delay_seconds=delay,
    )
    # The plus sign drops a Counter's zeros.
    masked = {column: {**+series.counts, **faults.get(column, {})} for column, series in sources.items()}
    return Record(
        table=pd.DataFrame(table, index=regular.times),
        origin=origin,
        name=rows.title,
        paths=rows.paths,
        masked={column: reasons for column, reasons in masked.items() if reasons},
        notices=tuple(notices),
        reported=regular.reported,
        unused=rows.unused,
        between=resample.extremes_between(rows, values.get(TEMPERATURE), regular.times, step),
    )


def _on_local_days(rows: Observations, settings: Settings) -> Observations:
    """Readings in a zone whose midnight is the station's. For times in UTC, that is mean solar time to the hour.

    Without a longitude they stay in UTC. Such days can be studied, but no forecast is issued for them.
    """
    if rows.zone != "UTC" or settings.timezone or settings.longitude is None:
        return rows
    return replace(rows, zone=zones.solar(settings.longitude))


def _read_with_own(
    tables: list[RawTable], settings: Settings, like: Origin | None, notices: list[str]
) -> list[Observations]:
    """Each table's observations, which must hold the user's own columns. A model can do without an input."""
    needed = [header for header in columns.own_names(settings) if like is None or header in settings.targets]
    if not needed:
        return _read_each(tables, settings, like, notices)
    name = files_named([table.name for table in tables])
    choices = columns.numeric_names(tables)
    parts = []
    with suppress(NoTableError):
        parts = _read_each(tables, settings, like, notices)
    for header in needed:
        if not any(header in part.values() for part in parts):
            raise columns.no_own_column(name, header, choices)
    return parts


def _read_each(
    tables: list[RawTable], settings: Settings, like: Origin | None, notices: list[str]
) -> list[Observations]:
    """Each table's observations. One whose dates are ambiguous follows the order of the others, or of the model.

    The list is emptied on the way, so that each table's memory is freed once it has been read.
    """
    parts: list[Observations] = []
    ambiguous = []
    errors = []
    while tables:
        table = tables.pop(0)
        try:
            parts += read_observations(table, settings, like)
        except AmbiguousDatesError:
            ambiguous.append(table)
        except NoTableError as error:
            errors.append(error)
    date_order = next((part.date_order for part in parts if part.date_order), like.date_order if like else None)
    for table in ambiguous:
        try:
            parts += read_observations(table, settings, like, date_order)
        except NoTableError as error:
            errors.append(error)
    if not parts:
        raise errors[0]
    notices.extend(map(str, errors))
    return parts
