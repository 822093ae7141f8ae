"""Which of a table's columns hold the time, the station and each variable."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp import variables
from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading, Settings
from weatherbp.stations import identity
from weatherbp.stations.formats import positions
from weatherbp.stations.names import COLUMNS, TIME_PARTS, Name, recognise, role_of, squash, unit_for, unit_of, units_for
from weatherbp.stations.readers import Layout, RawTable
from weatherbp.stations.record import Origin
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import has_date, shape_of
from weatherbp.text import first_few
from weatherbp.variables import PRESSURE_KINDS, UNITS, VARIABLES, Variable, columns_named

PRIMARY_ROLES = tuple(VARIABLES[column].name for column in variables.PRIMARY)
OWN = "own"  # The role of a column that `targets` or `inputs` name by its header.
_TEMPERATURES = ("temperature", "temperature_min", "temperature_max")
_KINDS = (*PRESSURE_KINDS, "amount", "hourly", "total")

# Penalties that rank the user's column first, then the model's, then a known format's, ahead of any found by name.
_USERS, _MODELS, _FORMATS = -200, -100, -50
_ALSO_OWN = 0.05  # A user's own column loses a tie for a known variable.
_PER_POSITION = 1e-4  # Among the user's or a format's columns, this lets the leftmost win.

_NUMERIC = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?\D{0,6}", re.I)
_CLOCK = re.compile(r"\d\d?[:h]\d\d\b.*|\d\d?(:\d\d)+[ap]m?|\d{4} UTC|\d\d? ?[AP]M")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00)?|12:00(:00)? AM)$")
_COUNT = re.compile(r"\d{5}([.,]\d+)?|\d{16,19}")  # A spreadsheet's days, or Unix microseconds and finer.
_SPREADSHEET_EPOCH = re.compile(r"\b1899\b|^1900-01-01 ")  # A spreadsheet gives this date to a time of day.
_LEADING_COLUMNS = 6  # A time is sought in this many columns whatever they are called.


class Column(Struct, frozen=True):
    """A column that may hold a variable. `role`, `kind`, `penalty`, `scale`, `unknown` and `hours` are a `Name`'s."""

    index: int
    header: str
    role: str
    units: tuple[str, ...] = ()  # Those that the header or the format allows.
    kind: str | None = None
    penalty: float = 0
    scale: float = 1
    pattern: str | None = None  # Picks the number out of a cell that holds several.
    unit_is_set: bool = False  # Whether the unit is the user's, and so beyond question.
    unknown: tuple[str, ...] = ()
    hours: int = 0

    @classmethod
    def named(cls, index: int, header: str, name: Name) -> "Column":
        units = (name.unit,) if name.unit else ()
        return cls(
            index, header, name.role, units, name.kind, name.penalty, name.scale, unknown=name.unknown, hours=name.hours
        )

    @property
    def is_chosen(self) -> bool:
        """Whether the user or the model chose it, or it has the very name that weatherbp writes."""
        is_own_name = any(self.header == f"{self.role}_{unit}" for unit in self.units)
        return self.penalty < (_MODELS + _FORMATS) / 2 or is_own_name

    @property
    def is_found_by_name(self) -> bool:
        return self.penalty > _FORMATS / 2

    @property
    def is_doubtful(self) -> bool:
        """Whether its values must bear its name out. Those of the main variables are judged by their unit instead."""
        return bool(self.unknown) and self.variable.use not in ("primary", "daily", "derived")

    @property
    def variable(self) -> Variable:
        return VARIABLES[self.header if self.role == OWN else COLUMNS[self.role]]


def _find_layout(table: RawTable, settings: Settings) -> Layout:
    """The layout of a table of observations, by its header and sample."""
    reading = settings.read
    labels = {role: labelled(table, role) for role in ("variable", "value", "unit")}
    labels["value"] = next(iter(positions(table.format.value, table.header)), labels["value"])
    if labels["variable"] is None or labels["value"] is None:
        labels = {}
        if not variable_columns(table, table.header, settings):
            if own := own_names(settings):
                raise no_own_column(table.name, own[0], numeric_names([table]))
            raise no_weather(table.name, table.header)
    labels["issued"] = labelled(table, "issued")
    labels["station"] = _station_column(table, reading)
    if table.format.unit_codes:
        labels["unit_code"] = next(iter(positions(table.format.unit_codes[0], table.header)), None)
    time = time_columns(table, reading)
    present = {role: index for role, index in labels.items() if index is not None and index not in time}
    return Layout(time, _local_time_columns(table, reading, time), present)


