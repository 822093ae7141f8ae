"""One file's rows as times and metric values."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading, Settings
from weatherbp.stations import clocks, columns, values
from weatherbp.stations.columns import FORECAST, Column
from weatherbp.stations.formats import positions
from weatherbp.stations.names import COLUMNS, recognise
from weatherbp.stations.record import Origin
from weatherbp.stations.sheets import LINE, Sheet
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import DAY, NONE, Times, parse_times
from weatherbp.variables import UNITS, VARIABLES

_HELD_EVERY, _HELD_FOR = 1800, 12 * 3600


class Cells(Struct):
    """The cells of a sheet that matter, by position, and the positions of its time and other labels."""

    sheet: Sheet
    cells: dict[int, Any]
    time: list[int]
    labels: dict[str, int]
    heading: dict[str, str]

    def stations(self) -> dict[str, Any]:
        """The rows of each station that the sheet names; None for all rows, if it names just one."""
        if "station" not in self.labels:
            return {self.heading["station"].strip(): None} if self.heading.get("station") else {}
        cells, timed = self.cells[self.labels["station"]], self.cells[self.time[0]]
        header = self.sheet.header[self.labels["station"]]
        real = cells.codes >= 0 if timed.dtype.kind != "S" else (cells.codes >= 0) & (timed != b"")
        names = {code: str(cells.categories[code]).strip() for code in np.flatnonzero(np.bincount(cells.codes[real]))}
        names = {code: name for code, name in names.items() if name and name.lstrip("# ") != header}
        distinct = sorted(set(names.values()))
        if len(distinct) < 2:
            return dict.fromkeys(distinct)
        return {name: np.flatnonzero(np.isin(cells.codes, [c for c in names if names[c] == name])) for name in distinct}

    def take(self, rows: Any) -> "Cells":
        return self if rows is None else replace(self, cells={index: cell[rows] for index, cell in self.cells.items()})


class Series(Struct):
    """A variable's metric values, the column and unit that they came from, and counts of what was no reading."""

    column: Column
    unit: str
    values: np.ndarray
    counts: Counter[str]


class Part(Struct):
    """Rows in the order they were logged. `seconds` are instants if there is a `zone`, and otherwise clock readings.

    Rows of whole `days` have no zone yet, since a date belongs to the station wherever that is.
    """

    name: str
    format: str
    seconds: np.ndarray
    zone: str | None
    days: bool
    order: str | None
    series: list[Series]
    notices: list[str]


def read_cells(sheet: Sheet, reading: Reading, *, member: bool = False) -> Cells:
    """Read the columns that may be needed. A `member` of a folder is refused if it holds forecasts."""
    labels = {role: columns.labelled(sheet, role) for role in ("issued", "variable", "value", "unit")}
    labels["station"] = columns.station_column(sheet, reading)
    labels["codes"] = next(iter(positions("".join(sheet.format.unit_codes[:1]), sheet.header)), None)
    found = columns.variable_columns(sheet, sheet.header, reading, None)
    if labels["variable"] is None or labels["value"] is None:
        labels |= dict.fromkeys(("variable", "value", "unit"))
        if not any(column.role in FORECAST for column in found) and not (member and found):
            raise columns.no_weather(sheet, sheet.header)
    time = columns.time_columns(sheet, reading)
    named = {role: index for role, index in labels.items() if index is not None and index not in time}
    numbers = {named["value"]} if "value" in named else {column.index for column in found} - {*time, *named.values()}
    cells = sheet.cells(numbers, time, set(named.values()) - numbers)
    if "issued" in named and (member or len(cells[named["issued"]].categories) > 1):
        raise NoTableError(f"{sheet.name} holds forecasts, not observations; give it to --guidance or to verify.")
    heading = re.search(sheet.format.heading, sheet.top)
    return Cells(replace(sheet, body=None), cells, time, named, heading.groupdict() if heading else {})


