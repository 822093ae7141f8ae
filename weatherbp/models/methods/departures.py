"""What the methods share that learn, at the knots, how the weather departs from the baseline."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import structs

from weatherbp.features.calendar import YEAR
from weatherbp.features.cases import Cases
from weatherbp.features.history import fading
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.methods import Method, Parameters, Split
from weatherbp.models.methods.references import Climatology
from weatherbp.nn.ridge import blocks
from weatherbp.nn.trainer import Log
from weatherbp.settings import Settings
from weatherbp.variables import DAY

# The share of climatology in the baseline, given many years. It was tuned on the training years of the seven
# benchmark stations.
MOST_CLIMATOLOGY = 0.65

# From a split and the departures (case, knot, variable) of all cases, to what a method learns of them.
Learner = Callable[[Split, np.ndarray], Parameters]


@dataclass(frozen=True)
class Relaxation:
    """The baseline goes by the last month. Given a year of data, it is relaxed a `share` of the way to climatology."""

    climatology: Climatology
    share: float

    def correction(self, cases: Cases) -> np.ndarray:
        """The change (case, knot, variable) towards a baseline in which today's departure from climatology fades."""
        leads = np.append(0, cases.spec.knots)
        gap = self.climatology.predict(cases, leads) - cases.baseline(leads)
        gap[np.isnan(gap)] = 0
        return _relaxed(gap, self.share, cases.spec)


def _relaxed(gap: np.ndarray, share: float, spec: FeatureSpec) -> np.ndarray:
    """A share of the `gap` at the knots, less the fading gap now. That comes first in (case, 1 + knot, variable)."""
    return share * (gap[:, 1:] - gap[:, :1] * fading(spec.knots[:, None], spec).astype(gap.dtype))


@dataclass(frozen=True)
class DepartureMethod(Method):
    """A forecast is the baseline, its relaxation to climatology, and the departure that a subclass has `learnt`.

    Rain has a second instance, `for_rain`, of which only the departures are used.
    """

    learnt: Parameters
    relaxation: Relaxation | None = None

    @classmethod
    @abstractmethod
    def learner(cls, cases: Cases, settings: Settings, *, for_rain: bool = False) -> Learner:
        """Do the work that all splits share, and give the function that learns the departures of one."""

    @abstractmethod
    def departures(self, cases: Cases) -> np.ndarray:
        """The forecast departures (case, knot, variable), in the cases' `unit` and the precision of their inputs."""

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "DepartureMethod"]:
        spec = cases.spec
        if not spec.variables:  # Rain and direction are fitted apart.
            return lambda split: cls(Parameters())
        learn = cls.learner(cases, settings)
        fit_climatology = Climatology.fitter(cases, settings) if spec.anomalies and spec.annual_harmonics else None
        years = cases.days * max(spec.step_seconds, DAY) / YEAR
        share = MOST_CLIMATOLOGY * (1 - 1 / max(years, 2))

        # The relaxation is linear, so the baseline's part in it is the same for every split.
        leads = np.append(0, spec.knots)
        shared = cases.outcomes(spec.knots)
        for block in blocks(len(cases)):
            baseline = cases[block].baseline(leads)
            shared[block] -= baseline[:, 1:]
            if fit_climatology:
                shared[block] += _relaxed(baseline, share, spec)
        shared /= cases.unit(spec.knots)

        def fit(split: Split) -> DepartureMethod:
            if not fit_climatology:
                return cls(learn(split, shared))
            relaxation = Relaxation(fit_climatology(split), share)
            left = shared.copy()
            for block in blocks(len(cases)):
                left[block] -= _relaxed(relaxation.climatology.predict(cases[block], leads), share, spec)
            return cls(learn(split, left), relaxation)

        return fit

    @classmethod
    def rain_fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split, np.ndarray], "DepartureMethod"]:
        """The function that learns the mean of rain's departures (case, knot, output) on one split.

        The loss is the squared error, since any other leads towards the median, which is a dry day.
        """
        squared = structs.replace(settings, training=structs.replace(settings.training, loss="squared"))
        learn = cls.learner(cases, squared, for_rain=True)

        def fit(split: Split, departures: np.ndarray) -> DepartureMethod:
            learnt = learn(split, departures)
            return cls(structs.replace(learnt, numbers=learnt.numbers | {"for_rain": 1.0}))

        return fit

    @property
    def for_rain(self) -> bool:
        return "for_rain" in self.learnt.numbers

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return cases.baseline(leads) + interpolate(self.correction(cases), cases.spec.knots, leads)

    def correction(self, cases: Cases) -> np.ndarray:
        if not cases.spec.variables or not len(cases):
            return cases.baseline(cases.spec.knots)
        departures = self.departures(cases)
        departures *= cases.unit(cases.spec.knots)
        return departures + self.relaxation.correction(cases) if self.relaxation else departures

    @property
    def log(self) -> Log | None:
        return next((regressor.log for regressor in self.learnt.regressors.values()), None)

    @property
    def parameters(self) -> Parameters:
        if not self.relaxation:
            return self.learnt
        return Parameters(
            self.learnt.numbers | {"climatology_share": self.relaxation.share},
            self.learnt.arrays | {"climatology": self.relaxation.climatology.weights},
            self.learnt.regressors,
        )

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        if "climatology" not in parameters.arrays:
            return cls(parameters)
        climatology = Climatology(parameters.arrays["climatology"])
        return cls(parameters, Relaxation(climatology, parameters.numbers["climatology_share"]))
