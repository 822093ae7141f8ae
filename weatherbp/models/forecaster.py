"""A fitted ensemble. Every forecast from history, live, replayed or held out, is made by `Forecaster.forecast`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.direction import DirectionNetwork, in_degrees
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.methods import Method
from weatherbp.models.methods.references import Climatology
from weatherbp.models.rain import RainNetwork, RainOutputs, at_leads, expected_targets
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
    rain: list[RainNetwork]
    direction: list[DirectionNetwork]
    pretrained: "Forecaster | None" = None
    pretrained_share: np.ndarray | None = None

    @property
    def method(self) -> type[Method]:
        return type(self.members[0])

    @property
    def logs(self) -> list[Log]:
        return [member.log for member in self.members if member.log]

    def with_shape(self, **changes: Any) -> "Forecaster":
        """A copy with some fields of its `ErrorShape` replaced."""
        shape = structs.replace(self.spread.shape, **changes)
        return structs.replace(self, spread=structs.replace(self.spread, shape=shape))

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
        known = np.array([variable in self.spec.variables for variable in cases.spec.variables])
        columns = [self.spec.variables.index(one) if one in self.spec.variables else 0 for one in cases.spec.variables]

        def predict(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            own = self.cases(table, rows, cases.inputs.dtype.type)
            correction = interpolate(self._correction(own), self.spec.knots, knots)
            width = self.spread.width(own, knots)
            return np.where(known, correction[:, :, columns], 0), np.where(known[:, None], width[:, :, columns], np.nan)

        batches = np.array_split(cases.rows, -(-len(cases) // PRETRAINED_BATCH))
        corrections, widths = zip(*mapper(predict, batches), strict=True)
        return replace(
            cases, pretrained_correction=np.concatenate(corrections), pretrained_width=np.concatenate(widths)
        )

    def rain_outputs(self, cases: Cases) -> RainOutputs:
        return at_leads(np.mean([expected_targets(one.links(cases)) for one in self.rain], axis=0), self.spec)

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
        unknown = np.isnan(median) | (age > SILENT_DAYS * max(spec.period, 2))
        lacking = np.flatnonzero(unknown.any(axis=(1, 2)))
        if self.climatology and len(lacking):
            usual = self.climatology.predict(cases[lacking], leads)
            median[lacking] = np.where(unknown[lacking], usual, median[lacking])
        components = [network.components(cases) for network in self.direction]

        return Forecast(
            issued=cases.history.times[cases.rows],
            rows=cases.rows + cases.start,
            step=pd.Timedelta(seconds=spec.step_seconds),
            variables=spec.variables,
            median=bounded(median, spec.variables),
            below=width[..., 0],
            above=width[..., 1],
            shape=self.spread.shape,
            direction=in_degrees(np.mean(components, axis=0), spec) if components else None,
            **(self.rain_outputs(cases)._asdict() if self.rain else {}),
        )