def load_observations(table: RawTable, settings: Settings, *, member: bool) -> RawTable:
    """Load the columns that may be needed. Forecasts are refused, but for a single one that is no folder's `member`."""
    layout = _find_layout(table, settings)
    time, local_time, labels = layout
    if "value" in labels and table.entries:
        wanted = {table.entries[column.index] for column in variable_columns(table, table.entries, settings)}
        if not wanted:
            raise no_weather(table.name, table.entries)
        table = replace(table, entries=sorted(wanted))
    numbers = _number_columns(table, layout, settings)
    ids = _unnamed_id_columns(table, layout, numbers, settings)
    table = table.load(numbers, time + local_time, {*labels.values(), *ids} - numbers)
    for index in ids:
        if identity.tells_sensors_apart(table, index, time, numbers):
            labels["station"] = index
            break
    if "issued" in labels and (member or len(table.cells[labels["issued"]].categories) > 1):
        raise NoTableError(f"{table.name} holds forecasts, not observations; give it to --guidance or to verify.")
    return replace(table, layout=layout)


def may_name_stations(table: RawTable, settings: Settings) -> bool:
    """Whether loading a table could show it to hold anything but the readings of one station with no id."""
    layout = _find_layout(table, settings)
    if layout.labels.keys() & {"station", "issued"} or table.heading.get("station"):
        return True
    return bool(_unnamed_id_columns(table, layout, _number_columns(table, layout, settings), settings))


def _number_columns(table: RawTable, layout: Layout, settings: Settings) -> set[int]:
    if "value" in layout.labels:
        return {layout.labels["value"]}
    numbers = {column.index for column in variable_columns(table, table.header, settings)}
    return numbers - {*layout.time, *layout.labels.values()}


def _unnamed_id_columns(table: RawTable, layout: Layout, numbers: set[int], settings: Settings) -> list[int]:
    """The columns whose values may tell sensors apart, where none is known to name the station."""
    time, local_time, labels = layout
    may_hide_ids = table.format.name == "generic" and not labels and "station" not in settings.read.columns
    ids = identity.possible_id_columns(table, {*time, *local_time, *numbers}) if may_hide_ids else []
    return ids if "station" in labels else ids + positions(table.format.sensor, table.header)


def value_names(table: RawTable) -> list[str]:
    """What a loaded table calls its values: the header, or the entries of a long table with their units."""
    if "variable" not in table.layout.labels:
        return table.header
    entries = table.cells[table.layout.labels["variable"]]
    names = [str(name).strip() for name in entries.categories]
    if "unit" not in table.layout.labels:
        return names
    units = table.cells[table.layout.labels["unit"]]
    return [f"{name} [{units[np.argmax(entries.codes == code)]}]" for code, name in enumerate(names)]


def labelled(table: RawTable, role: str) -> int | None:
    """The column whose name best fits a role such as `station` or `issued`."""
    names = enumerate(map(recognise, table.header))
    penalties = {index: name.penalty for index, name in names if name and name.role == role}
    return min(penalties, key=penalties.__getitem__, default=None)


def _station_column(table: RawTable, reading: Reading) -> int | None:
    if "station" in settings_by_role(reading.columns, "columns"):
        return next(iter(_chosen_by_user("station", table.header, reading)), None)
    return next(iter(positions(table.format.station, table.header)), labelled(table, "station"))


def settings_by_role(setting: dict[str, Any], key: str) -> dict[str, Any]:
    """`read.columns` or `read.units` by role, so that `rain` and `precipitation_mm` name the same."""
    allowed = (*COLUMNS, "time", "station") if key == "columns" else tuple(COLUMNS)
    by_role = {role_of(name) or name: value for name, value in setting.items()}
    for role in by_role:
        if role not in allowed:
            raise ConfigError(f"There is no setting read.{key}.{role}. The choices are {', '.join(allowed)}.")
    return by_role


