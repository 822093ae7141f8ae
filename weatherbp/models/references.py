"""Reference forecasts: the simple methods that a network has to beat."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from weatherbp.features.calendar import harmonics
from weatherbp.features.cases import Cases, ahead
from weatherbp.features.history import earlier
from weatherbp.models.method import Split
from weatherbp.nn.ridge import ridge
from weatherbp.settings import Settings

BRIDGE = 2  # steps for which a reading stands in for a missing one
EARLIER_DAYS = 7  # in which to look for an hour that yesterday lacks


def _latest(cases: Cases, limit: int | None = None) -> np.ndarray:
    """(time, variable): the last reading at or before each row, within `limit` steps or the spec's memory."""
    history = cases.history
    return history.series.ffill(limit=limit or cases.spec.memory // 2).to_numpy()[:, : history.count]


class Persistence(Struct, frozen=True, tag="persistence"):
    """Nothing changes."""

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return _latest(cases)[cases.rows, None].astype(cases.inputs.dtype).repeat(len(leads), 1)


class Yesterday(Struct, frozen=True, tag="yesterday"):
    """Each hour repeats its latest occurrence, or the reading at issue where there is none."""

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        period, recent = cases.spec.period, _latest(cases, BRIDGE)
        by_hour = recent.copy()
        for days in range(1, EARLIER_DAYS):
            np.copyto(by_hour, earlier(recent, days * period), where=np.isnan(by_hour))
        rows = cases.rows[:, None] - -leads % period
        values = by_hour.astype(cases.inputs.dtype)[rows.clip(0)]
        np.copyto(values, _latest(cases)[cases.rows, None], where=np.isnan(values) | (rows < 0)[..., None])
        return values


class Trend(Struct, frozen=True, tag="trend"):
    """The mean change over the last three steps goes on, each step keeping a share of the one before."""

    fade: float = 0.7

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        latest, recent = _latest(cases), _latest(cases, BRIDGE)  # a change across a long gap is no trend
        change = np.nan_to_num(recent - earlier(recent, 3))[cases.rows, None] / 3
        reach = self.fade * (1 - self.fade**leads) / (1 - self.fade)
        return (latest[cases.rows, None] + change * reach[:, None]).astype(cases.inputs.dtype)


class Climatology(Struct, frozen=True, tag="climatology"):
    """The usual value for the date and hour: a ridge fit of annual times daily harmonics."""

    weights: np.ndarray  # (term, variable)

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        spec = cases.spec
        if not len(cases):
            return np.empty((0, len(leads), len(spec.variables)), cases.inputs.dtype)
        first = cases.rows.min()
        steps = np.arange(cases.rows.max() - first + leads.max() + 1)
        normal = harmonics(cases.history.seconds[first] + steps * spec.step_seconds, spec).astype(np.float64)
        return ahead((normal @ self.weights).astype(cases.inputs.dtype), cases.rows - first, leads)


def climatology(cases: Cases, settings: Settings) -> Callable[[Split], Climatology]:
    values = cases.outcomes(np.zeros(1, int))

    def fit(split: Split) -> Climatology:
        known, terms = values[split.fitted], harmonics(cases.history.seconds[cases.rows[split.fitted]], cases.spec)
        mean = np.nansum(known, 0, np.float64) / np.maximum((~np.isnan(known)).sum(0), 1)
        weights = ridge(terms, (known - mean).astype(np.float32), np.array([2.0]))[:, 0]
        weights[0] += mean[0]
        return Climatology(weights)

    return fit
