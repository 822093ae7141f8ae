"""The inputs of a forecast: lags, trailing means, the recent daily cycle, wind, rain and the calendar."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.character import character
from weatherbp.features.history import History, trailing
from weatherbp.features.spec import DAY
from weatherbp.variables import HUMIDITY, RAIN, VARIABLES, WIND_DIRECTION, WIND_SPEED

CYCLE_HOURS = (1, 2, 3, 5, 8, 11, 14, 17, 20, 22)
LATE_CYCLE_HOURS = (2, 5, 9, 14, 19)
DRIVER_LAGS = (0, 1, 2)
DRIVER_HOURS = (6, 12, 24, 72)

Block = tuple[str, np.ndarray]  # a group's name and its columns, (row, n)


def build_inputs(history: History, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Inputs (row, input) in float32 with NaN for what is unknown, and the group that each input belongs to."""
    sources = [_changes, _daily_cycle] if history.spec.anomalies else [_values]
    sources += [_character] if history.spec.pooled else [_drivers, _calendar]
    blocks = [(group, block.astype(np.float32)) for source in sources for group, block in source(history, rows)]
    return np.hstack([block for _, block in blocks]), [group for group, block in blocks for _ in block.T]


def _by_series(history: History, values: np.ndarray) -> Iterator[Block]:
    """Split (row, series) or (row, n, series) into a block for each series."""
    values = values[:, None] if values.ndim == 2 else values
    for column, block in zip(history.series, np.moveaxis(values, 2, 0), strict=False):
        yield VARIABLES[column].label, block


def _lagged(values: np.ndarray, rows: np.ndarray, lags: np.ndarray) -> np.ndarray:
    padded = np.vstack([values, np.full(values.shape[1], np.nan)])
    return padded.take(np.maximum(rows[:, None] - lags, -1), 0)


def _values(history: History, rows: np.ndarray) -> Iterator[Block]:
    """The readings themselves, as a textbook would use them."""
    spec, count = history.spec, history.count
    filled = history.series.ffill(limit=max(spec.period, 2)).to_numpy()[:, :count]
    yield from _by_series(history, _lagged(filled, rows, np.array([0, *spec.lags])))
    for window in spec.windows:
        yield from _by_series(history, trailing(history.series, window)[rows, :count])


def _changes(history: History, rows: np.ndarray) -> Iterator[Block]:
    """Changes with the daily cycle taken out, the latest ones as they were, and departures from the level."""
    spec = history.spec
    lags, level = np.array(spec.lags, int), history.level[rows]
    for values, spans in ((history.plain, lags), (history.observed, lags[lags * 4 <= spec.period])):
        changes = values[rows, None] - _lagged(values, rows, spans)
        yield from _by_series(history, changes / history.spread(rows, spans) if spec.pooled else changes)
    unit = history.day_spread[rows] if spec.pooled else 1
    for means in (history.plain, *(trailing(history.series, window) for window in spec.windows)):
        yield from _by_series(history, (means[rows] - level) / unit)

    # Without a year of data, a level tells a network only which weeks it is looking at; in a pool, which station.
    for index, column in enumerate(spec.variables):
        if spec.annual_harmonics or (column == HUMIDITY and not spec.pooled):
            yield VARIABLES[column].label, np.column_stack([history.observed[rows, index], level[:, index]])


def _daily_cycle(history: History, rows: np.ndarray) -> Iterator[Block]:
    """The cycle as seen from now, the last day's extremes, whose range tells of cloud, and how restless it has been."""
    count, period, pooled = history.count, history.spec.period, history.spec.pooled
    if period == 1:
        return
    day = history.series.iloc[:, :count].rolling(period, min_periods=period // 2)
    high, low = day.max().to_numpy(), day.min().to_numpy()
    day_spread, step_spread = history.day_spread[rows, :count], history.step_spread[rows, :count]
    usual_range = trailing(high - low, 14 * period)[rows] + day_spread / 10
    size = usual_range[:, None] if pooled else 1
    yield from _by_series(history, history.cycle_ahead(rows, _steps(CYCLE_HOURS, period)) / size)
    yield from _by_series(history, (np.stack([high[rows], low[rows]], 1) - history.observed[rows, None, :count]) / size)
    ratios = [
        step_spread / day_spread,
        (high - low)[rows] / usual_range + 0.1,
        trailing(history.step_change, max(period // 4, 2))[rows, :count] / step_spread + 0.2,
        trailing(history.day_change, 2 * period)[rows, :count] / day_spread + 0.2,
    ]
    yield from _by_series(history, np.log(np.stack(ratios + [usual_range / day_spread] * pooled, 1)))


def _character(history: History, rows: np.ndarray) -> Iterator[Block]:
    late = history.cycle_ahead(rows, _steps(LATE_CYCLE_HOURS, history.spec.period), history.late_cycle)
    for block in (late / history.day_spread[rows, None, : history.count], *character(history, rows)):
        yield from _by_series(history, block)


def _steps(hours: tuple[int, ...], period: int) -> np.ndarray:
    return np.unique(np.maximum(np.array(hours) * period // 24, 1))


def _drivers(history: History, rows: np.ndarray) -> Iterator[Block]:
    spec, table = history.spec, history.table
    wind, rain = {}, {}
    if WIND_SPEED in table:
        wind["speed"] = np.sqrt(table[WIND_SPEED].clip(lower=0))
    if WIND_DIRECTION in table:
        angle, speed = np.deg2rad(table[WIND_DIRECTION]), wind.get("speed", 1.0)
        for name, part in (("east", np.sin(angle)), ("north", np.cos(angle))):
            wind[name] = (speed * part).mask(np.equal(speed, 0) & part.isna(), 0)  # a calm has no direction
    if RAIN in table:
        rain["amount"] = np.log1p(2 * table[RAIN].clip(lower=0))
    windows = sorted({max(hours * 3600 // spec.step_seconds, 3) for hours in DRIVER_HOURS})
    for group, series in (("wind", pd.DataFrame(wind)), ("rain", pd.DataFrame(rain))):
        if len(series.columns):
            lagged = _lagged(series.ffill(limit=2).to_numpy(), rows, np.array(DRIVER_LAGS))
            yield group, np.hstack([*lagged.swapaxes(0, 1), *(trailing(series, window)[rows] for window in windows)])


def _calendar(history: History, rows: np.ndarray) -> Iterator[Block]:
    spec, seconds = history.spec, history.seconds[rows]
    yield "hour", waves(seconds, DAY, min(spec.daily_harmonics, 2))[:, 1:]
    yield "season", waves(seconds, YEAR, min(spec.annual_harmonics, 1))[:, 1:]
