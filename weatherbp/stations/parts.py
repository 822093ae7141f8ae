"""A table's rows with their times, on the station's clock."""

from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading, Settings
from weatherbp.stations import clocks, columns
from weatherbp.stations.columns import TARGETS, Column
from weatherbp.stations.names import role_of
from weatherbp.stations.record import Origin, n_rows
from weatherbp.stations.series import Series, read_series
from weatherbp.stations.sheets import LINE
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.tables import Table
from weatherbp.stations.times import DAY, NONE, AmbiguousDatesError, Times, as_written, numbers, parse_times

_HELD_EVERY, _HELD_FOR = 1800, 12 * 3600


class Part(Struct):
    """Rows in the order they were logged. `seconds` are instants if there is a `zone`, and otherwise clock readings.

    Rows of whole `days` are always clock readings, since a date belongs to the station wherever that is.
    """

    name: str
    format: str
    seconds: np.ndarray
    zone: str | None
    days: bool
    order: str | None
    series: list[Series]
    notices: list[str]


def read_parts(table: Table, settings: Settings, like: Origin | None, order: str | None) -> list[Part]:
    """A table's rows; for a long table, those of each variable. `order` settles dates that could be read two ways."""
    found = columns.variable_columns(table.sheet, table.names(), settings.read, like)
    if "variable" not in table.labels:
        others = {*table.time, *table.local, *table.labels.values()}
        return [_part(table, [column for column in found if column.index not in others], settings, like, order)]
    entries, parts = table.cells[table.labels["variable"]].codes, dict[tuple[str, str | None], tuple[Column, Part]]()
    for column in found:
        if (column.role, column.kind) in parts:
            if (entries == column.index).any():
                columns.refuse_tie(table.sheet.name, parts[column.role, column.kind][0], column)
            continue
        with suppress(NoTableError):
            rows, values = table.take(entries == column.index), replace(column, index=table.labels["value"])
            parts[column.role, column.kind] = column, _part(rows, [values], settings, like, order)
    if not any(role in TARGETS for role, _ in parts):
        raise columns.no_weather(table.sheet.name, table.names())
    end = max(part.seconds.max() for _, part in parts.values())
    return [_held(part, end) if table.sheet.format.holds and not part.days else part for _, part in parts.values()]


def _part(table: Table, found: list[Column], settings: Settings, like: Origin | None, order: str | None) -> Part:
    sheet, notices = table.sheet, list(table.sheet.notices)
    series = read_series(table, found, settings.read, like, notices)
    if not series:
        raise columns.no_weather(sheet.name, [f"{column.header} (empty)" for column in found] or sheet.header)
    times = _times(table, settings.read, order)
    timed = times.wall != NONE
    if not timed.all():
        _report_untimed(table, timed, np.logical_or.reduce([~np.isnan(one.values) for one in series]), notices)
    wall = times.wall if timed.all() else times.wall[timed]
    newest_first = np.count_nonzero(wall[1:] < wall[:-1]) > np.count_nonzero(wall[1:] > wall[:-1])
    kept: Any = np.flatnonzero(timed)[:: -1 if newest_first else 1] if newest_first or not timed.all() else slice(None)
    times = replace(times, wall=times.wall[kept], offsets=None if times.offsets is None else times.offsets[kept])
    seconds, zone, days = _place(table, times, settings, like, notices)
    series = [replace(one, values=one.values[kept]) for one in series]
    return Part(sheet.name, sheet.format.name, seconds, zone, days, times.order, series, notices)


def _report_untimed(table: Table, timed: np.ndarray, filled: np.ndarray, notices: list[str]) -> None:
    """A few readings with no time, such as a line of totals, get a notice. Many are an error."""
    bad = np.flatnonzero(filled & ~timed)
    if not len(bad):
        return
    text = " ".join(as_written(table.cells[index][bad[0]]) for index in table.time).strip()
    problem = f"{n_rows(len(bad))} whose time cannot be read, such as {text!r} at line {table.cells[LINE][bad[0]]}"
    if len(bad) == filled.sum() or len(bad) > 3 + filled.sum() / 50:
        raise DataError(f"{table.sheet.name} has {problem}; set read.time_format or read.columns.time.")
    notices.append(f"{table.sheet.name}: left out {problem}.")


