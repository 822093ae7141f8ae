"""Weather arrives from elsewhere: correcting a forecast by what other stations see and this one does not.

A neighbour's news is the part of its recent weather that the station's own does not predict. A ridge regression and
a small network each turn the news into a correction. With no news, the forecast is that from history.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.features.calendar import YEAR, clock, harmonics, waves
from weatherbp.features.nearby import recent_weather, seen_from
from weatherbp.features.spec import DAY, FeatureSpec, interpolate
from weatherbp.models.forecast import Forecast
from weatherbp.models.forecaster import bounded
from weatherbp.nn.regressor import Regressor, Scaling
from weatherbp.postprocess.learnt import Synoptic
from weatherbp.postprocess.matching import lateness, matched
from weatherbp.stations import Neighbour

LIMIT = 4.0  # standard deviations that an input can reach
UNIT = 1 / 3  # of the 80% interval's width, which is about one mean absolute error


class Situation(NamedTuple):
    """Arrays (case, input): the news, the station's own recent weather, and the waves of the hour and season."""

    news: np.ndarray
    own: np.ndarray
    cycles: np.ndarray

    def take(self, cases: np.ndarray) -> "Situation":
        return Situation(*(part[cases] for part in self))

    def terms(self) -> np.ndarray:
        """For the regression. What the news means changes with the hour and the season."""
        return np.hstack([self.news, *(self.news * wave[:, None] / 2 for wave in self.cycles.T)])

    def change(self, weights: np.ndarray, network: Regressor) -> np.ndarray:
        """(case, knot, variable) in UNITs. The network's part is what it says with the news less without."""
        told, untold = (
            network.predict(np.hstack([news, self.own, self.cycles])) for news in (self.news, 0 * self.news)
        )
        return (np.tensordot(self.terms(), weights, 1) + told - untold) / 2


def with_neighbours(
    model: Synoptic, forecast: Forecast, table: pd.DataFrame, nearby: Sequence[Neighbour], spec: FeatureSpec
) -> tuple[Forecast, list[str]]:
    """`forecast` with whatever of its neighbours are there at each issue time, and notices of the rest."""
    rows, (neighbours, notices) = forecast.rows, matched(model.links, nearby)
    ours, parts = table.reindex(columns=model.columns), []
    own = own_inputs(ours, rows, spec, model.scaling)
    for link, neighbour in zip(model.links, neighbours, strict=True):
        theirs = (neighbour.table if neighbour else table[[]]).reindex(table.index, columns=link.columns)
        parts.append(standard(seen_from(ours, theirs, rows, spec), link.scaling) - own @ link.expected)
        notices += lateness(link.name, theirs, rows, spec) if neighbour else []
    news = np.hstack(parts)
    situation = Situation(filled(news, model.precision) @ model.basis, own, cycles(forecast, spec, model.seasons))
    change = model.share * sum(situation.change(*member) for member in model.members) / len(model.members)
    narrowing = np.mean(~np.isnan(news), 1)[:, None, None] * model.narrowing
    return applied(forecast, change, narrowing, spec), notices


def own_inputs(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec, scaling: Scaling) -> np.ndarray:
    inputs = np.nan_to_num(standard(recent_weather(table, rows, spec), scaling))
    return np.hstack([inputs, 3 * harmonics(clock(table.index[rows], spec), spec)], dtype=np.float32)


def cycles(forecast: Forecast, spec: FeatureSpec, seasons: bool) -> np.ndarray:
    seconds = clock(forecast.issued, spec)
    return np.hstack([waves(seconds, YEAR, int(seasons))[:, 1:], waves(seconds, DAY, int(spec.period > 2))[:, 1:]])


def standard(inputs: np.ndarray, scaling: Scaling) -> np.ndarray:
    return scaling.apply(inputs, np.nan).clip(-LIMIT, LIMIT).astype(np.float64)


def filled(news: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Each missing input as its expected value given the others, were they jointly Gaussian."""
    missing, whole = np.isnan(news), np.nan_to_num(news)
    pull, groups = whole @ precision, dict[bytes, list[int]]()
    for case in np.flatnonzero(missing.any(1) & ~missing.all(1)).tolist():
        groups.setdefault(missing[case].tobytes(), []).append(case)
    for cases in map(np.array, groups.values()):
        gaps = np.flatnonzero(missing[cases[0]])
        whole[np.ix_(cases, gaps)] = -np.linalg.solve(precision[np.ix_(gaps, gaps)], pull[np.ix_(cases, gaps)].T).T
    return whole


def applied(forecast: Forecast, change: np.ndarray, narrowing: np.ndarray, spec: FeatureSpec) -> Forecast:
    """`change`, in UNITs, and `narrowing` are (case, knot, variable)."""
    change, kept = (interpolate(part.astype(np.float32), spec.knots, spec.leads) for part in (change, 1 - narrowing))
    median = bounded(forecast.median + change * UNIT * (forecast.below + forecast.above), spec.variables)
    return replace(forecast, median=median, below=forecast.below * kept, above=forecast.above * kept)
