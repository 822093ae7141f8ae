"""Scores of forecasts against observations. docs/scores.md gives their formulas and ranges.

The forecast comes first and the observation second, both (case, ...). A pair in which either is NaN is left out, and
a score of no pairs is NaN. `groups` (group, case) says which cases belong to each group, and a case may belong to
several. A result is (group, ...), or (...) without `groups`.
"""

import numpy as np

Scores = dict[str, np.ndarray]


def point_sums(forecast: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None) -> Scores:
    """The sums that `of_sums` takes. Those of several sets of cases add up to those of them all."""
    error = np.subtract(forecast, observed, dtype=np.result_type(forecast, observed, np.float32))
    missing = np.isnan(error)
    error[missing] = 0
    scored = observed.astype(np.float64)  # In float32, pressure's 1000 hPa would leave no digits for its variance.
    scored[missing] = 0
    return {
        "n": total(~missing, groups),
        "error": total(error, groups),
        "absolute": total(np.abs(error), groups),
        "squared": total(np.square(error), groups),
        "observed": total(scored, groups),
        "observed_squared": total(np.square(scored, out=scored), groups),
    }


def circular_sums(forecast: np.ndarray, observed: np.ndarray, *, groups: np.ndarray | None = None) -> Scores:
    """`point_sums` of directions in degrees. Errors go the shorter way round, and a positive bias is clockwise."""
    error = turn(forecast - observed)
    angle = np.deg2rad(observed)
    terms = {"sine": np.sin(angle), "cosine": np.cos(angle), "versine": 1 - np.cos(np.deg2rad(error))}
    sums = {name: total(np.where(np.isnan(error), 0, values), groups) for name, values in terms.items()}
    return point_sums(error, np.zeros_like(error), groups=groups) | sums


def of_sums(sums: Scores) -> Scores:
    """`n`, `mae`, `rmse`, `bias` (forecast minus observed) and `q2`, which is NaN if the observations do not vary.

    `q2` is 1 − Σ(y − ŷ)² / Σ(y − ȳ)², where ȳ is the mean of the scored observations. Where `sine` is not NaN, the sums
    are of directions, and it is 1 − Σ(1 − cos(y − ŷ)) / Σ(1 − cos(y − ȳ)) about their mean direction.
    """
    n = sums["n"]
    mean_part = ratio(sums["observed"] ** 2, n)
    variation = sums["observed_squared"] - mean_part
    # The margins are for rounding in the sums, which must not pass for variation.
    q2 = 1 - ratio(sums["squared"], np.where(variation > 1e-11 * mean_part, variation, 0))
    if "sine" in sums:
        variation = n - np.hypot(sums["sine"], sums["cosine"])
        circular_q2 = 1 - ratio(sums["versine"], np.where(variation > 1e-4 * n, variation, 0))
        q2 = np.where(np.isnan(sums["sine"]), q2, circular_q2)[()]  # The index turns a lone value into a scalar.
    return {
        "n": n.round().astype(int),
        "mae": ratio(sums["absolute"], n),
        "rmse": np.sqrt(ratio(sums["squared"], n)),
        "bias": ratio(sums["error"], n),
        "q2": q2,
    }


def turn(degrees: np.ndarray) -> np.ndarray:
    """A difference of directions, from −180 to 180."""
    return degrees - 360 * np.round(degrees / 360)


def brier_loss(probability: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """(probability − outcome)², where an outcome is 1 or 0. Its mean is the Brier score."""
    return np.square(probability - outcome)


def inside(low: np.ndarray, high: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """1 for an observation from `low` to `high`, both included, and 0 for one outside. Its mean is the coverage."""
    return np.where(np.isnan(low + high + observed), np.float32(np.nan), (low <= observed) & (observed <= high))


def pinball_loss(forecast: np.ndarray, observed: np.ndarray, *, level: float) -> np.ndarray:
    """The loss of a quantile: `level` for each unit that it is too low, and 1 − `level` for each too high."""
    miss = observed - forecast
    return np.maximum(level * miss, (level - 1) * miss)


def skill(error: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The share of a reference's error that is avoided: 1 is perfect, 0 no better, and negative worse."""
    return 1 - ratio(error, reference)


def mean(values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    return ratio(*total_and_count(values, groups))


def total_and_count(values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """The top and the bottom of a `mean`, along a first axis."""
    missing = np.isnan(values)
    return np.stack([total(np.where(missing, 0, values), groups), total(~missing, groups)])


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
