"""Data augmentation for pooling: a record as it would be in another climate, with other sensors and with gaps.

One filter here is centred, but no target leaks into an input. It only defines a new series, and both the inputs and the
targets are then taken from that series, the inputs from its past alone. The chances and sizes are round figures, chosen
to span the stations that users have.
"""

import numpy as np
import pandas as pd

from weatherbp.variables import (
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    RAIN,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_SPEED,
    dewpoint,
    humidity,
)

SEASONS_CHANCE = 0.3
MOST_SEASONAL_GAIN = 12  # In °C. It makes a mild climate as continental as northern China's, of which pools have few.
REBALANCING_CHANCE = 0.3
REBALANCING_LOG_DEVIATION = 0.5
WHOLE_DEGREES_CHANCE = 0.1
WHOLE_HECTOPASCALS_CHANCE = 0.1
WIND_LOG_DEVIATION = 0.3  # An anemometer's height and shelter scale its speeds.
# The chance that a station lacks each group of sensors.
ABSENCE_CHANCES = {
    (TEMPERATURE, MINIMUM, MAXIMUM): 0.01,
    (HUMIDITY,): 0.04,
    (PRESSURE,): 0.05,
    (WIND_SPEED, WIND_DIRECTION): 0.2,
    (WIND_DIRECTION,): 0.2,
    (RAIN,): 0.2,
}
# Daily records often keep only the extremes of temperature, only its mean, or only rain.
DAILY_ABSENCE_CHANCES = {
    (TEMPERATURE,): 0.2,
    (MINIMUM, MAXIMUM): 0.1,
    (HUMIDITY, PRESSURE, WIND_SPEED, WIND_DIRECTION): 0.2,
    (TEMPERATURE, MINIMUM, MAXIMUM, HUMIDITY, PRESSURE, WIND_SPEED, WIND_DIRECTION): 0.1,
}
GAPS_CHANCE = 0.15
MOST_DROPPED_ROWS = 0.2
DAYS_BETWEEN_OUTAGES = 12
LONGEST_OUTAGE_DAYS = 7
WHOLE_OUTAGE_CHANCE = 0.6  # Otherwise an outage takes one sensor.


def augment(table: pd.DataFrame, period: int, latitude: float | None, rng: np.random.Generator) -> pd.DataFrame:
    """A copy of `table`, which has every column of a pooled model and `period` rows a day."""
    table = table.astype(float)
    if latitude is not None and rng.random() < SEASONS_CHANCE:
        # Over land, the warmest day comes about a month after the solstice.
        summer = np.sign(latitude) * np.cos(
            2 * np.pi * (table.index.day_of_year + table.index.hour / 24 - 202) / 365.25
        )
        temperatures = table.columns.intersection([TEMPERATURE, MINIMUM, MAXIMUM])
        table[temperatures] += rng.uniform(0, MOST_SEASONAL_GAIN) * (summer.to_numpy()[:, None] - 0.5)
    if period > 1 and rng.random() < REBALANCING_CHANCE:
        _rebalance(table, period, rng)
    if period > 1 and rng.random() < WHOLE_DEGREES_CHANCE:
        whole_dewpoint = dewpoint(table[TEMPERATURE], table[HUMIDITY]).round()
        table[TEMPERATURE] = table[TEMPERATURE].round()
        table[HUMIDITY] = humidity(table[TEMPERATURE], whole_dewpoint)
    if rng.random() < WHOLE_HECTOPASCALS_CHANCE:
        table[PRESSURE] = table[PRESSURE].round()
    table[WIND_SPEED] *= np.exp(rng.normal(0, WIND_LOG_DEVIATION))

    values = table.to_numpy(copy=True)
    for absences in (ABSENCE_CHANCES, DAILY_ABSENCE_CHANCES if period == 1 else {}):
        for columns, chance in absences.items():
            if rng.random() < chance:
                values[:, table.columns.isin(columns)] = np.nan
    if rng.random() < GAPS_CHANCE:
        values[rng.random(len(values)) < rng.uniform(0, MOST_DROPPED_ROWS)] = np.nan
        for start in rng.integers(len(values), size=len(values) // (DAYS_BETWEEN_OUTAGES * period) + 1):
            sensors = slice(None) if rng.random() < WHOLE_OUTAGE_CHANCE else rng.integers(values.shape[1])
            length = int(np.exp(rng.uniform(0, np.log(LONGEST_OUTAGE_DAYS * period))))
            values[start : start + length, sensors] = np.nan
    return pd.DataFrame(values, table.index, table.columns)


def _rebalance(table: pd.DataFrame, period: int, rng: np.random.Generator) -> None:
    """Scale the daily cycle and the passing weather, each on its own. A tropical peak, for one, has little weather."""

    def centred_mean(values: pd.DataFrame, rows: int) -> pd.DataFrame:
        return values.rolling(rows, center=True, min_periods=1).mean()

    series = table[[TEMPERATURE, PRESSURE]].assign(dew=dewpoint(table[TEMPERATURE], table[HUMIDITY]))
    daily_mean = centred_mean(centred_mean(series, period), period // 2)
    weather = daily_mean - centred_mean(daily_mean, 31 * period)
    days = np.vstack([series - daily_mean, np.full((-len(series) % period, 3), np.nan)]).reshape(-1, 3 * period)
    cycle = centred_mean(pd.DataFrame(days), 31).to_numpy().reshape(-1, 3)[: len(series)]
    *cycle_factors, weather_factor = np.exp(rng.normal(0, REBALANCING_LOG_DEVIATION, 4))
    series += cycle * (np.array(cycle_factors) - 1) + weather * (weather_factor - 1)
    table[HUMIDITY] = humidity(series[TEMPERATURE], series["dew"]).fillna(table[HUMIDITY])
    table[[TEMPERATURE, PRESSURE]] = series[[TEMPERATURE, PRESSURE]]
