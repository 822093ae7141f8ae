"""A model: a forecaster, with what it remembers of its training."""

from typing import Any

import numpy as np
from msgspec import Struct

from weatherbp import config
from weatherbp.models.forecaster import Forecaster
from weatherbp.postprocess.learnt import Numerical, Synoptic
from weatherbp.settings import Settings
from weatherbp.stations import Origin

# The settings of training that still hold when the model forecasts, unless they are given anew.
REMEMBERED = ("station", "timezone", "step", "read", "quantiles", "guidance_delay", "rain_at_least")


class Model(Struct, frozen=True):
    """A pooled model belongs to no station, so it has no `origin`, `start` or `end`."""

    forecaster: Forecaster
    name: str
    settings: dict[str, Any]  # those of training, as plain values
    origin: Origin | None = None  # how the training data was read
    start: str | None = None  # the first and last time of the training data, in ISO 8601
    end: str | None = None
    ranges: dict[str, tuple[float, float]] = {}  # the least and greatest value that each variable had
    skill: dict[str, np.ndarray] = {}  # held-out scores by name, each (lead, variable)
    synoptic: Synoptic | None = None  # the correction by nearby stations
    numerical: Numerical | None = None  # and then that by guidance

    @property
    def wet_from(self) -> float:
        """The mm of rain that it learnt the chance of."""
        return float(self.settings.get("rain_at_least", config.defaults().rain_at_least))

    def settings_with(self, changes: dict[str, Any]) -> Settings:
        """The defaults, changed by what the model remembers and then by `changes`."""
        kept = {key: self.settings[key] for key in REMEMBERED if key in self.settings}
        return config.override(config.override(config.defaults(), kept), changes)
