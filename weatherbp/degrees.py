"""Temperature thresholds as people write them: a number of °C, or a number with its degrees, such as `36F`."""

import re
from collections.abc import Container
from typing import Any

from weatherbp.errors import ConfigError
from weatherbp.variables import UNITS

_WRITTEN = re.compile(r"([-+]?\d+(?:\.\d*)?) *°? *([cf]?)")
# Bare numbers from these up were hardly meant as °C: for frost, for an imperial user's cold, and for any event.
_FROST, _COLD, _ANY = 15, 20, 60


def to_celsius(tree: dict[str, Any], given: Container[str]) -> None:
    """Convert the thresholds of those plain settings that are newly `given`. What is malformed is left as it is."""
    if "frost_below" in given:
        tree["frost_below"] = _celsius(tree["frost_below"], "frost_below", _FROST)
    imperial = any(part.get("units") == "imperial" for part in (tree, *_mappings(tree["outputs"])))
    for event in _mappings(tree["events"]) if "events" in given else ():
        for side, limit in (("below", _COLD if imperial else _ANY), ("above", _ANY)):
            if side in event and event.get("variable", "temperature") == "temperature":
                event[side] = _celsius(event[side], f"{side} of the event {event.get('name')}", limit)


def _mappings(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _celsius(value: Any, name: str, limit: float) -> Any:
    if not (match := _WRITTEN.fullmatch(str(value).strip().lower())):
        return value
    number, unit = float(match[1]), match[2]
    if not unit and number >= limit:
        raise ConfigError(
            f"The setting {name} is {number:g}, which looks like °F but would be taken as °C; "
            f"write {number:g}F or {number:g}C."
        )
    return round(UNITS[unit].to_metric(number), 6) if unit else value
