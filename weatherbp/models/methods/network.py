"""The perceptron as a forecasting method, and linear regression on the same inputs."""

import numpy as np
from msgspec import structs

from weatherbp.features.calendar import harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.methods import Capabilities, Parameters, Split
from weatherbp.models.methods.departures import DepartureMethod, Learner
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.settings import Architecture, Settings
from weatherbp.variables import DAY, HOUR

# These two were tuned on the training years of the seven benchmark stations.
# For hourly cases, the skip connection's ridge penalty is PENALTY × (lead in hours) ** PENALTY_GROWTH. It grows
# because long leads are mostly noise, which neighbouring cases share.
PENALTY = 70.0
PENALTY_GROWTH = 1.2


class NeuralNetwork(DepartureMethod):
    """Regressors learn, at the knots, what the relaxed baseline leaves.

    The `primary` variables have a regressor of their own, so that forecasting wind or a user's column cannot change
    their forecast. The `secondary` one has the rest, and sees all inputs.
    """

    name = "network"
    capabilities = Capabilities(corrects_baseline=True, pretrainable=True, hidden_layers=True)

    @classmethod
    def learner(cls, cases: Cases, settings: Settings, *, for_rain: bool = False) -> Learner:
        spec = cases.spec
        weights = lead_weights(spec, settings.training.lead_weight)
        calendar = skip_inputs(cases)

        def learn(split: Split, left: np.ndarray) -> Parameters:
            rng = np.random.default_rng(split.seed)
            regressors: dict[str, Regressor] = {}
            for name, (inputs, variables) in _parts(cases, for_rain=for_rain).items():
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
            return Parameters(regressors=regressors)

        return learn

    def departures(self, cases: Cases) -> np.ndarray:
        calendar = skip_inputs(cases)
        parts = [
            self.learnt.regressors[name].predict(cases.inputs[:, inputs], calendar, cases.bases)
            for name, (inputs, _) in _parts(cases, for_rain=self.for_rain).items()
        ]
        return np.concatenate(parts, axis=2)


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


def _parts(cases: Cases, *, for_rain: bool) -> dict[str, tuple[slice, slice]]:
    """The inputs and the variables of each regressor that has any variables."""
    if for_rain:
        return {"rain": (slice(None), slice(None))}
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
