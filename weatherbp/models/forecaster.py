"""A fitted ensemble. Every forecast from history, live, replayed or held out, is made by `Forecaster.forecast`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from weatherbp.features.cases import Cases, Outputs
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.direction import DirectionNetwork, in_degrees
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.methods import Method
from weatherbp.models.methods.references import Climatology
from weatherbp.models.rain import RainNetwork, at_leads, expected_targets
from weatherbp.models.spread import Spread, least_width
from weatherbp.nn.trainer import Log
from weatherbp.parallel import Mapper
from weatherbp.variables import WIND_DIRECTION

# Cases are forecast, and given to the pretrained model, so many at a time. That bounds memory.
BATCH = 2048
PRETRAINED_BATCH = 1280
SILENT_DAYS = 2  # After so long without a reading, the last one says less of a variable than climatology does.


class Forecaster(Struct, frozen=True):
    """The mean of `members`, each fitted with different blocks of the record left out.

    `pretrained` is a pooled forecaster, fine-tuned on the station, which guides the spread. `pretrained_shares` are its
    weights (knot, ...) in the blend, by the field of `Outputs`. A pooled forecaster has no `climatology`.
    """

    spec: FeatureSpec
    members: list[Method]
    spread: Spread
    climatology: Climatology | None
    rain: list[RainNetwork]
    direction: list[DirectionNetwork]
    pretrained: "Forecaster | None" = None
    pretrained_shares: dict[str, np.ndarray] = {}

    @property
    def method(self) -> type[Method]:
        return type(self.members[0])

    @property
    def logs(self) -> list[Log]:
        return [member.log for member in self.members if member.log]

    @property
    def rain_logs(self) -> list[Log]:
        return [network.log for network in self.rain if network.log]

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
        return self._median(cases, self._correction(cases))

    def expected_rain(self, cases: Cases) -> np.ndarray | None:
        """The `rain` of its `outputs`, for a method that is not joint."""
        own = [expected_targets(network.links(cases)) for network in self.rain]
        return self._blended("rain", own, cases.pretrained_rain)

    def outputs(self, cases: Cases) -> Outputs:
        """All that it predicts at the knots, with the pretrained model's share."""
        if self.method.capabilities.joint:
            outputs = self.members[0].outputs(cases)
            return outputs._replace(width=outputs.width * self.spread.factor)
        components = [network.components(cases) for network in self.direction]
        direction = np.mean(components, axis=0) if components else cases.pretrained_direction
        return Outputs(
            correction=self._correction(cases),
            width=self.spread.width(cases),
            rain=self.expected_rain(cases),
            direction=direction if WIND_DIRECTION in self.spec.other_targets else None,
        )

    def annotate(self, cases: Cases) -> Cases:
        """Another forecaster's cases, with what this pretrained one predicts for them."""
        table = cases.history.table.set_axis(cases.history.times)

        def predict(own: Cases) -> list[np.ndarray]:
            return [part for part in self.outputs(own) if part is not None]

        return self.attach(cases, Outputs(*self.in_batches(predict, table, cases.rows, cases.inputs.dtype.type)))

    def in_batches(
        self,
        function: Callable[[Cases], Sequence[np.ndarray]],
        table: pd.DataFrame,
        rows: np.ndarray,
        dtype: type,
        mapper: Mapper = map,
    ) -> list[Any]:
        """The arrays that `function` gives for the cases at these positions in `table`."""
        batches = np.array_split(rows, -(-len(rows) // PRETRAINED_BATCH))
        results = mapper(lambda batch: function(self.cases(table, batch, dtype)), batches)
        return [np.concatenate(parts) for parts in zip(*results, strict=True)]

    def attach(self, cases: Cases, outputs: Outputs) -> Cases:
        """Another forecaster's cases with these outputs of this one, at their knots and for their variables."""
        known = np.array([variable in self.spec.variables for variable in cases.spec.variables], bool)
        columns = [self.spec.variables.index(one) if one in self.spec.variables else 0 for one in cases.spec.variables]
        outputs = outputs._replace(width=np.maximum(outputs.width, least_width(self.spec)))
        correction, width, rain, direction = (
            None if part is None else interpolate(part, self.spec.knots, cases.spec.knots) for part in outputs
        )
        assert correction is not None and width is not None
        return replace(
            cases,
            pretrained_correction=np.where(known, correction[:, :, columns], 0),
            pretrained_width=np.where(known[:, None], width[:, :, columns], np.nan),
            pretrained_rain=rain,
            pretrained_direction=direction,
        )

    def _correction(self, cases: Cases) -> Any:
        """The change to the baseline at the knots, or None for a method that forecasts each lead itself."""
        if not self.method.capabilities.corrects_baseline:
            return None
        own = [member.correction(cases) for member in self.members]
        return self._blended("correction", own, cases.pretrained_correction)

    def _blended(self, field: str, own: list[np.ndarray], theirs: np.ndarray | None) -> np.ndarray | None:
        """The mean of the members' results, if there are any, with the pretrained model's share."""
        if not own:
            return None
        mean = np.mean(own, axis=0)
        if theirs is None or field not in self.pretrained_shares:
            return mean
        return mean + self.pretrained_shares[field] * (theirs - mean)

    def _median(self, cases: Cases, correction: np.ndarray | None) -> np.ndarray:
        leads = self.spec.leads
        if correction is None:
            return np.mean([member.predict(cases, leads) for member in self.members], axis=0)
        return cases.baseline(leads) + interpolate(correction, self.spec.knots, leads)

    def _forecast(self, cases: Cases) -> Forecast:
        spec = self.spec
        leads = spec.leads
        outputs = self.outputs(cases)
        median = self._median(cases, outputs.correction)
        width = interpolate(np.maximum(outputs.width, least_width(spec)), spec.knots, leads)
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

        return Forecast(
            issued=cases.history.times[cases.rows],
            rows=cases.rows + cases.start,
            step=pd.Timedelta(seconds=spec.step_seconds),
            variables=spec.variables,
            median=bounded(median, spec.variables),
            below=width[..., 0],
            above=width[..., 1],
            shape=self.spread.shape,
            direction=None if outputs.direction is None else in_degrees(outputs.direction, spec),
            **({} if outputs.rain is None else at_leads(outputs.rain, spec)._asdict()),
        )
