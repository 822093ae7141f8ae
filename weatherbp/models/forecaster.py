"""A fitted forecaster: a table of observations in, forecasts out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import Struct, field

from weatherbp.features.cases import Cases
from weatherbp.features.history import History
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.forecast import Forecast
from weatherbp.models.learner import Learner
from weatherbp.models.methods import AnyMethod
from weatherbp.models.rain import Rain
from weatherbp.models.references import Climatology
from weatherbp.models.uncertainty import Uncertainty
from weatherbp.parallel import Mapper
from weatherbp.variables import MAXIMUM, MINIMUM, VARIABLES

BATCH = 2048  # cases predicted at a time, to bound memory
ADVISED = 4096  # and those that a parent makes its inputs for at a time


class Forecaster(Struct, frozen=True):
    """The mean of `members`, each fitted with different stretches of the record left out.

    `parent` is a pooled forecaster, which has a `share` (knot, variable) in the median and guides the width.
    A pooled one has no `climatology`.
    """

    spec: FeatureSpec = field(name="layout")
    members: list[AnyMethod]
    uncertainty: Uncertainty
    climatology: Climatology | None
    rain: list[Rain]
    parent: "Forecaster | None"
    share: np.ndarray | None = None

    def predict(self, table: pd.DataFrame, rows: np.ndarray) -> Forecast:
        """Forecasts issued at these positions in `table`, each from that row and earlier ones alone."""
        cases = prepare(table, rows, self.spec, np.float64)
        return self.forecast(self.parent.advise(cases) if self.parent else cases, rows)

    def forecast(self, cases: Cases, rows: np.ndarray | None = None) -> Forecast:
        """Forecasts for prepared cases. `rows` are their positions in the caller's table, if it is not theirs."""
        whole = Forecast.join([self._forecast(cases[i : i + BATCH]) for i in range(0, max(len(cases), 1), BATCH)])
        return whole if rows is None else replace(whole, rows=rows)

    def correction(self, cases: Cases) -> np.ndarray:
        """The change to the baseline, at the knots."""
        learners = [member for member in self.members if isinstance(member, Learner)]
        own = np.mean([learner.correction(cases) for learner in learners], axis=0)
        return own if cases.shift is None or self.share is None else own + self.share * (cases.shift - own)

    def median(self, cases: Cases) -> np.ndarray:
        """(case, lead, variable), not yet bounded."""
        leads = self.spec.leads
        if isinstance(self.members[0], Learner):
            return cases.baseline(leads) + interpolate(self.correction(cases), self.spec.knots, leads)
        return np.mean([member.predict(cases, leads) for member in self.members], axis=0)

    def advise(self, cases: Cases, mapper: Mapper = map) -> Cases:
        """Another forecaster's cases, with the `shift` and `width` that this pooled one gives them."""
        spec, table = cases.spec, cases.history.table.set_axis(cases.history.times)
        columns = [self.spec.variables.index(variable) for variable in spec.variables]

        def advice(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            ours = prepare(table, rows, self.spec, cases.inputs.dtype.type)
            shift = interpolate(self.correction(ours), self.spec.knots, spec.knots)
            return shift[:, :, columns], self.uncertainty.width(ours, spec.knots)[:, :, columns]

        parts = np.array_split(cases.rows, -(-len(cases) // ADVISED))
        shift, width = map(np.concatenate, zip(*mapper(advice, parts), strict=True))
        return replace(cases, shift=shift, width=width)

    def _forecast(self, cases: Cases) -> Forecast:
        spec, leads, age = self.spec, self.spec.leads, cases.history.age[cases.rows, : len(self.spec.variables)]
        median, width = self.median(cases), self.uncertainty.width(cases, leads)

        # A sensor that has been silent for some steps is that much further from each lead.
        late = np.flatnonzero(age.any(axis=1))
        further = np.minimum(leads[:, None] - 1 + age[late, None], len(leads) - 1)
        width[late] = np.maximum(width[late], np.take_along_axis(width[late], further[..., None], 1))
        if self.climatology and len(late):
            silent = (age[late, None] > 2 * max(spec.period, 2)) | np.isnan(median[late])
            median[late] = np.where(silent, self.climatology.predict(cases[late], leads), median[late])

        return Forecast(
            issued=cases.history.times[cases.rows],
            rows=cases.rows,
            step=pd.Timedelta(seconds=spec.step_seconds),
            variables=spec.variables,
            median=bounded(median, spec.variables),
            below=width[..., 0],
            above=width[..., 1],
            shape=self.uncertainty.shape,
            rain=np.mean([member.predict(cases, leads) for member in self.rain], axis=0) if self.rain else None,
        )


def prepare(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec, dtype: type = np.float32) -> Cases:
    """The cases at these positions in `table`."""
    start = max(rows.min() + 1 - spec.memory, 0)
    table, rows = table.iloc[start : rows.max() + 1 + spec.horizon], rows - start
    return Cases.at(History(table, spec), rows, dtype)


def bounded(median: np.ndarray, variables: Sequence[str]) -> np.ndarray:
    """`median` (..., variable), changed in place to keep each variable's bounds and a day's extremes in order."""
    low, high = np.array([VARIABLES[variable].bounds for variable in variables], median.dtype).T
    if MINIMUM in variables and MAXIMUM in variables:
        pair = [variables.index(MINIMUM), variables.index(MAXIMUM)]
        median[..., pair] = np.sort(median[..., pair], axis=-1)
    return median.clip(low, high, out=median)
