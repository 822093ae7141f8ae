"""The gridded forecasts of the US National Weather Service: https://www.weather.gov/documentation/services-web-api"""

import re
from collections.abc import Container
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from weatherbp import variables
from weatherbp.guidance.providers.client import Client
from weatherbp.guidance.providers.reply import (
    LONGEST_RUN,
    Place,
    ProviderError,
    Run,
    checked,
    clock,
    metric,
    parsing,
    place_of,
    seconds,
)
from weatherbp.guidance.runs import RAIN_PROBABILITY
from weatherbp.stations.columns import Column
from weatherbp.stations.units import parse_numbers
from weatherbp.variables import DAY, HOUR, VARIABLES

TITLE = "the US National Weather Service"
CREDIT = "Weather data adapted from the US National Weather Service (https://www.weather.gov/)"
_HOST = "https://api.weather.gov"
_LINK_LIFE = 7 * DAY  # A place's grid square seldom changes, but it can.
_LAYERS = {
    "temperature": variables.TEMPERATURE,
    "relativeHumidity": variables.HUMIDITY,
    "windSpeed": variables.WIND_SPEED,
    "windGust": variables.WIND_GUST,
    "windDirection": variables.WIND_DIRECTION,
    "skyCover": variables.CLOUD,
    "quantitativePrecipitation": variables.RAIN,
    "probabilityOfPrecipitation": RAIN_PROBABILITY,
}
_UNITS = {"km_h-1": "kmh", "m_s-1": "ms", "degree_(angle)": "deg"}  # The WMO's codes that are not as people write them.
_INTERVAL = re.compile(r"(.+)/P(?:(\d+)D)?(?:T(\d+)H)?")


def recognises(document: Any) -> bool:
    return "updateTime" in document.get("properties", {})


def parse(document: Any) -> Run:
    """A reply of `/gridpoints`, or of its `/forecast/hourly`, which has no amounts of rain and no cloud."""
    properties = document["properties"]
    series = {}
    for name, column in _LAYERS.items():
        layer = _from_periods(properties["periods"], name) if "periods" in properties else properties.get(name)
        if layer and layer["values"]:
            series[column] = _by_hour(column, layer)
    table = pd.DataFrame(series).sort_index()
    values = {column: table[column].to_numpy() for column in table}
    updated = seconds(properties["updateTime"])
    return Run(updated, updated, table.index.to_numpy(np.int64), values, place_of(document.get("geometry")))


def newest(client: Client, place: Place, known: Container[int]) -> Run | None:
    session = client.session
    if session.link is None or session.failure or clock() - session.linked > _LINK_LIFE:
        session.link = _grid_path(client, place)
        session.linked = clock()
    document = client.get_if_changed(_HOST + session.link)
    with parsing():
        return None if document is None else checked(parse(document), place)


def _grid_path(client: Client, place: Place) -> str:
    """Only the link's path is taken, so that a reply cannot send weatherbp to another host."""
    try:
        document = client.get(f"{_HOST}/points/{place.latitude:zg},{place.longitude:zg}")
    except ProviderError as error:
        if error.status == 404:
            raise ProviderError(f"it has no forecast for {place}, and covers only the United States") from None
        raise
    with parsing():
        path = str(urlsplit(document["properties"]["forecastGridData"]).path)
    if not path.startswith("/gridpoints/"):
        raise ProviderError(f"it names no grid square for {place}")
    return path


def _by_hour(column: str, layer: Any) -> pd.Series:
    """A layer's intervals as hours. Rain and its chance go to the end of each hour, and the rest to its start."""
    hours: dict[int, float] = {}
    unit = layer["uom"].rpartition(":")[2]
    numbers = metric(column, [entry["value"] for entry in layer["values"]], _UNITS.get(unit, unit))
    for entry, number in zip(layer["values"], numbers, strict=True):
        start, days, more_hours = _INTERVAL.fullmatch(entry["validTime"]).groups(0)  # type: ignore[union-attr]
        length = int(days) * DAY + int(more_hours) * HOUR
        if len(hours) * HOUR + length > LONGEST_RUN:
            raise ValueError("The layer is longer than any run.")
        first = seconds(str(start)) + (HOUR if column in (variables.RAIN, RAIN_PROBABILITY) else 0)
        value = number * HOUR / length if column == variables.RAIN else number
        hours |= dict.fromkeys(range(first, first + length, HOUR), value)
    return pd.Series(hours, dtype=float)


def _from_periods(periods: list[Any], name: str) -> Any:
    """One field of the hourly forecast as a layer. A cell is a quantity, a bare number, or text such as `5 mph`."""
    if any(seconds(period["endTime"]) - seconds(period["startTime"]) > HOUR for period in periods):
        raise ValueError("The periods are days and nights, with their extremes.")
    cells = {period["startTime"]: period[name] for period in periods if period.get(name) not in (None, "")}
    if not cells:
        return None
    values = list(cells.values())
    if isinstance(values[0], dict):
        unit = values[0]["unitCode"]
        values = [cell["value"] for cell in values]
    elif isinstance(values[0], str):
        column = Column(0, name, VARIABLES[_LAYERS[name]].name)
        numbers, unit, _ = parse_numbers(pd.Categorical(values), column, ".", [])
        values = list(numbers)
        unit = unit or column.variable.metric
    else:
        unit = periods[0]["temperatureUnit"]
    entries = [{"validTime": f"{time}/PT1H", "value": value} for time, value in zip(cells, values, strict=True)]
    return {"uom": unit, "values": entries}
