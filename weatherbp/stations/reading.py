"""From a source to a record: the steps of reading, in order."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError, WeatherbpError
from weatherbp.settings import Settings
from weatherbp.stations import columns, grid, quality, sheets, sources
from weatherbp.stations.joining import Rows, completed, join
from weatherbp.stations.names import COLUMNS
from weatherbp.stations.parts import Cells, Part, read_cells, read_parts
from weatherbp.stations.record import Origin, Record
from weatherbp.stations.sources import File, NoTableError
from weatherbp.stations.times import DAY, AmbiguousDatesError
from weatherbp.variables import DEWPOINT, HUMIDITY, PRESSURE, VARIABLES


class Bundle(Struct):
    """One station's share of a source, held in memory so that it can be sent to another machine."""

    name: str
    items: list[File | Cells | WeatherbpError]


def input_paths(source: Any) -> list[Path]:
    """The files that a source stands for; none for data in memory."""
    return [] if isinstance(source, pd.DataFrame | Bundle) else list(sources.listing(source))


def read_record(source: Any, settings: Settings, *, like: Origin | None = None) -> Record:
    """One station's checked, regular record.

    `source` is a path, folder or glob, a list of them, a DataFrame, or an item of `split_stations`.
    `like` is how a model's own data was read. It settles what the files leave open, and never overrules them.
    """
    return read_both(source, settings, like=like)[0]


def read_both(source: Any, settings: Settings, *, like: Origin | None = None) -> tuple[Record, Rows]:
    """The record, and the rows that it was made from as they were before checks and resampling."""
    notices: list[str] = []
    name, station, found = _one_station(source, _tables(source, settings, notices), settings, like)
    _refuse_absent_columns(found, settings)
    parts = _parts(found, settings, like, notices)
    rows = join(parts, settings, like)
    order, known = next((part.order for part in parts if part.order), None), parts[-1].format
    del parts
    step = grid.choose_step(rows, settings, like)
    values, masked = _checked(rows, notices) if settings.read.checks else (rows.values, {})
    index, table, reported = grid.regular(replace(rows, values=values), step)
    table = {column: series for column, series in completed(table).items() if not np.isnan(series).all()}
    if not table:
        raise DataError(
            f"{rows.name} has no whole step with a reading that passes the checks; add data, or check read.units."
        )
    if HUMIDITY in table:
        table[HUMIDITY] = np.minimum(table[HUMIDITY], 100)
    origin = Origin(
        step,
        known,
        station,
        rows.zone,
        (rows.sources[PRESSURE].column.kind or settings.read.pressure) if PRESSURE in rows.sources else None,
        {column: one.column.header for column, one in rows.sources.items()},
        {column: one.unit for column, one in rows.sources.items()},
        order,
        rows.rain,
        step == DAY and grid.own_step(rows.cadence) < DAY,
    )
    counts = {column: {**+rows.counts[column], **masked.get(column, {})} for column in rows.values}
    frame = pd.DataFrame(table, index=index)
    told = tuple(dict.fromkeys([*rows.notices, *notices]))
    counted = {column: reasons for column, reasons in counts.items() if reasons}
    return Record(frame, origin, name, tuple(input_paths(source)), counted, told, reported), rows


def split_stations(source: Any, settings: Settings) -> Iterator[tuple[str, Any]]:
    """Each station's name and a source for `read_record`, which holds its data and can be pickled.

    A file that names no station is a station of its own, named after the file, and is loaded only when its turn
    comes. A file that cannot be read fails when its own source is read.
    """
    found: dict[str, list[Any]] = {}
    for item, member in {None: False}.items() if isinstance(source, pd.DataFrame) else sources.listing(source).items():
        own = sources.stem(item) if item else "station"
        try:
            tables = _tables(Bundle(own, [sources.load(item, member)]) if item else source, settings, [])
            shares = [(name, table.take(rows)) for table in tables for name, rows in _shares(table, own).items()]
        except NoTableError as error:
            shares = [] if "holds forecasts" in str(error) and member else [(own, error)]  # type: ignore[list-item]
        except DataError as error:
            shares = [(own, error)]  # type: ignore[list-item]
        if item and len({name for name, _ in shares}) == 1:
            shares = [(shares[0][0], item)]  # type: ignore[list-item]
        for name, share in shares:
            found.setdefault(name, []).append(share)
    for name in sorted(found):
        yield name, Bundle(name, [_loaded(share) for share in found.pop(name)])


