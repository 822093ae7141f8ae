"""Making a few stations' weather look like that of many, so that a pooled model cannot learn which is which."""

import numpy as np
import pandas as pd

from weatherbp.variables import HUMIDITY, PRESSURE, TEMPERATURE, dewpoint, humidity

COLUMNS = [TEMPERATURE, HUMIDITY, PRESSURE]
VARIETY = 0.6  # the deviation of the log of the factors by which a climate's parts are scaled


def disguise(values: np.ndarray, other: np.ndarray, period: int, rng: np.random.Generator) -> np.ndarray:
    """(row, COLUMNS) as another station might have recorded them: in another climate, with other sensors and gaps.

    Half the time they are first mixed with a stretch of the record `other`.
    """
    table = _with_dewpoint(values)
    if rng.random() < 0.5 and len(other) > len(values) + 2 * period:
        start = rng.integers(len(other) - len(values) - period)
        table = _mix(table, _with_dewpoint(other[start : start + len(values) + period]), period, rng)
    if len(table) > 10 * period and rng.random() < 0.7:
        table = _rebalance(table, period, rng)
    centre, sizes = table.mean()[[0, 0, 2]].to_numpy(), np.exp(rng.normal(0, 0.3, 2))[[0, 0, 1]]
    warm, dew, pressure = ((table.to_numpy() - centre) * sizes + centre + rng.normal(3, 5)).T
    if rng.random() < 0.3:  # noisier sensors, or a gustier site
        warm, dew = (series + rng.normal(0, rng.uniform(0, 0.35), len(table)) for series in (warm, dew))
    if rng.random() < 0.2:  # whole degrees, as airports report
        warm, dew = warm.round(), dew.round()
    if rng.random() < 0.15:
        pressure = pressure.round()
    moist = humidity(warm, dew)
    return _with_gaps(np.column_stack([warm, np.where(np.isnan(moist), values[:, 1], moist), pressure]), period, rng)


def _with_dewpoint(values: np.ndarray) -> pd.DataFrame:
    """Dew point in place of humidity, since it can be scaled and mixed as temperature is."""
    return pd.DataFrame(np.column_stack([values[:, 0], dewpoint(values[:, 0], values[:, 1]), values[:, 2]]))


def _mix(table: pd.DataFrame, other: pd.DataFrame, period: int, rng: np.random.Generator) -> pd.DataFrame:
    """A weighted mean with `other`, which is a day longer, shifted so that their days are warmest together."""
    ours, theirs = (
        np.nansum(one[0].diff().to_numpy() * np.exp(2j * np.pi * np.arange(len(one)) / period))
        for one in (table, other)
    )
    shift = round((np.angle(theirs) - np.angle(ours)) * period / (2 * np.pi)) % period
    mixed = table + rng.uniform(0.1, 0.5) * (other.to_numpy()[shift:][: len(table)] - table)
    return mixed if mixed.isna().mean(axis=None) < 0.15 else table


def _rebalance(table: pd.DataFrame, period: int, rng: np.random.Generator) -> pd.DataFrame:
    """Temperature, dew point and pressure with the daily cycle and the passing weather each scaled on its own.

    The tropics, for one, have a strong cycle and weak weather systems.
    """
    slow = _centred(_centred(table, period), max(period // 2, 1))
    days = np.vstack([table - slow, np.full((-len(table) % period, 3), np.nan)]).reshape(-1, 3 * period)
    cycle = _centred(pd.DataFrame(days), 31).to_numpy().reshape(-1, 3)[: len(table)]
    daily, weather = np.exp(rng.normal(0, VARIETY, 2))[[0, 0, 1]], np.exp(rng.normal(-VARIETY / 3, VARIETY))
    return table + cycle * (daily - 1) + (slow - slow.mean()) * (weather - 1)


def _centred(table: pd.DataFrame, rows: int) -> pd.DataFrame:
    return table.rolling(rows, center=True, min_periods=1).mean()


def _with_gaps(values: np.ndarray, period: int, rng: np.random.Generator) -> np.ndarray:
    """Now and then without a whole variable, or with scattered rows and outages missing."""
    values[:, rng.random(len(COLUMNS)) < (0.02, 0.06, 0.06)] = np.nan
    if rng.random() < 0.3:
        values[rng.random(len(values)) < rng.uniform(0, 0.2)] = np.nan
        for start in rng.integers(len(values), size=len(values) // (12 * period) + 1):
            columns = slice(None) if rng.random() < 0.6 else rng.integers(len(COLUMNS))
            values[start : start + int(np.exp(rng.uniform(0, np.log(4 * period)))), columns] = np.nan
    return values
