"""Which of a sheet's columns hold the time, the station and each variable."""

import re
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp import variables
from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading
from weatherbp.stations.formats import positions
from weatherbp.stations.names import COLUMNS, TIME_PARTS, Name, recognise, role_of, squash, unit_for, unit_of, units_for
from weatherbp.stations.record import Origin
from weatherbp.stations.sheets import Sheet
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import has_date, shape_of
from weatherbp.variables import PRESSURE_KINDS, UNITS, VARIABLES

FORECAST = tuple(VARIABLES[column].name for column in variables.FORECAST)
_KINDS = (*PRESSURE_KINDS, "amount", "hourly", "total")
_CLOCK = r"\d\d?[:h]\d\d\b.*|\d\d?(:\d\d)+[ap]m?|\d{4} UTC|\d\d? ?[AP]M"
_SHEET_EPOCH = r"\b1899\b|^1900-01-01 "  # the date that a spreadsheet gives to a time of day


class Column(Struct, frozen=True):
    """A column that may hold a variable.

    `units` are those that the header or the format allows; a `sure` unit was set by the user. `pattern` picks the
    number out of a packed cell. The other fields are those of `names.Name`.
    """

    index: int
    header: str
    role: str
    units: tuple[str, ...] = ()
    kind: str | None = None
    doubt: float = 0
    scale: float = 1
    pattern: str | None = None
    sure: bool = False


def given(setting: dict[str, Any], key: str) -> dict[str, Any]:
    """`read.columns` or `read.units` by role, so that `rain` and `precipitation_mm` name the same."""
    allowed = (*COLUMNS, "time", "station") if key == "columns" else tuple(COLUMNS)
    found = {role_of(name) or name: value for name, value in setting.items()}
    if unknown := [name for name in found if name not in allowed]:
        raise ConfigError(f"There is no setting read.{key}.{unknown[0]}. The choices are {', '.join(allowed)}.")
    return found


def variable_columns(sheet: Sheet, header: list[str], reading: Reading, like: Origin | None) -> list[Column]:
    """The candidates for each variable among `header`, best first: the user's, then the format's, then by name."""
    known, claimed = [], set()
    for names, specs in sheet.format.columns.items():
        for index in positions(names, header):
            claimed.add(index)
            known += [_specified(index, header[index], str(spec)) for spec in np.atleast_1d(specs) if spec != "ignore"]
    roles = {column.role for column in known}
    roles |= {"temperature_min", "temperature_max"} if "temperature" in roles else set()
    meanings = {index: recognise(name) for index, name in enumerate(header) if index not in claimed}
    found = known + [
        Column(index, header[index], name.role, (name.unit,) if name.unit else (), name.kind, name.doubt, name.scale)
        for index, name in meanings.items()
        if name
        and name.role in COLUMNS
        and name.role not in roles
        and not (sheet.format.columns and len(header[index]) < 3)
    ]
    if like:
        found = [replace(c, doubt=-100) if like.columns.get(COLUMNS[c.role]) == c.header else c for c in found]
    for role, names in given(reading.columns, "columns").items():
        if role in COLUMNS:
            chosen = [index for name in np.atleast_1d(names) for index in locate(str(name), header)]
            kept = [column for column in found if column.role != role and column.index not in chosen]
            found = kept + [_chosen(index, header[index], role, found) for index in chosen]
    for role, text in given(reading.units, "units").items():
        scale, unit = _given_unit(role, text)
        group = ("temperature", "temperature_min", "temperature_max") if role == "temperature" else (role,)
        found = [replace(c, units=(unit,), scale=scale, sure=True) if c.role in group else c for c in found]
    return sorted(found, key=lambda column: column.doubt)


def locate(name: str, header: list[str]) -> list[int]:
    """The column that the user named, by its header or by its number from 1."""
    found = [header.index(name)] if name in header else positions(name, header)
    return found[:1] or ([int(name) - 1] if name.isdecimal() and 0 < int(name) <= len(header) else [])


def labelled(sheet: Sheet, role: str) -> int | None:
    """The column whose name best fits a role such as `station` or `issued`."""
    found = [
        (name.doubt, index) for index, name in enumerate(map(recognise, sheet.header)) if name and name.role == role
    ]
    return min(found)[1] if found else None


def station_column(sheet: Sheet, reading: Reading) -> int | None:
    names = given(reading.columns, "columns").get("station")
    if names is not None:
        return next((index for name in np.atleast_1d(names) for index in locate(str(name), sheet.header)), None)
    return next(iter(positions(sheet.format.station, sheet.header)), labelled(sheet, "station"))


def time_columns(sheet: Sheet, reading: Reading) -> list[int]:
    """The columns that make up the time, largest part first."""
    names = given(reading.columns, "columns").get("time", [])
    chosen = [index for name in np.atleast_1d(names) for index in locate(str(name), sheet.header)]
    for names in () if chosen else sheet.format.time:
        chosen += [index for index in positions(names, sheet.header) if index not in chosen][:1]
    if chosen:
        return chosen
    dated, clocks, parts = _timely(sheet)
    hour = parts.get("hour", parts.get("time"))
    clock = [index for index in (hour, parts.get("minute"), parts.get("second")) if index is not None]
    clock = clocks[:1] or (clock if hour is not None else [])
    if dated and not (min(dated)[0] and "year" in parts):
        return [min(dated)[-1], *(clock if min(dated)[1] else [])]
    if {"year", "month", "day"} <= parts.keys():
        return [parts["year"], parts["month"], parts["day"], *clock]
    if {"year", "day_of_year"} <= parts.keys():
        return [parts["year"], parts["day_of_year"], *clock]
    if reading.time_format and (found := sorted([*clocks, *parts.values()])):
        return found
    seen = f"{sheet.header[clock[0]]!r} holds only {sheet.sample[0][clock[0]]!r}" if clock else "no column holds one"
    raise NoTableError(
        f"{sheet.name} has no dates: {seen}. Add a date to each row, or set read.columns.time and read.time_format."
    )


