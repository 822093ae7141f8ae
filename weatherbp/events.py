"""What the settings' events and thresholds mean: the columns that they name, and their amounts in metric units."""

import re
from collections.abc import Container
from typing import Any, NamedTuple

from weatherbp.errors import ConfigError
from weatherbp.settings import Criterion, Event
from weatherbp.variables import PRESSURE, RAIN, TEMPERATURE, UNITS, VARIABLES, Variable, columns_named

FEELS_LIKE = "feels_like_c"  # It is never read from a file, so it has no row among the variables.
_FEELS_LIKE = Variable("feels_like", "feels like", "c", "f", "derived")

# A number with no unit is metric. From these values up it was more likely meant in °F, and is refused.
_MAX_BARE_FROST = 15  # no frost threshold is this warm in °C
_MAX_BARE_IMPERIAL_COLD = 20  # an imperial user's `below: 28` is a cold night and not a warm day
_MAX_BARE_EVENT = 60  # hotter than any air temperature on record
_MAX_INHG = 40  # No pressure at the ground is higher in inHg, or as low in hPa.
_OTHER_SPELLINGS = {"kph": "kmh", "kn": "kt", "knots": "kt", "inch": "in", "inches": "in", "mb": "hpa", "mbar": "hpa"}


class Limit(NamedTuple):
    """One side of a criterion. It is met where `column` is strictly below or above `value`, in its metric unit."""

    column: str
    value: float
    below: bool


def variable_of(column: str) -> Variable:
    return _FEELS_LIKE if column == FEELS_LIKE else VARIABLES[column]


def column_named(name: str) -> str:
    """The column that an event's `variable` names. `wind` is its speed, and an unknown name is the user's header."""
    if name.strip().lower() in (FEELS_LIKE, _FEELS_LIKE.name, _FEELS_LIKE.label):
        return FEELS_LIKE
    return columns_named([name])[0]


def limits(event: Event) -> list[Limit]:
    """All that must hold at once."""
    return [
        Limit(column_named(criterion.variable), value, below)
        for criterion in (Criterion(event.variable, event.below, event.above), *event.when)
        for value, below in ((criterion.above, False), (criterion.below, True))
        if value is not None
    ]


def convert_thresholds(tree: dict[str, Any], changed: Container[str]) -> None:
    """Put the `changed` thresholds of plain settings into metric units. What is malformed is left for the schema."""
    imperial = any(part.get("units") == "imperial" for part in (tree, *_mappings(tree["outputs"])))
    if "frost_below" in changed:
        tree["frost_below"] = _metric(tree["frost_below"], TEMPERATURE, "frost_below", _MAX_BARE_FROST)
    if "rain_at_least" in changed:
        tree["rain_at_least"] = _metric(tree["rain_at_least"], RAIN, "rain_at_least")
    if "heavy_rain_at_least" in changed:
        written = tree["heavy_rain_at_least"]
        tree["heavy_rain_at_least"] = _metric(written, RAIN, "heavy_rain_at_least", 0 if imperial else None)
    for event in _mappings(tree["events"]) if "events" in changed else ():
        for criterion in (event, *_mappings(event.get("when"))):
            _convert_criterion(criterion, f"of the event {event.get('name')}", imperial)


def _convert_criterion(criterion: dict[str, Any], whose: str, imperial: bool) -> None:
    column = column_named(str(criterion.get("variable", "temperature")))
    variable = variable_of(column)
    if variable.distribution == "circular":
        raise ConfigError(f"The variable {whose} cannot be the {variable.label}, which is forecast with no spread.")
    for side in criterion.keys() & {"below", "above"}:
        doubtful_from = None
        if variable.metric == "c":
            doubtful_from = _MAX_BARE_IMPERIAL_COLD if imperial and side == "below" else _MAX_BARE_EVENT
        elif imperial and variable.metric != variable.imperial and column != PRESSURE:
            doubtful_from = 0
        criterion[side] = _metric(criterion[side], column, f"{side} {whose}", doubtful_from)


def _mappings(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _metric(value: Any, column: str, setting: str, doubtful_from: float | None = None) -> Any:
    """A threshold such as `36F` or `10 mph` in the column's unit. A bare one is refused from `doubtful_from` up."""
    match = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)) *(\D.*)?", str(value).strip().lower())
    variable = variable_of(column)
    if not match or re.fullmatch(r"(,|e[-+]?)\d+", match[2] or ""):
        return value
    number = float(match[1])
    if not match[2]:
        looks_like_inhg = column == PRESSURE and number < _MAX_INHG
        if looks_like_inhg or (doubtful_from is not None and number and number >= doubtful_from):
            metric, imperial = (variable.unit_in(system).symbol for system in ("metric", "imperial"))
            raise ConfigError(
                f"The setting {setting} is {number:g}, which looks like {imperial} but would be taken as {metric}; "
                f"write {number:g}{imperial.lstrip('°')} or {number:g}{metric.lstrip('°')}."
            )
        return value
    units = {key: unit for key, unit in UNITS.items() if unit.quantity == variable.unit.quantity}
    written = match[2].replace("°", "").strip() or variable.metric
    for key, unit in units.items():
        if _OTHER_SPELLINGS.get(written, written) in (key, unit.symbol.lower()):
            return round(unit.to_metric(number), 6)
    choices = ", ".join(unit.symbol for unit in units.values())
    remedy = f"give the {variable.label} in one of {choices}" if units else f"give {column} as a number with no unit"
    raise ConfigError(f"The setting {setting} cannot be {str(value)[:80]!r}; {remedy}.")
