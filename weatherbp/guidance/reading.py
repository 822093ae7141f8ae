"""Reading a numerical model's archived runs: rows of `issued,time,...`, or a provider's replies."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.guidance.providers import open_meteo
from weatherbp.guidance.providers.reply import LONGEST_RUN
from weatherbp.guidance.runs import (
    RAIN_PROBABILITY,
    Guidance,
    GuidanceOrigin,
    Points,
    last_time,
    on_steps,
    step_numbers,
)
from weatherbp.guidance.saved import saved_tables
from weatherbp.settings import Settings
from weatherbp.stations import columns, sources, units, zones
from weatherbp.stations.columns import Column
from weatherbp.stations.names import Name, recognise, role_of, squash, unit_for, unit_of
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.record import Record
from weatherbp.stations.selection import same_station
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import NONE, as_written, parse_times
from weatherbp.variables import DAY, DEWPOINT, HOUR, HUMIDITY, TEMPERATURE, UNITS, humidity

LONGEST_RUN_DAYS = 50  # Extended-range forecasts reach 46.
_LARGEST_OFFSET = 14 * HOUR  # No clock is further ahead of UTC.
_REPEATED_ROWS = 12  # Two days' columns that agree in this many last rows are taken for one run.
_MAX_SPREAD = 90  # A larger spread is a missing marker, such as 99.
_MAIN_ROLES = ("temperature", "temperature_min", "temperature_max", "humidity", "pressure", "dewpoint")
_ROLES = (*_MAIN_ROLES, "wind_speed", "wind_gust", "wind_direction", "precipitation", "cloud_cover", "solar_radiation")
# What models call the variables for which a station's file has other names or none. A unit may follow.
_MODEL_NAMES = {
    "wind_gust": r"(wind)?gusts?(speed)?(10m)?",
    "cloud_cover": r"(total)?cloud(cover|areafraction|s)?|skycover",
    "solar_radiation": r"(shortwave|solar|global)radiation|ghi",
    "precipitation": r"(total)?precipitation(amount)?",
    RAIN_PROBABILITY: r"(precipitation|precip|rain)(probability|chance)|probabilityofprecipitation|pop",
}
_ISSUED = re.compile(r"(issued?|init(iali[sz]ation)?|run|base|(forecast)?reference)(at|time|date)?(utc|gmt)?")
_PREVIOUS_DAY = re.compile(r"[_ ]previous[_ ]day([1-9]\d?)[a-z\d_]*", re.I)
_SPREAD = re.compile(r"[_ ](sd|std|stdev|spread)(?![a-z])", re.I)
_LEAK = (
    "Training on it would leak what was not yet known. Set provider, or give archived runs with the columns "
    "issued,time,temperature, or Open-Meteo's Previous Runs with columns such as temperature_2m_previous_day1."
)


class _Field(NamedTuple):
    """What a column forecasts."""

    variable: str  # A key of VARIABLES, or RAIN_PROBABILITY.
    days: int  # The N of `_previous_dayN`, and otherwise zero.
    is_spread: bool = False


def read_guidance(
    source: Any, record: Record, settings: Settings, like: GuidanceOrigin | None = None, live_horizon: int | None = None
) -> Guidance:
    """The runs in a path, folder, glob, DataFrame or list of Files, on the steps of `record`.

    `like` is how a model's own guidance was read, and `live_horizon` is as in `on_steps`. NoTableError means that the
    source holds no runs at all.
    """
    saved = saved_tables(source, settings)
    name = sources.together([one.table.name for one in saved])
    reader = _RunReader(
        record, settings, bool(live_horizon), dict(like.units) if like else {}, like.pressure if like else None
    )
    # A folder may have a file for each station.
    saved = [one for one in saved if same_station(sources.stem(one.table.name), record.name)] or saved
    found: dict[str, list[Points]] = {}
    for table, provider in saved:
        for column, points in reader.read(table, is_reply=provider is not None):
            found.setdefault(column, []).append(points)
    if not found:
        raise NoTableError(f"{name} holds no runs for {record.name}; download the guidance again.")

    joined = {column: Points(*map(np.concatenate, zip(*parts, strict=True))) for column, parts in found.items()}
    runs = on_steps(joined, record, live_horizon)
    if not runs:
        raise DataError(
            f"{name} has no value for a time after its run became available, so it forecasts nothing; "
            "check that `issued` is each run's own time, and check guidance_delay."
        )
    credit = ". ".join(dict.fromkeys(one.provider.CREDIT for one in saved if one.provider))
    origin = GuidanceOrigin(reader.file_units, reader.pressure_kind, reader.assumed_zone)
    guidance = Guidance(name, runs, origin, credit=credit or None)
    notices = [notice for one in saved for notice in one.table.notices]
    if reader.assumed_zone and reader.assumed_zone != (like and like.assumed):
        notices.append(_confirm_shared_clock(guidance, record))
    return replace(guidance, notices=tuple(dict.fromkeys(notices)))


@dataclass
class _RunReader:
    """Reads one table after another for a station. What each settles is kept for the next, as in `GuidanceOrigin`."""

    record: Record
    settings: Settings
    live: bool
    file_units: dict[str, str]
    pressure_kind: str | None
    assumed_zone: str | None = None

    def read(self, table: RawTable, *, is_reply: bool) -> Iterator[tuple[str, Points]]:
        """Each variable's points, with times on the wall clock for daily data and otherwise as the record has them."""
        issued = next((index for index, name in enumerate(table.header) if _ISSUED.fullmatch(squash(name))), None)
        is_undated = is_reply and issued is None and not any(map(_PREVIOUS_DAY.search, table.header))
        fields = _find_fields(
            table, issued is not None or is_undated, self.pressure_kind or self.record.origin.pressure
        )
        self._settle_pressure(table, list(fields.values()))
        station = columns.labelled(table, "station")
        time = columns.time_columns(table.without([issued]), defaults().read)
        table = table.load(
            numbers={column.index for column in fields.values()},
            times=time if issued is None else [*time, issued],
            labels=[] if station is None else [station],
        )
        values = {field: self._numbers(table, field, column) for field, column in fields.items()}
        rows = np.logical_or.reduce([~np.isnan(series) for series in values.values()])
        if station is not None and len(table.cells[station].categories) > 1:
            ids = table.cells[station]
            rows &= ids.isin([name for name in ids.categories if same_station(str(name), self.record.name)])
        if not rows.any():
            return
        table = table.take(rows)
        values = _with_humidity({field: series[rows] for field, series in values.items()})

        valid, date_order = self._seconds(table, time)
        started = valid if issued is None else self._seconds(table, [issued], date_order)[0]
        if is_undated:
            started = np.full(len(valid), self._download_time(table, valid))
        lead_days = int(np.median(valid - started)) // DAY
        if lead_days > LONGEST_RUN_DAYS:
            raise DataError(
                f"Half of {table.name} is {lead_days:,} days or more after its issue time, which no run reaches, so "
                f"it is a series stitched from many runs. {_LEAK}"
            )
        latency = open_meteo.LONGEST_DELAY if issued is None and not is_undated else 0
        if self.settings.guidance_delay is not None and not (is_reply and (is_undated or issued is not None)):
            latency = int(self.settings.guidance_delay.total_seconds())
        for (variable, days, is_spread), series in values.items():
            if not is_spread:
                series = np.where(_repeats(values, days), np.nan, series)
                spread = values.get(_Field(variable, days, is_spread=True), np.full(len(series), np.nan))
                run = np.full(len(series), days) if days else started  # A column of Previous Runs counts as one run.
                yield variable, Points(run, started - days * DAY + latency, valid, series, spread)

    def _download_time(self, table: RawTable, valid: np.ndarray) -> int:
        """Open-Meteo's forecast names no run, so it counts as available from when its file was written.

        That time is lost in a copy. Then the forecast serves only as the newest run of a live forecast.
        """
        with suppress(OSError):
            written = int(Path(table.name).stat().st_mtime)
            if self.record.origin.step_seconds >= DAY or self.record.origin.timezone is None:
                written += _LARGEST_OFFSET
            if valid.min() - DAY <= written < valid.max():
                return written
        last = last_time(self.record)
        if self.live and valid.max() - last <= LONGEST_RUN:
            return last
        raise DataError(
            f"{table.name} has no issue times, and was not written within the time that it covers, so it is taken for "
            f"a series stitched from the first hours of many runs. {_LEAK}"
        )

    def _settle_pressure(self, table: RawTable, wanted: list[Column]) -> None:
        """A table's kind of pressure must be that of training and of the other tables."""
        column = next((column for column in wanted if column.role == "pressure" and column.kind), None)
        if column is None:
            return
        if self.pressure_kind and self.pressure_kind != column.kind:
            raise DataError(
                f"{table.name} has {column.header!r}, and the guidance before it had "
                f"{self.pressure_kind.replace('_', '-')} pressure; download that kind, or train again."
            )
        self.pressure_kind = column.kind

    def _numbers(self, table: RawTable, field: _Field, column: Column) -> np.ndarray:
        if field.variable == RAIN_PROBABILITY:
            return _probabilities(table, column)
        return self._spreads(table, column) if field.is_spread else self._values(table, column)

    def _values(self, table: RawTable, column: Column) -> np.ndarray:
        """A column in its variable's own unit, with NaN for markers and impossible values."""
        variable = column.variable
        numbers, cell_unit, _ = units.parse_numbers(table.cells[column.index], column, table.decimal, [])
        unit = column.units[0] if column.units else cell_unit
        if unit is None:
            earlier = self.file_units.get(variable.column, "")
            fitting = units.fitting_units(units.sample(numbers), column)
            usual = variable.imperial if self.file_units.get(TEMPERATURE) == "f" else variable.metric
            preferred = [earlier] if column.role in _MAIN_ROLES else [earlier, usual]
            unit = next((unit for unit in (*preferred, *fitting) if unit in fitting), variable.metric)
            if unit not in (variable.metric, earlier):
                table.notices.append(f"{table.name}: took {column.header!r} as {UNITS[unit].symbol}, by the values.")
        self.file_units[variable.column] = unit
        metric = units.to_metric(numbers, column, unit, Counter())
        return np.where(variable.limits.excludes(metric), np.nan, metric)

    def _spreads(self, table: RawTable, column: Column) -> np.ndarray:
        """An ensemble's standard deviations, which are in the unit of its values unless their header says otherwise."""
        unit = column.units[0] if column.units else self.file_units[column.variable.column]
        spreads = _plain_numbers(table, column) * column.scale * UNITS[unit].factor
        return np.where((spreads >= 0) & (spreads < _MAX_SPREAD), spreads, np.nan)

    def _seconds(self, table: RawTable, time: list[int], order: str | None = None) -> tuple[np.ndarray, str | None]:
        """The times in the columns `time` as the record counts them, and the date order that they were read in."""
        cells = [table.cells[index] for index in time]
        times = parse_times(cells, table.name, prefer=order or self.record.origin.date_order)
        if (times.wall == NONE).any():
            row = np.argmax(times.wall == NONE)
            raise DataError(
                f"{table.name} has {as_written(cells[0][row])!r} as {table.header[time[0]]!r} at line "
                f"{table.cells[LINE][row]}, which is no time; write it as 2024-03-01T06:00Z."
            )
        offsets = times.offsets
        if offsets is None:
            stated = table.stated_offset(time)
            offsets = None if stated is None else np.full(len(times.wall), stated)
        elif (offsets == NONE).any():
            example = np.datetime64(int(times.wall[offsets == NONE][0]), "s")
            raise DataError(
                f"{table.name} has times with an offset and times with none, such as {example}; give each its offset."
            )
        return self._on_station_clock(times.wall, offsets), times.date_order

    def _on_station_clock(self, wall: np.ndarray, offsets: np.ndarray | None) -> np.ndarray:
        """Where only the station or only the file states a zone, the other is assumed to share it."""
        zone = self.record.origin.timezone
        if self.record.origin.step_seconds >= DAY:
            if offsets is None or zone is None or not (wall % DAY).any():
                return wall
            return zones.to_wall(wall - offsets, zone)
        if zone is None:
            if offsets is not None:
                self.assumed_zone = zones.fixed(int(offsets.min()))
            return wall
        if offsets is not None:
            return wall - offsets
        if not self.settings.timezone or self.settings.read.timezone:
            self.assumed_zone = zone
        return zones.localise(wall, zone, earlier=False)  # In the hour that happens twice, the later cannot leak.


