"""A raw table to observations: metric values at known times."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading, Settings
from weatherbp.stations import columns, evidence, rain, zones
from weatherbp.stations.columns import Column
from weatherbp.stations.names import role_of
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.record import Origin
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import NONE, AmbiguousDatesError, Times, as_floats, as_written, parse_times
from weatherbp.stations.units import Series, read_series
from weatherbp.text import n_rows
from weatherbp.variables import DAY, HOUR, with_derived

# In a log of changes, a value is repeated often enough to serve hourly steps, until the sensor is taken for dead.
_REPEAT_EVERY = HOUR // 2
_REPEAT_FOR = 12 * HOUR
_ROWS_JUDGED = 2000  # The interval is that of the last rows.
_QUARTER_HOUR = HOUR // 4  # Every zone's offset is a multiple of this.


class Observations(Struct):
    """Readings at the times that they were made, before quality control and resampling.

    Those of one table are in the order logged, and may hold several kinds of pressure. After `merge.merge`, times
    strictly increase, each variable has one series, and `cadence` and `rain` are set.
    """

    name: str  # What messages call the files.
    seconds: np.ndarray  # Instants if there is a `zone`, and otherwise clock readings.
    zone: str | None
    series: list[Series]
    notices: list[str]
    format: str
    date_order: str | None
    dates_only: bool = False  # Dates are always clock readings, since they are the station's wherever that is.
    cadence: float = 0  # The usual seconds between readings.
    is_partial: bool = False  # Whether the source has earlier rows that were not read.
    rain: str | None = None  # How rain was logged, as in `Origin`.
    title: str = "station"  # What outputs call the station.
    station: str | None = None
    paths: tuple[Path, ...] = ()
    unused: dict[str, str | None] = {}  # As in `Record`.

    def values(self) -> dict[str, np.ndarray]:
        """The values by column name."""
        return {series.column.variable.column: series.values for series in self.series}

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(with_derived(self.values()), index=zones.to_index(self.seconds, self.zone))


def read_observations(
    table: RawTable, settings: Settings, like: Origin | None, date_order: str | None = None
) -> list[Observations]:
    """A loaded table's observations. A long table gives one item for each variable, since their times differ.

    `date_order` settles dates that could be read in two ways.
    """
    names = columns.value_names(table)
    candidates = columns.variable_columns(table, names, settings, like)
    if "variable" not in table.layout.labels:
        taken = {*table.layout.time, *table.layout.local_time, *table.layout.labels.values()}
        candidates = [column for column in candidates if column.index not in taken]
        return [_read(table, candidates, settings, like, date_order)]

    entries = table.cells[table.layout.labels["variable"]].codes
    chosen: dict[tuple[str, str | None], tuple[Column, Observations]] = {}
    for column in candidates:
        rows = entries == column.index
        key = (column.variable.column, column.kind if column.role == "pressure" else None)
        rival, part = chosen.get(key, (None, None))
        if not rows.any():
            continue
        if rival and part and not evidence.is_idle_gauge(rival, part.series[0].values):
            columns.refuse_tie(table.name, rival, column)
            continue
        with suppress(NoTableError):
            values = replace(column, index=table.layout.labels["value"])
            part = _read(table.take(rows), [values], settings, like, date_order)
            if rival is None or not evidence.is_idle_gauge(column, part.series[0].values):
                chosen[key] = (column, part)
    if not chosen:
        raise columns.no_weather(table.name, names)
    parts = [part for _, part in chosen.values()]
    end = max(part.seconds.max() for part in parts)
    return [_forward_filled(part, end) if table.format.holds and not part.dates_only else part for part in parts]


def _read(
    table: RawTable,
    candidates: list[Column],
    settings: Settings,
    like: Origin | None,
    date_order: str | None,
) -> Observations:
    notices = list(table.notices)
    times = _read_times(table, settings.read, date_order)
    found = read_series(table, candidates, settings, like, _interval(times.wall, like), notices)
    if not found:
        raise columns.no_weather(table.name, [f"{column.header} (empty)" for column in candidates] or table.header)
    found = [_with_dry_rows(table, series, found, times) for series in found]

    rows: Any = slice(None)  # A slice spares a copy in the usual case.
    if (times.wall == NONE).any():
        _report_untimed(table, times, found, notices)
        rows = np.flatnonzero(times.wall != NONE)
    wall = times.wall[rows]
    newest_first = np.count_nonzero(wall[1:] < wall[:-1]) > np.count_nonzero(wall[1:] > wall[:-1])
    if newest_first:
        rows = np.arange(len(times.wall))[rows][::-1]
    times = replace(times, wall=times.wall[rows], offsets=None if times.offsets is None else times.offsets[rows])
    found = [replace(series, values=series.values[rows]) for series in found]

    zone = _station_zone(table, times, settings, like)
    seconds = times.wall
    dates_only = len(seconds) > 1 and not (seconds[:50] % DAY).any() and not (seconds % DAY).any()
    if not dates_only:
        clock = _clock_zone(table, settings.read, zone, times)
        seconds = _instants(table.name, times, clock, notices)
        if table.format.earlier_zone and not settings.read.timezone:
            year, earlier = table.format.earlier_zone
            is_earlier = times.wall < np.datetime64(str(year), "s").astype(np.int64)
            seconds = np.where(is_earlier, zones.localise(times.wall, earlier), seconds)
        zone = zone or clock
    read = Observations(table.name, seconds, zone, found, notices, table.format.name, times.date_order, dates_only)
    return _unbroken_end(read, table.cells[LINE][rows] >= table.unbroken_from, like) if table.unbroken_from else read


def _unbroken_end(excerpt: Observations, is_end: np.ndarray, like: Origin | None) -> Observations:
    """The last rows of an excerpt. The samples from before them must show that the file is in order.

    A model knows which sensors to expect. Without one, only the samples show that a sensor has fallen silent.
    """
    seconds = excerpt.seconds[is_end]
    if not len(seconds) or (excerpt.seconds[~is_end] > seconds.min() + HOUR).any():
        raise DataError(f"{excerpt.name} is not in the order of time, so all of it must be read.")
    found = [replace(series, values=series.values[is_end]) for series in excerpt.series]
    if like is None and len(seconds) < len(is_end) and any(np.isnan(series.values).all() for series in found):
        raise DataError(f"{excerpt.name} has a sensor that has long been silent, so all of it must be read.")
    return replace(excerpt, seconds=seconds, series=found, is_partial=True)


def _interval(wall: np.ndarray, like: Origin | None) -> float:
    """The usual seconds between a table's rows."""
    gaps = np.diff(np.unique(wall[-_ROWS_JUDGED:][wall[-_ROWS_JUDGED:] != NONE]))
    if len(gaps):
        return float(np.median(gaps))
    return like.step_seconds if like else HOUR


