"""Reading other people's forecasts, as they are saved or typed: a date or a time, some values, and perhaps when issued.

Headers and units are understood as those of observations are, once words such as "forecast" are taken out.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.products.thresholds import FROST, WET
from weatherbp.settings import Reading, Settings, Units
from weatherbp.stations import Record, columns, sources, units
from weatherbp.stations.names import fold, recognise, role_of, squash
from weatherbp.stations.readers import RawTable
from weatherbp.stations.times import NONE, Times
from weatherbp.stations.zones import MAX_OFFSET
from weatherbp.text import first_few
from weatherbp.variables import DAY, HOUR, MAXIMUM, MINIMUM, TEMPERATURE, UNITS, VARIABLES
from weatherbp.verification.verify import cells
from weatherbp.verification.verify.forecasts import Forecasts, ReadAs, in_order, number_issues

NOON = 12 * HOUR  # A forecast with no hour of issue is taken to be from midday, which is at most half a day out.
_TEMPERATURES = (TEMPERATURE, MINIMUM, MAXIMUM)

# These match a header without its accents. The first two match its words, and the others all of it run together.
_FORECAST_WORDS = re.compile(
    r"(?<![a-z])(forecast(ed)?|fcst|fc|predicted|prediction|expected|official|target|du bao|vorhersage|prognose"
    r"|previs(ion|ao|t[ao])|prevue?|pronostico)(?![a-z])",
    re.I,
)
_OBSERVED_WORDS = re.compile(r"(?<![a-z])(obs|observed|actual|measured|thuc (do|te)|quan trac|gemessen)(?![a-z])", re.I)
_ISSUED = re.compile(
    r".*(issue|publish|phathanh|ausgabe|ausgegeben|emis|emitid).*"
    r"|(date|time)?(forecast|model)?(made|saved|fetched|retrieved|created|updated|init(iali[sz]ation)?|run|reference|asof)"
    r"(at|on|time|date)?(utc|gmt)?"
)
_LEAD = re.compile(r"(forecast)?(lead(time)?|horizon)(in)?(?P<unit>d(ays?)?|h(rs|ours?)?)?|(?P<first>day|hour)s?ahead")
_CHANCE = re.compile(r"prob|chance|risk|xacsuat|khanang|wahrscheinlich|^pop(pct)?$|^(rain|precip\w*|mua|frost)pct$")
_EVENTS = {
    FROST: re.compile(r"frost|suongmuoi"),
    WET: re.compile(r"rain|precip|^pop|mua|regen|niederschlag|pluie|lluvia"),
}


class _Rows(NamedTuple):
    """One table's forecasts. Times are as `wall` and `offset`, and as `issued_wall` and `issued_offset`."""

    frame: pd.DataFrame
    read_as: dict[str, ReadAs]
    is_dated: bool  # whether it says when they were issued


def reading() -> Reading:
    """The `read` settings describe only the station's own files."""
    return defaults().read