def _times(table: Table, reading: Reading, order: str | None) -> Times:
    sheet, cells = table.sheet, [table.cells[index] for index in table.time]
    if len(cells) > 1 and role_of(sheet.header[table.time[1]]) == "day_of_year":
        ones = np.full(len(cells[0]), b"1")
        times = parse_times([cells[0], ones, ones, *cells[2:]], sheet.name)
        day = np.nan_to_num(numbers(cells[1])).clip(0, 367).astype(int)
        return Times(np.where((times.wall != NONE) & (day % 367 > 0), times.wall + (day - 1) * DAY, NONE))
    times = parse_times(
        cells, sheet.name, time_format=reading.time_format, orders=sheet.format.date_orders, prefer=order
    )
    with suppress(AmbiguousDatesError):
        if table.local and (times.offsets is None or (times.offsets[times.wall != NONE] == 0).all()):
            timed = times.wall != NONE
            local = parse_times([table.cells[index] for index in table.local], sheet.name).wall
            offsets = np.round((local / 900 - times.wall / 900) * timed).clip(-99, 99).astype(np.int64) * 900
            if (np.abs(offsets) <= 14 * 3600).all():
                return Times(times.wall + offsets, offsets)
    return times


def _place(
    table: Table, times: Times, settings: Settings, like: Origin | None, notices: list[str]
) -> tuple[np.ndarray, str | None, bool]:
    """The rows' seconds, the zone of the station's clock, and whether the rows are whole days."""
    wall, offsets = times.wall, times.offsets
    naive = np.ones(len(wall), bool) if offsets is None else offsets == NONE
    home = settings.timezone or (like.timezone if like else None) or times.zone
    with suppress(KeyError, ConfigError):
        home = home or str(clocks.zone(table.heading["home"]))
    if home is None and offsets is not None and not naive.any():
        home = clocks.zone_of_offsets(wall, offsets)
    if len(wall) > 1 and not (wall[:50] % DAY).any() and not (wall % DAY).any():
        return wall, home, True
    clock = settings.read.timezone or _stated_zone(table)
    if clock == "standard":
        clock = home and clocks.fixed(clocks.standard_offset(home, wall[-1]))
    clock = clock or home
    if clock is None and offsets is not None:
        example = np.datetime64(int(wall[naive][0]), "s")
        raise DataError(
            f"{table.sheet.name} has times with an offset and some with none, such as {example}; set timezone."
        )
    if clock is None:
        return wall, None, False
    instants = wall.copy() if offsets is None else wall - offsets
    if naive.any():
        instants[naive], notice = clocks.localise(wall[naive], clock)
        notices += [f"{table.sheet.name} {notice}"] if notice else []
    return instants, home or clock, False


def _stated_zone(table: Table) -> str | None:
    """The zone that the heading, the time's header or the format gives to times with no offset."""
    stated = 0 if table.heading.get("utc") else table.sheet.stated_offset(table.time)
    return table.sheet.format.zone if stated is None else clocks.fixed(stated)


def _held(part: Part, end: int) -> Part:
    """A log of changes, with each state repeated every half hour until the next, for at most twelve hours."""
    (one,) = part.series
    if one.column.role == "precipitation" and one.column.kind != "total":
        return part
    order = np.argsort(part.seconds, kind="stable")
    seconds = part.seconds[order]
    slots = np.unique(seconds // _HELD_EVERY)[:, None] + np.arange(1, _HELD_FOR // _HELD_EVERY + 1)
    ticks = np.union1d(seconds, np.minimum(slots, end // _HELD_EVERY) * _HELD_EVERY)
    ticks = ticks[ticks >= seconds[0]]
    last = np.searchsorted(seconds, ticks, "right") - 1
    held = np.where(ticks - seconds[last] <= _HELD_FOR, one.values[order][last], np.nan)
    return replace(part, seconds=ticks, series=[replace(one, values=held)])
