"""The network as a forecasting method, and linear regression on the same inputs."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from weatherbp.features.calendar import harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.layout import DAY, interpolate
from weatherbp.forecasting.method import Split
from weatherbp.network.regressor import Problem, Regressor, fit_regressor
from weatherbp.settings import Settings

# The skip connection's ridge penalty is PENALTY × (lead in hours) ** PENALTY_GROWTH for hourly cases.
# It grows since long leads are mostly noise, which neighbouring cases share.
PENALTY, PENALTY_GROWTH = 100.0, 1.2
CALENDAR_GAIN = 10.0  # the harmonics are this much larger than a standardised input, and so less shrunk


class Learner(Struct, frozen=True, tag="network"):
    """Learns what the baseline leaves, at the layout's knots."""

    regressor: Regressor

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return cases.baseline(leads) + interpolate(self.correction(cases), cases.layout.knots, leads)

    def correction(self, cases: Cases) -> np.ndarray:
        return self.regressor.predict(cases.inputs, _terms(cases), cases.courses) * cases.unit(cases.layout.knots)


def fitter(cases: Cases, settings: Settings, *, linear: bool = False) -> Callable[[Split], Learner]:
    knots, step = cases.layout.knots, cases.layout.step_seconds
    problem = Problem(
        inputs=cases.inputs,
        targets=(cases.outcomes(knots) - cases.baseline(knots)) / cases.unit(knots),
        weights=np.diff(knots, prepend=0) * knots**-settings.training.lead_weight,
        penalties=PENALTY * (knots * step / 3600) ** PENALTY_GROWTH * 3600 / min(step, DAY),
        terms=_terms(cases),
        bases=cases.courses,
    )
    architecture = None if linear else settings.network

    def fit(split: Split) -> Learner:
        rng = np.random.default_rng(split.seed)
        return Learner(
            fit_regressor(problem, split.fitted, split.held_out, architecture, settings.training, rng, split.tick)
        )

    return fit


def linear_fitter(cases: Cases, settings: Settings) -> Callable[[Split], Learner]:
    return fitter(cases, settings, linear=True)


def _terms(cases: Cases) -> np.ndarray:
    """Harmonics of the issue time span those of every lead, so with them the skip connection fits climatology."""
    gain = CALENDAR_GAIN if cases.layout.annual_harmonics else 1.0
    terms = gain * harmonics(cases.history.seconds[cases.rows], cases.layout)
    if not cases.layout.anomalies:
        terms[:, 0] = 1e3  # the values' mean is not to be shrunk
    return terms