def read_parts(source: Cells, settings: Settings, like: Origin | None, order: str | None) -> Iterator[Part]:
    """A sheet's rows; for a long table, those of each variable. `order` settles dates that could be read two ways."""
    sheet = source.sheet
    if "variable" not in source.labels:
        found = [
            c for c in columns.variable_columns(sheet, sheet.header, settings.read, like) if c.index not in source.time
        ]
        yield _part(source, found, settings, like, order)
        return
    entities = source.cells[source.labels["variable"]]
    names = [str(name).strip() for name in entities.categories]
    for code in range(len(names)) if "unit" in source.labels else ():
        unit = source.cells[source.labels["unit"]][np.argmax(entities.codes == code)]
        names[code] += f" [{unit}]" if isinstance(unit, str) else ""
    best: dict[tuple[str, str | None], Column] = {}
    for column in columns.variable_columns(sheet, names, settings.read, like):
        if (entities.codes == column.index).any() and (
            first := best.setdefault((column.role, column.kind), column)
        ) != column:
            columns.refuse_tie(sheet.name, first, column)
    if not any(role in FORECAST for role, _ in best):
        raise columns.no_weather(sheet, names)
    parts = []
    for column in best.values():
        with suppress(NoTableError):
            rows = source.take(entities.codes == column.index)
            parts.append(_part(rows, [replace(column, index=source.labels["value"])], settings, like, order))
    end = max((part.seconds.max() for part in parts), default=0)
    yield from (_held(part, end) if sheet.format.holds and not part.days else part for part in parts)


def _part(source: Cells, found: list[Column], settings: Settings, like: Origin | None, order: str | None) -> Part:
    sheet, notices = source.sheet, list(source.sheet.notices)
    series = _metric(source, _best(source, found, settings.read), like, notices)
    if not series:
        raise columns.no_weather(sheet, [f"{column.header} (empty)" for column in found] or sheet.header)
    times = _times(source, settings.read, order)
    filled = np.logical_or.reduce([~np.isnan(one.values) for one in series])
    bad = np.flatnonzero(filled & (times.wall == NONE))
    if len(bad):
        cell = " ".join(
            str(np.char.decode(c[bad[0]], "utf-8", "replace") if c.dtype.kind == "S" else c[bad[0]])
            for c in map(source.cells.get, source.time)
        )  # type: ignore[union-attr,index]
        place = f"{cell.strip()!r} at line {source.cells[LINE][bad[0]]}"
        if len(bad) == filled.sum() or len(bad) > 3 + 0.02 * filled.sum():
            raise DataError(
                f"{sheet.name} has {len(bad):,} rows whose time cannot be read, such as {place}; set read.time_format or read.columns.time."
            )
        notices.append(f"{sheet.name}: left out {len(bad):,} rows with no readable time, such as {place}.")
    timed = times.wall != NONE
    rows: Any = slice(None) if timed.all() else np.flatnonzero(timed)
    wall = times.wall[rows]
    if np.count_nonzero(wall[1:] < wall[:-1]) > np.count_nonzero(wall[1:] > wall[:-1]):
        rows = np.flatnonzero(timed)[::-1]
    times = replace(times, wall=times.wall[rows], offsets=None if times.offsets is None else times.offsets[rows])
    seconds, zone, days = _place(source, times, settings, like, notices)
    series = [replace(one, values=one.values[rows]) for one in series]
    return Part(sheet.name, sheet.format.name, seconds, zone, days, times.order, series, notices)


