"""The perceptron as a forecasting method, and linear regression on the same inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import structs

from weatherbp.features.calendar import YEAR, harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.history import fading
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.methods import Capabilities, Method, Parameters, Split
from weatherbp.models.methods.references import Climatology
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.nn.ridge import blocks
from weatherbp.nn.trainer import Log
from weatherbp.settings import Architecture, Settings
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
    """Regressors learn, at the knots, what the relaxed baseline leaves.

    The `primary` variables have a regressor of their own, so that forecasting wind or a user's column cannot change
    their forecast. The `secondary` one has the rest, and sees all inputs.
    """

    name = "network"
    capabilities = Capabilities(corrects_baseline=True, pretrainable=True, hidden_layers=True)

    regressors: dict[str, Regressor]
    relaxation: Relaxation | None = None

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "NeuralNetwork"]:
        spec = cases.spec
        knots = spec.knots
        targets = (cases.outcomes(knots) - cases.baseline(knots)) / cases.unit(knots)
        weights = lead_weights(spec, settings.training.lead_weight)
        calendar = skip_inputs(cases)
        fit_climatology = Climatology.fitter(cases, settings) if spec.anomalies and spec.annual_harmonics else None
        years = cases.days * max(spec.step_seconds, DAY) / YEAR
        share = MOST_CLIMATOLOGY * (1 - 1 / max(years, 2))

        def fit(split: Split) -> NeuralNetwork:
            relaxation = Relaxation(fit_climatology(split), share) if fit_climatology else None
            left = targets
            if relaxation:
                left = targets.copy()
                for block in blocks(len(cases)):
                    left[block] -= relaxation.correction(cases[block])
            rng = np.random.default_rng(split.seed)
            regressors: dict[str, Regressor] = {}
            for name, (inputs, variables) in _parts(cases).items():
                problem = Problem(
                    cases.inputs[:, inputs], left[..., variables], weights, ridge_penalties(spec), calendar, cases.bases
                )
                is_first = not regressors
                architecture = settings.network if is_first else _narrower(settings.network)
                regressors[name] = fit_regressor(
                    problem,
                    split.fitted,
                    architecture if cls.capabilities.hidden_layers else None,
                    settings.training,
                    rng,
                    held_out=split.held_out,
                    on_epoch=split.on_epoch if is_first else None,
                )
            return cls(regressors, relaxation)

        return fit

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return cases.baseline(leads) + interpolate(self.correction(cases), cases.spec.knots, leads)

    def correction(self, cases: Cases) -> np.ndarray:
        spec = cases.spec
        calendar = skip_inputs(cases)
        learnt = np.empty((len(cases), len(spec.knots), len(spec.variables)), cases.inputs.dtype)
        for name, (inputs, variables) in _parts(cases).items():
            learnt[..., variables] = self.regressors[name].predict(cases.inputs[:, inputs], calendar, cases.bases)
        learnt *= cases.unit(spec.knots)
        return learnt + self.relaxation.correction(cases) if self.relaxation else learnt

    @property
    def log(self) -> Log | None:
        return next((regressor.log for regressor in self.regressors.values()), None)

    @property
    def parameters(self) -> Parameters:
        parameters = Parameters(regressors=self.regressors)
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
        return cls(parameters.regressors, relaxation)


class LinearRegression(NeuralNetwork):
    """The skip connection alone."""

    name = "linear"
    capabilities = Capabilities(reference=True, corrects_baseline=True)


def lead_weights(spec: FeatureSpec, power: float) -> np.ndarray:
    """Each knot's weight in the loss. It stands for all the leads since the knot before."""
    return np.diff(spec.knots, prepend=0) * spec.knots**-power


def ridge_penalties(spec: FeatureSpec) -> np.ndarray:
    """The skip connection's penalty at each knot."""
    step = spec.step_seconds
    return PENALTY * (spec.knots * step / HOUR) ** PENALTY_GROWTH * HOUR / min(step, DAY)


def _parts(cases: Cases) -> dict[str, tuple[slice, slice]]:
    """The inputs and the variables of each regressor that has any variables."""
    spec = cases.spec
    parts = {}
    if spec.primary:
        parts["primary"] = (slice(cases.primary_inputs), slice(spec.primary))
    if len(spec.variables) > spec.primary:
        parts["secondary"] = (slice(None), slice(spec.primary, None))
    return parts


def _narrower(architecture: Architecture) -> Architecture:
    """Half as wide. Wind is mostly noise, so a wider network does no better."""
    return structs.replace(architecture, hidden=[-(-width // 2) for width in architecture.hidden])


def skip_inputs(cases: Cases) -> np.ndarray:
    """Harmonics of the issue time. They span those of every lead, so the skip connection can fit climatology."""
    spec = cases.spec
    terms = harmonics(cases.history.seconds[cases.rows], spec)
    if spec.annual_harmonics:
        terms *= spec.constants["harmonic_gain"]
    if not spec.anomalies:
        terms[:, 0] = spec.constants["intercept_gain"]  # The mean of the values themselves must not be shrunk.
    return terms
