"""Which of a sheet's columns hold the station and each variable."""

import re
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp import variables
from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading
from weatherbp.stations.formats import positions
from weatherbp.stations.names import COLUMNS, Name, recognise, role_of, unit_for, unit_of, units_for
from weatherbp.stations.record import Origin
from weatherbp.stations.sheets import Sheet
from weatherbp.stations.sources import NoTableError
from weatherbp.variables import PRESSURE_KINDS, UNITS, VARIABLES

TARGETS = tuple(VARIABLES[column].name for column in variables.TARGETS)
_CHOSEN, _REMEMBERED, _KNOWN = -200, -100, -50  # the doubt of the user's, the model's and a format's column
_KINDS = (*PRESSURE_KINDS, "amount", "hourly", "total")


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

    @classmethod
    def named(cls, index: int, header: str, name: Name) -> "Column":
        return cls(index, header, name.role, (name.unit,) if name.unit else (), name.kind, name.doubt, name.scale)


def given(setting: dict[str, Any], key: str) -> dict[str, Any]:
    """`read.columns` or `read.units` by role, so that `rain` and `precipitation_mm` name the same."""
    allowed = (*COLUMNS, "time", "station") if key == "columns" else tuple(COLUMNS)
    found = {role_of(name) or name: value for name, value in setting.items()}
    if unknown := [name for name in found if name not in allowed]:
        raise ConfigError(f"There is no setting read.{key}.{unknown[0]}. The choices are {', '.join(allowed)}.")
    return found


def variable_columns(sheet: Sheet, header: list[str], reading: Reading, like: Origin | None) -> list[Column]:
    """The candidates for each variable among `header`, best first: the user's, then the format's, then by name."""
    found, claimed = [], set()
    for names, specs in sheet.format.columns.items():
        for index in positions(names, header):
            claimed.add(index)
            found += [_specified(index, header[index], str(spec)) for spec in np.atleast_1d(specs) if spec != "ignore"]
    roles = {column.role for column in found}
    roles |= {"temperature_min", "temperature_max"} if "temperature" in roles else set()
    for index, cell in enumerate(header):
        name = recognise(cell)
        terse = sheet.format.columns and len(cell) < 3  # in a known format, a letter or two can mean anything
        if name and name.role in COLUMNS and name.role not in roles and index not in claimed and not terse:
            found.append(Column.named(index, cell, name))
    if like:
        found = [replace(c, doubt=_REMEMBERED) if like.columns.get(COLUMNS[c.role]) == c.header else c for c in found]
    for role in given(reading.columns, "columns"):
        if role in COLUMNS:
            chosen = chosen_by_user(role, header, reading)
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


def chosen_by_user(role: str, header: list[str], reading: Reading) -> list[int]:
    """The columns that read.columns gives for a role."""
    names = given(reading.columns, "columns").get(role, [])
    return [index for name in np.atleast_1d(names) for index in locate(str(name), header)]


def labelled(sheet: Sheet, role: str) -> int | None:
    """The column whose name best fits a role such as `station` or `issued`."""
    found = [
        (name.doubt, index) for index, name in enumerate(map(recognise, sheet.header)) if name and name.role == role
    ]
    return min(found)[1] if found else None


def station_column(sheet: Sheet, reading: Reading) -> int | None:
    if "station" in given(reading.columns, "columns"):
        return next(iter(chosen_by_user("station", sheet.header, reading)), None)
    return next(iter(positions(sheet.format.station, sheet.header)), labelled(sheet, "station"))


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
    if column.role in TARGETS and column.doubt == rival.doubt and column.units == rival.units:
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
    return Column(index, header, role, units, kind, _KNOWN + index / 1e4, scale, pattern[:-1] or None)


def _chosen(index: int, header: str, role: str, found: list[Column]) -> Column:
    """The column that the user chose, with whatever its format or the end of its name says of it."""
    column = next((column for column in found if column.index == index and column.role == role), None)
    ending = re.search(r"[(\[_ ]([^(\[_ ]+)$", header)
    unit = getattr(recognise(f"{role} {ending[1]}"), "unit", None) if ending else None
    return replace(column or Column(index, header, role, (unit,) if unit else ()), doubt=_CHOSEN + index / 1e4)


def _given_unit(role: str, text: str) -> tuple[float, str]:
    scale, name = re.fullmatch(r"(\d*\.?\d+(?= ))?(.*)", text.strip(), re.S).groups()  # type: ignore[union-attr]
    if (unit := unit_for(role, unit_of(name))) is None:
        choices = ", ".join(units_for(role))
        raise ConfigError(f"The setting read.units.{role} cannot be {text!r}. The choices are {choices}.")
    return float(scale or 1), unit