def _best(source: Cells, found: list[Column], reading: Reading) -> list[Series]:
    """The best column with any readings for each variable and kind, still in the file's units."""
    sheet, best = source.sheet, dict[tuple[str, str | None], Series]()
    decisive = FORECAST[:3] if any(column.role == "temperature" for column in found) else FORECAST
    for column in found:
        key = (column.role, column.kind if column.role == "pressure" else None)
        if key in best and best[key].column.doubt < column.doubt:
            continue
        own = [
            str(mark) for name, mark in sheet.format.missing.items() if column.index in positions(name, sheet.header)
        ]
        numbers, unit, counts = values.numbers(source.cells[column.index], column, sheet.decimal, reading.missing + own)
        if column.index in positions(sheet.format.lost_thousand, sheet.header):
            numbers = np.where(numbers < 100, numbers + 1000, numbers)
        elif column.role == "pressure" and (bars := (numbers > 0.85) & (numbers < 1.1)).any():
            numbers = np.where(bars, numbers * 1000, numbers)  # bars, or 1.013 with a mark for thousands
        if np.isnan(numbers).all():
            continue
        if key not in best:
            best[key] = Series(
                replace(column, units=(unit,)) if unit and not column.sure else column, "", numbers, counts
            )
        elif column.role in decisive and not np.array_equal(numbers, best[key].values, equal_nan=True):
            columns.refuse_tie(sheet.name, best[key].column, column)
    if (air := best.get(("temperature", None))) and (moisture := best.get(("humidity", None))):
        lost = (air.values == 0) & (moisture.values == 0)  # a console that has lost contact writes zeros
        for one in best.values() if lost.any() else ():
            one.counts["missing marker"] += int(np.sum(lost & (one.values == 0)) * (one is not moisture))
            one.values = np.where(lost & (one.values == 0) & (one is not moisture), np.nan, one.values)
    return list(best.values())


def _metric(source: Cells, series: list[Series], like: Origin | None, notices: list[str]) -> list[Series]:
    """Settle each unit by the header or format, else by the values' size, else by the other columns; then convert."""
    sheet, fits = source.sheet, []
    for one in series:
        if "codes" in source.labels and len(one.column.units) == len(sheet.format.unit_codes) - 1:
            _by_row(source, one)
        sample = values.sample(one.values) * one.column.scale
        fitting = list(one.column.units) if one.column.sure else values.fitting_units(sample, one.column)
        if sheet.format.measured_in and not one.column.units:
            fitting = values.whole_in(sample, fitting, sheet.format.measured_in) or fitting
        stated = [unit for unit in one.column.units if unit in fitting]
        if not fitting and one.column.role == "temperature" and not one.column.units:
            raise DataError(
                f"{sheet.name} has values such as {np.median(sample):g} in {one.column.header!r}, which are no temperatures in °C, °F or K; set read.units.temperature, such as '0.1 C'."
            )
        if one.column.units and fitting and not stated:
            notices.append(f"{sheet.name}: the values of {one.column.header!r} fit only {UNITS[fitting[0]].symbol}.")
        fits.append(stated or fitting or list(one.column.units) or [VARIABLES[COLUMNS[one.column.role]].metric])
    certain = {units[0] for units in fits if len(units) == 1}
    imperial = "f" in certain or (
        "c" not in certain and bool(source.heading.get("imperial") or certain & {"inhg", "in"})
    )
    guessed = []
    for one, units in zip(series, fits, strict=True):
        variable = VARIABLES[COLUMNS[one.column.role]]
        remembered = (
            like.units.get(variable.column) if like and not certain & {"f", "c"} - {*like.units.values()} else None
        )
        preferred = ([variable.imperial] if imperial else []) + [remembered, variable.metric, *units]
        unit = next(unit for unit in preferred if unit in units)
        one.values = values.to_metric(one.values, one.column, str(unit), one.counts)
        one.unit = one.unit or str(unit)
        if len(units) > 1 and unit != remembered and not one.column.units:
            guessed.append(f"{one.column.header} as {UNITS[one.unit].symbol}")
    if guessed:
        notices.append(f"No unit is stated, so took {', '.join(guessed)}; if that is wrong, set read.units.")
    return [one for one in series if not np.isnan(one.values).all()]


