"""A station's recent weather as inputs for another. They are differences, so a sensor's offset does not matter."""

import numpy as np
import pandas as pd

from weatherbp.features.layout import Layout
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
LEVEL_DAYS = 14


def recent_weather(table: pd.DataFrame, rows: np.ndarray, layout: Layout) -> np.ndarray:
    """(row, input) from those rows and earlier ones, with NaN for what is unknown.

    A change is taken between each lag and the next, so a station that is late loses only the newest ones.
    """
    period, start = layout.period, max(int(rows.min()) + 1 - layout.memory, 0)
    table, rows = table.iloc[start : rows.max() + 1], rows - start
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


def _mean(series: pd.DataFrame, steps: int, rows: np.ndarray) -> np.ndarray:
    return series.rolling(steps, min_periods=(steps + 1) // 2).mean().to_numpy()[rows]
