"""The probability of rain, from a small network with logistic outputs."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from weatherbp.features.cases import Cases
from weatherbp.features.history import values_at
from weatherbp.features.spec import interpolate
from weatherbp.models.methods import Split
from weatherbp.models.spread import shrinkage, small_network
from weatherbp.nn.activations import sigmoid
from weatherbp.nn.losses import LOSSES, Loss
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.variables import RAIN

LEAST_COVERAGE = 0.8  # With less of a window observed, a dry total may only mean that the rain was missed.
PRIOR_DAYS = 250  # A few wet spells make the network overconfident. Tuned on cut records of De Bilt and New York.


class RainProbability(Struct, frozen=True):
    """The log odds are the record's `base_odds` (knot,), plus the share `shrinkage` of the regressor's output."""

    base_odds: np.ndarray
    regressor: Regressor
    shrinkage: float

    @classmethod
    def fitter(cls, cases: Cases, threshold: float) -> Callable[[Split], "RainProbability"]:
        knots = cases.spec.knots
        targets = was_wet(cases.history.table[RAIN].to_numpy(), cases.rows, knots, cases.spec.period, threshold)
        logistic = LOSSES["logistic"]

        def fit(split: Split) -> RainProbability:
            known = targets[split.fitted]
            frequency = (np.nansum(known, 0) + 0.5) / ((~np.isnan(known)).sum(0) + 1)  # with Jeffreys' prior
            base_odds = np.log(frequency / (1 - frequency)).astype(np.float32)
            loss = Loss(
                value=lambda output, target: logistic.value(output + base_odds, target),
                derivative=lambda output, target: logistic.derivative(output + base_odds, target),
            )
            problem = Problem(cases.inputs, targets[..., None], np.ones(len(knots)), loss=loss)
            regressor = fit_regressor(problem, split.fitted, *small_network(), np.random.default_rng(split.seed))
            return cls(base_odds, regressor, shrinkage(cases.days, PRIOR_DAYS))

        return fit

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        """The probability (case, lead) of what `was_wet` defines."""
        odds = self.base_odds + self.shrinkage * self.regressor.predict(cases.inputs)[..., 0]
        return interpolate(sigmoid(odds), cases.spec.knots, leads)


def was_wet(rain: np.ndarray, rows: np.ndarray, leads: np.ndarray, period: int, threshold: float) -> np.ndarray:
    """Whether `threshold` mm fell in the `period` steps up to each lead, but after the row, as (row, lead).

    `rain` is by step. The result is 1, 0, or NaN if too much of the window is missing to tell.
    """
    running = np.column_stack([np.nancumsum(rain), np.cumsum(~np.isnan(rain))])
    starts = np.maximum(leads - period, 0)
    amount, observed = np.moveaxis(values_at(running, rows, leads) - values_at(running, rows, starts), 2, 0)
    wet = amount >= threshold - 1e-6  # Running sums carry rounding errors.
    return np.where(observed >= LEAST_COVERAGE * (leads - starts), wet, np.nan).astype(np.float32)
