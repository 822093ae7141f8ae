"""How far forecasts miss. A small network learns the width from held-out errors, and is calibrated on others."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct, structs

from weatherbp.config import defaults
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.forecast import LEVELS, ErrorShape
from weatherbp.models.methods import Split
from weatherbp.nn.losses import LOSSES, UPPER_LEVEL
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.settings import Architecture, Training
from weatherbp.splits import subsample
from weatherbp.variables import HOUR

SCENARIOS = 200  # They resolve a probability to half a percent, and their ranks fit in a byte.
LEAST_WIDTH = 0.02  # In any variable's unit. It is below every sensor's resolution, and keeps ratios finite.
MOST_LOG_WIDTH = 3  # The network may change the usual width by a factor of e³, or 20, either way.
# A few days' errors can all lie on one side of the median. The other side still gets this share of that side's width,
# and calibration changes no width by more than this factor.
LEAST_SIDE_SHARE = 0.3
MOST_FACTOR = 3
QUANTILE_CASES = 2048  # These are enough to set the usual width, which is calibrated afterwards.

# Estimates from a short record are shrunk towards a prior, which counts for so many days of errors. These four were
# tuned on the benchmark stations' training years, cut to between two weeks and a year.
CALIBRATION_PRIOR_DAYS = 20  # The prior is that the width needs no correction.
SHAPE_PRIOR_DAYS = 100  # The prior is the logistic distribution.
NETWORK_PRIOR_DAYS = 200  # The prior is the usual width in all weather.
SIDE_MIXING = 0.25  # Which side is wider is harder to learn, so each side takes this share of the other's output.

# Just after an outage the latest changes are unknown, and errors are larger than the network expects. These were fitted
# to outages of 12 to 168 hours, cut into the training years of five benchmark stations.
OUTAGE_WIDENING = 0.45  # The share by which the first lead widens, on the first reading after a long outage.
LEAST_OUTAGE_HOURS = 6
LONG_OUTAGE_HOURS = 72  # A shorter one counts by the cube root of its share of this.
RECOVERY_HOURS = 4  # The widening falls to 1/e once so many hours have been read again.
OUTAGE_LEAD_HOURS = 20  # It also falls to 1/e at this lead.
LASTING_SHARE = 0.15  # This share of it lasts for a day, until the day's extremes and changes are known again.


def small_network(*, skip: bool = False) -> tuple[Architecture, Training]:
    """The settings of the networks for width, rain and direction, which stay the same whatever forecasts the median."""
    architecture = structs.replace(defaults().network, hidden=[64], skip=skip)
    training = structs.replace(defaults().training, rate=0.005, weight_decay=0.5, batch=256, epochs=4)
    return architecture, training


def shrinkage(days: Any, prior_days: float) -> Any:
    """The weight of an estimate from so many days, against a prior that counts for `prior_days`."""
    return days / (days + prior_days)


def knot_kernel(count: int, width: float) -> np.ndarray:
    """Gaussian weights (knot, knot) that smooth an estimate over about `width` of so many knots."""
    places = np.arange(count)
    return np.exp(-np.square((places[:, None] - places) / width))


class Width(Struct, frozen=True):
    """The distance from the median to the 10 and 90% quantiles.

    It is `usual` (knot, variable, side) times the case's first guess, times the exponential of the regressor's output.
    Only the share `shrinkage` of that output is kept.
    """

    usual: np.ndarray
    regressor: Regressor
    shrinkage: float
    side_mixing: float

    @classmethod
    def fitter(cls, cases: Cases, errors: np.ndarray) -> Callable[[Split], "Width"]:
        """`errors` (case, knot, variable) are observed minus forecast, by methods not fitted on those cases."""
        relative = _by_side(errors) / _first_guess(cases)

        def fit(split: Split) -> Width:
            rows = split.fitted
            usual = _upper_quantile(relative[subsample(rows, QUANTILE_CASES)])
            usual = np.maximum(usual, LEAST_SIDE_SHARE * usual.max(-1, keepdims=True))
            # The pretrained model's width is calibrated already. Without it, the prior is that the sides are equal.
            prior = usual.mean(-1, keepdims=True)
            if cases.pretrained_width is not None:
                prior = np.where(np.isnan(cases.pretrained_width[0]), prior, 1)
            usual = _shrunk_factor(usual, prior, cases[rows].days)
            targets = (relative / usual).reshape(len(cases), len(usual), -1)
            problem = Problem(cases.inputs, targets, np.ones(len(usual)), loss=LOSSES["log_pinball"])
            regressor = fit_regressor(problem, rows, *small_network(), np.random.default_rng(split.seed))
            return cls(usual, regressor, shrinkage(cases.days, NETWORK_PRIOR_DAYS), SIDE_MIXING)

        return fit

    def predict(self, cases: Cases) -> np.ndarray:
        """The width, as (case, knot, variable, side)."""
        logs = self.regressor.predict(cases.inputs).clip(-MOST_LOG_WIDTH, MOST_LOG_WIDTH)
        logs = logs.reshape(len(cases), *self.usual.shape)
        logs = self.shrinkage * ((1 - self.side_mixing) * logs + self.side_mixing * logs[..., ::-1])
        return _first_guess(cases) * self.usual * np.exp(logs)


class Spread(Struct, frozen=True):
    """The members' mean width times the calibration `factor` (knot, variable, side), and the errors' `shape`."""

    members: list[Width]
    factor: np.ndarray
    shape: ErrorShape
    outage_widening: float = OUTAGE_WIDENING

    @classmethod
    def calibrated(
        cls,
        members: list[Width],
        spec: FeatureSpec,
        days: int,
        errors: np.ndarray,
        widths: np.ndarray,
        least_factor: float = 1 / MOST_FACTOR,
    ) -> "Spread":
        """From so many days' errors, and the widths that members not fitted on them gave, both at the knots."""
        factor = _shrunk_factor(_upper_quantile(_by_side(errors) / widths), 1.0, days)
        factor = factor.clip(least_factor, MOST_FACTOR)
        widths = np.maximum(widths * factor, least_width(spec))
        standard = errors / np.where(errors < 0, widths[..., 0], widths[..., 1])
        quantiles = np.empty((len(LEVELS), standard.shape[2]), np.float32)
        for index in range(standard.shape[2]):
            quantiles[:, index] = _standard_quantiles(standard[..., index], days)
        sequences = interpolate(np.nan_to_num(standard[scenario_cases(errors)]), spec.knots, spec.leads)
        shape = ErrorShape(quantiles, sequences.argsort(0).argsort(0).astype(np.uint8))
        return cls(members, factor, shape)

    def width(self, cases: Cases) -> np.ndarray:
        """The width, as (case, knot, variable, side)."""
        if not self.members:
            return np.empty((len(cases), *self.factor.shape), cases.inputs.dtype)
        return sum(member.predict(cases) for member in self.members) * (self.factor / len(self.members))

    def outage_factor(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        """By what factor (case, lead, variable) errors are larger, for sensors that are back after an outage."""
        step_hours = cases.spec.step_seconds / HOUR
        age = cases.history.age[:, : cases.history.count]
        position = np.arange(len(age))[:, None]
        in_outage = (age * step_hours >= LEAST_OUTAGE_HOURS) & (age > 1)
        last_row = np.maximum.accumulate(np.where(in_outage, position, 0))[cases.rows]
        length = np.take_along_axis(age * in_outage, last_row, 0) * step_hours
        since = (cases.rows[:, None] - last_row - 1) * step_hours
        size = self.outage_widening * np.cbrt(np.minimum(length / LONG_OUTAGE_HOURS, 1))
        size *= (since >= 0) & (since < 24)
        fading = np.exp(-since.clip(0)[:, None] / RECOVERY_HOURS - leads[:, None] * step_hours / OUTAGE_LEAD_HOURS)
        return 1 + size[:, None] * np.maximum(fading, LASTING_SHARE)


def scenario_cases(errors: np.ndarray) -> np.ndarray:
    """The cases whose errors order the scenarios. They are evenly spread over the half with the fewest gaps."""
    gaps = np.isnan(errors).sum((1, 2))
    candidates = np.flatnonzero(gaps <= np.median(gaps))
    return candidates[np.linspace(0, len(candidates) - 1, min(SCENARIOS, len(candidates))).astype(int)]


def _first_guess(cases: Cases) -> np.ndarray:
    """The pretrained model's width where there is one, and otherwise the cases' unit."""
    if cases.pretrained_width is not None:
        return np.where(np.isnan(cases.pretrained_width), 1, cases.pretrained_width)
    return np.asarray(cases.unit(cases.spec.knots), np.float32)[..., None]


def _by_side(errors: np.ndarray) -> np.ndarray:
    """How far below and how far above the median each observation fell, along a new last axis."""
    return np.stack([-errors, errors], axis=-1)


def _upper_quantile(values: np.ndarray) -> np.ndarray:
    """The 90% quantile over the first axis, ignoring NaN, or 1 where all are. `np.nanquantile` is far slower."""
    count = (~np.isnan(values)).sum(0)
    place = np.minimum(UPPER_LEVEL * count, np.maximum(count - 1, 0)).astype(int)
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis=0), place[None], 0)[0], nan=1.0)