def _find_fields(table: RawTable, has_issue_times: bool, pressure_kind: str | None) -> dict[_Field, Column]:
    """The best column for each field. Temperature is first and spreads are last, as units follow from earlier ones.

    Without issue times, only the columns that say how long before they were forecast are of use.
    """
    best: dict[_Field, Column] = {}
    tied: dict[_Field, tuple[str, str]] = {}
    for index, header in enumerate(table.header):
        previous = None if has_issue_times else _PREVIOUS_DAY.search(header)
        plain, spread_words = _SPREAD.subn("", _PREVIOUS_DAY.sub("", header) if previous else header)
        name = _recognise(plain)
        if name is None or not (has_issue_times or previous):
            continue
        column = Column.named(index, header, name)
        if name.role == "pressure":  # The kind `pressure_kind` comes first, and then any but station pressure.
            penalty = (0 if name.kind == pressure_kind else 5) + (0.5 if name.kind == "station" else 0)
            column = replace(column, penalty=name.penalty + penalty)
        variable = RAIN_PROBABILITY if name.role == RAIN_PROBABILITY else column.variable.column
        field = _Field(variable, int(previous[1]) if previous else 0, bool(spread_words))
        if field not in best or column.penalty < best[field].penalty:
            best[field] = column
            tied.pop(field, None)
        elif column.penalty == best[field].penalty and not field.is_spread:
            tied.setdefault(field, (best[field].header, header))
    for field, (first, second) in tied.items():
        problem = f"{table.name} has both {first!r} and {second!r}"
        remedy = "keep one model's column, or an ensemble's mean and spread."
        if best.pop(field).role in _MAIN_ROLES:
            raise DataError(f"{problem}; {remedy}")
        table.notices.append(f"{problem}, so neither is used; {remedy}")
    usable = [field for field in best if _Field(field.variable, field.days) in best]
    if usable:
        usable.sort(key=lambda field: (field.is_spread, field.variable != TEMPERATURE))
        return {field: best[field] for field in usable}
    if not has_issue_times and any(role_of(name) in _ROLES for name in table.header):
        raise DataError(
            f"{table.name} has no issue times, so it is a series stitched from the first hours of many runs, or "
            f"observations. {_LEAK}"
        )
    raise DataError(
        f"{table.name} has no forecasts of temperature, humidity, pressure, wind or rain among "
        f"{sources.first_few(table.header, 12)}; name its columns issued,time,temperature."
    )


