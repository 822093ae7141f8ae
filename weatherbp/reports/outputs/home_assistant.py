"""JSON for Home Assistant's template weather entity."""

from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.events import FEELS_LIKE
from weatherbp.products.condition import CONDITION
from weatherbp.products.thresholds import HEAVY_RAIN, WET
from weatherbp.reports.outputs.documents import indented, iso_or_null, status
from weatherbp.reports.outputs.frames import STEP_CHANCE, conditions
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.variables import (
    CLOUD,
    DEWPOINT,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    RAIN,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
)

# Home Assistant's name for each column. It drops a whole forecast list for one key that it does not know.
CURRENT_KEYS = {
    "temperature": TEMPERATURE,
    "humidity": HUMIDITY,
    "pressure": PRESSURE,
    "dew_point": DEWPOINT,
    "apparent_temperature": FEELS_LIKE,
    "wind_speed": WIND_SPEED,
    "wind_gust_speed": WIND_GUST,
    "wind_bearing": WIND_DIRECTION,
    "cloud_coverage": CLOUD,
}
STEP_KEYS = CURRENT_KEYS | {"precipitation": RAIN}
UNIT_KEYS = {
    "temperature_unit": TEMPERATURE,
    "pressure_unit": PRESSURE,
    "wind_speed_unit": WIND_SPEED,
    "precipitation_unit": RAIN,
}


def home_assistant_json(view: ForecastView) -> bytes:
    """The top-level keys are the entity's options, but for `frost_tonight`, `events` and `others`."""
    steps = [] if view.outlook.daily else view.steps.to_dict("records")
    content = status(view) | {
        "attribution": " ".join([*view.warnings, *view.credits, f"weatherbp. {view.dateline}"]),
        "condition": _current_condition(view),
        **dict.fromkeys(CURRENT_KEYS),
        **_values(view, view.latest, CURRENT_KEYS),
        **{key: view.words.symbol(column) for key, column in UNIT_KEYS.items()},
        "frost_tonight": None if view.night is None else round(100 * view.night.frost_probability),
        "events": _events(view),
        "others": _others(view),
        "forecast_hourly": [_entry(view, step["time"], step, STEP_KEYS, STEP_CHANCE) for step in steps],
        "forecast_daily": _days(view),
    }
    return indented(content)


def _current_condition(view: ForecastView) -> str | None:
    """From the latest readings, and from the first step's forecast for what has no reading."""
    weather = view.steps.iloc[0].to_dict() | view.latest | {"time": view.time}
    if RAIN in view.latest:
        weather[STEP_CHANCE] = float(view.latest[RAIN] > 0)
    name = conditions(view.issued, pd.DataFrame([weather]))[0]
    return None if pd.isna(name) else str(name)


def _days(view: ForecastView) -> list[dict[str, Any]]:
    """A day is dated at noon, which is the same day on most viewers' clocks. Its wind is the strongest."""
    days = view.days
    keys = STEP_KEYS | {"temperature": MAXIMUM if MAXIMUM in days else TEMPERATURE, "templow": MINIMUM}
    keys |= {key: view.day_others[column][-1] for key, column in keys.items() if column in view.day_others}
    entries = []
    for day in days[days["complete"]].to_dict("records"):
        noon = pd.Timestamp(datetime.combine(day["date"], time(12)), tz=view.time.tz)
        entries.append(_entry(view, noon, day, keys, f"{WET}_probability"))
    return entries


def _events(view: ForecastView) -> dict[str, list[dict[str, Any]]]:
    """By name, the days on which the user's events are still open, and the days' chances of heavy rain."""
    events: dict[str, list[dict[str, Any]]] = {
        event.name: [
            {"date": one.date, "probability": round(100 * one.probability), "start": iso_or_null(one.start)}
            for one in view.prospects(event)
        ]
        for event in view.events
    }
    if view.has_heavy_rain:
        chances = view.days[["date", f"{HEAVY_RAIN}_probability"]].dropna().to_numpy()
        events[HEAVY_RAIN] = [
            {"date": day, "probability": round(100 * chance), "start": None} for day, chance in chances
        ]
    return events


def _others(view: ForecastView) -> list[dict[str, Any]]:
    """Each step's medians of the variables that the entity has no key for, under their names in the CSV."""
    known = (*STEP_KEYS.values(), MINIMUM, MAXIMUM)
    keys = {view.units.name(column): column for column in view.forecast.variables if column not in known}
    steps = view.steps.to_dict("records") if keys else []
    return [_values(view, step, keys) | {"datetime": step["time"].isoformat()} for step in steps]


def _entry(
    view: ForecastView, moment: pd.Timestamp, row: Mapping[str, Any], keys: dict[str, str], chance: str
) -> dict[str, Any]:
    entry = {"datetime": moment.isoformat(), **_values(view, row, keys)}
    if np.isfinite(row.get(chance, np.nan)):
        entry["precipitation_probability"] = round(100 * row[chance])
    if isinstance(row.get(CONDITION), str):
        entry["condition"] = row[CONDITION]
    return entry


def _values(view: ForecastView, row: Mapping[str, Any], keys: dict[str, str]) -> dict[str, Any]:
    """Those of the columns in `keys` that the row has a value for, converted and rounded."""
    values = {}
    for key, column in keys.items():
        if np.isfinite(row.get(column, np.nan)):
            unit = view.units.unit(column)
            rounded = round(unit.from_metric(float(row[column])), unit.decimals or None)
            values[key] = rounded + 0  # turns −0.0 into 0.0
    return values
