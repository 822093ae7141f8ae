"""Open-Meteo's Single Runs API: https://open-meteo.com/en/docs/single-runs-api

It serves the newest run and past ones alike, so a model is trained on what a live forecast gets.
"""

import re
from collections.abc import Container
from typing import Any

import numpy as np
from msgspec.structs import replace

from weatherbp import variables
from weatherbp.guidance.providers.client import Client
from weatherbp.guidance.providers.reply import (
    CC_BY,
    Place,
    ProviderError,
    Run,
    checked,
    clock,
    metric,
    parsing,
    seconds,
)
from weatherbp.guidance.runs import RAIN_PROBABILITY
from weatherbp.variables import HOUR

TITLE = "Open-Meteo"
CREDIT = f"Weather data by Open-Meteo.com (https://open-meteo.com/) {CC_BY}"
# ECMWF's IFS at 9 km is global, and has the longest archive of single runs. The default is a mix that changes.
MODEL = "ecmwf_ifs"
CYCLE = 6 * HOUR
FIRST_RUN = seconds("2024-03-14T00:00Z")
# A run is dated by its start. Most global models arrive in 4 to 6 hours, and ECMWF's open data in under 8.
SHORTEST_DELAY = 4 * HOUR
LONGEST_DELAY = 8 * HOUR
_SETTLING = 600  # The seconds that Open-Meteo advises to wait after a run arrives, until all its servers have it.
# A request for up to ten variables counts as one call.
_REQUESTED = {
    "temperature_2m": variables.TEMPERATURE,
    "relative_humidity_2m": variables.HUMIDITY,
    "pressure_msl": variables.PRESSURE,
    "wind_speed_10m": variables.WIND_SPEED,
    "wind_gusts_10m": variables.WIND_GUST,
    "wind_direction_10m": variables.WIND_DIRECTION,
    "precipitation": variables.RAIN,
    "cloud_cover": variables.CLOUD,
    "shortwave_radiation": variables.SOLAR_RADIATION,
}
_COLUMNS = _REQUESTED | {"dew_point_2m": variables.DEWPOINT, "precipitation_probability": RAIN_PROBABILITY}
_NAME = re.compile(rf"({'|'.join(sorted(_COLUMNS, key=len, reverse=True))})(_previous_day\d+)?(_\w+)?")


def recognises(document: Any) -> bool:
    return "hourly" in document and "utc_offset_seconds" in document


def parse(document: Any) -> Run:
    """Columns of the Previous Runs API keep their ending. Of several models, the first is taken."""
    hourly = document["hourly"]
    names = [name for name in map(_NAME.fullmatch, hourly) if name]
    endings = [name[3] for name in names if name[1] == "temperature_2m"]
    model = None if None in endings else next(iter(endings), None)
    values = {
        _COLUMNS[name[1]] + (name[2] or ""): metric(
            _COLUMNS[name[1]], hourly[name[0]], document["hourly_units"][name[0]]
        )
        for name in names
        if name[3] == model
    }
    offset = int(document["utc_offset_seconds"])
    times = [seconds(f"{time}Z") - offset if isinstance(time, str) else time for time in hourly["time"]]
    place = Place(float(document["latitude"]), float(document["longitude"]))
    notice = model and f"of several models, took {model[1:]}"
    return Run(None, None, np.array(times, np.int64), values, place, notice)


def newest(client: Client, place: Place, known: Container[int]) -> Run | None:
    """The run before the latest stands in until that one can be had."""
    latest, arrived = _latest(client)
    starts = [latest, latest - CYCLE] if arrived + _SETTLING <= clock() else [latest - CYCLE]
    for start in starts:
        run = None if start in known else past(client, place, start)
        if run or start in known:
            client.session.due = start + CYCLE + SHORTEST_DELAY
            return replace(run, available=arrived + _SETTLING) if run and start == latest else run
    raise ProviderError("its newest runs are not available")


def past(client: Client, place: Place, start: int) -> Run | None:
    """The run that started at a time, or None if Open-Meteo lacks it. Nothing records when a past run arrived."""
    url = (
        f"https://single-runs-api.open-meteo.com/v1/forecast?latitude={place.latitude:z.2f}"
        f"&longitude={place.longitude:z.2f}&models={MODEL}&run={np.datetime64(start, 's').astype('M8[m]')}"
        f"&hourly={','.join(_REQUESTED)}&forecast_days=10"
    )
    try:
        document = client.get(url if place.elevation is None else f"{url}&elevation={place.elevation}")
    except ProviderError as error:
        if error.status == 400 and "run is not available" in str(error):
            return None
        raise
    with parsing():
        run = parse(document)
        if run.valid[0] > start:
            raise ProviderError("the reply is for a later run")
        if np.isnan(run.values[variables.TEMPERATURE]).all():  # So are some gaps in the archive.
            return None
    return checked(replace(run, issued=start, available=start + LONGEST_DELAY), place)


def _latest(client: Client) -> tuple[int, int]:
    """When the latest run started and arrived. For a server that does not say, the usual times are assumed."""
    try:
        document = client.get(f"https://api.open-meteo.com/data/{MODEL}/static/meta.json")
    except ProviderError as error:
        if error.status != 404:
            raise
        start = int(clock() - LONGEST_DELAY) // CYCLE * CYCLE
        return start, start + LONGEST_DELAY - _SETTLING
    with parsing():
        start = int(document["last_run_initialisation_time"])
        arrived = int(document["last_run_availability_time"])
    if not 0 < start <= arrived < clock() + variables.DAY:
        raise ProviderError("the times of its latest run are impossible; check this computer's clock")
    return start, arrived
