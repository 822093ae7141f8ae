"""A fitted ensemble. Every forecast from history, live, replayed or held out, is made by `Forecaster.forecast`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.methods import Method
from weatherbp.models.methods.references import Climatology
from weatherbp.models.rain import RainProbability
from weatherbp.models.spread import Spread
from weatherbp.nn.trainer import Log
from weatherbp.parallel import Mapper

# Cases are forecast, and given to the pretrained model, so many at a time. That bounds memory.
BATCH = 2048
PRETRAINED_BATCH = 4096
SILENT_DAYS = 2  # After so long without a reading, the last one says less of a variable than climatology does.


class Forecaster(Struct, frozen=True):
    """The mean of `members`, each fitted with different blocks of the record left out.

    `pretrained` is a pooled forecaster, which has the weights `pretrained_share` (knot, variable) in the median and
    guides the spread. A pooled forecaster has no `climatology`.
    """

    spec: FeatureSpec
    members: list[Method]
    spread: Spread
    climatology: Climatology | None
    rain: list[RainProbability]
    pretrained: "Forecaster | None" = None
    pretrained_share: np.ndarray | None = None

    @property
    def method(self) -> type[Method]:
        return type(self.members[0])

    @property
    def logs(self) -> list[Log]:
        return [member.log for member in self.members if member.log]

    def cases(self, table: pd.DataFrame, rows: np.ndarray, dtype: type = np.float64) -> Cases:
        """What `forecast` needs for these positions in `table`.

        In float64, a row of a hindcast equals the same forecast made alone.
        """
        cases = Cases.at(table, rows, self.spec, dtype)
        return self.pretrained.annotate(cases) if self.pretrained else cases

    def forecast(self, cases: Cases) -> Forecast:
        """A forecast for each case, from its own row and earlier ones alone."""
        return Forecast.join([self._forecast(cases[start : start + BATCH]) for start in range(0, len(cases), BATCH)])

    def median(self, cases: Cases) -> np.ndarray:
        """The ensemble's median (case, lead, variable), not yet bounded."""
        leads = self.spec.leads
        if self.method.capabilities.corrects_baseline:
            return cases.baseline(leads) + interpolate(self._correction(cases), self.spec.knots, leads)
        return np.mean([member.predict(cases, leads) for member in self.members], axis=0)

    def annotate(self, cases: Cases, mapper: Mapper = map) -> Cases:
        """Another forecaster's cases, with the correction and width that this pretrained one predicts for them."""
        knots = cases.spec.knots
        table = cases.history.table.set_axis(cases.history.times)
        columns = [self.spec.variables.index(variable) for variable in cases.spec.variables]

        def predict(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            own = self.cases(table, rows, cases.inputs.dtype.type)
            correction = interpolate(self._correction(own), self.spec.knots, knots)
            return correction[:, :, columns], self.spread.width(own, knots)[:, :, columns]

        batches = np.array_split(cases.rows, -(-len(cases) // PRETRAINED_BATCH))
        corrections, widths = zip(*mapper(predict, batches), strict=True)
        return replace(
            cases, pretrained_correction=np.concatenate(corrections), pretrained_width=np.concatenate(widths)
        )

    def _correction(self, cases: Cases) -> np.ndarray:
        own = np.mean([member.correction(cases) for member in self.members], axis=0)
        if cases.pretrained_correction is None or self.pretrained_share is None:
            return own
        return own + self.pretrained_share * (cases.pretrained_correction - own)

    def _forecast(self, cases: Cases) -> Forecast:
        spec = self.spec
        leads = spec.leads
        median = self.median(cases)
        width = self.spread.width(cases, leads)
        width *= self.spread.outage_factor(cases, leads)[..., None]

        # A sensor that has been silent for some steps is that much further from each lead.
        age = cases.history.age[cases.rows, None, : len(spec.variables)]
        late = np.flatnonzero(age.any(axis=(1, 2)))
        effective_lead = np.minimum(leads[:, None] + age[late], spec.horizon)
        width[late] = np.maximum(width[late], np.take_along_axis(width[late], effective_lead[..., None] - 1, 1))
        if self.climatology and len(late):
            silent = (age[late] > SILENT_DAYS * max(spec.period, 2)) | np.isnan(median[late])
            median[late] = np.where(silent, self.climatology.predict(cases[late], leads), median[late])

        return Forecast(
            issued=cases.history.times[cases.rows],
            rows=cases.rows + cases.start,
            step=pd.Timedelta(seconds=spec.step_seconds),
            variables=spec.variables,
            median=bounded(median, spec.variables),
            below=width[..., 0],
            above=width[..., 1],
            shape=self.spread.shape,
            rain=np.mean([member.predict(cases, leads) for member in self.rain], axis=0) if self.rain else None,
        )