def read(tables: list[RawTable], name: str, timezone: str | None, own: Sequence[str]) -> Forecasts:
    """The forecasts in some tables, of which `own` may name columns. `timezone` is as in `cells.in_zone`."""
    settings = structs.replace(defaults(), inputs=list(own))
    parts = [_rows(table, settings, is_one_of_many=len(tables) > 1) for table in tables]
    rows = pd.concat([part.frame for part in parts], ignore_index=True).drop_duplicates(ignore_index=True)
    read_as = {column: how for part in parts for column, how in part.read_as.items()}
    notices = []
    if not all(part.is_dated for part in parts):
        _refuse_repeats(rows, name)
        notices.append(f"{name} has no issue times, so each forecast is taken to be from noon on the day before.")

    issued = cells.in_zone(rows.issued_wall.to_numpy(), rows.issued_offset.to_numpy(), timezone, name)
    issues, numbers = number_issues(pd.DataFrame({"station": rows.station, "issued": issued, "in_sample": False}))
    values = {"issue": numbers} | {column: rows[column].to_numpy(np.float32) for column in read_as}
    wall = rows.wall.to_numpy()
    has_only_extremes = bool(read_as.keys() & {MINIMUM, MAXIMUM}) and TEMPERATURE not in read_as
    nothing = pd.DataFrame({"issue": np.zeros(0, np.int32)})
    if has_only_extremes or not (wall % DAY).any():
        days = in_order(values | {"date": (wall // DAY * DAY).astype("M8[s]")}, "date")
        return Forecasts(name, issues, nothing, days, read_as, tuple(notices))
    time = cells.in_zone(wall, rows.offset.to_numpy(), timezone, name)
    steps = in_order(values | {"time": time, "instant": time.asi8}, "instant")
    # A chance with no period of its own cannot be judged, and neither can an extreme within a step.
    read_as = {
        column: how for column, how in read_as.items() if column not in (MINIMUM, MAXIMUM) and how.unit != "chance"
    }
    return Forecasts(name, issues, steps[["issue", "time", *read_as]], nothing, read_as, tuple(notices))


def with_settled_units(forecasts: Forecasts, record: Record, settings: Settings) -> Forecasts:
    """The forecasts with each unit that was a guess checked against the station, and notices of how they were read."""
    if forecasts.is_own:
        return forecasts
    kind = "steps" if len(forecasts.steps) else "days"
    table = getattr(forecasts, kind)
    read_as = dict(forecasts.read_as)
    written = {column: UNITS[how.unit].from_metric(table[column]) for column, how in read_as.items() if how.is_guess}
    system = _system(written, record, forecasts.issues.issued) or ("imperial" if settings.units == "imperial" else None)
    if system:
        read_as |= {column: read_as[column]._replace(unit=getattr(VARIABLES[column], system)) for column in written}
        table = table.assign(**{one: UNITS[read_as[one].unit].to_metric(values) for one, values in written.items()})
    notices = (*_how_read(forecasts.name, read_as), *forecasts.notices)
    return replace(forecasts, **{kind: table}, read_as=read_as, notices=notices)


def _system(written: dict[str, pd.Series], record: Record, issued: pd.Series) -> Units | None:
    """Degrees with no unit may be cold in °F or mild in °C. This is the system nearer the station's readings."""
    degrees = [values for column, values in written.items() if column in _TEMPERATURES]
    days = record.table.index.tz_localize(None).normalize()
    on_days_of_issue = record.table[days.isin(pd.DatetimeIndex(issued).tz_localize(None).normalize())]
    usual = on_days_of_issue.reindex(columns=_TEMPERATURES).mean().mean()
    if not degrees or np.isnan(usual):
        return None
    mean = pd.concat(degrees).mean()
    return "imperial" if abs(UNITS["f"].to_metric(mean) - usual) < abs(mean - usual) else "metric"


def not_forecasts(name: str, reason: str) -> DataError:
    return DataError(
        f"{name} is not a table of forecasts: {reason}. Give an archive, the CSV of 'weatherbp forecast', or a table "
        "with columns such as issued,date,tmin,tmax."
    )


def _how_read(name: str, read_as: dict[str, ReadAs]) -> Iterator[str]:
    for column, how in read_as.items():
        if how.unit == "chance":
            event = column.removesuffix("_probability")
            yield f"{name}: read {how.header!r} as the chance of {event}, as the settings define it."
        elif how.unit in UNITS:
            yield f"{name}: read {how.header!r} as {VARIABLES[column].label} in {UNITS[how.unit].symbol}."


def _rows(table: RawTable, settings: Settings, *, is_one_of_many: bool) -> _Rows:
    written = table.header
    keys = [squash(header) for header in written]
    issue_columns = [index for index, key in enumerate(keys) if _ISSUED.fullmatch(key)]
    lead = next((index for index, key in enumerate(keys) if _LEAD.fullmatch(key)), None)
    chances = _chance_columns(written)
    observed = [index for index, header in enumerate(written) if _OBSERVED_WORDS.search(fold(header))]
    plain = structs.replace(table, header=_plain_headers(written, settings.inputs))
    plain = plain.without([*issue_columns, lead, *chances.values()])
    valid_columns, issue_columns = _time_columns(table, plain, issue_columns, has_lead=lead is not None)
    times = [*valid_columns, *issue_columns]
    others = plain.without([*times, *observed])
    candidates = [
        one for one in columns.variable_columns(others, others.header, settings) if one.variable.use != "derived"
    ]
    if not candidates and not chances:
        raise not_forecasts(table.name, f"it has no temperature or other weather among {first_few(written, 12)}")
    station = columns.labelled(others, "station")
    numeric = {one.index for one in candidates} | {*chances.values()} | (set() if lead is None else {lead})
    table = table.load(numeric, times, [] if station is None else [station])

    found = units.read_series(table, candidates, settings, None, DAY, [])
    degrees = [one for one in found if one.column.variable.column in _TEMPERATURES]
    if any(one.is_assumed for one in degrees):
        for series in degrees:  # A day's extremes are given the unit of its mean, so they share the doubt.
            series.is_assumed = True
    values: dict[str, np.ndarray] = {}
    read_as: dict[str, ReadAs] = {}
    for series in found:
        column = series.column
        cells.numbers(table, column.index, units.PLAIN_ROLE if column.role == columns.OWN else column.role)
        values.setdefault(column.variable.column, series.values)  # Of several kinds of pressure, the first is the best.
        read_as.setdefault(column.variable.column, ReadAs(written[column.index], series.unit, series.is_assumed))
    for event, index in chances.items():
        values[f"{event}_probability"] = _chances(table, index)
        read_as[f"{event}_probability"] = ReadAs(written[index], "chance", is_guess=False)
    frame = pd.DataFrame(values)
    filled = frame.notna().any(axis=1).to_numpy()
    if not filled.any():
        raise not_forecasts(table.name, "its rows are empty")
    frame["station"] = cells.station_ids(table, station)
    table = table.take(filled)

    valid, issued = _valid_and_issued(table, valid_columns, issue_columns, lead)
    named_date = re.search(r"(\d{4})-?(\d\d)-?(\d\d)", sources.stem(table.name)) if is_one_of_many else None
    if issued is None and named_date:
        with suppress(ValueError):
            day = np.datetime64("-".join(named_date.groups()), "s").astype(np.int64)
            issued = Times(np.full(len(valid.wall), day + NOON), valid.offsets)
    is_dated = issued is not None
    issued = issued or Times(valid.wall // DAY * DAY - DAY + NOON, valid.offsets)
    clocks = {"wall": valid.wall, "offset": valid.offsets, "issued_wall": issued.wall, "issued_offset": issued.offsets}
    return _Rows(frame[filled].assign(**clocks), read_as, is_dated)


def _plain_headers(header: list[str], own: Sequence[str]) -> list[str]:
    """The header as that of observations would be. The user's `own` names stay as they are."""
    has_hours = "hour" in map(role_of, header)
    return [cell if cell in own else _plain_name(cell, has_hours=has_hours) for cell in header]


def _plain_name(cell: str, *, has_hours: bool) -> str:
    """A bare `Low` or `Max (°C)` is a temperature, but beside a column of hours `Min` is the minute."""
    name = _FORECAST_WORDS.sub("", fold(cell)).strip(" _-") if _FORECAST_WORDS.search(fold(cell)) else cell
    spelt_out = re.sub(r"(?i)^lo\b", "low", re.sub(r"(?i)^(min|max)t$", r"\1", name))
    meaning = recognise(f"temperature {spelt_out}")
    is_extreme = meaning and meaning.role in ("temperature_min", "temperature_max") and not meaning.unknown
    is_free = role_of(name) is None or (role_of(name) == "minute" and not has_hours)
    return f"temperature {spelt_out}" if is_extreme and is_free else name


def _chance_columns(header: list[str]) -> dict[str, int]:
    """The positions of the chances of frost and of rain, by event."""
    found: dict[str, int] = {}
    for index, key in enumerate(map(squash, header)):
        for event, words in _EVENTS.items():
            if _CHANCE.search(key) and words.search(key) and not re.search("heavy|night", key):
                found.setdefault(event, index)
    return found


def _chances(table: RawTable, index: int) -> np.ndarray:
    """Chances from 0 to 1. They were percentages if the header or a cell says so, or any is above 1."""
    chances = cells.numbers(table, index)
    cells.refuse(table, index, (chances < 0) | (chances > 100), "a chance from 0 to 100%")
    texts = [table.header[index], *getattr(table.cells[index], "categories", ())]
    return chances / 100 if (chances > 1).any() or any("pct" in fold(str(text)) for text in texts) else chances


def _time_columns(table: RawTable, plain: RawTable, named: list[int], *, has_lead: bool) -> tuple[list[int], list[int]]:
    """The columns of the valid time and of the issue time. Either may be absent, where a lead gives it.

    `named` are headed as an issue time. Without such a header, a second column of dates may be one.
    """

    def search(among: RawTable) -> list[int]:
        with suppress(sources.NoTableError):
            return columns.time_columns(among, reading())
        return []

    valid = search(plain)
    if named:
        as_times = ["time" if index in named else "" for index in range(len(table.header))]
        issued = search(structs.replace(table.without({*range(len(as_times))} - {*named}), header=as_times))
    else:
        issued = search(plain.without(valid)) if valid and not table.format.time else []
    if not valid and not (issued and has_lead):
        raise not_forecasts(table.name, "no column holds the dates that they are for")
    return valid, issued


def _valid_and_issued(
    table: RawTable, valid_columns: list[int], issue_columns: list[int], lead: int | None
) -> tuple[Times, Times | None]:
    """The valid times, and the issue times if the table has them or leads."""
    valid = _times(table, valid_columns, None) if valid_columns else None
    issued = _times(table, issue_columns, valid.date_order if valid else None) if issue_columns else None
    if valid and issued and not _ISSUED.fullmatch(squash(table.header[issue_columns[0]])):
        ahead = np.median(valid.wall - issued.wall)
        if ahead < 0:
            valid, issued = issued, valid
        if abs(ahead) <= MAX_OFFSET:  # The two may be one time on two clocks.
            issued = None
    if lead is not None and not (valid and issued):
        given = valid or issued
        assert given
        seconds = _lead_seconds(table, lead, has_clock=bool((given.wall % DAY).any()))
        if valid:
            issued = Times(valid.wall - seconds, valid.offsets)
        else:
            is_by_day = not (seconds % DAY).any()
            valid = Times((given.wall // DAY * DAY if is_by_day else given.wall) + seconds, given.offsets)
    assert valid
    if issued and not (issued.wall % DAY).any() and not (valid.wall % DAY).any():
        issued = Times(issued.wall + NOON, issued.offsets)
    return valid, issued


def _times(table: RawTable, indices: list[int], date_order: str | None) -> Times:
    times = cells.times([table.cells[index] for index in indices], table.name, date_order)
    cells.refuse(table, indices[0], times.wall == NONE, "a date such as 2024-03-01")
    stated = table.stated_offset(indices)
    if stated is not None and times.offsets is not None:
        times.offsets = np.where(times.offsets == NONE, stated, times.offsets)
    return times


def _lead_seconds(table: RawTable, index: int, *, has_clock: bool) -> np.ndarray:
    """Leads with no unit are in hours beside times of day, and otherwise in days unless all are multiples of 24."""
    leads = cells.numbers(table, index)
    cells.refuse(table, index, ~((leads >= 0) & (leads < 1e5)), "a number of days or hours ahead")
    name = _LEAD.fullmatch(squash(table.header[index]))
    unit = name and (name["unit"] or name["first"])
    in_hours = unit.startswith("h") if unit else has_clock or not (leads % 24).any()
    return (leads * (HOUR if in_hours else DAY)).round().astype(np.int64)


def _refuse_repeats(rows: pd.DataFrame, name: str) -> None:
    """Without issue times, nothing says which of two forecasts for one time was made when."""
    repeated = rows.duplicated(["station", "wall", "offset"])
    is_clock_change = repeated.sum() <= 1 + np.ptp(rows.wall) // (365 * DAY) and (rows.wall % DAY).any()
    if repeated.any() and not is_clock_change:
        time = pd.Timestamp(rows.wall[repeated].iloc[0], unit="s").isoformat().removesuffix("T00:00:00")
        raise DataError(f"{name} has several forecasts for {time} and no issue times; add a column named issued.")
