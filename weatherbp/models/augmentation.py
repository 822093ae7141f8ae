"""Data augmentation for pooling: a few stations' weather is made to look like that of many.

Some filters here are centred, but no target leaks into an input. They only define a new series, and both the inputs and
the targets are then taken from that series, the inputs from its past alone. Mixing does bring a faint copy of one
date's weather into another, so a pool's held-out errors are a little low. `pooling` widens its intervals for that.

The chances and sizes are round figures, chosen to span the climates and sensors that stations have.
"""

import numpy as np
import pandas as pd

from weatherbp.variables import HUMIDITY, PRESSURE, TEMPERATURE, dewpoint, humidity

COLUMNS = [TEMPERATURE, HUMIDITY, PRESSURE]
MIXING_CHANCE = 0.5
MIXING_SHARES = (0.1, 0.5)
MOST_MISSING_AFTER_MIXING = 0.15
REBALANCING_CHANCE = 0.7
REBALANCING_LEAST_DAYS = 10
REBALANCING_LOG_DEVIATION = 0.6
SCALING_LOG_DEVIATION = 0.3
OFFSET_MEAN = 3  # In °C and hPa. Most of the world's stations are warmer than those that are at hand.
OFFSET_DEVIATION = 5
NOISE_CHANCE = 0.3
MOST_NOISE = 0.35  # °C
WHOLE_DEGREES_CHANCE = 0.2
WHOLE_HECTOPASCALS_CHANCE = 0.15
ABSENCE_CHANCES = (0.02, 0.06, 0.06)  # by column
GAPS_CHANCE = 0.3
MOST_DROPPED_ROWS = 0.2
DAYS_BETWEEN_OUTAGES = 12
LONGEST_OUTAGE_DAYS = 4
WHOLE_OUTAGE_CHANCE = 0.6  # Otherwise an outage takes one sensor.

_SHARED_BY_TEMPERATURES = [0, 0, 1]  # Of two draws, the first serves temperature and dew point, the second pressure.


def augment(values: np.ndarray, other: np.ndarray, period: int, rng: np.random.Generator) -> np.ndarray:
    """`values` (row, COLUMNS) as they might be in another climate, with other sensors and gaps.

    They may first be mixed with a stretch of the record `other`.
    """
    table = _with_dewpoint(values)
    if rng.random() < MIXING_CHANCE and len(other) > len(values) + 2 * period:
        start = rng.integers(len(other) - len(values) - period)
        table = _mix(table, _with_dewpoint(other[start : start + len(values) + period]), period, rng)
    if len(table) > REBALANCING_LEAST_DAYS * period and rng.random() < REBALANCING_CHANCE:
        table = _rebalance(table, period, rng)

    centre = table.mean()[[0, 0, 2]].to_numpy()
    factors = np.exp(rng.normal(0, SCALING_LOG_DEVIATION, 2))[_SHARED_BY_TEMPERATURES]
    series = (table.to_numpy() - centre) * factors + centre + rng.normal(OFFSET_MEAN, OFFSET_DEVIATION)
    if rng.random() < NOISE_CHANCE:
        for column in (0, 1):
            series[:, column] += rng.normal(0, rng.uniform(0, MOST_NOISE), len(table))
    if rng.random() < WHOLE_DEGREES_CHANCE:
        series[:, :2] = series[:, :2].round()
    if rng.random() < WHOLE_HECTOPASCALS_CHANCE:
        series[:, 2] = series[:, 2].round()
    relative = humidity(series[:, 0], series[:, 1])
    series[:, 1] = np.where(np.isnan(relative), values[:, 1], relative)
    return _with_gaps(series, period, rng)


def _with_dewpoint(values: np.ndarray) -> pd.DataFrame:
    """Dew point in place of humidity, since it can be scaled and mixed as temperature is."""
    return pd.DataFrame(np.column_stack([values[:, 0], dewpoint(values[:, 0], values[:, 1]), values[:, 2]]))


def _mix(table: pd.DataFrame, other: pd.DataFrame, period: int, rng: np.random.Generator) -> pd.DataFrame:
    """A weighted mean with `other`, which is a day longer, shifted so that their days are warmest together."""

    def phase(frame: pd.DataFrame) -> float:
        daily_wave = np.exp(2j * np.pi * np.arange(len(frame)) / period)
        return np.angle(np.nansum(frame[0].diff().to_numpy() * daily_wave))

    shift = round((phase(other) - phase(table)) * period / (2 * np.pi)) % period
    mixed = table + rng.uniform(*MIXING_SHARES) * (other.to_numpy()[shift : shift + len(table)] - table)
    return mixed if mixed.isna().mean(axis=None) < MOST_MISSING_AFTER_MIXING else table


def _rebalance(table: pd.DataFrame, period: int, rng: np.random.Generator) -> pd.DataFrame:
    """The daily cycle and the passing weather, each scaled on its own.

    The tropics, for one, have a strong cycle and weak weather systems.
    """
    weather = _centred_mean(_centred_mean(table, period), max(period // 2, 1))
    padding = np.full((-len(table) % period, len(COLUMNS)), np.nan)
    by_day = np.vstack([table - weather, padding]).reshape(-1, len(COLUMNS) * period)
    cycle = _centred_mean(pd.DataFrame(by_day), 31).to_numpy().reshape(-1, len(COLUMNS))[: len(table)]
    cycle_factors = np.exp(rng.normal(0, REBALANCING_LOG_DEVIATION, 2))[_SHARED_BY_TEMPERATURES]
    weather_factor = np.exp(rng.normal(-REBALANCING_LOG_DEVIATION / 3, REBALANCING_LOG_DEVIATION))
    return table + cycle * (cycle_factors - 1) + (weather - weather.mean()) * (weather_factor - 1)


def _centred_mean(table: pd.DataFrame, rows: int) -> pd.DataFrame:
    return table.rolling(rows, center=True, min_periods=1).mean()


def _with_gaps(values: np.ndarray, period: int, rng: np.random.Generator) -> np.ndarray:
    """`values`, now and then without a whole variable, or with scattered rows and outages missing."""
    values[:, rng.random(len(COLUMNS)) < ABSENCE_CHANCES] = np.nan
    if rng.random() < GAPS_CHANCE:
        values[rng.random(len(values)) < rng.uniform(0, MOST_DROPPED_ROWS)] = np.nan
        for start in rng.integers(len(values), size=len(values) // (DAYS_BETWEEN_OUTAGES * period) + 1):
            columns = slice(None) if rng.random() < WHOLE_OUTAGE_CHANCE else rng.integers(len(COLUMNS))
            length = int(np.exp(rng.uniform(0, np.log(LONGEST_OUTAGE_DAYS * period))))
            values[start : start + length, columns] = np.nan
    return values