def _shares(table: Cells, own: str) -> dict[str, Any]:
    return table.stations() or {own: None}


def _loaded(share: Any) -> Any:
    try:
        return sources.load(share) if isinstance(share, Path) else share
    except WeatherbpError as error:
        return error


def _tables(source: Any, settings: Settings, notices: list[str]) -> list[Cells]:
    """The cells of every file. Members of a folder or an archive that hold no observations are passed over."""
    if isinstance(source, pd.DataFrame):
        return [read_cells(sheets.from_frame(source), settings.read)]
    items = (
        source.items
        if isinstance(source, Bundle)
        else (sources.load(*entry) for entry in sources.listing(source).items())
    )
    tables, errors = [], []
    for item in items:
        if isinstance(item, WeatherbpError):
            raise item
        if isinstance(item, Cells):
            tables.append(item)
            continue
        for file in sources.unpack(item):
            try:
                tables.append(read_cells(sheets.from_file(file, settings.read), settings.read, member=file.member))
            except NoTableError as error:
                if not file.member:
                    raise
                errors.append((len(file.data), file.name, error))
    if not tables:
        raise (
            max(errors, key=lambda entry: entry[0])[2]
            if errors
            else NoTableError(f"{item.name} holds no data files; check the path.")
        )  # type: ignore[union-attr]
    if errors:
        notices.append(f"Passed over files with no observations: {_some([Path(name).name for _, name, _ in errors])}.")
    return tables


def _one_station(
    source: Any, tables: list[Cells], settings: Settings, like: Origin | None
) -> tuple[str, str | None, list[Cells]]:
    """The name, the id and the cells of the one station that is meant."""

    def key(name: str) -> str:
        return name.strip().casefold().lstrip("0")

    shares = [table.stations() for table in tables]
    ids = {key(name): name for share in shares for name in share}
    asked = None if settings.station == "all" or isinstance(source, Bundle) else settings.station
    wanted = asked or (like.station if like and len(ids) > 1 else None)
    by_file = [table for table in tables if asked and key(sources.stem(table.sheet.name)) == key(asked)]
    if wanted and key(wanted) in ids:
        chosen = [
            table.take(rows)
            for table, share in zip(tables, shares, strict=True)
            for name, rows in (share or {wanted: None}).items()
            if key(name) == key(wanted)
        ]
        return ids[key(wanted)], ids[key(wanted)], chosen
    if asked and by_file and len(by_file) < len(tables):
        return _one_station(Bundle(asked, []), by_file, settings, like)
    if len(ids) > 1 or (asked and ids and not by_file):
        holds = f"has no station {asked!r}" if asked else f"holds {len(ids)} stations"
        place = tables[0].sheet.name + f" with {len(tables) - 1} more files" * (len(tables) > 1)
        raise DataError(f"{place} {holds}; choose with --station from {_some(sorted(ids.values()), 100)}.")
    station = next(iter(ids.values()), None)
    paths = [Path(table.sheet.name) for table in tables if not isinstance(source, pd.DataFrame)]
    own = source.name if isinstance(source, Bundle) else sources.stem(paths[0]) if paths else "station"
    folder = paths[0].absolute().parent.name if len(paths) > 1 and not isinstance(source, Bundle) else None
    return station or asked or folder or own, station, tables


def _refuse_absent_columns(tables: list[Cells], settings: Settings) -> None:
    for role, names in columns.given(settings.read.columns, "columns").items():
        headers = [_names(table) if role in COLUMNS else table.sheet.header for table in tables]
        for name in map(str, np.atleast_1d(names)):
            if not any(columns.locate(name, header) for header in headers):
                raise DataError(
                    f"{tables[0].sheet.name} has no column {name!r}; set read.columns.{role} to one of {_some(headers[0], 40)}."
                )


def _names(table: Cells) -> list[str]:
    if "variable" in table.labels:
        return [str(name) for name in table.cells[table.labels["variable"]].categories]
    return table.sheet.header


def _parts(tables: list[Cells], settings: Settings, like: Origin | None, notices: list[str]) -> list[Part]:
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
        raise empty[0] if empty else DataError("The data has names but no readings; check the export.")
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
                notices.append(
                    f"The latest {VARIABLES[column].label}, {series[places[-1]]:g} {VARIABLES[column].unit.symbol}, is masked ({reason}); check the sensor and read.units."
                )
    return values, masked


def _some(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
