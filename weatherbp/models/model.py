"""A model: a forecaster, the fitted corrections, and what it remembers of its training.

The corrections are only data here. `postprocess` fits and applies them, and is imported only for a model that has one.
"""

from typing import Any

import numpy as np
from msgspec import Struct, structs

from weatherbp import config
from weatherbp.guidance.runs import GuidanceOrigin
from weatherbp.models.forecaster import Forecaster
from weatherbp.nn.regressor import Regressor
from weatherbp.nn.scaling import Scaling
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Origin

# The settings of training that still hold when the model forecasts, unless they are given anew.
REMEMBERED = (
    "station",
    "timezone",
    "latitude",
    "longitude",
    "elevation",
    "step",
    "targets",
    "inputs",
    "read",
    "quantiles",
    "guidance_delay",
    "rain_at_least",
)


class KnownNeighbour(Struct, frozen=True):
    """What a model knows of one nearby station.

    `fingerprint` (2, n) holds some of its times in seconds and its readings then, to know it under another name.
    `expected` (own input, its input) predicts its inputs from the station's own.
    """

    name: str
    origin: Origin
    columns: list[str]
    fingerprint: np.ndarray
    scaling: Scaling
    expected: np.ndarray


class NeighbourMember(Struct, frozen=True):
    """The ridge coefficients and the network that were fitted without one fold."""

    coefficients: np.ndarray
    network: Regressor


class NeighbourCorrection(Struct, frozen=True):
    """The correction by nearby stations.

    - `columns` and `scaling` are those of the station's own inputs.
    - `precision` is the inverse covariance of the innovations, and `components` (innovation, component) their
      principal components.
    - `share` (knot, variable) is how much of the members' mean the held-out cases bore out.
    - `narrowing` (knot, variable) is the share of the width that is lost with every neighbour present.
    """

    columns: list[str]
    scaling: Scaling
    seasonal: bool
    neighbours: list[KnownNeighbour]
    precision: np.ndarray
    components: np.ndarray
    members: list[NeighbourMember]
    share: np.ndarray
    narrowing: np.ndarray


class LeadRegression(Struct, frozen=True):
    """A linear regression for each lead. Arrays are (lead, input), and `coefficients` has the intercept first."""

    scaling: Scaling
    coefficients: np.ndarray


class MosEquations(Struct, frozen=True):
    """The correction of one variable by guidance. The last axis of each array is the lead.

    - `width` gives the logarithm of the mean absolute error, as a multiple of the width from history.
    - `sides` are the distances to the 10 and 90% quantiles, in mean absolute errors.
    - `mae` is the held-out error with the correction and without, and `used` says where it was lower with it.
    """

    median: LeadRegression
    width: LeadRegression
    sides: np.ndarray
    mae: np.ndarray
    used: np.ndarray


class RunStatistics(Struct, frozen=True):
    """How the runs of one variable came in training. The arrays are by lead, and ages are in steps.

    `offset` is the median of the station's readings less the runs'. A run is late beyond the age `oldest`, and is
    missed where it does not reach a lead that is `expected`.
    """

    offset: float
    usual_age: np.ndarray
    oldest: np.ndarray
    expected: np.ndarray


class Mos(Struct, frozen=True):
    """The correction by guidance of a model of format 1. `equations` are by variable, then by the inputs at hand."""

    origin: GuidanceOrigin
    seasonal: bool
    runs: dict[str, RunStatistics]
    equations: dict[str, dict[str, MosEquations]]


class StationBias(Struct, frozen=True):
    """How one variable of the station differed from the runs over the whole of training.

    - `coefficients` are the bias filter's means, by the variable of the runs that their inputs come from.
    - `size` is the mean absolute error that was left, as a multiple of its prior, and `days` how many were verified.
    """

    coefficients: dict[str, np.ndarray]
    size: float
    days: float


class GuidanceFit(Struct, frozen=True):
    """What training adds to the correction by guidance, by variable.

    `shares` say by lead how much further than usual the forecast moves towards that from history.
    """

    origin: GuidanceOrigin
    biases: dict[str, StationBias]
    shares: dict[str, np.ndarray]


class Model(Struct, frozen=True):
    """A pooled model belongs to no station, so it has only a forecaster, a name and settings.

    - `settings` are those of training, as plain values, and `origin` is how its data was read.
    - `start` and `end` are the first and last time of that data, in ISO 8601.
    - `ranges` are the least and greatest value that each variable had.
    - `skill` holds held-out scores by name, each (lead, variable).
    - `other_steps` are a pooled model's forecasters for coarser records.
    """

    forecaster: Forecaster
    name: str
    settings: dict[str, Any]
    origin: Origin | None = None
    start: str | None = None
    end: str | None = None
    ranges: dict[str, tuple[float, float]] = {}
    skill: dict[str, np.ndarray] = {}
    other_steps: list[Forecaster] = []
    neighbour_correction: NeighbourCorrection | None = None
    guidance_fit: GuidanceFit | None = None
    mos: Mos | None = None

    def __repr__(self) -> str:
        spec = self.forecaster.spec
        facts = [
            f"{self.forecaster.method.name} for {', '.join(spec.targets)}",
            f"{Duration(seconds=spec.horizon * spec.step_seconds)} ahead by {Duration(seconds=spec.step_seconds)}",
        ]
        if self.start and self.end:
            facts.append(f"trained on {self.start[:10]} to {self.end[:10]}")
        if self.neighbour_correction:
            facts.append("with nearby stations")
        if self.guidance_origin:
            facts.append("with guidance")
        return f"<Model {self.name!r}: {'; '.join(facts)}>"

    @property
    def guidance_origin(self) -> GuidanceOrigin | None:
        """How the guidance of its training was read, if there was any."""
        fitted = self.guidance_fit or self.mos
        return fitted.origin if fitted else None

    @property
    def wet_from(self) -> float:
        """The mm of rain that it learnt the chance of."""
        return float(self.settings.get("rain_at_least", config.defaults().rain_at_least))

    def at_step(self, step_seconds: int) -> Forecaster | None:
        """The forecaster for records of this step, if there is one."""
        return next(
            (one for one in (self.forecaster, *self.other_steps) if one.spec.step_seconds == step_seconds), None
        )

    def for_station(self, step_seconds: int, latitude: float | None) -> "Model":
        """A pooled model with its forecaster for this step, if it has one, told the latitude. Any other as it is."""
        if self.origin:
            return self
        forecaster = self.at_step(step_seconds) or self.forecaster
        spec = structs.replace(forecaster.spec, latitude=latitude)
        return structs.replace(self, forecaster=structs.replace(forecaster, spec=spec))

    def settings_with(self, changes: dict[str, Any]) -> Settings:
        """The defaults, changed by what the model remembers and then by `changes`."""
        kept = {key: self.settings[key] for key in REMEMBERED if key in self.settings}
        return config.override(config.override(config.defaults(), kept), changes)
