"""The weather in a word, by Home Assistant's names. Where the forecast does not tell, there is none."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.settings import Settings
from weatherbp.variables import CLOUD, DAY, HUMIDITY, TEMPERATURE, WIND_SPEED, YEAR_DAYS

CONDITION = "condition"
WET_CHANCE = 0.5  # The weather is wet when that is at least as likely as not.
# A shower's hour is seldom that sure, so a lower chance is enough for a step in which much is expected.
SHOWER_CHANCE = 0.3
SHOWER = 0.5  # mm an hour, as an expected amount
POURING = 7.6  # mm an hour, from which the American Meteorological Society calls rain heavy
SNOW_BELOW = 0.5  # °C. Snow reaches the ground through air that is a little above freezing.
SLEET_BELOW = 2.0  # °C. Up to about here, some of it has yet to melt.
WINDY = 10.8  # m/s, where a strong breeze (Beaufort 6) starts
CLEAR_BELOW = 25  # % of the sky, which is two oktas
CLOUDY = 75  # %, which is six oktas
# Fog needs saturated and nearly still air. A night of dew has both under a clear sky, so the sky must be hidden too.
FOG_HUMIDITY = 98  # %
FOG_WIND_BELOW = 2  # m/s
# The hours of the clock that are light, and those that are dark, all year round up to about 60° of latitude.
SURELY_LIGHT = (10, 14)
SURELY_DARK = (23, 3)
TILT = np.radians(23.44)  # of the Earth's axis


def condition(weather: Mapping[str, Any], wet: Any, pouring: Any, daylight: Any) -> pd.Categorical:
    """A name for each row of `weather`, which holds metric columns. Any column may be absent and any value NaN.

    `wet` and `pouring` are true or false for each row. `daylight` is 1 by day, 0 by night and NaN where unknown.
    """
    temperature, humidity, wind, cloud = (
        np.asarray(weather.get(column, np.nan)) for column in (TEMPERATURE, HUMIDITY, WIND_SPEED, CLOUD)
    )
    wet = np.asarray(wet)
    # The first that holds is chosen.
    tests = {
        "snowy": wet & (temperature < SNOW_BELOW),
        "snowy-rainy": wet & (temperature < SLEET_BELOW),
        "pouring": wet & pouring,
        "rainy": wet,
        "fog": (humidity >= FOG_HUMIDITY) & (wind < FOG_WIND_BELOW) & (cloud >= CLOUDY),
        "windy-variant": (wind >= WINDY) & (cloud >= CLOUDY),
        "windy": wind >= WINDY,
        "cloudy": cloud >= CLOUDY,
        "partlycloudy": cloud >= CLEAR_BELOW,
        "sunny": (cloud < CLEAR_BELOW) & (daylight == 1),
        "clear-night": (cloud < CLEAR_BELOW) & (daylight == 0),
    }
    codes = np.select(list(tests.values()), np.arange(len(tests), dtype=np.int8), -1)
    return pd.Categorical.from_codes(np.atleast_1d(codes), list(tests))


def daylight(times: pd.DatetimeIndex, settings: Settings, *, local_clock: bool) -> np.ndarray:
    """1 where the sun is up, 0 where it is down and NaN where that is unknown.

    Without the station's place only a `local_clock` tells, and only near noon and midnight.
    """
    if settings.latitude is None or settings.longitude is None or times.tz is None:
        hours = np.asarray(times.hour)
        light = (hours >= SURELY_LIGHT[0]) & (hours <= SURELY_LIGHT[1])
        dark = (hours >= SURELY_DARK[0]) | (hours < SURELY_DARK[1])
        return np.select([light & local_clock, dark & local_clock], [1, 0], np.nan)
    # The orbit is taken as a circle, which moves sunrise and sunset by up to a quarter of an hour.
    days = times.as_unit("s").asi8 / DAY
    declination = -TILT * np.cos(2 * np.pi * (days + 10) / YEAR_DAYS)  # The solstice is ten days before New Year.
    hour_angle = 2 * np.pi * (days % 1 - 0.5) + np.radians(settings.longitude)
    latitude = np.radians(settings.latitude)
    height = np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.cos(hour_angle)
    return (height > 0).astype(float)
