"""A station's recent weather as inputs for another. They are differences, so a sensor's offset does not matter."""

import numpy as np
import pandas as pd

from weatherbp.features.spec import FeatureSpec
from weatherbp.variables import (
    DEWPOINT,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_SPEED,
)

SERIES = (TEMPERATURE, DEWPOINT, PRESSURE, HUMIDITY, MINIMUM, MAXIMUM)
COLUMNS = (*SERIES, WIND_SPEED, WIND_DIRECTION)
LAG_HOURS = (1, 3, 6, 12, 18, 24, 48)
LEVEL_DAYS, CONTRAST_DAYS = 14, 28
LEAST_DAYS, LEAST_READINGS = 10, 30  # for a column to be learnt from


def usable_columns(table: pd.DataFrame, spec: FeatureSpec) -> list[str]:
    """The columns of a station's table that have readings enough to learn from."""
    counts = table.count()
    return [column for column in COLUMNS if counts.get(column, 0) >= max(LEAST_DAYS * spec.period, LEAST_READINGS)]


def present(theirs: pd.DataFrame, ours: pd.DataFrame, spec: FeatureSpec) -> np.ndarray:
    """For each of our rows, whether the other station has a reading."""
    theirs = theirs.reindex(ours.index)
    return theirs[usable_columns(theirs, spec)].notna().to_numpy().any(axis=1)


def seen_from(ours: pd.DataFrame, theirs: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """(row, input): another station's recent weather, and how much more than usual it differs from ours."""
    shared = [column for column in SERIES if column in ours and column in theirs]
    contrast, within = _recent(theirs[shared] - ours[shared], rows, spec)
    usual = _mean(contrast, CONTRAST_DAYS * spec.period, within, LEAST_DAYS / CONTRAST_DAYS / 2)
    lately = [_mean(contrast, steps, within) - usual for steps in sorted({1, max(spec.period // 2, 1)})]
    return np.hstack([recent_weather(theirs, rows, spec), *lately], dtype=np.float32)


def recent_weather(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """(row, input) from those rows and earlier ones, with NaN for what is unknown.

    A change is taken between each lag and the next, so a station that is late loses only the newest ones.
    """
    period, (table, rows) = spec.period, _recent(table, rows, spec)
    series = table[[column for column in SERIES if column in table]]
    lags = np.unique([0, 1, 2, *(hours * period // 24 for hours in LAG_HOURS)])
    past = np.vstack([series.to_numpy(), np.full(series.shape[1], np.nan)])[np.maximum(rows[:, None] - lags, -1)]
    day, level = (_mean(series, days * period, rows) for days in (1, LEVEL_DAYS))
    parts = [np.diff(past, axis=1).reshape(len(rows), -1), day - level]
    parts += [past[:, 0] - day] * (period > 1)
    if WIND_SPEED in table:
        wind = np.sqrt(table[[WIND_SPEED]].clip(lower=0))
        if WIND_DIRECTION in table:
            angle, speed = np.deg2rad(table[WIND_DIRECTION]), wind[WIND_SPEED]
            wind = wind.assign(east=speed * np.sin(angle), north=speed * np.cos(angle)).mask(speed == 0, 0, axis=0)
        parts += [_mean(wind, steps, rows) for steps in sorted({max(period // 8, 1), period})]
    return np.hstack(parts, dtype=np.float32)


def _recent(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> tuple[pd.DataFrame, np.ndarray]:
    """The part of `table` that forecasts from `rows` depend on, and their positions in it."""
    start = max(int(rows.min()) + 1 - spec.memory, 0)
    return table.iloc[start : rows.max() + 1], rows - start


def _mean(series: pd.DataFrame, steps: int, rows: np.ndarray, least: float = 0.5) -> np.ndarray:
    """Over the last `steps`, if at `least` that share of them were observed."""
    return series.rolling(steps, min_periods=int(np.ceil(steps * least))).mean().to_numpy()[rows]
