"""MET Norway's Locationforecast 2.0: https://api.met.no/weatherapi/locationforecast/2.0/documentation"""

from collections.abc import Container
from typing import Any

import numpy as np

from weatherbp import variables
from weatherbp.guidance.providers.client import Client
from weatherbp.guidance.providers.reply import CC_BY, Place, Run, checked, metric, parsing, place_of, seconds
from weatherbp.guidance.runs import RAIN_PROBABILITY
from weatherbp.variables import HOUR

TITLE = "MET Norway"
CREDIT = f"Weather data from MET Norway (https://www.met.no/) {CC_BY}"
_AT_THE_TIME = {
    "air_temperature": variables.TEMPERATURE,
    "relative_humidity": variables.HUMIDITY,
    "air_pressure_at_sea_level": variables.PRESSURE,
    "wind_speed": variables.WIND_SPEED,
    "wind_speed_of_gust": variables.WIND_GUST,
    "wind_from_direction": variables.WIND_DIRECTION,
    "cloud_area_fraction": variables.CLOUD,
}
_AFTER_THE_TIME = {"precipitation_amount": variables.RAIN, "probability_of_precipitation": RAIN_PROBABILITY}


def recognises(document: Any) -> bool:
    return "timeseries" in document.get("properties", {})


def parse(document: Any) -> Run:
    """The reply gives rain for the period after each time, so it moves to the next time."""
    meta = document["properties"]["meta"]
    units = meta["units"]
    entries = document["properties"]["timeseries"]
    valid = np.array([seconds(entry["time"]) for entry in entries], np.int64)
    instants = [entry["data"]["instant"]["details"] for entry in entries]
    values = {
        column: metric(column, [instant.get(name) for instant in instants], units[name])
        for name, column in _AT_THE_TIME.items()
        if name in units
    }
    gaps = np.diff(valid) / HOUR
    lengths = np.where(gaps <= 1, 1, 6)
    periods = [
        entry["data"].get(f"next_{hours}_hours", {}).get("details", {})
        for entry, hours in zip(entries, lengths, strict=False)
    ]
    for name, column in _AFTER_THE_TIME.items():
        if name in units:
            values[column] = metric(column, [None, *(period.get(name) for period in periods)], units[name])
    if variables.RAIN in values:  # Where the times turn from hourly to six-hourly, a period may outlast the gap.
        values[variables.RAIN][1:] *= np.minimum(gaps / lengths, 1)
    updated = seconds(meta["updated_at"])
    return Run(updated, updated, valid, values, place_of(document.get("geometry")))


def newest(client: Client, place: Place, known: Container[int]) -> Run | None:
    """Only `complete` has gusts and the chance of rain, and only in some areas."""
    url = (
        "https://api.met.no/weatherapi/locationforecast/2.0/complete"
        f"?lat={place.latitude:z.2f}&lon={place.longitude:z.2f}"
    )
    document = client.get_if_changed(url if place.elevation is None else f"{url}&altitude={place.elevation}")
    with parsing():
        return None if document is None else checked(parse(document), place)