def _recognise(header: str) -> Name | None:
    """The meaning of a header, if it is something that guidance may carry. A running total of rain is not."""
    for role, pattern in _MODEL_NAMES.items():
        found = re.fullmatch(f"(?:{pattern})(?P<unit>.*)", squash(header))
        unit = found and unit_for(units.PLAIN_ROLE if role == RAIN_PROBABILITY else role, unit_of(found["unit"]))
        if found and (unit or not found["unit"]):
            return Name(role, unit, penalty=-1)  # So `precipitation` is preferred to `rain`, which is only part of it.
    name = recognise(header)
    return name if name and name.role in _ROLES and name.kind != "total" else None


def _plain_numbers(table: RawTable, column: Column) -> np.ndarray:
    return units.parse_numbers(table.cells[column.index], replace(column, role=units.PLAIN_ROLE), table.decimal, [])[0]


def _probabilities(table: RawTable, column: Column) -> np.ndarray:
    """Chances from 0 to 1. They were percentages if the header says so or any is above 1."""
    chances = _plain_numbers(table, column)
    chances = np.where((chances >= 0) & (chances <= 100), chances, np.nan)
    return chances / 100 if "pct" in column.units or (chances > 1).any() else chances


def _with_humidity(values: dict[_Field, np.ndarray]) -> dict[_Field, np.ndarray]:
    """The values with humidity in place of dew point."""
    found = {field: series for field, series in values.items() if field.variable != DEWPOINT}
    for (variable, days, is_spread), series in values.items():
        if variable == DEWPOINT and not is_spread and _Field(TEMPERATURE, days) in values:
            found.setdefault(_Field(HUMIDITY, days), humidity(values[_Field(TEMPERATURE, days)], series))
    return found


