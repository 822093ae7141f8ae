"""Data augmentation for pooling: a record as it would be with other sensors, missing variables and gaps.

Each reading is altered on its own, so nothing of the future can reach an input. The chances and sizes are round
figures, chosen to span the stations that users have.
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
# Daily records often keep only the extremes of temperature, or only its mean.
DAILY_ABSENCE_CHANCES = {
    (TEMPERATURE,): 0.2,
    (MINIMUM, MAXIMUM): 0.1,
    (HUMIDITY, PRESSURE, WIND_SPEED, WIND_DIRECTION): 0.2,
}
GAPS_CHANCE = 0.15
MOST_DROPPED_ROWS = 0.2
DAYS_BETWEEN_OUTAGES = 12
LONGEST_OUTAGE_DAYS = 7
WHOLE_OUTAGE_CHANCE = 0.6  # Otherwise an outage takes one sensor.


def augment(table: pd.DataFrame, period: int, rng: np.random.Generator) -> pd.DataFrame:
    """A copy of `table`, which has every column of a pooled model and `period` rows a day."""
    table = table.astype(float)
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
