"""Hour and season as harmonics: the basis of climatology."""

import numpy as np
import pandas as pd

from weatherbp.features.spec import DAY, FeatureSpec, standard_offset

YEAR = 365.2425 * DAY


def clock(times: pd.DatetimeIndex, spec: FeatureSpec) -> np.ndarray:
    """Seconds since 1970 in the station's standard time, which follows the sun through a summer-time change."""
    offset = standard_offset(times)
    if offset is not None and spec.utc_offset is not None:
        offset = spec.utc_offset
    return times.as_unit("s").asi8 + (offset or 0)


def waves(seconds: np.ndarray, cycle: float, order: int) -> np.ndarray:
    """(n, 1 + 2 order): a constant, then the sine and cosine of each harmonic of `cycle` seconds."""
    angle = (2 * np.pi * (seconds % cycle) / cycle).astype(np.float32)
    return np.column_stack(
        [np.ones_like(angle), *(f(k * angle) for k in range(1, order + 1) for f in (np.sin, np.cos))]
    )


def harmonics(seconds: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """(n, terms): every product of an annual and a daily harmonic. The first column is the constant."""
    year, day = waves(seconds, YEAR, spec.annual_harmonics), waves(seconds, DAY, spec.daily_harmonics)
    return (year[:, :, None] * day[:, None, :]).reshape(len(seconds), year.shape[1] * day.shape[1])
