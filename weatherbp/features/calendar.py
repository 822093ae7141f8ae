"""Hour and season as harmonics, which are the basis of climatology."""

import numpy as np
import pandas as pd

from weatherbp.features.spec import FeatureSpec, standard_offset
from weatherbp.variables import DAY, YEAR_DAYS

YEAR = YEAR_DAYS * DAY  # seconds


def standard_seconds(times: pd.DatetimeIndex, spec: FeatureSpec) -> np.ndarray:
    """Seconds since 1970 in the station's standard time, which follows the sun through a summer-time change."""
    offset = standard_offset(times)
    if offset is not None and spec.utc_offset is not None:
        offset = spec.utc_offset
    return times.as_unit("s").asi8 + (offset or 0)


def waves(seconds: np.ndarray, cycle: float, order: int) -> np.ndarray:
    """The sine and cosine of each harmonic of a cycle of so many seconds, as (time, 2 × order)."""
    angle = (2 * np.pi * (seconds % cycle) / cycle).astype(np.float32)
    columns = [wave(harmonic * angle) for harmonic in range(1, order + 1) for wave in (np.sin, np.cos)]
    return np.column_stack(columns) if columns else np.empty((len(seconds), 0), np.float32)


def harmonics(seconds: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """Every product of an annual and a daily harmonic, as (time, term). The first term is the constant."""
    year, day = _factors(seconds, spec)
    return (year[:, :, None] * day[:, None, :]).reshape(len(seconds), year.shape[1] * day.shape[1])


def weighted_harmonics(seconds: np.ndarray, spec: FeatureSpec, weights: np.ndarray) -> np.ndarray:
    """`harmonics` times `weights` (term, series) in float64, without making every product at every time."""
    year, day = _factors(seconds, spec)
    by_day = weights.astype(float).reshape(year.shape[1], day.shape[1], weights.shape[1])
    return sum((annual[:, None] * (day @ part) for annual, part in zip(year.T, by_day, strict=True)), np.zeros(1))


def _factors(seconds: np.ndarray, spec: FeatureSpec) -> tuple[np.ndarray, np.ndarray]:
    """The annual and the daily harmonics (time, term), each after a constant."""
    constant = np.ones((len(seconds), 1), np.float32)
    year = np.hstack([constant, waves(seconds, YEAR, spec.annual_harmonics)])
    day = np.hstack([constant, waves(seconds, DAY, spec.daily_harmonics)])
    return year, day
