"""Which columns of a guidance file hold forecasts, and their values in our units."""

import re
from collections import Counter
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.stations import columns, values
from weatherbp.stations.names import COLUMNS, recognise, role_of, squash
from weatherbp.stations.quality import LIMITS
from weatherbp.stations.sheets import Sheet
from weatherbp.variables import UNITS, VARIABLES

LEAK = (
    "Training on it would leak what was not yet known. Give archived runs with the columns issued,time,temperature, "
    "or Open-Meteo's Previous Runs with columns such as temperature_2m_previous_day1."
)
_ISSUED = re.compile(r"(issued?|init(iali[sz]ation)?|run|base|(forecast)?reference)(at|time|date)?(utc|gmt)?")
_PREVIOUS = re.compile(r"[_ ]previous[_ ]day([1-9]\d?)[a-z\d_]*", re.I)
_SPREAD = re.compile(r"[_ ](sd|std|stdev|spread)(?![a-z])", re.I)
_ROLES = (*columns.TARGETS, "dewpoint")


class Heading(Struct):
    """A column of values or of their spreads. `days` is N of `_previous_dayN`, and otherwise zero."""

    column: columns.Column
    days: int
    spread: bool


def issued_column(sheet: Sheet) -> int | None:
    return next((index for index, name in enumerate(sheet.header) if _ISSUED.fullmatch(squash(name))), None)


def headings(sheet: Sheet, pressure: str | None) -> list[Heading]:
    """The columns to read, with spreads last. Of several kinds of pressure, the kind `pressure` is preferred.

    Without issue times, only the columns that say how long before they were forecast are of use.
    """
    dated, found = issued_column(sheet) is not None, dict[tuple[str, int, bool], Heading]()
    for index, header in enumerate(sheet.header):
        previous = None if dated else _PREVIOUS.search(header)
        plain, spread = _SPREAD.subn("", _PREVIOUS.sub("", header) if previous else header)
        name = recognise(plain)
        if name is None or name.role not in _ROLES or not (dated or previous):
            continue
        doubt = name.doubt + (name.role == "pressure") * (5 * (name.kind != pressure) + (name.kind == "station") / 2)
        column = columns.Column.named(index, header, replace(name, doubt=doubt))
        heading = Heading(column, int(previous[1]) if previous else 0, bool(spread))
        best = found.setdefault((name.role, heading.days, heading.spread), heading)
        if best is not heading and best.column.doubt == doubt and not heading.spread:
            raise DataError(
                f"{sheet.name} has both {best.column.header!r} and {header!r}; "
                "keep one model's column, or an ensemble's mean and spread."
            )
        if doubt < best.column.doubt:
            found[name.role, heading.days, heading.spread] = heading
    if kept := [one for (role, days, _), one in found.items() if (role, days, False) in found]:
        return sorted(kept, key=lambda one: one.spread)
    if not dated and any(role_of(name) in _ROLES for name in sheet.header):
        raise DataError(
            f"{sheet.name} has no issue times, so it is a series stitched from the first hours of many runs, or "
            f"observations. {LEAK}"
        )
    raise DataError(
        f"{sheet.name} has no forecasts of temperature, humidity or pressure among {columns.some(sheet.header, 12)}; "
        "name its columns issued,time,temperature."
    )


def metric(sheet: Sheet, cells: Any, heading: Heading, units: dict[str, str]) -> np.ndarray:
    """A column in its variable's own unit, with NaN for markers and impossible values.

    `units` has each variable's unit so far, which is preferred where the file states none, and takes this one's.
    """
    column, name = heading.column, COLUMNS[heading.column.role]
    if heading.spread:
        spread = values.numbers(cells, replace(column, role="humidity"), sheet.decimal, [])[0]
        spread = spread * column.scale * UNITS[next(iter(column.units), units[name])].factor
        return np.where((spread >= 0) & (spread < 90), spread, np.nan)
    numbers, carried, _ = values.numbers(cells, column, sheet.decimal, [])
    unit = next(iter(column.units), carried)
    if unit is None:
        fitting = values.fitting_units(values.sample(numbers), column)
        unit = units[name] if units.get(name) in fitting else next(iter(fitting), VARIABLES[name].metric)
        if unit not in (VARIABLES[name].metric, units.get(name)):
            sheet.notices.append(f"{sheet.name}: took {column.header!r} as {UNITS[unit].symbol}, by its values.")
    units[name] = unit
    converted = values.to_metric(numbers, column, unit, Counter())
    low, high = LIMITS[name].possible
    return np.where((converted >= low) & (converted <= high), converted, np.nan)
