"""How far forecasts miss: a small network learns the width from held-out errors, and is calibrated on others."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct, structs

from weatherbp.config import defaults
from weatherbp.features.cases import Cases
from weatherbp.features.spec import interpolate
from weatherbp.models.forecast import LEVELS, ErrorShape
from weatherbp.models.method import Split
from weatherbp.models.splits import thin
from weatherbp.nn.losses import LOSSES, SPREAD_LEVEL
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.settings import Architecture, Training

SCENARIOS = 200
LEAST_WIDTH = 0.02  # in any variable's unit
PRIOR_DAYS = 20  # of errors, that an earlier model's calibration counts for
SHAPE_PRIOR_DAYS = 100  # and that the logistic distribution's shape counts for
NETWORK_PRIOR_DAYS = 200  # of errors, on which the network is half believed
MOST_CASES = 8192  # that a small network is fitted on, unless it is pooled


def small_network() -> tuple[Architecture, Training]:
    """The settings of the networks for width and rain, which stay the same whatever forecasts the median."""
    architecture = Architecture([64], "relu", "identity", 1.0, None, False, 0.0, 0.0, 2)
    return architecture, structs.replace(defaults().training, rate=0.005, weight_decay=0.5, batch=256, epochs=4)


class Width(Struct, frozen=True):
    """The distance from the median to the 10 and 90% quantiles, (case, lead, variable, side)."""

    usual: np.ndarray  # (knot, variable, side), as a multiple of `_base`
    regressor: Regressor  # of the log of each case's multiple of that
    trust: float | None = None  # the share of that log that is kept, unless the model is pooled

    def predict(self, cases: Cases) -> np.ndarray:
        """At the spec's knots."""
        logs = self.regressor.predict(cases.inputs).clip(-3, 3).reshape(len(cases), *self.usual.shape)
        if self.trust is not None:  # which side is wider is harder to learn, so it is believed half as much
            logs = self.trust * (0.75 * logs + 0.25 * logs[..., ::-1])
        return _base(cases) * self.usual * np.exp(logs)


class Uncertainty(Struct, frozen=True):
    members: list[Width]
    factor: np.ndarray  # (knot, variable, side)
    shape: ErrorShape

    def width(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        """(case, lead, variable, side)."""
        mean = sum(member.predict(cases) for member in self.members) * (self.factor / len(self.members))
        return interpolate(np.maximum(mean, LEAST_WIDTH), cases.spec.knots, leads)


def fitter(cases: Cases, errors: np.ndarray) -> Callable[[Split], Width]:
    """`errors` (case, knot, variable) are observed minus forecast, by methods not fitted on those cases."""
    sided = _sided(errors) / _base(cases)
    trust = None if cases.spec.pooled else cases.days / (cases.days + NETWORK_PRIOR_DAYS)

    def fit(split: Split) -> Width:
        rows = split.fitted if cases.spec.pooled else thin(split.fitted, MOST_CASES)
        usual = _upper_quantile(sided[thin(rows, 2048)], cases[rows], cases.width is not None)
        targets = (sided / usual).reshape(len(cases), len(usual), -1)
        problem = Problem(cases.inputs, targets, np.ones(len(usual)), loss=LOSSES["spread"])
        rng = np.random.default_rng(split.seed)
        return Width(usual, fit_regressor(problem, rows, rows[:0], *small_network(), rng), trust)

    return fit


def calibrate(members: list[Width], cases: Cases, errors: np.ndarray, widths: np.ndarray) -> Uncertainty:
    """From errors and the widths that members not fitted on those cases gave, both at the knots."""
    factor = _upper_quantile(_sided(errors) / widths, cases, True)
    widths = np.maximum(widths * factor, LEAST_WIDTH)
    standard = errors / np.where(errors < 0, widths[..., 0], widths[..., 1])

    odds = np.log(LEVELS / (1 - LEVELS))
    logistic = odds / np.log(SPREAD_LEVEL / (1 - SPREAD_LEVEL))
    trust = cases.days / (cases.days + SHAPE_PRIOR_DAYS)
    quantiles = []
    for values in standard.T.reshape(standard.shape[2], -1):
        values = values[~np.isnan(values)]
        found = np.quantile(values, LEVELS) - np.median(values) if len(values) else logistic
        low, high = np.interp([1 - SPREAD_LEVEL, SPREAD_LEVEL], LEVELS, found)
        found = found / np.where(found < 0, -low, high) if min(-low, high) > 0.1 else logistic
        quantiles.append(trust * found + (1 - trust) * logistic)

    gaps = np.isnan(standard).sum((1, 2))
    whole = np.flatnonzero(gaps <= np.median(gaps))
    runs = np.nan_to_num(standard[whole[np.linspace(0, len(whole) - 1, min(SCENARIOS, len(whole))).astype(int)]])
    ranks = interpolate(runs, cases.spec.knots, cases.spec.leads).argsort(0).argsort(0).astype(np.uint8)
    return Uncertainty(members, factor, ErrorShape(np.column_stack(quantiles).astype(np.float32), ranks))


def _base(cases: Cases) -> np.ndarray:
    return cases.width if cases.width is not None else np.asarray(cases.unit(cases.spec.knots), np.float32)[..., None]


def _sided(errors: np.ndarray) -> np.ndarray:
    return np.stack([-errors, errors], axis=-1)


def _upper_quantile(sided: np.ndarray, cases: Cases, near_one: bool) -> np.ndarray:
    """The 90% quantile over cases, ignoring NaN. A few days' errors say little, so it is drawn towards a prior:
    one if `near_one`, and otherwise the mean of the two sides."""
    ordered, count = np.sort(sided, axis=0), (~np.isnan(sided)).sum(0)
    place = np.minimum(SPREAD_LEVEL * count, np.maximum(count - 1, 0)).astype(int)
    found = np.nan_to_num(np.take_along_axis(ordered, place[None], 0)[0], nan=1.0)
    prior = 1.0 if near_one else found.mean(-1, keepdims=True)
    trust = cases.days / (cases.days + PRIOR_DAYS)
    return np.maximum(trust * found + (1 - trust) * prior, 1e-3).astype(np.float32)
