"""The tables behind every output, in the units that the settings ask for."""

from typing import Any

import numpy as np
import pandas as pd

from weatherbp.forecasting.issuing import Issued
from weatherbp.forecasting.outlook.comfort import feels_like
from weatherbp.forecasting.outlook.days import daily_frame
from weatherbp.settings import Units
from weatherbp.variables import HUMIDITY, TEMPERATURE, UNITS, VARIABLES, Unit, Variable, dewpoint

FEELS_LIKE, RAIN_24H = "feels_like_c", "rain_24h_probability"
SHOWN = VARIABLES | {FEELS_LIKE: Variable("feels_like", "feels like", "c", "f")}


def forecast_frame(issued: Issued, *, daily: bool = False) -> pd.DataFrame:
    """What the CSV holds: a row for each issue time and lead, or with `daily` for each issue time and local day."""
    frame = by_day(issued) if daily else by_step(issued)
    columns = dict(_converted(name, frame[name], issued.settings.units) for name in frame)
    if issued.hindcast or issued.in_sample.any():
        columns["in_sample"] = frame["issued"].isin(issued.forecast.issued[issued.in_sample])
    return pd.DataFrame(columns, copy=False)


def by_step(issued: Issued) -> pd.DataFrame:
    """In metric units. Dew point and feels-like are worked out from the medians beside them."""
    forecast = issued.forecast
    frame = forecast.frame(sorted(set(issued.settings.quantiles)))
    if TEMPERATURE in frame and HUMIDITY in frame:
        pair = frame[TEMPERATURE].to_numpy(), frame[HUMIDITY].to_numpy()
        frame["dewpoint_c"], frame[FEELS_LIKE] = dewpoint(*pair), feels_like(*pair)
    if forecast.rain is not None:
        frame[RAIN_24H] = forecast.rain.ravel()
    return frame


def by_day(issued: Issued) -> pd.DataFrame:
    """In metric units."""
    return daily_frame(issued.forecast, issued.record, issued.settings, wet_from(issued))


def wet_from(issued: Issued) -> float:
    """The mm of rain that the model learnt the chance of."""
    return float(issued.model.settings.get("rain_at_least", issued.settings.rain_at_least))


def unit_of(column: str, units: Units) -> Unit:
    return UNITS[getattr(SHOWN[column], units)]


def split(name: str) -> tuple[str, str]:
    """A column's variable and its quantile's suffix, if it has one."""
    column, mark, level = name.partition("_q")
    return (column, mark + level) if column in SHOWN else (name, "")


def _converted(name: str, values: pd.Series, units: Units) -> tuple[str, Any]:
    column, suffix = split(name)
    if name.endswith("_probability"):
        return name, values.to_numpy(float).round(3)
    if column not in SHOWN:
        return name, values
    variable, unit = SHOWN[column], unit_of(column, units)
    shown = np.round(unit.from_metric(values.to_numpy(float)), unit.decimals + 1) + 0.0
    return f"{variable.name}_{getattr(variable, units)}{suffix}", shown
