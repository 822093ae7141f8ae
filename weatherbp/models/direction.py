"""Wind direction. An angle is learnt as the two components of a vector, so that 359° lies next to 1°."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from weatherbp.features.calendar import harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.history import values_at
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.methods import Split
from weatherbp.models.methods.network import lead_weights, ridge_penalties
from weatherbp.models.spread import small_network
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.variables import WIND_DIRECTION, WIND_SPEED, bearing

MOST_CASES = 8192  # Neighbouring hours have much the same wind, so more add little but time.
CALENDAR_GAIN = 10  # Prevailing winds and breezes go by season and hour, so ridge should hardly shrink those terms.


class DirectionNetwork(Struct, frozen=True):
    """A regressor of the sine and cosine of the direction, at the knots."""

    regressor: Regressor

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "DirectionNetwork"]:
        spec = cases.spec
        targets = direction_targets(cases)
        weights = lead_weights(spec, settings.training.lead_weight)
        problem = Problem(cases.inputs, targets, weights, ridge_penalties(spec), _calendar_terms(cases))
        architecture, training = small_network(skip=True)

        def fit(split: Split) -> DirectionNetwork:
            rows = subsample(split.fitted, MOST_CASES)
            return cls(fit_regressor(problem, rows, architecture, training, np.random.default_rng(split.seed)))

        return fit

    def components(self, cases: Cases) -> np.ndarray:
        """The expected sine and cosine, as (case, knot, 2)."""
        return self.regressor.predict(cases.inputs, _calendar_terms(cases))


def direction_targets(cases: Cases) -> np.ndarray:
    """The sine and cosine of the direction, as (case, knot, 2). A calm has none."""
    table = cases.history.table
    angle = np.deg2rad(table[WIND_DIRECTION].to_numpy(np.float32))
    if WIND_SPEED in table:
        angle = np.where(table[WIND_SPEED] == 0, np.nan, angle)
    return values_at(np.column_stack([np.sin(angle), np.cos(angle)]), cases.rows, cases.spec.knots)


def in_degrees(components: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """The direction (case, lead) that components (case, knot, 2) point to."""
    at_leads = interpolate(components, spec.knots, spec.leads)
    return bearing(at_leads[..., 0], at_leads[..., 1])


def _calendar_terms(cases: Cases) -> np.ndarray:
    return CALENDAR_GAIN * harmonics(cases.history.seconds[cases.rows], cases.spec)
