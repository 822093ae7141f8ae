"""The network as a forecasting method, and linear regression on the same inputs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec import Struct

from weatherbp.features.calendar import YEAR, harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.history import fading
from weatherbp.features.spec import DAY, interpolate
from weatherbp.models.method import Split
from weatherbp.models.references import Climatology, climatology
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.settings import Settings

# The skip connection's ridge penalty is PENALTY × (lead in hours) ** PENALTY_GROWTH for hourly cases.
# It grows since long leads are mostly noise, which neighbouring cases share.
PENALTY, PENALTY_GROWTH = 70.0, 1.2
MOST_ANCHOR = 0.65  # the share of climatology in the baseline, given many years
CALENDAR_GAIN = 10.0  # the harmonics are this much larger than a standardised input, and so less shrunk


class Anchor(Struct, frozen=True):
    """The baseline goes by the last month. Given years of data, it is drawn a `share` of the way to climatology."""

    climatology: Climatology
    share: float

    def pull(self, cases: Cases) -> np.ndarray:
        """(case, knot, variable): towards a baseline in which today's departure from climatology fades."""
        leads = np.append(0, cases.spec.knots)
        gap = self.climatology.predict(cases, leads) - cases.baseline(leads)
        gap[np.isnan(gap)] = 0
        gap *= self.share
        return gap[:, 1:] - gap[:, :1] * fading(leads[1:, None], cases.spec).astype(gap.dtype)


class Learner(Struct, frozen=True, tag="network"):
    """Learns what the baseline leaves, at the spec's knots, once it has been drawn towards climatology."""

    regressor: Regressor
    anchor: Anchor | None = None

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return cases.baseline(leads) + interpolate(self.correction(cases), cases.spec.knots, leads)

    def correction(self, cases: Cases) -> np.ndarray:
        learnt = self.regressor.predict(cases.inputs, _terms(cases), cases.courses) * cases.unit(cases.spec.knots)
        return learnt + self.anchor.pull(cases) if self.anchor else learnt


def fitter(cases: Cases, settings: Settings, *, linear: bool = False) -> Callable[[Split], Learner]:
    knots, step = cases.spec.knots, cases.spec.step_seconds
    problem = Problem(
        inputs=cases.inputs,
        targets=(cases.outcomes(knots) - cases.baseline(knots)) / cases.unit(knots),
        weights=np.diff(knots, prepend=0) * knots**-settings.training.lead_weight,
        penalties=PENALTY * (knots * step / 3600) ** PENALTY_GROWTH * 3600 / min(step, DAY),
        terms=_terms(cases),
        bases=cases.courses,
    )
    architecture = None if linear else settings.network
    years = cases.days * max(step, DAY) / YEAR if cases.spec.anomalies and cases.spec.annual_harmonics else 0
    fit_normal = climatology(cases, settings) if years else None

    def fit(split: Split) -> Learner:
        anchor = Anchor(fit_normal(split), MOST_ANCHOR * (1 - 1 / max(years, 2))) if fit_normal else None
        own = replace(problem, given=lambda rows: anchor.pull(cases[rows])) if anchor else problem
        rng = np.random.default_rng(split.seed)
        regressor = fit_regressor(own, split.fitted, split.held_out, architecture, settings.training, rng, split.tick)
        return Learner(regressor, anchor)

    return fit


def linear_fitter(cases: Cases, settings: Settings) -> Callable[[Split], Learner]:
    return fitter(cases, settings, linear=True)


def _terms(cases: Cases) -> np.ndarray:
    """Harmonics of the issue time span those of every lead, so with them the skip connection fits climatology."""
    gain = CALENDAR_GAIN if cases.spec.annual_harmonics else 1.0
    terms = gain * harmonics(cases.history.seconds[cases.rows], cases.spec)
    if not cases.spec.anomalies:
        terms[:, 0] = 1e3  # the values' mean is not to be shrunk
    return terms