def _timely(sheet: Sheet) -> tuple[list[tuple[bool, bool, bool, float, int]], list[int], dict[str, int]]:
    """The columns of dates, of times of day, and of parts such as the month.

    A date's column comes last in a tuple that sorts the best first: named as a time, with a clock, and absolute.
    """
    dated, clocks, parts = list[tuple[bool, bool, bool, float, int]](), [], dict[str, int]()
    for index, header in enumerate(sheet.header):
        name = recognise(header) or Name("", doubt=99)
        timely = name.role in ("time", *TIME_PARTS)
        if not timely and (index >= 6 or name.role):
            continue
        cells = [row[index] for row in sheet.sample if re.search(r"\w" if name.role == "month" else r"\d", row[index])]
        if not cells:
            continue
        first = cells[0].removesuffix(".0")
        shape = shape_of(first) or shape_of(cells[-1])
        repeats = dated and len({row[min(dated)[-1]] for row in sheet.sample}) < len(sheet.sample) / 2
        if (timely or repeats) and (
            repeats and re.search(_SHEET_EPOCH, first) if shape else re.fullmatch(_CLOCK, first)
        ):
            clocks.append(index)
        elif shape and (timely or not first.isdigit()):
            midnights = all(re.search(r"[ T](0?0:00(:00)?|12:00(:00)? AM)$", cell) for cell in cells)
            absolute = bool(shape.offset) or "utc" in header.lower()
            dated.append((not timely, not shape.clock or midnights, not absolute, name.doubt, index))
        elif name.role == "time" and (has_date(first) or re.fullmatch(r"\d{5}([.,]\d+)?|\d{16,19}", first)):
            days = all(len(cell) == 5 for cell in cells)
            dated.append((False, days, not has_date(first), name.doubt, index))
        elif timely:
            parts.setdefault("minute" if squash(header)[:2] == "mm" and "hour" in parts else name.role, index)
    return dated, clocks, parts


def local_columns(sheet: Sheet, reading: Reading, time: list[int]) -> list[int]:
    """The columns of the station's own clock, in a sheet whose `time` is a Unix time or is headed UTC."""
    absolute = re.fullmatch(r"1\d{9}(\d{3})?", sheet.sample[0][time[0]]) or "utc" in sheet.header[time[0]].lower()
    if len(time) > 1 or not absolute or reading.time_format or sheet.format.time:
        return []
    rest = [["" if index in time else cell for index, cell in enumerate(row)] for row in sheet.sample]
    try:
        found = time_columns(replace(sheet, sample=rest), replace(reading, columns={}))
    except NoTableError:
        return []
    return found if any(":" in rest[0][index] for index in found) else []


def no_weather(name: str, headers: list[str]) -> NoTableError:
    return NoTableError(
        f"{name} has no readings of outdoor temperature, humidity or pressure among {some(headers, 12)}; "
        "name the column with --set read.columns.temperature=NAME."
    )


def some(names: list[str], most: int) -> str:
    """The first few names, for a message."""
    return ", ".join(name[:60] for name in names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def refuse_tie(name: str, column: Column, rival: Column) -> None:
    """Raise if two differing columns have an equal claim to a variable that is forecast."""
    if column.role in FORECAST and column.doubt == rival.doubt and column.units == rival.units:
        raise DataError(
            f"{name} has both {column.header!r} and {rival.header!r}; "
            f"choose the outdoor one with --set read.columns.{column.role}=NAME."
        )


def _specified(index: int, header: str, spec: str) -> Column:
    """A column as formats.yaml describes it: `role [kind] [units] [scale] [/pattern/]`."""
    spec, _, pattern = spec.partition(" /")
    role, *words = spec.split()
    units = next((tuple(word.split("|")) for word in words if word.split("|")[0] in UNITS), ())
    scale = next((float(word) for word in words if word[0].isdigit()), 1)
    kind = next((word for word in words if word in _KINDS), None)
    if not units and (own := unit_for(role, getattr(recognise(header), "unit", None))):
        units = (own,)
    return Column(index, header, role, units, kind, -50 + index / 1e4, scale, pattern[:-1] or None)


def _chosen(index: int, header: str, role: str, found: list[Column]) -> Column:
    """The column that the user chose, with whatever its format or the end of its name says of it."""
    column = next((column for column in found if column.index == index and column.role == role), None)
    ending = re.search(r"[(\[_ ]([^(\[_ ]+)$", header)
    unit = getattr(recognise(f"{role} {ending[1]}"), "unit", None) if ending else None
    return replace(column or Column(index, header, role, (unit,) if unit else ()), doubt=-200 + index / 1e4)


def _given_unit(role: str, text: str) -> tuple[float, str]:
    scale, name = re.fullmatch(r"(\d*\.?\d+(?= ))?(.*)", text.strip(), re.S).groups()  # type: ignore[union-attr]
    if (unit := unit_for(role, unit_of(name))) is None:
        choices = ", ".join(units_for(role))
        raise ConfigError(f"The setting read.units.{role} cannot be {text!r}. The choices are {choices}.")
    return float(scale or 1), unit
