"""The weather in a few numbers, for the methods that compare situations or read a sequence of them.

These functions are part of the model format, as those in `features` are.
"""

from typing import NamedTuple

import numpy as np

from weatherbp.features.cases import Cases
from weatherbp.features.history import History, trailing_mean_at, values_at
from weatherbp.features.inputs import wind_inputs
from weatherbp.nn.scaling import CONSTANT, Scaling, squashed
from weatherbp.variables import HUMIDITY, PRIMARY, RAIN, TRANSFORMS, WIND_DIRECTION, WIND_SPEED

# What each standardised feature counts for in a distance, beside a main variable's departure from its level. Changes
# and wind are noisier than that. Each model stores its own copy of the weights.
CHANGE_WEIGHT = 0.7
WIND_WEIGHT = 0.7
OTHER_WEIGHT = 0.5  # Of any other variable, as a share of a main one's.

RAIN_DAYS = (3, 7)  # About the length of a wet spell, and of a spell with the break that follows it.
OUTLIER_LIMIT = 2  # In standard deviations. A mean of values within it lies nearer to the median that is forecast.
SOFT_LIMIT = 4  # In standard deviations, so that one wild reading cannot decide a forecast. Stored models rely on it.


class Covariates(NamedTuple):
    """Arrays (time, channel): the wind's speed and components, and the other covariates under their transforms."""

    wind: np.ndarray
    others: np.ndarray

    @classmethod
    def of(cls, history: History) -> "Covariates":
        transforms = history.spec.covariates
        table = history.table[list(transforms)]
        wind = wind_inputs(table, transforms.get(WIND_SPEED, "identity"))
        skipped = (WIND_SPEED, WIND_DIRECTION, *history.spec.series)
        others = [TRANSFORMS[transforms[name]](table[name].to_numpy()) for name in table if name not in skipped]
        return cls(*(np.reshape(part, (len(part), len(table))).T for part in (list(wind.values()), others)))


def series_positions(history: History) -> list[int]:
    """Where the series that are inputs lie along the last axis of the history's arrays."""
    return [history.names.index(name) for name in history.spec.series]


def situations(cases: Cases, *, for_rain: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Features (case, feature) with NaN for what is unknown, and each one's weight.

    They are each series' departure from its level and its recent changes, all without the daily cycle, then humidity
    itself, the wind, and the last day's mean of each other covariate. Those `for_rain` end with its latest step and
    its means over the RAIN_DAYS.
    """
    spec = cases.spec
    history = cases.history
    rows = cases.rows
    positions = series_positions(history)
    adjusted = history.adjusted[:, positions]
    level = history.level[:, positions] if spec.anomalies else np.zeros_like(adjusted)
    spans = np.union1d(spec.hours("analog_change_hours"), [max(spec.period, 2)])
    own = np.array([1 if name in PRIMARY else OTHER_WEIGHT for name in spec.series])
    covariates = Covariates.of(history)
    parts = [
        (adjusted[rows] - level[rows], own),
        *(
            (adjusted[rows] - before, CHANGE_WEIGHT * own)
            for before in values_at(adjusted, rows, -spans).swapaxes(0, 1)
        ),
        (history.observed[rows][:, positions][:, [name == HUMIDITY for name in spec.series]], 1),
        (covariates.wind[rows], WIND_WEIGHT),
        (trailing_mean_at(covariates.others, spec.period, rows), OTHER_WEIGHT),
    ]
    if for_rain and RAIN in spec.covariates:
        rain = TRANSFORMS[spec.covariates[RAIN]](history.table[[RAIN]].to_numpy())
        parts.append((rain[rows], 1))
        parts += [(trailing_mean_at(rain, days * spec.period, rows), OTHER_WEIGHT) for days in RAIN_DAYS]
    weights = np.concatenate([np.broadcast_to(weight, values.shape[1]) for values, weight in parts])
    return np.hstack([values for values, _ in parts]).astype(cases.inputs.dtype), weights


def measure(features: np.ndarray, weights: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """What `scaled` needs, from the features (case, feature) of training. Weighted ones get a variance of 1 in all."""
    scaling = Scaling.standard(features)
    arrays = {"centre": scaling.centre, "size": scaling.size}
    if weights is not None:
        varying = weights * (scaling.size < CONSTANT)
        arrays["weights"] = (varying / (np.linalg.norm(varying) or 1)).astype(np.float32)
    return arrays


def scaled(features: np.ndarray, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """Features (..., feature) standardised and weighted, with their mean in place of what is unknown."""
    standardised = Scaling(arrays["centre"], arrays["size"]).apply(features)
    return squashed(standardised, SOFT_LIMIT) * arrays.get("weights", 1)


def winsorised(departures: np.ndarray, *, centred: bool, for_rain: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """What departures (case, knot, variable) usually are, and the rest (case, output) within the OUTLIER_LIMIT.

    Departures from a baseline are `centred` on zero already, and their mean is only noise. Those `for_rain` stay
    whole, since its mean is forecast, and much of that falls on the wettest days.
    """
    flat = departures.reshape(len(departures), -1)
    if for_rain:
        return np.zeros(flat.shape[1], flat.dtype), flat
    scaling = Scaling.standard(flat)
    usual = np.zeros_like(scaling.centre) if centred else scaling.centre
    limit = OUTLIER_LIMIT * scaling.size
    return usual, flat.clip(scaling.centre - limit, scaling.centre + limit) - usual