def refuse_absent(tables: list[RawTable], reading: Reading) -> None:
    """Raise if read.columns names a column that none of the loaded tables has."""
    for role, names in settings_by_role(reading.columns, "columns").items():
        headers = [value_names(table) if role in COLUMNS else table.header for table in tables]
        for name in map(str, np.atleast_1d(names)):
            if not any(_locate(name, header) for header in headers):
                choices = first_few(headers[0], 40)
                raise DataError(
                    f"{tables[0].name} has no column {name!r}; set read.columns.{role} to one of {choices}."
                )


def _chosen_by_user(role: str, header: list[str], reading: Reading) -> list[int]:
    names = settings_by_role(reading.columns, "columns").get(role, [])
    return [index for name in np.atleast_1d(names) for index in _locate(str(name), header)]


def _locate(name: str, header: list[str]) -> list[int]:
    """The column, if any, that the user named by its header or by its number from 1."""
    found = [header.index(name)] if name in header else positions(name, header)
    if not found and name.isdecimal() and 0 < int(name) <= len(header):
        return [int(name) - 1]
    return found[:1]


def own_names(settings: Settings) -> list[str]:
    """The names in `targets` and `inputs` that are no known variable, and so are headers."""
    return [name for name in columns_named([*settings.targets, *settings.inputs]) if name not in VARIABLES]


def numeric_names(tables: list[RawTable]) -> list[str]:
    """The names that `targets` and `inputs` could take from these tables, by their first rows."""
    names = []
    for table in tables:
        if "variable" in table.layout.labels:
            names += value_names(table)
            continue
        for index, header in enumerate(table.header):
            if index not in table.layout.time and any(_NUMERIC.fullmatch(row[index]) for row in table.sample):
                names.append(header)
    return list(dict.fromkeys(names))


def no_own_column(name: str, header: str, choices: list[str]) -> NoTableError:
    return NoTableError(
        f"{name} has no column of numbers named {header!r}; in targets and inputs, name a known variable or one of "
        f"{first_few(choices, 40) or 'its columns'}."
    )


def variable_columns(
    table: RawTable, header: list[str], settings: Settings, like: Origin | None = None
) -> list[Column]:
    """The candidates for each variable among the names `header`, best first."""
    found = []
    claimed = set()
    for names, specs in table.format.columns.items():
        for index in positions(names, header):
            claimed.add(index)
            found += [_from_spec(index, header[index], str(spec)) for spec in np.atleast_1d(specs) if spec != "ignore"]
    settled = {column.role for column in found}
    if "temperature" in settled:
        settled.update(_TEMPERATURES)
    for index, cell in enumerate(header):
        name = recognise(cell)
        too_short = table.format.columns and len(cell) < 3  # In a known format, a letter or two can mean anything.
        if name and name.role in COLUMNS and name.role not in settled and index not in claimed and not too_short:
            found.append(Column.named(index, cell, name))
    for place, column in enumerate(found):
        if like and like.columns.get(column.variable.column) == column.header:
            found[place] = replace(column, penalty=_MODELS)
    found = _with_settings(_with_own(found, header, settings), header, settings.read)
    return _by_device(sorted(found, key=lambda column: column.penalty), is_home=table.format.holds)


def _by_device(found: list[Column], *, is_home: bool) -> list[Column]:
    """The candidates, less the humidity and dew point of each thermometer but the best.

    A device is told by the unknown words of its names. In a home's log those are rooms, so a short name is no better
    than a long one, and the best thermometer's other readings come first.
    """
    devices = [column.unknown for column in found if column.role == "temperature"]
    others = {*devices[1:]} - {(), *devices[:1]}
    found = [
        column
        for column in found
        if column.role not in ("humidity", "dewpoint") or column.unknown not in others or column.is_chosen
    ]
    for place, column in enumerate(found):
        if is_home and column.unknown and column.is_found_by_name and column.role in PRIMARY_ROLES:
            is_beside_best = column.role != "temperature" and column.unknown in devices[:1]
            found[place] = replace(column, penalty=column.penalty - len(column.unknown) + (0 if is_beside_best else 1))
    return sorted(found, key=lambda column: column.penalty)


