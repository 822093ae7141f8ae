"""A station's recent weather as inputs for another. They are differences, so a sensor's offset does not matter."""

from math import ceil

import numpy as np
import pandas as pd

from weatherbp.features.history import trailing_mean, values_at
from weatherbp.features.inputs import wind_inputs
from weatherbp.features.spec import FeatureSpec
from weatherbp.variables import DEWPOINT, HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, TEMPERATURE, WIND_DIRECTION, WIND_SPEED

SERIES = (TEMPERATURE, DEWPOINT, PRESSURE, HUMIDITY, MINIMUM, MAXIMUM)
# A column needs both of these to be learnt from: a few spells of weather, and readings enough for a deviation.
LEAST_DAYS = 10
LEAST_READINGS = 30


def usable_columns(table: pd.DataFrame, spec: FeatureSpec) -> list[str]:
    """The columns of a station's table that have readings enough to learn from."""
    counts = table.count()
    least = max(LEAST_DAYS * spec.period, LEAST_READINGS)
    return [column for column in (*SERIES, WIND_SPEED, WIND_DIRECTION) if counts.get(column, 0) >= least]


def has_reading(theirs: pd.DataFrame, ours: pd.DataFrame, spec: FeatureSpec) -> np.ndarray:
    """For each of our rows, whether the other station has a reading."""
    theirs = theirs.reindex(ours.index)
    return theirs[usable_columns(theirs, spec)].notna().to_numpy().any(axis=1)


def neighbour_inputs(ours: pd.DataFrame, theirs: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """Another station's recent weather, and how much more than usual it differs from ours, as (row, input)."""
    shared = [column for column in SERIES if column in ours and column in theirs]
    contrast, places = _within_memory(theirs[shared] - ours[shared], rows, spec)
    usual = trailing_mean(contrast, spec.days("neighbour_contrast_days"), spec.days("neighbour_contrast_least_days"))
    spans = sorted({1, spec.hours("neighbour_contrast_hours")})
    anomalies = [(_mean(contrast, span) - usual)[places] for span in spans]
    return np.hstack([recent_weather(theirs, rows, spec), *anomalies], dtype=np.float32)


def recent_weather(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """Inputs (row, input) from those rows and earlier ones, with NaN for what is unknown.

    A change is taken between each lag and the next, so a station that is late loses only the newest ones.
    """
    table, rows = _within_memory(table, rows, spec)
    series = table[[column for column in SERIES if column in table]]
    lags = np.union1d(spec.constants["neighbour_lags"], spec.hours("neighbour_lag_hours", least=0))
    past = values_at(series.to_numpy(float), rows, -lags)
    day = _mean(series, spec.period)[rows]
    level = _mean(series, spec.days("neighbour_level_days"))[rows]
    parts = [np.diff(past, axis=1).reshape(len(rows), -1), day - level]
    if spec.period > 1:
        parts.append(past[:, 0] - day)
    if WIND_SPEED in table:
        wind = pd.DataFrame(wind_inputs(table, "sqrt"), index=table.index)
        parts += [_mean(wind, span)[rows] for span in sorted({spec.hours("neighbour_wind_hours"), spec.period})]
    return np.hstack(parts, dtype=np.float32)


def _within_memory(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> tuple[pd.DataFrame, np.ndarray]:
    """The part of `table` that forecasts from `rows` depend on, and their positions in it."""
    start = spec.first_row(rows)
    return table.iloc[start : rows.max() + 1], rows - start


def _mean(series: pd.DataFrame, steps: int) -> np.ndarray:
    """The trailing mean, where at least half of its steps were observed."""
    return trailing_mean(series, steps, ceil(steps / 2))
