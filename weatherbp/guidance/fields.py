"""What each column of a table of runs forecasts, by its header."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.guidance.runs import (
    RAIN_PROBABILITY,
)
from weatherbp.stations import units
from weatherbp.stations.columns import Column
from weatherbp.stations.names import Name, recognise, role_of, squash, unit_for, unit_of
from weatherbp.stations.readers import RawTable
from weatherbp.text import first_few
from weatherbp.variables import TEMPERATURE

MAIN_ROLES = ("temperature", "temperature_min", "temperature_max", "humidity", "pressure", "dewpoint")
_ROLES = (*MAIN_ROLES, "wind_speed", "wind_gust", "wind_direction", "precipitation", "cloud_cover", "solar_radiation")
# What models call the variables for which a station's file has other names or none. A unit may follow,
# and comes twice where a line of units stands under a name that has one.
_MODEL_NAMES = {
    "wind_gust": r"(wind)?gusts?(speed)?(10m)?",
    "cloud_cover": r"(total)?cloud(cover|areafraction|s)?|skycover",
    "solar_radiation": r"(shortwave|solar|global)radiation|ghi",
    "precipitation": r"(total)?precipitation(amount)?",
    RAIN_PROBABILITY: r"(precipitation|precip|rain)(probability|chance)|probabilityofprecipitation|pop",
}
PREVIOUS_DAY = re.compile(r"[_ ]previous[_ ]day([1-9]\d?)[a-z\d_]*", re.I)
_SPREAD = re.compile(r"[_ ](sd|std|stdev|spread)(?![a-z])", re.I)
LEAK = (
    "Training on it would leak what was not yet known. Set provider, or give archived runs with the columns "
    "issued,time,temperature, or Open-Meteo's Previous Runs with columns such as temperature_2m_previous_day1."
)


class Field(NamedTuple):
    """What a column forecasts."""

    variable: str  # A key of VARIABLES, or RAIN_PROBABILITY.
    days: int  # The N of `_previous_dayN`, and otherwise zero.
    is_spread: bool = False


def find_fields(table: RawTable, has_issue_times: bool, pressure_kind: str | None) -> dict[Field, Column]:
    """The best column for each field. Temperature is first and spreads are last, as units follow from earlier ones.

    Without issue times, only the columns that say how long before they were forecast are of use.
    """
    best: dict[Field, Column] = {}
    tied: dict[Field, tuple[str, str]] = {}
    for index, header in enumerate(table.header):
        previous = None if has_issue_times else PREVIOUS_DAY.search(header)
        plain, spread_words = _SPREAD.subn("", PREVIOUS_DAY.sub("", header) if previous else header)
        name = _recognise(plain)
        if name is None or not (has_issue_times or previous):
            continue
        column = Column.named(index, header, name)
        if name.role == "pressure":  # The kind `pressure_kind` comes first, and then any but station pressure.
            penalty = (0 if name.kind == pressure_kind else 5) + (0.5 if name.kind == "station" else 0)
            column = replace(column, penalty=name.penalty + penalty)
        variable = RAIN_PROBABILITY if name.role == RAIN_PROBABILITY else column.variable.column
        field = Field(variable, int(previous[1]) if previous else 0, bool(spread_words))
        if field not in best or column.penalty < best[field].penalty:
            best[field] = column
            tied.pop(field, None)
        elif column.penalty == best[field].penalty and not field.is_spread:
            tied.setdefault(field, (best[field].header, header))
    for field, (first, second) in tied.items():
        problem = f"{table.name} has both {first!r} and {second!r}"
        remedy = "keep one model's column, or an ensemble's mean and spread."
        if best.pop(field).role in MAIN_ROLES:
            raise DataError(f"{problem}; {remedy}")
        table.notices.append(f"{problem}, so neither is used; {remedy}")
    usable = [field for field in best if Field(field.variable, field.days) in best]
    if usable:
        usable.sort(key=lambda field: (field.is_spread, field.variable != TEMPERATURE))
        return {field: best[field] for field in usable}
    if not has_issue_times and any(role_of(name) in _ROLES for name in table.header):
        raise DataError(
            f"{table.name} has no issue times, so it is a series stitched from the first hours of many runs, or "
            f"observations. {LEAK}"
        )
    raise DataError(
        f"{table.name} has no forecasts of temperature, humidity, pressure, wind or rain among "
        f"{first_few(table.header, 12)}; name its columns issued,time,temperature."
    )


def _recognise(header: str) -> Name | None:
    """The meaning of a header, if it is something that guidance may carry. A running total of rain is not."""
    for role, pattern in _MODEL_NAMES.items():
        found = re.fullmatch(f"(?:{pattern})(?P<unit>.{{2,}}?)?(?P=unit)?", squash(header))
        unit = found and unit_for(units.PLAIN_ROLE if role == RAIN_PROBABILITY else role, unit_of(found["unit"] or ""))
        if found and (unit or not found["unit"]):
            return Name(role, unit, penalty=-1)  # So `precipitation` is preferred to `rain`, which is only part of it.
    name = recognise(header)
    if name is None or name.kind in ("total", "highest") or (name.unknown and name.role not in MAIN_ROLES):
        return None
    return name if name.role in _ROLES else None
