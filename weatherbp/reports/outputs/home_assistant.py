"""JSON for Home Assistant's template weather entity, whose options the top-level keys are named after.

It drops a whole forecast list for one key that it does not know, so the lists hold only those in the tables here.
"""

from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.document import encoded, status
from weatherbp.reports.outputs.frames import FEELS_LIKE, unit_of
from weatherbp.settings import Units
from weatherbp.variables import DEWPOINT, HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, RAIN, TEMPERATURE

STEP_KEYS = {
    "temperature": TEMPERATURE,
    "humidity": HUMIDITY,
    "pressure": PRESSURE,
    "dew_point": DEWPOINT,
    "apparent_temperature": FEELS_LIKE,
}
DAY_KEYS = {"temperature": MAXIMUM, "templow": MINIMUM, "humidity": HUMIDITY, "pressure": PRESSURE}
WET_CHANCE = 0.5  # from which a day's condition is wet
SNOW_BELOW = 0.5  # °C


def home_assistant(issued: Issued, daily: bool) -> bytes:
    """A station sees no clouds, so `condition` is given only where it is wet."""
    briefing = Briefing(issued)
    units, words, latest, night = issued.settings.units, briefing.words, briefing.latest, briefing.night
    steps = [] if briefing.outlook.daily else briefing.steps.to_dict("records")
    content = status(briefing) | {
        "attribution": " ".join([*briefing.warnings, f"weatherbp. {briefing.dateline}"]),
        "condition": _wet(latest.get(TEMPERATURE, np.nan)) if latest.get(RAIN, 0) > 0 else None,
        **dict.fromkeys(STEP_KEYS),
        **_values(latest, STEP_KEYS, units),
        "temperature_unit": words.symbol(TEMPERATURE),
        "pressure_unit": words.symbol(PRESSURE),
        "frost_tonight": None if night is None else round(100 * night.frost),
        "forecast_hourly": [{"datetime": row["time"].isoformat()} | _values(row, STEP_KEYS, units) for row in steps],
        "forecast_daily": [_day(briefing, row) for row in briefing.days.to_dict("records")],
    }
    return encoded(content)


def _day(briefing: Briefing, row: dict[str, Any]) -> dict[str, Any]:
    """It is dated at noon, which is the same day on most viewers' clocks."""
    noon = pd.Timestamp(datetime.combine(row["date"], time(12)), tz=briefing.time.tz)
    keys = DAY_KEYS if MAXIMUM in row else DAY_KEYS | {"temperature": TEMPERATURE}
    entry = {"datetime": noon.isoformat()} | _values(row, keys, briefing.settings.units)
    if "rain_probability" in row:
        entry["precipitation_probability"] = round(100 * row["rain_probability"])
        if row["rain_probability"] >= WET_CHANCE:
            entry["condition"] = _wet(row.get(keys["temperature"], np.nan))
    return entry


def _values(row: Mapping[str, Any], keys: dict[str, str], units: Units) -> dict[str, Any]:
    found = {}
    for key, column in keys.items():
        if np.isfinite(row.get(column, np.nan)):
            unit = unit_of(column, units)
            found[key] = round(unit.from_metric(float(row[column])), unit.decimals or None) + 0
    return found


def _wet(temperature: float) -> str:
    return "snowy" if temperature < SNOW_BELOW else "rainy"
