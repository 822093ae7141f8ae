"""The probability of rain, from a small network with logistic outputs."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from weatherbp.features.cases import Cases, ahead
from weatherbp.features.spec import interpolate
from weatherbp.models.method import Split
from weatherbp.models.splits import thin
from weatherbp.models.uncertainty import MOST_CASES, small_network
from weatherbp.nn.activations import sigmoid
from weatherbp.nn.losses import LOSSES, Loss
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.variables import RAIN

LEAST_COVER = 0.8  # the share of a window's steps that must be observed for it to count
PRIOR_DAYS = 250  # of record, on which the network is half believed: few wet spells make it overconfident


class Rain(Struct, frozen=True):
    usual: np.ndarray  # (knot,): the log odds over the whole record
    regressor: Regressor  # of each case's departure from them
    trust: float  # the share of that departure that is kept

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        """(case, lead): the probability of what `wet` defines."""
        odds = self.usual + self.trust * self.regressor.predict(cases.inputs)[..., 0]
        return interpolate(sigmoid(odds), cases.spec.knots, leads)


def wet(rain: np.ndarray, rows: np.ndarray, leads: np.ndarray, period: int, threshold: float) -> np.ndarray:
    """(row, lead): 1 if at least `threshold` mm fell in the `period` steps up to that lead, but after the row.

    `rain` is by step. The result is 0 if less fell, and NaN if too much of the window is missing to tell.
    """
    totals = np.column_stack([np.nancumsum(rain), np.cumsum(~np.isnan(rain))])
    starts = np.maximum(leads - period, 0)
    amount, seen = np.moveaxis(ahead(totals, rows, leads) - ahead(totals, rows, starts), 2, 0)
    return np.where(seen >= LEAST_COVER * (leads - starts), amount >= threshold - 1e-6, np.nan).astype(np.float32)


def fitter(cases: Cases, threshold: float) -> Callable[[Split], Rain]:
    knots, logistic = cases.spec.knots, LOSSES["logistic"]
    targets = wet(cases.history.table[RAIN].to_numpy(), cases.rows, knots, cases.spec.period, threshold)
    known, days = ~np.isnan(targets), cases.days
    trust = days / (days + PRIOR_DAYS)

    def fit(split: Split) -> Rain:
        share = (np.nansum(targets[split.fitted], 0) + 0.5) / (known[split.fitted].sum(0) + 1)
        usual = np.log(share / (1 - share)).astype(np.float32)
        loss = Loss(lambda y, t: logistic.value(y + usual, t), lambda y, t: logistic.derivative(y + usual, t))
        problem = Problem(cases.inputs, targets[..., None], np.ones(len(knots)), loss=loss)
        rows, rng = thin(split.fitted, MOST_CASES), np.random.default_rng(split.seed)
        return Rain(usual, fit_regressor(problem, rows, rows[:0], *small_network(), rng), trust)

    return fit