def _with_dry_rows(table: RawTable, series: Series, found: list[Series], times: Times) -> Series:
    """Rain with zeros for the blanks and dashes that stand for no rain, in the rows where the station reported."""
    if series.column.role != "precipitation" or "variable" in table.layout.labels:
        return series
    cells = table.cells[series.column.index]
    if isinstance(cells, np.ndarray):
        blank = np.isnan(cells)
        dashed = np.zeros_like(blank)
    else:
        # An empty cell has the code -1, which picks the last item.
        texts = [*(str(cell).strip() for cell in cells.categories), ""]
        blank = np.array([not text.strip(" -–—.") for text in texts])[cells.codes]
        dashed = blank & np.array([bool(text) for text in texts])[cells.codes]
    blank &= times.wall != NONE
    if len(found) > 1:
        blank &= np.logical_or.reduce([~np.isnan(other.values) for other in found])
    if np.count_nonzero(series.values == 0) > series.counts["trace"]:
        blank &= dashed
        if not rain.zeros_are_traces(times.wall, series.values, blank):
            return series
    if not blank.any():
        return series
    values = rain.with_dry_blanks(times.wall, series.values, blank, series.column.kind)
    dry_dashes = Counter({"missing marker": int(np.count_nonzero(dashed & blank & (values == 0)))})
    return replace(series, values=values, counts=series.counts - dry_dashes)


def _read_times(table: RawTable, reading: Reading, date_order: str | None) -> Times:
    cells = [table.cells[index] for index in table.layout.time]
    if len(cells) > 1 and role_of(table.header[table.layout.time[1]]) == "day_of_year":
        ones = np.full(len(cells[0]), b"1")
        new_year = parse_times([cells[0], ones, ones, *cells[2:]], table.name).wall
        day = np.nan_to_num(as_floats(cells[1])).clip(0, 367).astype(int)
        return Times(np.where((new_year != NONE) & (day >= 1) & (day <= 366), new_year + (day - 1) * DAY, NONE))
    times = parse_times(
        cells, table.name, time_format=reading.time_format, orders=table.format.date_orders, prefer=date_order
    )
    if table.layout.local_time and (times.offsets is None or not times.offsets[times.wall != NONE].any()):
        # A column of local times beside one in UTC gives the station's offsets.
        with suppress(AmbiguousDatesError):
            local = parse_times([table.cells[index] for index in table.layout.local_time], table.name).wall
            quarters = np.where(times.wall == NONE, 0, np.round(local / _QUARTER_HOUR - times.wall / _QUARTER_HOUR))
            if (np.abs(quarters) <= zones.MAX_OFFSET / _QUARTER_HOUR).all():
                offsets = quarters.astype(np.int64) * _QUARTER_HOUR
                return Times(times.wall + offsets, offsets)
    return times


