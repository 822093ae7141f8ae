"""Reference forecasts: the simple methods that a network has to beat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from weatherbp.features.calendar import harmonics, weighted_harmonics
from weatherbp.features.cases import Cases
from weatherbp.features.history import forward_filled, lagged, trailing_mean, values_at
from weatherbp.models.methods import Capabilities, Method, Parameters, Split
from weatherbp.nn.ridge import ridge
from weatherbp.settings import Settings

FILL_STEPS = 2  # A reading stands in for missing ones this long, which covers a dropped report or two.
SEARCH_DAYS = 7  # An hour that yesterday lacks is looked for this far back.
TREND_STEPS = 3  # A trend over one step would be mostly noise.
CLIMATOLOGY_PENALTY = 2.0  # In cases' worth. It only steadies the harmonics that gaps leave undetermined.


class Persistence(Method):
    """Nothing changes."""

    name = "persistence"
    capabilities = Capabilities(reference=True, learns_cases=False)

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return _latest(cases)[cases.rows, None].astype(cases.inputs.dtype).repeat(len(leads), 1)


class Yesterday(Method):
    """Each hour repeats its latest occurrence, or the reading at issue where there is none."""

    name = "yesterday"
    capabilities = Capabilities(reference=True, learns_cases=False, needs_daily_cycle=True)

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        period = cases.spec.period
        recent = _latest(cases, FILL_STEPS)
        by_hour = recent.copy()
        for days in range(1, SEARCH_DAYS):
            np.copyto(by_hour, lagged(recent, days * period), where=np.isnan(by_hour))
        values = values_at(by_hour.astype(cases.inputs.dtype), cases.rows, -cases.spec.steps_to_same_hour(leads))
        np.copyto(values, _latest(cases)[cases.rows, None], where=np.isnan(values))
        return values


@dataclass(frozen=True)
class Trend(Method):
    """The damped trend: the recent mean change goes on, each step keeping the share `damping` of the one before."""

    name = "trend"
    capabilities = Capabilities(reference=True, learns_cases=False)

    damping: float = 0.7  # The trend then adds at most 2.3 steps' change, so it cannot run far past a turn.

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        recent = _latest(cases, FILL_STEPS)  # A change across a longer gap is no trend.
        change = np.nan_to_num(recent - lagged(recent, TREND_STEPS))[cases.rows, None] / TREND_STEPS
        steps = self.damping * (1 - self.damping**leads) / (1 - self.damping)
        return (_latest(cases)[cases.rows, None] + change * steps[:, None]).astype(cases.inputs.dtype)

    @property
    def parameters(self) -> Parameters:
        return Parameters(numbers={"damping": self.damping})

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        return cls(parameters.numbers["damping"])


@dataclass(frozen=True)
class Climatology(Method):
    """The usual value for the date and hour: `weights` (term, variable) of annual times daily harmonics.

    Without annual harmonics it is `recent`: its mean is that of the last month, so that it still follows the seasons.
    """

    name = "climatology"
    capabilities = Capabilities(reference=True, learns_cases=False)

    weights: np.ndarray
    recent: bool = False

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "Climatology"]:
        readings = cases.outcomes(np.zeros(1, int))

        def fit(split: Split) -> Climatology:
            known = readings[split.fitted]
            terms = harmonics(cases.history.seconds[cases.rows[split.fitted]], cases.spec)
            # The mean is taken out first, so that the penalty does not shrink it.
            mean = np.nansum(known, 0, np.float64) / np.maximum((~np.isnan(known)).sum(0), 1)
            weights = ridge(terms, (known - mean).astype(np.float32), np.array([CLIMATOLOGY_PENALTY]))[:, 0]
            weights[0] += mean[0]
            return cls(weights, recent=not cases.spec.annual_harmonics)

        return fit

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        spec = cases.spec
        if not len(cases):
            return np.empty((0, len(leads), len(spec.variables)), cases.inputs.dtype)
        # Cases share most of their valid times, and those of a long record's sample leave most times out.
        first = cases.rows.min()
        steps = (cases.rows - first)[:, None] + leads
        is_valid = np.zeros(steps.max() + 1, bool)
        is_valid[steps] = True
        seconds = cases.history.seconds[first] + np.flatnonzero(is_valid) * spec.step_seconds
        normals = np.empty((len(is_valid), len(spec.variables)), cases.inputs.dtype)
        normals[is_valid] = weighted_harmonics(seconds, spec, self.weights)
        values = normals.take(steps, 0)
        if self.recent:
            history = cases.history
            month = trailing_mean(history.observed[:, : history.count], spec.days("memory_days"), least=spec.period)
            values += np.nan_to_num(month[cases.rows] - self.weights[0])[:, None]
        return values

    @property
    def parameters(self) -> Parameters:
        return Parameters(numbers={"recent": float(self.recent)}, arrays={"weights": self.weights})

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        return cls(parameters.arrays["weights"], bool(parameters.numbers["recent"]))


def _latest(cases: Cases, limit: int | None = None) -> np.ndarray:
    """The last reading (time, variable) at or before each row, within `limit` steps or half the memory."""
    history = cases.history
    return forward_filled(history.observed[:, : history.count], limit or cases.spec.memory // 2)
