"""The perceptron as a forecasting method, and linear regression on the same inputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from weatherbp.features.calendar import YEAR, harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.history import fading
from weatherbp.features.spec import interpolate
from weatherbp.models.methods import Capabilities, Method, Parameters, Split
from weatherbp.models.methods.references import Climatology
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.nn.trainer import Log
from weatherbp.settings import Settings
from weatherbp.variables import DAY, HOUR

# These three were tuned on the training years of the seven benchmark stations.
# For hourly cases, the skip connection's ridge penalty is PENALTY × (lead in hours) ** PENALTY_GROWTH. It grows
# because long leads are mostly noise, which neighbouring cases share.
PENALTY = 70.0
PENALTY_GROWTH = 1.2
MOST_CLIMATOLOGY = 0.65  # The share of climatology in the baseline, given many years.


@dataclass(frozen=True)
class Relaxation:
    """The baseline goes by the last month. Given a year of data, it is relaxed a `share` of the way to climatology."""

    climatology: Climatology
    share: float

    def correction(self, cases: Cases) -> np.ndarray:
        """The change (case, knot, variable) towards a baseline in which today's departure from climatology fades."""
        knots = cases.spec.knots
        leads = np.append(0, knots)
        gap = self.climatology.predict(cases, leads) - cases.baseline(leads)
        gap[np.isnan(gap)] = 0
        gap *= self.share
        return gap[:, 1:] - gap[:, :1] * fading(knots[:, None], cases.spec).astype(gap.dtype)


@dataclass(frozen=True)
class NeuralNetwork(Method):
    """A regressor learns, at the knots, what the relaxed baseline leaves."""

    name = "network"
    capabilities = Capabilities(corrects_baseline=True, pretrainable=True, hidden_layers=True)

    regressor: Regressor
    relaxation: Relaxation | None = None

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "NeuralNetwork"]:
        spec = cases.spec
        knots = spec.knots
        step = spec.step_seconds
        problem = Problem(
            inputs=cases.inputs,
            targets=(cases.outcomes(knots) - cases.baseline(knots)) / cases.unit(knots),
            # A knot stands for all the leads since the one before.
            weights=np.diff(knots, prepend=0) * knots**-settings.training.lead_weight,
            penalties=PENALTY * (knots * step / HOUR) ** PENALTY_GROWTH * HOUR / min(step, DAY),
            skip_inputs=_calendar_terms(cases),
            bases=cases.bases,
        )
        architecture = settings.network if cls.capabilities.hidden_layers else None
        fit_climatology = Climatology.fitter(cases, settings) if spec.anomalies and spec.annual_harmonics else None
        years = cases.days * max(step, DAY) / YEAR
        share = MOST_CLIMATOLOGY * (1 - 1 / max(years, 2))

        def fit(split: Split) -> NeuralNetwork:
            relaxation = Relaxation(fit_climatology(split), share) if fit_climatology else None
            own = replace(problem, offset=lambda rows: relaxation.correction(cases[rows])) if relaxation else problem
            rng = np.random.default_rng(split.seed)
            regressor = fit_regressor(
                own,
                split.fitted,
                architecture,
                settings.training,
                rng,
                held_out=split.held_out,
                on_epoch=split.on_epoch,
            )
            return cls(regressor, relaxation)

        return fit

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return cases.baseline(leads) + interpolate(self.correction(cases), cases.spec.knots, leads)

    def correction(self, cases: Cases) -> np.ndarray:
        learnt = self.regressor.predict(cases.inputs, _calendar_terms(cases), cases.bases)
        learnt = learnt * cases.unit(cases.spec.knots)
        return learnt + self.relaxation.correction(cases) if self.relaxation else learnt

    @property
    def log(self) -> Log | None:
        return self.regressor.log

    @property
    def parameters(self) -> Parameters:
        parameters = Parameters(regressors={"median": self.regressor})
        if self.relaxation:
            parameters.arrays["climatology"] = self.relaxation.climatology.weights
            parameters.numbers["climatology_share"] = self.relaxation.share
        return parameters

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        relaxation = None
        if "climatology" in parameters.arrays:
            climatology = Climatology(parameters.arrays["climatology"])
            relaxation = Relaxation(climatology, parameters.numbers["climatology_share"])
        return cls(parameters.regressors["median"], relaxation)


class LinearRegression(NeuralNetwork):
    """The skip connection alone."""

    name = "linear"
    capabilities = Capabilities(reference=True, corrects_baseline=True)


def _calendar_terms(cases: Cases) -> np.ndarray:
    """Harmonics of the issue time. They span those of every lead, so the skip connection can fit climatology."""
    spec = cases.spec
    terms = harmonics(cases.history.seconds[cases.rows], spec)
    if spec.annual_harmonics:
        terms *= spec.constants["harmonic_gain"]
    if not spec.anomalies:
        terms[:, 0] = spec.constants["intercept_gain"]  # The mean of the values themselves must not be shrunk.
    return terms
