"""The rows behind every output, as data frames and as CSV, in the units that the settings ask for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError
from weatherbp.events import FEELS_LIKE
from weatherbp.products.comfort import feels_like
from weatherbp.products.condition import CONDITION, POURING, SHOWER, SHOWER_CHANCE, WET_CHANCE, condition, daylight
from weatherbp.products.days import daily_frame, with_quantiles
from weatherbp.products.issuing import Issued
from weatherbp.products.windows import has_local_days, is_daily, require_local_days
from weatherbp.reports.outputs.units import OutputUnits
from weatherbp.settings import Duration
from weatherbp.stations import iso
from weatherbp.text import inert
from weatherbp.variables import (
    CLOUD,
    DEWPOINT,
    HUMIDITY,
    PRIMARY,
    RAIN,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
    dewpoint,
)

ROWS_PER_PART = 65_536  # A hindcast is written in parts, since all its rows would fill a small computer's memory.
DAY_CHANCE = "rain_24h_probability"
STEP_CHANCE = "rain_step_probability"
# The order of a step's columns. Each has its quantiles after it, and any other variable follows the last.
STEP_COLUMNS = (
    *("issued", "time", "lead_hours", *PRIMARY, DEWPOINT, FEELS_LIKE),
    *(WIND_SPEED, WIND_GUST, WIND_DIRECTION, RAIN, DAY_CHANCE, CLOUD, CONDITION, STEP_CHANCE),
)
Columns = TypeVar("Columns", pd.DataFrame, dict[str, Any])


def forecast_frame(issued: Issued, *, daily: bool = False) -> pd.DataFrame:
    """What the CSV holds: a row for each issue time and lead, or with `daily` for each issue time and local day."""
    frame = by_day(issued) if daily else by_step(issued)
    if daily:
        require_days(issued, frame)
    if issued.fallback:
        frame = _with_fallback(frame, replace(issued, forecast=issued.fallback), daily)
    frame = OutputUnits.of(issued).convert(frame)
    if issued.hindcast or issued.in_sample.any():
        frame["in_sample"] = frame["issued"].isin(issued.forecast.issued[issued.in_sample])
    if issued.credit:
        frame["credit"] = pd.Categorical.from_codes(np.zeros(len(frame), np.int8), [issued.credit])
    if issued.caveats:
        frame["caveats"] = _caveat_codes(issued)[issued.forecast.issued.searchsorted(frame["issued"])]
    return frame


def _with_fallback(frame: pd.DataFrame, fallback: Issued, daily: bool) -> pd.DataFrame:
    """The same columns, with the fallback's rows in place of those with their issue times.

    A column that the fallback lacks, such as the chance of rain, keeps its values.
    """
    theirs = by_day(fallback) if daily else by_step(fallback)
    keys = ["issued", "date" if daily else "time"]
    theirs = theirs.merge(frame[[*keys, *frame.columns.difference(theirs.columns)]], on=keys)
    kept = frame[~frame["issued"].isin(fallback.forecast.issued)]
    return pd.concat([kept, theirs]).sort_values("issued", kind="stable", ignore_index=True)[frame.columns]


def _caveat_codes(issued: Issued) -> pd.Categorical:
    """For each issue time, the codes of the caveats that hold, with spaces between."""
    codes = np.array([caveat.code for caveat in issued.caveats])
    held = np.column_stack([caveat.holds(issued.forecast.issued) for caveat in issued.caveats])
    return pd.Categorical([" ".join(codes[row]) or None for row in held])


def forecast_parts(issued: Issued, daily: bool) -> Iterator[pd.DataFrame]:
    """`forecast_frame`, a few issue times at a time."""
    count = len(issued.forecast)
    size = count if daily else max(ROWS_PER_PART // len(issued.forecast.leads), 1)
    for first in range(0, count, size):
        cases = slice(first, first + size)
        part = replace(issued, forecast=issued.forecast[cases], in_sample=issued.in_sample[cases])
        if issued.fallback:
            part = replace(part, fallback=issued.fallback[np.isin(issued.fallback.rows, part.forecast.rows)])
        yield forecast_frame(part, daily=daily)


def by_step(issued: Issued) -> pd.DataFrame:
    """A row for each issue time and lead, in metric units."""
    forecast = issued.forecast
    # The columns are gathered first, since adding each to a DataFrame would take longer than working it out.
    columns = with_comfort(dict(forecast.frame(issued.settings.quantiles).items()))
    others = {
        WIND_DIRECTION: forecast.direction,
        RAIN: forecast.rain_amount,
        DAY_CHANCE: forecast.rain,
        STEP_CHANCE: None if forecast.rain is None else forecast.rain_step_chance,  # They share one threshold.
        CLOUD: forecast.cloud,
    }
    for column, values in others.items():
        if values is not None and column not in columns:
            columns[column] = values.ravel()
    if CONDITION not in columns and {STEP_CHANCE, CLOUD, WIND_SPEED} & set(columns):
        columns[CONDITION] = conditions(issued, columns)
    levels = sorted(issued.settings.quantiles)
    ordered = [name for column in STEP_COLUMNS for name in with_quantiles(column, levels) if name in columns]
    return pd.DataFrame({name: columns[name] for name in (*ordered, *columns)}, copy=False)


def conditions(issued: Issued, steps: Columns) -> pd.Categorical:
    """The condition of each of these metric rows, which have a `time`."""
    light: np.ndarray | int = 1
    if CLOUD in steps and not is_daily(issued.forecast.step):
        local_clock = has_local_days(issued.record, issued.settings)
        light = daylight(pd.DatetimeIndex(steps["time"]), issued.settings, local_clock=local_clock)
    chance = np.asarray(steps.get(STEP_CHANCE, np.nan))
    rate = np.asarray(steps.get(RAIN, np.nan)) / (issued.forecast.step / pd.Timedelta(hours=1))
    wet = (chance >= WET_CHANCE) | ((chance >= SHOWER_CHANCE) & (rate >= SHOWER))
    pouring = (chance >= WET_CHANCE) & (rate >= POURING * chance)  # The rate that counts is that if it does rain.
    return condition(steps, wet, pouring, light)


def by_day(issued: Issued) -> pd.DataFrame:
    """A row for each issue time and local day, in metric units."""
    return daily_frame(issued.forecast, issued.record, issued.settings)


def require_days(issued: Issued, days: pd.DataFrame) -> None:
    """Raise if a table by day has nothing to show."""
    require_local_days(issued.record, issued.settings, "--daily")
    if days.empty:
        horizon = Duration.parse(len(issued.forecast.leads) * issued.forecast.step)
        raise ConfigError(f"A horizon of {horizon} reaches the end of no day; set a longer one, or leave out --daily.")


def with_comfort(frame: Columns) -> Columns:
    """Add dew point and feels-like, worked out from the columns beside them so that they all agree."""
    temperature, humidity, wind = (
        np.asarray(frame[column]) if column in frame else None for column in (TEMPERATURE, HUMIDITY, WIND_SPEED)
    )
    if temperature is not None and humidity is not None and DEWPOINT not in frame:
        frame[DEWPOINT] = dewpoint(temperature, humidity)
    if temperature is not None and (humidity is not None or wind is not None):
        frame[FEELS_LIKE] = feels_like(temperature, humidity, wind)
    return frame


def forecast_csv(issued: Issued, daily: bool) -> Iterator[bytes]:
    for index, frame in enumerate(forecast_parts(issued, daily)):
        if index == 0:
            yield ",".join(map(_text_cell, frame)).encode("utf-8", "replace") + b"\n"
        yield csv_rows(frame)


def csv_rows(frame: pd.DataFrame) -> bytes:
    """Rows with ISO 8601 times, and a blank for what is missing.

    DataFrame.to_csv would take longer than all the rest of a hindcast. A column holds few distinct values, so each is
    formatted once here, and the rows are gathered from those bytes.
    """
    columns = []
    separators = "," * (frame.shape[1] - 1) + "\n"
    for (_, values), separator in zip(frame.items(), separators, strict=True):
        codes, distinct = pd.factorize(values.to_numpy() if values.dtype.kind == "f" else values)
        cells = [*_csv_cells(distinct), ""]  # A missing value has the code −1, which selects the blank.
        columns.append(np.array([(cell + separator).encode("utf-8", "replace") for cell in cells], bytes)[codes])
    return np.rec.fromarrays(columns).tobytes().translate(None, b"\0")  # NumPy pads each cell with NULs.


def _csv_cells(values: pd.Index | np.ndarray) -> list[str]:
    if isinstance(values, pd.DatetimeIndex):
        return iso(values).tolist()
    if values.dtype.kind == "b":
        return [str(value).lower() for value in values]
    if values.dtype.kind in "iuf":
        return [f"{value:z.10g}" for value in values.tolist()]
    return [_text_cell(text) for text in values]


def _text_cell(text: str) -> str:
    """Text as a cell that a spreadsheet leaves as text. A header or a caveat may hold the user's own words."""
    text = inert(text) if re.search(r"^\s*[=+\-@]|[\r\n\t]", text) else text
    return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text