def _with_own(found: list[Column], header: list[str], settings: Settings) -> list[Column]:
    """The candidates and the user's own columns. One of those also serves a known variable only if that is wanted."""
    own = {index: name for name in own_names(settings) for index in _locate(name, header)}
    wanted = columns_named([*settings.targets, *settings.inputs]) if settings.targets else VARIABLES
    known = [
        replace(column, penalty=column.penalty + _ALSO_OWN) if column.index in own else column
        for column in found
        if column.index not in own or column.variable.column in wanted
    ]
    return known + [Column(index, name, OWN) for index, name in own.items()]


def _from_spec(index: int, header: str, spec: str) -> Column:
    """A column as formats.yaml describes it: `role [kind] [units] [scale] [/pattern/]`."""
    spec, _, pattern = spec.partition(" /")
    role, *words = spec.split()
    units = next((tuple(word.split("|")) for word in words if word.split("|")[0] in UNITS), ())
    scale = next((float(word) for word in words if word[0].isdigit()), 1)
    kind = next((word for word in words if word in _KINDS), None)
    name = recognise(header)
    header_unit = unit_for(role, name.unit) if name else None
    if header_unit and not units:
        units = (header_unit,)
    return Column(index, header, role, units, kind, _FORMATS + index * _PER_POSITION, scale, pattern[:-1] or None)


def _with_settings(found: list[Column], header: list[str], reading: Reading) -> list[Column]:
    """The candidates once read.columns and read.units have overruled them."""
    for role in settings_by_role(reading.columns, "columns"):
        if role in COLUMNS:
            chosen = _chosen_by_user(role, header, reading)
            others = [
                column for column in found if column.role == OWN or (column.role != role and column.index not in chosen)
            ]
            found = others + [_users_column(index, header[index], role, found) for index in chosen]
    for role, text in settings_by_role(reading.units, "units").items():
        scale, name = re.fullmatch(r"(\d*\.?\d+(?= ))?(.*)", text.strip(), re.S).groups()  # type: ignore[union-attr]
        unit = unit_for(role, unit_of(name) or squash(name))
        if unit is None:
            choices = ", ".join(units_for(role))
            raise ConfigError(f"The setting read.units.{role} cannot be {text!r}. The choices are {choices}.")
        for place, column in enumerate(found):
            if column.role in (_TEMPERATURES if role == "temperature" else [role]):
                found[place] = replace(column, units=(unit,), scale=float(scale or 1), unit_is_set=True)
    return found


def _users_column(index: int, header: str, role: str, found: list[Column]) -> Column:
    """The column that the user chose, with whatever its format or the end of its name says of it."""
    column = next((column for column in found if column.index == index and column.role == role), None)
    if column is None:
        ending = re.search(r"[(\[_ ]([^(\[_ ]+)$", header)
        name = recognise(f"{role} {ending[1]}") if ending else None
        column = Column(index, header, role, (name.unit,) if name and name.unit else ())
    return replace(column, penalty=_USERS + index * _PER_POSITION)


def value_roles(table: RawTable) -> dict[str, str | None]:
    """The names of a loaded table's values, each with the variable that it seems to be, if any."""
    layout = table.layout
    taken = () if "variable" in layout.labels else {*layout.time, *layout.local_time, *layout.labels.values()}
    names = value_names(table)
    meanings = {name: recognise(name) for index, name in enumerate(names) if name and index not in taken}
    roles = {name: meaning.role if meaning and not meaning.hours else None for name, meaning in meanings.items()}
    for pattern, specs in table.format.columns.items():
        for index in positions(pattern, names):
            if index not in taken:
                roles[names[index]] = str(np.atleast_1d(specs)[0]).split()[0]
    return {
        name: role if role in COLUMNS else None for name, role in roles.items() if role not in ("time", *TIME_PARTS)
    }


def refuse_tie(name: str, column: Column, rival: Column) -> None:
    """Raise if two differing columns have an equal claim to a variable that is forecast."""
    if column.role in PRIMARY_ROLES and column.penalty == rival.penalty and column.units == rival.units:
        raise DataError(
            f"{name} has both {column.header!r} and {rival.header!r}; "
            f"choose the outdoor one with --set read.columns.{column.role}=NAME."
        )


