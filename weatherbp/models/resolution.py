"""Medians for coarse sensors. What reads only whole numbers has a whole number as its median."""

from dataclasses import replace

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast

RECENT = 72  # steps whose readings show a sensor's resolution
LEAST_READINGS = 24


def to_resolution(forecast: Forecast, table: pd.DataFrame) -> Forecast:
    """`forecast` with a whole median wherever all recent readings were whole. The quantiles stay where they were."""
    start = max(forecast.rows.min() + 1 - RECENT, 0)
    readings = table.iloc[start : forecast.rows.max() + 1].reindex(columns=forecast.variables).to_numpy()
    counts = pd.DataFrame(np.hstack([readings % 1 == 0, readings % 1 > 0])).rolling(RECENT, min_periods=1).sum()
    whole, broken = np.hsplit(counts.to_numpy()[forecast.rows - start], 2)
    coarse = ((whole >= LEAST_READINGS) & (broken == 0))[:, None]
    if not coarse.any():
        return forecast
    median = np.where(coarse, forecast.median.round(), forecast.median)
    moved = median - forecast.median
    return replace(
        forecast, median=median, below=(forecast.below + moved).clip(0), above=(forecast.above - moved).clip(0)
    )
