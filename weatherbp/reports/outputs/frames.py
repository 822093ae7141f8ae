"""The tables behind every output, and their conversion to the units that the settings ask for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError, DataError
from weatherbp.products.comfort import feels_like
from weatherbp.products.days import daily_frame
from weatherbp.products.issuing import Issued
from weatherbp.settings import Duration, Units
from weatherbp.variables import DEWPOINT, HUMIDITY, TEMPERATURE, VARIABLES, Unit, Variable, dewpoint

PART = 1 << 16  # rows of a hindcast that are written at a time
FEELS_LIKE, RAIN_24H = "feels_like_c", "rain_24h_probability"
SHOWN = VARIABLES | {FEELS_LIKE: Variable("feels_like", "feels like", "c", "f", "derived")}


def forecast_frame(issued: Issued, *, daily: bool = False) -> pd.DataFrame:
    """What the CSV holds: a row for each issue time and lead, or with `daily` for each issue time and local day."""
    frame = converted(require_days(issued, by_day(issued)) if daily else by_step(issued), issued.settings.units)
    if issued.hindcast or issued.in_sample.any():
        frame["in_sample"] = frame["issued"].isin(issued.forecast.issued[issued.in_sample])
    return frame


def forecast_parts(issued: Issued, *, daily: bool = False) -> Iterator[pd.DataFrame]:
    """`forecast_frame` a few issue times at a time, since a hindcast's rows would fill a small computer."""
    count = len(issued.forecast)
    size = count if daily else max(PART // len(issued.forecast.leads), 1)
    for first in range(0, count, size):
        some = slice(first, first + size)
        part = replace(issued, forecast=issued.forecast[some], in_sample=issued.in_sample[some])
        yield forecast_frame(part, daily=daily)


def by_step(issued: Issued) -> pd.DataFrame:
    """In metric units."""
    forecast = issued.forecast
    frame = with_comfort(forecast.frame(issued.settings.quantiles))
    if forecast.rain is not None:
        frame[RAIN_24H] = forecast.rain.ravel()
    return frame


def by_day(issued: Issued) -> pd.DataFrame:
    """In metric units."""
    return daily_frame(issued.forecast, issued.record, issued.settings, issued.model.wet_from)


def require_days(issued: Issued, days: pd.DataFrame) -> pd.DataFrame:
    """`days`, unless there is nothing in them."""
    forecast = issued.forecast
    if days.filter(regex="^temperature|_probability$").columns.empty:
        raise DataError(f"{issued.record.name} has no temperature or rain to forecast by day; leave out --daily.")
    if days.empty:
        reach = Duration.parse(len(forecast.leads) * forecast.step)
        raise ConfigError(f"A horizon of {reach} reaches the end of no day; set a longer one, or leave out --daily.")
    return days


def with_comfort(frame: pd.DataFrame) -> pd.DataFrame:
    """Add dew point and feels-like, worked out from the temperature and humidity beside them so that all four agree."""
    if TEMPERATURE in frame and HUMIDITY in frame:
        pair = frame[TEMPERATURE].to_numpy(), frame[HUMIDITY].to_numpy()
        frame[DEWPOINT], frame[FEELS_LIKE] = dewpoint(*pair), feels_like(*pair)
    return frame


def skill_of(issued: Issued) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """By variable, the model's held-out MAE and Q² at each lead. A pooled model has none for this station."""
    model, leads = issued.model, len(issued.forecast.leads)
    if model.origin is None or "mae" not in model.skill:
        return {}
    places = {column: model.forecaster.spec.variables.index(column) for column in issued.forecast.variables}
    return {column: (model.skill["mae"][:leads, i], model.skill["q2"][:leads, i]) for column, i in places.items()}


def converted(frame: pd.DataFrame, units: Units) -> pd.DataFrame:
    """A metric table in these units, renamed to match and rounded."""
    return pd.DataFrame(dict(_converted(name, frame[name], units) for name in frame), copy=False)


def unit_of(column: str, units: Units) -> Unit:
    return SHOWN[column].unit_in(units)


def name_of(column: str, units: Units) -> str:
    return f"{SHOWN[column].name}_{getattr(SHOWN[column], units)}"


def _converted(name: str, values: pd.Series, units: Units) -> tuple[str, Any]:
    column, mark, level = name.partition("_q")
    if name.endswith("_probability"):
        return name, values.to_numpy(float).round(3)
    if column not in SHOWN:
        return name, values
    unit = unit_of(column, units)
    shown = np.round(unit.from_metric(values.to_numpy(float)), unit.decimals + 1) + 0.0
    return name_of(column, units) + mark + level, shown
