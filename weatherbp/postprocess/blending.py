"""Weighing what guidance gives against the forecast from history, which also serves wherever there is no run.

Arrays are (issue, lead). `has_sensor` (issue, 1) says whether the station has lately observed the variable. Without a
sensor the run stands as it is.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from weatherbp.features.history import values_at
from weatherbp.models.forecast import Forecast
from weatherbp.models.spread import shrinkage
from weatherbp.postprocess.folds import smoothed
from weatherbp.postprocess.mos import Band
from weatherbp.postprocess.rain import Rain

# History has HISTORY_SHARE of the median where its interval is as wide as the guided one, and SHARE_SLOPE less for each
# factor of e by which it is wider. A recent climatology, which the correction has used already, starts from no share.
HISTORY_SHARE = 0.3
SHARE_SLOPE = 0.8
FIT_PRIOR_DAYS = 100  # What that share counts for, against the one that a station's training bears out.
EXTRA_SHARES = np.linspace(-0.3, 0.5, 17)  # The changes to it that training tries.
# History's share of the rain is the first at the issue time, and nears the second within RAIN_HOURS.
RAIN_SHARES = (0.5, 0.15)
RAIN_HOURS = 6


def blend(guided: Band, history: Band, climatology: Band, has_sensor: np.ndarray, extra: np.ndarray | None) -> Band:
    """`guided` weighed against `history`, or against `climatology` where that is NaN. `extra` is of `fit_shares`."""
    has_run = ~np.isnan(guided.median)
    has_history = ~np.isnan(history.median)
    other = Band(*np.where(has_history, history, climatology))
    ratio = (other.below + other.above + 1e-6) / (guided.below + guided.above + 1e-6)
    share = (HISTORY_SHARE * has_history - SHARE_SLOPE * np.log(ratio)).clip(0, 1)
    if extra is not None:
        extra = np.append(extra, np.zeros(share.shape[1]))[: share.shape[1]]
        share = (share + has_history * (1 - share) * extra).clip(0, 1)
    share = np.nan_to_num(share) * has_sensor
    towards = np.nan_to_num(np.subtract(other, guided))
    # The mean of two forecasts errs less than the worse one, so only a narrower interval takes its share.
    towards[1:] *= ratio < 1
    is_known = has_sensor | has_history | has_run.any(1, keepdims=True)
    return Band(*np.where(has_run, guided + share * towards, np.where(is_known, other, np.nan)))


def with_rain(forecast: Forecast, guided: Rain, has_sensor: np.ndarray) -> Forecast:
    """`forecast` with the `guided` rain weighed against its own, if it has any."""
    has_run = ~np.isnan(guided.run)
    first, last = RAIN_SHARES
    share = np.where(has_run, last + (first - last) * np.exp(-forecast.lead_hours / RAIN_HOURS), 1) * has_sensor
    is_known = has_sensor | has_run.any(1, keepdims=True)

    def blended(ours: np.ndarray, theirs: np.ndarray | None) -> np.ndarray:
        return np.where(is_known, ours + share * (first_known(theirs, ours) - ours), np.nan)

    day_chance = blended(guided.day_chance, forecast.rain)
    # Within the first day, each span holds the one before it.
    first_day = forecast.lead_hours <= 24
    day_chance[:, first_day] = np.maximum.accumulate(day_chance[:, first_day], axis=1)
    return replace(
        forecast,
        rain=day_chance,
        rain_step_chance=np.minimum(blended(guided.step_chance, forecast.rain_step_chance), day_chance),
        rain_amount=blended(np.where(has_sensor | ~has_run, guided.amount, guided.run), forecast.rain_amount),
    )


def first_known(values: np.ndarray | None, otherwise: np.ndarray) -> np.ndarray:
    return otherwise if values is None else np.where(np.isnan(values), otherwise, values)


def fit_shares(history: Forecast, guided: Forecast, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """By variable and lead, how much further held-out `guided` forecasts should have moved towards `history`."""
    assert guided.guidance is not None
    observed = values_at(table[history.variables].to_numpy(), history.rows, history.leads)
    period = max(pd.Timedelta(days=1) // history.step, 1)
    shares = {}
    for index, variable in enumerate(history.variables):
        cells = ~np.isnan(observed[..., index] + guided.guidance[..., index])
        errors = np.where(cells, observed[..., index] - guided.median[..., index], 0)
        towards = np.where(cells, history.median[..., index] - guided.median[..., index], 0)
        losses = np.array([np.abs(errors - share * towards).sum(0) for share in EXTRA_SHARES])
        best = EXTRA_SHARES[smoothed(losses, history.leads, 1).argmin(0)] * cells.any(0)
        days = len(np.unique(history.rows[cells.any(1)] // period))
        shares[variable] = (shrinkage(days, FIT_PRIOR_DAYS) * best).astype(np.float32)
    return shares