def no_weather(name: str, headers: list[str]) -> NoTableError:
    return NoTableError(
        f"{name} has no readings of outdoor temperature or other weather among {first_few(headers, 12)}; "
        "name the column with --set read.columns.temperature=NAME, or forecast it as it is with --set targets=[NAME]."
    )


class _DateColumn(NamedTuple):
    """A column of dates. The least is the best: named as a time, with a time of day, and with a known offset."""

    unnamed: bool
    needs_clock: bool
    no_offset: bool
    penalty: float
    position: int


def time_columns(table: RawTable, reading: Reading) -> list[int]:
    """The columns that make up the time, largest part first."""
    chosen = _chosen_by_user("time", table.header, reading)
    if not chosen:
        for names in table.format.time:
            chosen += [index for index in positions(names, table.header) if index not in chosen][:1]
    if chosen:
        return chosen
    dates, clocks, parts = _time_candidates(table)
    clock = clocks[:1]
    hour = parts.get("hour", parts.get("time"))
    if not clock and hour is not None:
        clock = [hour, *(parts[part] for part in ("minute", "second") if part in parts)]
    if dates and not (dates.unnamed and "year" in parts):
        return [dates.position, *clock] if dates.needs_clock else [dates.position]
    for date in (("year", "month", "day"), ("year", "day_of_year")):
        if parts.keys() >= set(date):
            return [parts[part] for part in date] + clock
    if reading.time_format and (clocks or parts):
        return sorted([*clocks, *parts.values()])
    seen = f"{table.header[clock[0]]!r} holds only {table.sample[0][clock[0]]!r}" if clock else "no column holds one"
    raise NoTableError(
        f"{table.name} has no dates: {seen}. Add a date to each row, or set read.columns.time and read.time_format."
    )


def _local_time_columns(table: RawTable, reading: Reading, time: list[int]) -> list[int]:
    """The columns of the station's own clock, in a table whose `time` is a Unix time or is headed UTC."""
    is_utc = re.fullmatch(r"1\d{9}(\d{3})?", table.sample[0][time[0]]) or "utc" in table.header[time[0]].lower()
    if len(time) == 1 and is_utc and not reading.time_format and not table.format.time:
        with suppress(NoTableError):
            found = time_columns(table.without(time), replace(reading, columns={}))
            if any(":" in table.sample[0][index] for index in found):
                return found
    return []


def _time_candidates(table: RawTable) -> tuple[_DateColumn | None, list[int], dict[str, int]]:
    """The best column of dates, the columns of times of day, and those of parts such as the month."""
    dates: list[_DateColumn] = []
    clocks = []
    parts: dict[str, int] = {}
    for index, header in enumerate(table.header):
        name = recognise(header) or Name("", penalty=np.inf)
        named = name.role in ("time", *TIME_PARTS)
        if not named and (index >= _LEADING_COLUMNS or name.role):
            continue
        cells = [row[index] for row in table.sample if re.search(r"\w" if name.role == "month" else r"\d", row[index])]
        if not cells:
            continue
        first = cells[0].removesuffix(".0")
        shape = shape_of(first) or shape_of(cells[-1])
        # Dates that repeat from row to row need a time of day from another column.
        clock_wanted = dates and len({row[min(dates).position] for row in table.sample}) < len(table.sample) / 2
        if shape:
            is_clock = clock_wanted and _SPREADSHEET_EPOCH.search(first)
        else:
            is_clock = (named or clock_wanted) and _CLOCK.fullmatch(first)
        if is_clock:
            clocks.append(index)
        elif shape and (named or not first.isdigit()):
            needs_clock = not shape.clock or all(map(_MIDNIGHT.search, cells))
            no_offset = not shape.offset and "utc" not in header.lower()
            dates.append(_DateColumn(not named, needs_clock, no_offset, name.penalty, index))
        elif name.role == "time" and (has_date(first) or _COUNT.fullmatch(first)):
            whole_days = all(len(cell) == 5 for cell in cells)
            dates.append(_DateColumn(False, whole_days, not has_date(first), name.penalty, index))
        elif named:
            is_minute = squash(header).startswith("mm") and "hour" in parts
            parts.setdefault("minute" if is_minute else name.role, index)
    return min(dates, default=None), clocks, parts