def _repeats(values: dict[_Field, np.ndarray], days: int) -> np.ndarray | bool:
    """The rows in which the columns of day `days` only repeat those of the day before.

    Beyond its newest run, Open-Meteo repeats that run in every day's column, and the oldest dating is the true one.
    All variables are judged together, since two runs that are both dry agree on rain.
    """
    pairs = [
        (series, values.get(field._replace(days=days + 1))) for field, series in values.items() if field.days == days
    ]
    gaps = np.array([np.abs(newer - older) for newer, older in pairs if older is not None])
    if not (gaps > 0).any():
        return False
    repeated = (gaps == 0).any(0)
    repeated[: np.flatnonzero((gaps > 0).any(0))[-1] + 1] = False
    return repeated if repeated.sum() >= _REPEATED_ROWS else False


def _confirm_shared_clock(guidance: Guidance, record: Record) -> str:
    """A notice that two clocks were taken to be one, or an error if the temperatures do not bear that out."""
    step = record.origin.step_seconds
    behind = None
    if TEMPERATURE in guidance.runs and TEMPERATURE in record.table:
        theirs = guidance.runs[TEMPERATURE].at(step_numbers(record.table.index, step) - 1, 1).value
        behind = zones.hours_behind(record.table[TEMPERATURE].to_numpy(), theirs, step)
    if record.origin.timezone:
        facts = f"{guidance.name} has times with no offset, and {record.name} is in {guidance.origin.assumed}"
        remedy = "write each time's offset, as in 2024-03-01T06:00Z"
    else:
        facts = f"{guidance.name} is in {guidance.origin.assumed}, and the zone of {record.name} is unknown"
        remedy = "set timezone"
    if behind is None or abs(behind) > 1:
        found = "" if behind is None else f", and their temperatures are {abs(behind)} hours apart"
        raise DataError(f"{facts}{found}; {remedy}.")
    return f"{facts}. Their temperatures keep time, so they are taken to share a clock; to be sure, {remedy}."
