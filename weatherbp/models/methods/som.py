"""A self-organising map of weather types. The forecast is what followed the present type at this time of day."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Self

import numpy as np
import pandas as pd

from weatherbp.features.calendar import waves
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.methods import Capabilities, Parameters, Split
from weatherbp.models.methods.departures import DepartureMethod, Learner
from weatherbp.models.methods.situations import measure, scaled, situations, winsorised
from weatherbp.nn.kohonen import grid_shape, neighbourhood, organise, winners
from weatherbp.nn.ridge import NormalEquations
from weatherbp.settings import Settings
from weatherbp.variables import DAY

# These two were tuned on the training years of three hourly and three daily records.
POOLING_RADIUS = 0.7  # In grid steps. What followed a type's neighbours counts for it too, by this neighbourhood.
PRIOR_DAYS = 3  # What followed a type is shrunk as if by so many days' cases on which the baseline came true.


class SelfOrganisingMap(DepartureMethod):
    """Its arrays are the `map` (type, feature), and the `composites` (type, term, output) of the departures.

    The terms are a constant and the harmonics of the hour of issue. Types are numbered along the rows of the grid.
    """

    name = "som"
    capabilities = Capabilities(size="som.neurons")

    @classmethod
    def learner(cls, cases: Cases, settings: Settings, *, for_rain: bool = False) -> Learner:
        features, weights = situations(cases, for_rain=for_rain)
        terms = _terms(cases)

        def learn(split: Split, departures: np.ndarray) -> Parameters:
            arrays = measure(features[split.fitted], weights)
            patterns = scaled(features[split.fitted], arrays)
            neurons = organise(patterns, settings.som, np.random.default_rng(split.seed))
            usual, outcomes = winsorised(departures[split.fitted], centred=cases.spec.anomalies, for_rain=for_rain)
            prior = PRIOR_DAYS * cases.spec.period
            composites = _composites(winners(patterns, neurons), len(neurons), terms[split.fitted], outcomes, prior)
            composites[:, 0] += usual
            return Parameters(arrays=arrays | {"map": neurons, "composites": composites})

        return learn

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return grid_shape(len(self.learnt.arrays["map"]))

    def type_name(self, number: int) -> str:
        """The row's letter and the column's number, such as B3."""
        row, column = divmod(number, self.shape[1])
        return f"{ascii_uppercase[row]}{column + 1}"

    def types(self, cases: Cases) -> np.ndarray:
        """The number of each case's type."""
        arrays = self.learnt.arrays
        return winners(scaled(situations(cases, for_rain=self.for_rain)[0], arrays), arrays["map"])

    def departures(self, cases: Cases) -> np.ndarray:
        composites = self.learnt.arrays["composites"][self.types(cases)]
        flat = np.einsum("ct,cto->co", _terms(cases), composites, dtype=cases.inputs.dtype)
        return flat.reshape(len(cases), len(cases.spec.knots), -1)

    @classmethod
    def explain(cls, members: Sequence[Self], table: pd.DataFrame, spec: FeatureSpec) -> list[str]:
        """The present type on the first member's map, which is the one that the report of training draws."""
        if not spec.variables:
            return []
        (number,) = members[0].types(Cases.at(table, np.array([len(table) - 1]), spec))
        return [f"The weather is of type {members[0].type_name(number)} on the map in the report of training."]


def _terms(cases: Cases) -> np.ndarray:
    """A constant, and the harmonics of the hour of issue, as (case, term)."""
    spec = cases.spec
    order = min(spec.daily_harmonics, spec.constants["network_daily_harmonics"])
    return np.hstack([np.ones((len(cases), 1), np.float32), waves(cases.history.seconds[cases.rows], DAY, order)])


def _composites(types: np.ndarray, count: int, terms: np.ndarray, outcomes: np.ndarray, prior: float) -> np.ndarray:
    """For each of so many types, the ridge regression (term, output) of the outcomes on the terms.

    An outcome that was not observed counts as zero, and so shrinks the result a little further.
    """
    own = [NormalEquations.of(terms[types == one], np.nan_to_num(outcomes[types == one])) for one in range(count)]
    neighbours = neighbourhood(count, POOLING_RADIUS)
    pooled = NormalEquations(
        np.tensordot(neighbours, [one.gram for one in own], 1),
        np.tensordot(neighbours, [one.moments for one in own], 1),
    )
    return pooled.solve(np.full(terms.shape[1], prior))
