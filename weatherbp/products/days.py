"""The table by day: a row for each issue time and whole local day, in metric units."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast, quantile_suffix
from weatherbp.products import thresholds
from weatherbp.products.condition import CONDITION, WET_CHANCE, condition
from weatherbp.products.outlook import Outlook, outlooks
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.variables import (
    CLOUD,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    RAIN,
    TEMPERATURE,
    VARIABLES,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
    Variable,
)

Columns = dict[str, Any]


def daily_frame(forecast: Forecast, record: Record, settings: Settings) -> pd.DataFrame:
    parts = [day_rows(outlook, settings) for outlook in outlooks(forecast, record)]
    return pd.concat(parts, ignore_index=True)


def day_rows(outlook: Outlook, settings: Settings) -> pd.DataFrame:
    """The index is the row in `outlook`. `complete` is false where hours that have passed have too few readings."""
    forecast = outlook.forecast
    levels = sorted(set(settings.quantiles))
    columns: Columns = {
        "issued": forecast.issued[outlook.case],
        "date": outlook.dates.astype(str),
        "lead_days": outlook.days_ahead,
    }
    if outlook.daily:
        steps = forecast.frame(levels)
        for column in sorted(forecast.variables, key=lambda column: column not in (MINIMUM, MAXIMUM)):
            columns |= {name: steps[name].to_numpy() for name in with_quantiles(column, levels)}
    summaries = {} if outlook.daily else {one: _summary(outlook, one, levels) for one in summarised(forecast)}
    columns |= summaries.pop(TEMPERATURE, {})
    columns |= {f"{name}_probability": values for name, values in outlook.chances(settings).items()}
    if forecast.rain_amount is not None:
        columns[RAIN] = outlook.rain_amount()
    if forecast.rain_amount is not None and forecast.rain is not None:
        columns |= {RAIN + quantile_suffix(level): outlook.rain_amount(level) for level in levels}
    for summary in summaries.values():
        columns |= summary
    columns |= _sky(outlook, columns)
    own_events = [event for event in thresholds.events(forecast, settings) if event in settings.events]
    columns |= {f"{event.name}_start": outlook.start(event) for event in own_events}
    columns["complete"] = outlook.complete()
    return pd.DataFrame(columns)[outlook.covers(outlook.days)]


def extreme_variable(column: str, *, lowest: bool) -> Variable:
    """A day's least or greatest value, whose column has a name such as `wind_speed_max_ms`."""
    variable = VARIABLES[column]
    return replace(variable, name=f"{variable.name}_{'min' if lowest else 'max'}")


def summarised(forecast: Forecast) -> list[str]:
    """The variables whose extremes or total a day gives. Humidity, pressure and cloud do only if nothing else does."""
    others = [column for column in forecast.variables if column not in (HUMIDITY, PRESSURE, CLOUD)]
    return others if others or forecast.rain is not None else forecast.variables


def _summary(outlook: Outlook, column: str, levels: list[float]) -> Columns:
    """The median and quantiles of the day's total, or else of its extremes. Of wind, only the strongest matters."""
    scenarios = {}
    if VARIABLES[column].accumulates:
        scenarios[column] = outlook.totals(column)
    else:
        for lowest in (False,) if column in (WIND_SPEED, WIND_GUST) else (True, False):
            name = extreme_variable(column, lowest=lowest).column
            scenarios[name] = outlook.extremes(column, outlook.days, lowest=lowest)
    summary: Columns = {}
    for name, values in scenarios.items():
        summary |= zip(with_quantiles(name, levels), np.quantile(values, [0.5, *levels], axis=1), strict=True)
    return summary


def _sky(outlook: Outlook, columns: Columns) -> Columns:
    """The prevailing direction and the mean cloud of what is left of the day, and with `columns` its condition."""
    forecast = outlook.forecast
    medians = {column: forecast.median[..., index] for index, column in enumerate(forecast.variables)}
    sky: Columns = {}
    if forecast.direction is not None:
        weights = medians.get(WIND_SPEED, 1) + 1e-3  # Even a calm day gets a direction.
        mean = outlook.mean(weights * np.exp(1j * np.radians(forecast.direction)))
        sky[WIND_DIRECTION] = np.angle(mean, deg=True) % 360
    cloud = medians.get(CLOUD, forecast.cloud)
    if cloud is not None:
        sky[CLOUD] = outlook.mean(cloud)
    if cloud is not None or WIND_SPEED in medians or forecast.rain is not None:
        means = {column: outlook.mean(medians[column]) for column in (HUMIDITY, WIND_SPEED) if column in medians}
        weather = sky | means | {TEMPERATURE: columns.get(MAXIMUM, columns.get(TEMPERATURE, np.nan))}
        wet = columns.get(f"{thresholds.WET}_probability", np.zeros(len(outlook.case))) >= WET_CHANCE
        pouring = columns.get(f"{thresholds.HEAVY_RAIN}_probability", 0) >= WET_CHANCE
        sky[CONDITION] = condition(weather, wet, pouring, daylight=1)
    return sky


def with_quantiles(column: str, levels: Iterable[float]) -> list[str]:
    """The names of a column's median and of its quantiles."""
    return [column, *(column + quantile_suffix(level) for level in levels)]
