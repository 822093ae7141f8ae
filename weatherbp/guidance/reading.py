"""Reading a numerical model's archived runs: rows of `issued,time,...`, or a provider's replies."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.guidance.fields import LEAK, MAIN_ROLES, PREVIOUS_DAY, Field, find_fields
from weatherbp.guidance.providers import open_meteo
from weatherbp.guidance.providers.reply import LONGEST_RUN
from weatherbp.guidance.runs import (
    RAIN_PROBABILITY,
    Guidance,
    GuidanceOrigin,
    LateRuns,
    Points,
    last_time,
    on_steps,
    seconds_late,
    step_numbers,
)
from weatherbp.guidance.saved import saved_tables
from weatherbp.settings import Settings
from weatherbp.stations import columns, sources, units, zones
from weatherbp.stations.columns import Column
from weatherbp.stations.names import squash
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.record import Record
from weatherbp.stations.selection import same_station
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import NONE, as_written, parse_times
from weatherbp.text import files_named
from weatherbp.variables import DAY, DEWPOINT, HUMIDITY, RAIN, TEMPERATURE, UNITS, humidity

LONGEST_RUN_DAYS = 50  # Extended-range forecasts reach 46.
_REPEATED_ROWS = 12  # Two days' columns that agree in this many last rows are taken for one run.
_RISES_OF_A_TOTAL = 6  # Amounts seldom rise this often without ever falling.
_PACKING_ERROR = 0.05  # mm. A model's running total may dip by a rounding of its file's numbers.
_MAX_SPREAD = 90  # A larger spread is a missing marker, such as 99.
_ISSUED = re.compile(r"(issued?|init(iali[sz]ation)?|run|base|(forecast)?reference)(at|time|date)?(utc|gmt)?")


def read_guidance(
    source: Any,
    record: Record,
    settings: Settings,
    like: GuidanceOrigin | None = None,
    live_horizon: int | None = None,
    late: LateRuns | None = None,
) -> Guidance:
    """The runs in a path, folder, glob, DataFrame or list of Files, on the steps of `record`.

    `like` is how a model's own guidance was read, and the last two are as in `on_steps`. NoTableError means that the
    source holds no runs at all.
    """
    saved = saved_tables(source, settings)
    name = files_named([one.table.name for one in saved])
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
    runs = on_steps(joined, record, live_horizon, late)
    if not runs:
        raise DataError(
            f"{name} has no value for a time after its run became available, so it forecasts nothing; "
            "check that `issued` is each run's own time, and check guidance_delay."
        )
    credit = ". ".join(dict.fromkeys(one.provider.CREDIT for one in saved if one.provider))
    origin = GuidanceOrigin(reader.file_units, reader.pressure_kind, reader.assumed_zone)
    guidance = Guidance(
        name, runs, origin, credit=credit or None, seconds_late=seconds_late(joined, record, live_horizon)
    )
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
        is_undated = is_reply and issued is None and not any(map(PREVIOUS_DAY.search, table.header))
        fields = find_fields(table, issued is not None or is_undated, self.pressure_kind or self.record.origin.pressure)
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
                f"it is a series stitched from many runs. {LEAK}"
            )
        latency = open_meteo.LONGEST_DELAY if issued is None and not is_undated else 0
        if self.settings.guidance_delay is not None and not is_undated:
            latency = int(self.settings.guidance_delay.total_seconds())
        for (variable, days, is_spread), series in values.items():
            if not is_spread:
                series = np.where(_repeats(values, days), np.nan, series)
                if variable == RAIN and not is_reply and issued is not None:
                    series = _as_amounts(series, started, valid)
                spread = values.get(Field(variable, days, is_spread=True), np.full(len(series), np.nan))
                run = np.full(len(series), days) if days else started  # A column of Previous Runs counts as one run.
                yield variable, Points(run, started - days * DAY + latency, valid, series, spread)

    def _download_time(self, table: RawTable, valid: np.ndarray) -> int:
        """Open-Meteo's forecast names no run, so it counts as available from when its file was written.

        That time is lost in a copy. Then the forecast serves only as the newest run of a live forecast.
        """
        with suppress(OSError):
            written = int(Path(table.name).stat().st_mtime)
            if self.record.origin.step_seconds >= DAY or self.record.origin.timezone is None:
                written += zones.MAX_OFFSET
            if valid.min() - DAY <= written < valid.max():
                return written
        last = last_time(self.record)
        if self.live and valid.max() - last <= LONGEST_RUN:
            return last
        raise DataError(
            f"{table.name} has no issue times, and was not written within the time that it covers, so it is taken for "
            f"a series stitched from the first hours of many runs. {LEAK}"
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

    def _numbers(self, table: RawTable, field: Field, column: Column) -> np.ndarray:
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
            preferred = [earlier] if column.role in MAIN_ROLES else [earlier, usual]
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


def _plain_numbers(table: RawTable, column: Column) -> np.ndarray:
    return units.parse_numbers(table.cells[column.index], replace(column, role=units.PLAIN_ROLE), table.decimal, [])[0]


def _probabilities(table: RawTable, column: Column) -> np.ndarray:
    """Chances from 0 to 1. They were percentages if the header says so or any is above 1."""
    chances = _plain_numbers(table, column)
    chances = np.where((chances >= 0) & (chances <= 100), chances, np.nan)
    return chances / 100 if "pct" in column.units or (chances > 1).any() else chances


def _with_humidity(values: dict[Field, np.ndarray]) -> dict[Field, np.ndarray]:
    """The values with humidity in place of dew point."""
    found = {field: series for field, series in values.items() if field.variable != DEWPOINT}
    for (variable, days, is_spread), series in values.items():
        if variable == DEWPOINT and not is_spread and Field(TEMPERATURE, days) in values:
            found.setdefault(Field(HUMIDITY, days), humidity(values[Field(TEMPERATURE, days)], series))
    return found


def _as_amounts(rain: np.ndarray, run: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Models often sum rain from the start of each run. Such a column rises often, and never falls within a run."""
    rows = pd.DataFrame({"rain": rain, "run": run, "valid": valid}).dropna().sort_values(["run", "valid"])
    rows = rows.drop_duplicates(["run", "valid"], keep="last")
    changes = rows.groupby("run")["rain"].diff()
    if (changes < -_PACKING_ERROR).any() or (changes > _PACKING_ERROR).sum() < _RISES_OF_A_TOTAL:
        return rain
    return changes.clip(lower=0).fillna(rows["rain"]).reindex(range(len(rain))).to_numpy()


def _repeats(values: dict[Field, np.ndarray], days: int) -> np.ndarray | bool:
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
