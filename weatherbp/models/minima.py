"""Calibrating the lowest temperature of a day or a night, on which the chance of frost rests.

Scenarios have one shape of errors at every temperature, but a station does not. Melting snow and open water, for
instance, hold many nights just above 0 °C. So held-out forecasts are checked against every threshold.
"""

import numpy as np
import pandas as pd

from weatherbp.features.history import values_at
from weatherbp.models.forecast import Forecast
from weatherbp.models.spread import shrinkage
from weatherbp.splits import subsample
from weatherbp.variables import TEMPERATURE

CASES = 1500  # About one a day for four years. More would share their nights.
BATCH = 200  # Scenarios are drawn for so many cases at a time, to bound memory.
FIRST_HOUR = 12  # The 24 hours from this lead on stand for the coming night and for tomorrow.
LEAST_COVERAGE = 0.85  # With fewer of those hours observed, the lowest may have been missed.
MOST_SHIFT = 0.5  # In widths. A larger Newton step comes from a threshold that hardly any scenario reaches.
# These two gave the best Brier scores at 17 stations with frost, on years before those that the benchmarks score.
SMOOTHING = 2.0  # The deviation of a kernel over thresholds, in °C.
PRIOR_DAYS = 60  # The days near a threshold on which its shift is shrunk by half.


def minimum_shift(held_out: Forecast, table: pd.DataFrame) -> np.ndarray | None:
    """Temperatures, and what to add to a scenario's minimum there, as (2, n). The shift is in widths below the median.

    It is one Newton step towards chances that come true as often as they say, among those that are in doubt.
    There is none for a forecast that has no hours of temperature.
    """
    period = pd.Timedelta(days=1) // held_out.step
    window = slice(FIRST_HOUR * period // 24, FIRST_HOUR * period // 24 + period)
    if TEMPERATURE not in held_out.variables or period < 4 or len(held_out.leads) < window.stop:
        return None
    observed = values_at(table[TEMPERATURE].to_numpy(), held_out.rows, held_out.leads[window])
    usable = subsample(np.flatnonzero((~np.isnan(observed)).mean(1) >= LEAST_COVERAGE), CASES)
    if not len(usable):
        return None
    forecast = held_out[usable].up_to(window.stop).only([TEMPERATURE])
    lowest = np.nanmin(observed[usable], axis=1, keepdims=True)
    thresholds = np.arange(np.floor(lowest.min()) - 1, lowest.max() + 2)

    batches = (forecast[start : start + BATCH] for start in range(0, len(forecast), BATCH))
    minima = np.concatenate([batch.scenarios(TEMPERATURE)[..., window].min(2) for batch in batches])
    chance = np.column_stack([(minima < threshold).mean(1) for threshold in thresholds])
    # A reading that equals the threshold was as likely just below it as just above.
    happened = np.mean([lowest < thresholds, lowest <= thresholds], axis=0)
    doubt = 4 * chance * (1 - chance)

    kernel = np.exp(-0.5 * np.square((thresholds[:, None] - thresholds) / SMOOTHING))
    kernel /= kernel.sum(1, keepdims=True)
    excess = kernel @ (doubt * (chance - happened)).sum(0)
    density = kernel @ (doubt * np.gradient(chance, axis=1)).sum(0)
    days = kernel @ doubt.mean(0) * len(np.unique(forecast.rows // period))
    shift = shrinkage(days, PRIOR_DAYS) * excess / np.maximum(density, 1e-9)
    in_widths = (shift / forecast.below[:, window].mean()).clip(-MOST_SHIFT, MOST_SHIFT)
    return np.array([thresholds, in_widths], np.float32)