def _by_row(source: Cells, one: Series) -> None:
    """Convert values whose unit each row gives by a code."""
    cells = source.cells[source.labels["codes"]]
    units = dict(zip(map(str, source.sheet.format.unit_codes[1:]), one.column.units, strict=True))
    metric = np.full(len(cells), np.nan)
    for code, label in enumerate(cells.categories):
        if unit := units.get(str(label).removesuffix(".0")):
            metric[cells.codes == code] = values.to_metric(
                one.values[cells.codes == code], one.column, unit, one.counts
            )
    one.values, one.unit = metric, units.get(str(cells[-1]), "")
    one.column = replace(one.column, units=(VARIABLES[COLUMNS[one.column.role]].metric,), sure=True)


def _times(source: Cells, reading: Reading, order: str | None) -> Times:
    sheet, cells = source.sheet, [source.cells[index] for index in source.time]
    if len(cells) > 1 and getattr(recognise(sheet.header[source.time[1]]), "role", None) == "day_of_year":
        ones = np.full(len(cells[0]), b"1")
        times = parse_times([cells[0], ones, ones, *cells[2:]], sheet.name)
        day = np.where(np.char.isdigit(cells[1]), cells[1], b"0").astype(float).clip(0, 367).astype(int)
        return Times(np.where((times.wall != NONE) & (day % 367 > 0), times.wall + (day - 1) * DAY, NONE))
    return parse_times(
        cells, sheet.name, time_format=reading.time_format, orders=sheet.format.date_orders, prefer=order
    )


def _place(
    source: Cells, times: Times, settings: Settings, like: Origin | None, notices: list[str]
) -> tuple[np.ndarray, str | None, bool]:
    """The rows' seconds, the zone of the station's clock, and whether the rows are whole days."""
    sheet, wall, offsets = source.sheet, times.wall, times.offsets
    home = settings.timezone or (like.timezone if like else None) or times.zone
    with suppress(KeyError, ConfigError):
        home = home or (clocks.zone(source.heading["home"]) and source.heading["home"])
    if len(wall) > 1 and not (wall[:50] % DAY).any() and not (wall % DAY).any():
        own = clocks.zone_of_offsets(wall - offsets, offsets) if offsets is not None and offsets.min() > NONE else None
        return wall, home or own, True
    stated = clocks.stated_offset(" ".join([source.heading.get("zone") or "", *(sheet.header[i] for i in source.time)]))
    stated = (
        int(source.heading["offset"]) % DAY - DAY * source.heading["offset"].startswith("-")
        if "offset" in source.heading
        else stated
    )
    clock = settings.read.timezone or (sheet.format.zone if stated is None else clocks.fixed(stated))
    if clock == "standard":
        clock = home and clocks.fixed(clocks.standard_offset(home, wall[-1]))
    clock = clock or home
    if offsets is None and clock is None:
        return wall, None, False
    naive = np.ones(len(wall), bool) if offsets is None else offsets == NONE
    if naive.any() and clock is None:
        raise DataError(
            f"{sheet.name} has times with an offset and times with none, such as {np.datetime64(int(wall[naive][0]), 's')}; set timezone."
        )
    instants = wall.copy() if offsets is None else wall - offsets
    if clock and naive.any():
        instants[naive], notice = clocks.localise(wall[naive], clock)
        notices += [f"{sheet.name} {notice}"] if notice else []
    return (
        instants,
        home or (clock if offsets is None or naive.any() else clocks.zone_of_offsets(instants, offsets)),
        False,
    )


def _held(part: Part, end: int) -> Part:
    """A log of changes, with each state repeated every half hour until the next, for at most twelve hours."""
    order = np.argsort(part.seconds, kind="stable")
    seconds, (one,) = part.seconds[order], part.series
    slots = np.unique(seconds // _HELD_EVERY)[:, None] + np.arange(1, _HELD_FOR // _HELD_EVERY + 1)
    ticks = np.union1d(seconds, np.minimum(slots, end // _HELD_EVERY) * _HELD_EVERY)
    ticks = ticks[ticks >= seconds[0]]
    last = np.searchsorted(seconds, ticks, "right") - 1
    held = np.where(ticks - seconds[last] <= _HELD_FOR, one.values[order][last], np.nan)
    return replace(part, seconds=ticks, series=[replace(one, values=held)])