def _shrunk_factor(found: np.ndarray, prior: np.ndarray | float, days: int) -> np.ndarray:
    weight = shrinkage(days, CALIBRATION_PRIOR_DAYS)
    return np.maximum(weight * found + (1 - weight) * prior, 1e-3).astype(np.float32)


def logistic_quantiles(levels: np.ndarray) -> np.ndarray:
    """The usual shape of errors: the logistic distribution, scaled to −1 at 10% and 1 at 90%."""
    return np.log(levels / (1 - levels)) / np.log(UPPER_LEVEL / (1 - UPPER_LEVEL))


def _standard_quantiles(errors: np.ndarray, days: int) -> np.ndarray:
    """One variable's quantiles at LEVELS, scaled to −1 at 10%, 0 at the median and 1 at 90%."""
    logistic = logistic_quantiles(LEVELS)
    errors = errors[~np.isnan(errors)]
    if not len(errors):
        return logistic
    found = np.quantile(errors, LEVELS) - np.median(errors)
    low, high = np.interp([1 - UPPER_LEVEL, UPPER_LEVEL], LEVELS, found)
    if min(-low, high) <= 0.1:  # Both should be near 1. Errors that are nearly all equal have no shape to learn.
        return logistic
    weight = shrinkage(days, SHAPE_PRIOR_DAYS)
    return weight * (found / np.where(found < 0, -low, high)) + (1 - weight) * logistic


def least_width(spec: FeatureSpec) -> np.ndarray:
    """LEAST_WIDTH for each variable (variable, 1), or a tenth of a step's typical change if that is less."""
    steps = np.array([spec.typical_change[variable][0] for variable in spec.variables], np.float32)
    return np.minimum(steps[:, None] / 10, LEAST_WIDTH)
