"""Scores of forecasts against observations. docs/scores.md gives their formulas and ranges.

The forecast comes first and the observation second, both (case, ...). A pair in which either is NaN is left out, and
a score of no pairs is NaN. `groups` (group, case) says which cases belong to each group, and a case may belong to
several. A result is (group, ...), or (...) without `groups`.
"""

import numpy as np

Scores = dict[str, np.ndarray]


def point_scores(forecast: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None) -> Scores:
    """`n`, `mae`, `rmse`, `bias` (forecast minus observed) and `q2`, which is NaN if the observations do not vary."""
    error = np.subtract(forecast, observed, dtype=np.result_type(forecast, observed, np.float32))
    missing = np.isnan(error)
    error[missing] = 0
    n = total(~missing, groups)
    squared = total(np.square(error), groups)

    # The observations are shifted by one of their own values, so that pressure's 1000 hPa costs no precision.
    shifted = np.subtract(observed, np.fmax.reduce(observed, initial=-np.inf), dtype=np.float64)
    shifted[missing] = 0
    mean_part = ratio(total(shifted, groups) ** 2, n)
    variation = total(np.square(shifted, out=shifted), groups) - mean_part
    return {
        "n": n.round().astype(int),
        "mae": ratio(total(np.abs(error), groups), n),
        "rmse": np.sqrt(ratio(squared, n)),
        "bias": ratio(total(error, groups), n),
        "q2": 1 - ratio(squared, np.where(variation > 1e-10 * mean_part, variation, 0)),
    }


def circular_scores(forecast: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None) -> Scores:
    """`point_scores` of directions in degrees. Errors go the shorter way round, and a positive bias is clockwise.

    `q2` is 1 − Σ(1 − cos(y − ŷ)) / Σ(1 − cos(y − ȳ)), where ȳ is the mean direction of the scored observations.
    """
    error = turn(forecast - observed)
    missing = np.isnan(error)
    angle = np.deg2rad(observed)
    resultant = np.hypot(*(mean(np.where(missing, np.nan, wave(angle)), groups) for wave in (np.sin, np.cos)))
    variance = np.where(resultant < 1 - 1e-4, 1 - resultant, 0)  # The margin is for sums in float32.
    found = point_scores(error, np.zeros_like(error), groups=groups)
    return found | {"q2": 1 - ratio(mean(1 - np.cos(np.deg2rad(error)), groups), variance)}


def turn(degrees: np.ndarray) -> np.ndarray:
    """A difference of directions, from −180 to 180."""
    return degrees - 360 * np.round(degrees / 360)


def brier(probability: np.ndarray, outcome: np.ndarray, *, groups: np.ndarray | None = None) -> np.ndarray:
    """The mean of (probability − outcome)², where an outcome is 1 or 0."""
    return mean(np.square(probability - outcome), groups)


def mae(forecast: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None) -> np.ndarray:
    return mean(np.abs(forecast - observed), groups)


def q2(forecast: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None) -> np.ndarray:
    """1 − Σ(y − ŷ)² / Σ(y − ȳ)², where ȳ is the mean of the scored observations."""
    return point_scores(forecast, observed, groups=groups)["q2"]


def coverage(
    low: np.ndarray, high: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None
) -> np.ndarray:
    """The share of observations from `low` to `high`, both included."""
    inside = (low <= observed) & (observed <= high)
    return ratio(total(inside, groups), total(~np.isnan(low + high + observed), groups))


def pinball(
    forecast: np.ndarray, observed: np.ndarray, *, level: float, groups: np.ndarray | None = None
) -> np.ndarray:
    """The mean loss of a quantile: `level` for each unit that it is too low, and 1 − `level` for each too high."""
    miss = observed - forecast
    return mean(np.maximum(level * miss, (level - 1) * miss), groups)


def skill(error: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The share of a reference's error that is avoided: 1 is perfect, 0 no better, and negative worse."""
    return 1 - ratio(error, reference)


def mean(values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    missing = np.isnan(values)
    return ratio(total(np.where(missing, 0, values), groups), total(~missing, groups))


def total(values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """The sum over cases, as one matrix product for all groups."""
    if groups is None:
        return values.sum(0, np.float64)
    kind = np.result_type(values, np.float32)
    flat = values.reshape(len(values), np.prod(values.shape[1:], dtype=int)).astype(kind, copy=False)
    return (groups.astype(kind) @ flat).astype(np.float64).reshape(len(groups), *values.shape[1:])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN unless `bottom` is above zero."""
    return top / np.where(bottom > 0, bottom, np.nan)


def groups_of(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The `groups` of the cases whose label is each of `values`."""
    return np.asarray(values)[:, None] == labels
