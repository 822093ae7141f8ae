"""The registry of forecasting methods, and the interface that they share.

To add one, write a subclass of `Method` in a new file of this package, and list it in METHODS under its `name`.
Ensembles, intervals, corrections, scores and the model file then work with it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.config import unknown_choice
from weatherbp.errors import ConfigError
from weatherbp.features.cases import Cases, Outputs
from weatherbp.features.spec import FeatureSpec
from weatherbp.nn.regressor import Regressor
from weatherbp.nn.trainer import Log
from weatherbp.settings import Settings

# Each class by the name that the `method` setting and model files give it. A module is imported only when it is used.
METHODS = {
    "network": "network:NeuralNetwork",
    "pooled": "pooled:PooledNetwork",
    "recurrent": "recurrent:Recurrent",
    "som": "som:SelfOrganisingMap",
    "hopfield": "hopfield:Hopfield",
    "linear": "network:LinearRegression",
    "analog": "analog:Analog",
    "climatology": "references:Climatology",
    "trend": "references:Trend",
    "yesterday": "references:Yesterday",
    "persistence": "references:Persistence",
}


@dataclass(frozen=True)
class Capabilities:
    """What the rest of weatherbp may assume of a method.

    - `reference`: `crossval` and `verify` score it beside every other method.
    - `learns_cases`: it learns from single cases, so it must never be fitted on a period that it is scored on.
    - `needs_daily_cycle`: it means nothing for daily rows.
    - `corrects_baseline`: it computes a correction to the baseline at the knots, from the cases' `inputs`.
    - `joint`: its `outputs` give widths, rain and direction too, so it needs no other networks.
    - `pretrainable`: it can be pooled over stations, and blended with the pretrained model.
    - `hidden_layers`: `network.hidden` sets its size, which `tune` grows.
    - `size`: the key of another setting that `tune` grows, which is one whole number.
    """

    reference: bool = False
    learns_cases: bool = True
    needs_daily_cycle: bool = False
    corrects_baseline: bool = False
    joint: bool = False
    pretrainable: bool = False
    hidden_layers: bool = False
    size: str | None = None


@dataclass(frozen=True)
class Split:
    """Positions in a set of cases: those to fit on, and those that will be scored."""

    fitted: np.ndarray
    held_out: np.ndarray
    seed: tuple[int, ...] = (0,)
    on_epoch: Callable[[], None] | None = None


class Parameters(Struct, frozen=True):
    """What a model file keeps of a fitted method. The keys are the method's own, and never change once released."""

    numbers: dict[str, float] = {}
    arrays: dict[str, np.ndarray] = {}
    regressors: dict[str, Regressor] = {}


class Method(ABC):
    """A fitted way to forecast. The defaults suit one that has nothing to fit."""

    name: ClassVar[str]
    capabilities: ClassVar[Capabilities]

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "Method"]:
        """Do the work that all splits of these cases share, and give the function that fits one split."""
        return lambda split: cls()

    @abstractmethod
    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        """Medians (case, lead, variable), from nothing later than each case's row. Climatology stands in for NaN."""

    def correction(self, cases: Cases) -> np.ndarray:
        """The change to the baseline, as (case, knot, variable)."""
        return self.predict(cases, cases.spec.knots) - cases.baseline(cases.spec.knots)

    def outputs(self, cases: Cases) -> Outputs:
        """All that a `joint` method predicts."""
        raise NotImplementedError

    @property
    def parameters(self) -> Parameters:
        return Parameters()

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        return cls()

    @property
    def log(self) -> Log | None:
        """How training went, for a method that has epochs."""
        return None

    @classmethod
    def explain(cls, members: Sequence[Self], table: pd.DataFrame, spec: FeatureSpec) -> list[str]:
        """Sentences for the user on how these members arrive at the forecast from the last row of `table`."""
        return []


def method_named(name: str) -> type[Method]:
    if name not in METHODS:
        raise ConfigError(unknown_choice("method", name, METHODS))
    return resolve_name(f"{__name__}.{METHODS[name]}")