def _report_untimed(table: RawTable, times: Times, found: list[Series], notices: list[str]) -> None:
    """A few readings with no time, such as a line of totals, get a notice. Many are an error."""
    filled = np.logical_or.reduce([~np.isnan(series.values) for series in found])
    bad = np.flatnonzero(filled & (times.wall == NONE))
    if not len(bad):
        return
    text = " ".join(as_written(table.cells[index][bad[0]]) for index in table.layout.time).strip()
    problem = f"{n_rows(len(bad))} whose time cannot be read, such as {text!r}{table.at(table.cells[LINE][bad[0]])}"
    if len(bad) == filled.sum() or len(bad) > 3 + filled.sum() / 50:
        raise DataError(f"{table.name} has {problem}; set read.time_format or read.columns.time.")
    notices.append(f"{table.name}: left out {problem}.")


def _station_zone(table: RawTable, times: Times, settings: Settings, like: Origin | None) -> str | None:
    """The zone that the station is in, by the settings, the model, the lines above the table, or the offsets."""
    if zone := settings.timezone or (like and like.timezone) or times.zone:
        return zone
    with suppress(KeyError, ConfigError):
        return str(zones.zone(table.heading["home"]))
    if times.offsets is not None and (times.offsets != NONE).all():
        return zones.zone_of_offsets(times.wall, times.offsets)
    return None


def _clock_zone(table: RawTable, reading: Reading, station_zone: str | None, times: Times) -> str | None:
    """The zone that times with no offset are written in, which need not be the station's."""
    clock = reading.timezone
    if not clock:
        stated = table.stated_offset(table.layout.time)
        clock = table.heading.get("clock") or (table.format.zone if stated is None else zones.fixed(stated))
    if clock == "chosen":
        if station_zone not in (None, "UTC") and times.offsets is None:
            raise DataError(
                f"{table.name} does not say what zone its times are in, and its source writes UTC unless asked for "
                f"another; say which with --set read.timezone=UTC or --set read.timezone={station_zone}."
            )
        return station_zone
    if clock == "standard":
        return zones.fixed(zones.standard_offset(station_zone, times.wall[-1])) if station_zone else None
    return clock or station_zone


def _instants(name: str, times: Times, clock: str | None, notices: list[str]) -> np.ndarray:
    """The times in UTC, or as they are written if the zone of the `clock` is unknown."""
    if clock is None and times.offsets is None:
        return times.wall
    naive = np.ones(len(times.wall), bool) if times.offsets is None else times.offsets == NONE
    if clock is None:
        example = np.datetime64(int(times.wall[naive][0]), "s")
        raise DataError(f"{name} has times with an offset and some with none, such as {example}; set timezone.")
    instants = times.wall.copy() if times.offsets is None else times.wall - times.offsets
    if naive.any():
        instants[naive], notice = zones.localise_log(times.wall[naive], clock)
        if notice:
            notices.append(f"{name} {notice}")
    return instants


def _forward_filled(changes: Observations, end: int) -> Observations:
    """One variable's log of changes, with each value repeated until the next, up to the time `end`."""
    (series,) = changes.series
    order = np.argsort(changes.seconds, kind="stable")
    seconds = changes.seconds[order]
    values = series.values[order]
    is_total = series.column.variable.accumulates and rain.kind(values, series.column.kind) == "total"
    if series.column.variable.accumulates and not is_total:
        return changes
    ticks = np.union1d(seconds, np.arange(seconds[0] // _REPEAT_EVERY + 1, end // _REPEAT_EVERY + 1) * _REPEAT_EVERY)
    latest = np.searchsorted(seconds, ticks, "right") - 1
    # A total stands still through a dry spell, and a zero through a calm or a long night.
    may_last = is_total | ((values[latest] == 0) & (series.column.variable.use != "primary"))
    holds = may_last | (ticks - seconds[latest] <= _REPEAT_FOR)
    column = replace(series.column, kind="total") if is_total else series.column
    return replace(changes, seconds=ticks[holds], series=[replace(series, column=column, values=values[latest][holds])])
