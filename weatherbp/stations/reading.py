"""From a source to a record: the steps of reading, in order."""

from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import columns, grid, quality
from weatherbp.stations.joining import Rows, completed, join
from weatherbp.stations.names import COLUMNS
from weatherbp.stations.parts import Part, read_parts
from weatherbp.stations.record import Origin, Record
from weatherbp.stations.selection import input_paths, one_station
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.tables import Table
from weatherbp.stations.times import DAY, AmbiguousDatesError
from weatherbp.variables import DEWPOINT, HUMIDITY, PRESSURE, TEMPERATURE, VARIABLES


def read_record(source: Any, settings: Settings, *, like: Origin | None = None) -> Record:
    """One station's checked, regular record.

    `source` is a path, folder or glob, a list of them, a DataFrame, or an item of `split_stations`.
    `like` is how a model's own data was read. It settles what the files leave open, and never overrules them.
    """
    return to_record(read_rows(source, settings, like), settings, like)


def read_rows(source: Any, settings: Settings, like: Origin | None = None) -> Rows:
    """One station's rows as they are before checks and resampling."""
    notices: list[str] = []
    title, station, tables = one_station(source, settings, like.station if like else None, notices)
    _refuse_absent_columns(tables, settings)
    rows = join(_parts(tables, settings, like, notices), settings, like)
    told = list(dict.fromkeys([*rows.notices, *notices]))
    return replace(rows, notices=told, title=title, station=station, paths=tuple(input_paths(source)))


def to_record(rows: Rows, settings: Settings, like: Origin | None = None, *, unfinished: bool = False) -> Record:
    """The rows checked and on regular steps. `unfinished` keeps a last step whose readings are still coming."""
    notices = list(rows.notices)
    step = grid.choose_step(rows, settings, like)
    delay = grid.choose_delay(rows, step, like)
    values, masked = _checked(rows, notices) if settings.read.checks else (rows.values, {})
    index, table, reported = grid.regular(replace(rows, values=values), step, delay, unfinished=unfinished)
    between = grid.between(rows, values.get(TEMPERATURE), index, step)
    table = {column: series for column, series in completed(table).items() if not np.isnan(series).all()}
    if not table:
        raise DataError(
            f"{rows.name} has no whole step with a reading that passes the checks; add data, or check read.units."
        )
    if HUMIDITY in table:
        table[HUMIDITY] = np.minimum(table[HUMIDITY], 100)
    origin = Origin(
        step_seconds=step,
        format=rows.format,
        station=rows.station,
        timezone=rows.zone,
        pressure=(rows.sources[PRESSURE].column.kind or settings.read.pressure) if PRESSURE in rows.sources else None,
        columns={column: one.column.header for column, one in rows.sources.items()},
        units={column: one.unit for column, one in rows.sources.items()},
        date_order=rows.order,
        rain=rows.rain,
        summarised=step == DAY and grid.own_step(rows.cadence) < DAY,
        delay_seconds=delay,
    )
    counts = {column: {**+rows.counts[column], **masked.get(column, {})} for column in rows.values}
    frame = pd.DataFrame(table, index=index)
    counted = {column: reasons for column, reasons in counts.items() if reasons}
    return Record(frame, origin, rows.title, rows.paths, counted, tuple(notices), reported, between)


def _refuse_absent_columns(tables: list[Table], settings: Settings) -> None:
    for role, names in columns.given(settings.read.columns, "columns").items():
        headers = [table.names() if role in COLUMNS else table.sheet.header for table in tables]
        for name in map(str, np.atleast_1d(names)):
            if not any(columns.locate(name, header) for header in headers):
                choices = columns.some(headers[0], 40)
                raise DataError(
                    f"{tables[0].sheet.name} has no column {name!r}; set read.columns.{role} to one of {choices}."
                )


def _parts(tables: list[Table], settings: Settings, like: Origin | None, notices: list[str]) -> list[Part]:
    """Each table's rows, using the tables up. One whose dates are ambiguous follows the others' order."""
    parts: list[Part] = []
    postponed, empty = [], []
    while tables:
        table = tables.pop(0)
        try:
            parts += read_parts(table, settings, like, None)
        except AmbiguousDatesError:
            postponed.append(table)
        except NoTableError as error:
            empty.append(error)
    order = next((part.order for part in parts if part.order), like.date_order if like else None)
    parts += [part for table in postponed for part in read_parts(table, settings, like, order)]
    if not parts:
        raise empty[0]
    notices += map(str, empty)
    return parts


def _checked(rows: Rows, notices: list[str]) -> tuple[dict[str, np.ndarray], dict[str, dict[str, int]]]:
    """The values with NaN for what the checks mask, and counts of that by column and reason."""
    values, masked = dict(rows.values), dict[str, dict[str, int]]()
    for column, series in rows.values.items():
        for reason, places in quality.check(column, rows.seconds, series).items():
            masked.setdefault(column, {})[reason] = len(places)
            # Dew point goes with humidity, or it would give the masked humidity back.
            for name in {column, DEWPOINT if column == HUMIDITY else column} & values.keys():
                values[name] = values[name].copy()
                values[name][places] = np.nan
            if np.isnan(series[places[-1] + 1 :]).all():
                variable = VARIABLES[column]
                latest = f"The latest {variable.label}, {series[places[-1]]:g} {variable.unit.symbol}"
                notices.append(f"{latest}, is masked ({reason}); check the sensor and read.units.")
    return values, masked
