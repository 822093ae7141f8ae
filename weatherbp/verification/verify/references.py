"""The reference forecasts for a period that has passed, fitted once and then asked for a part of it at a time."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.forecast import bounded
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods import Method, method_named
from weatherbp.models.model import Model
from weatherbp.settings import Duration, Settings
from weatherbp.splits import subsample
from weatherbp.variables import VARIABLES
from weatherbp.verification import references
from weatherbp.verification.pairs import References, select
from weatherbp.verification.verify.grid import Grid

REGRESSION_CASES = 10_000  # The linear reference learns from a sample of a longer record, so that memory is bounded.


@dataclass(frozen=True)
class FittedReferences:
    """`methods` were fitted on the rows `fitted`. Where `known` has a climatology of a variable, that is used."""

    spec: FeatureSpec
    methods: dict[str, Method]
    fitted: np.ndarray
    known: Forecaster | None
    wet_from: float

    @classmethod
    def fit(
        cls, grid: Grid, variables: list[str], settings: Settings, model: Model | None, notices: list[str]
    ) -> "FittedReferences":
        """Fit them on what came before the first case, if that knows the seasons.

        Otherwise climatology is the model's, or else the whole record's, and the other fitted references are left out.
        """
        table = grid.scored.table
        step = grid.scored.origin.step_seconds
        leads = grid.leads + _lag(grid)
        first_row = grid.rows[0] - _lag(grid)
        settings = structs.replace(settings, horizon=Duration(seconds=leads * step), targets=variables, inputs=[])

        def fitted_on(
            seen: pd.DataFrame, spec: FeatureSpec, names: list[str], known: Forecaster | None = None
        ) -> "FittedReferences":
            rows = issue_rows(seen, spec)
            every_case = Cases.at(seen, rows, _without_inputs(spec))
            methods = {}
            for name in names:
                cases = Cases.at(seen, subsample(rows, REGRESSION_CASES), spec) if _uses_inputs(name) else every_case
                methods[name] = references.fit(name, cases, settings)
            return cls(spec, methods, rows, known, settings.rain_at_least)

        before = table.iloc[: first_row + 1]
        with suppress(DataError):
            spec = plan(before, step, settings)
            if spec.annual_harmonics and set(variables) <= set(spec.targets):
                return fitted_on(before, spec, references.applicable(spec))

        known = model.forecaster if model and model.forecaster.climatology and not grid.is_summarised else None
        if known and set(variables) <= set(known.spec.targets):
            spec = structs.replace(known.spec, horizon=leads)
        else:
            spec = plan(table, step, settings)
        in_sample = [column for column in variables if column in spec.targets]
        if (
            model
            and known
            and pd.Timestamp(str(model.end)).tz_localize(None) <= table.index[first_row].tz_localize(None)
        ):
            in_sample = [column for column in in_sample if column not in known.spec.variables]
        if in_sample:
            labels = ", ".join(VARIABLES[column].label for column in in_sample)
            subject = "climatology" if in_sample == variables else f"the climatology of {labels}"
            notices.append(
                f"There is under a year of data before the first forecast, so {subject} was fitted on data "
                "that includes the scored period. That makes it harder to beat."
            )
        return fitted_on(table, spec, references.applicable(spec, sees_scored_period=True), known)

    def at(self, grid: Grid, variables: list[str]) -> References:
        """Their forecasts of these variables, for the cases and leads of `grid`."""
        spec = self.spec
        table = grid.scored.table
        lag = _lag(grid)
        rows = grid.rows - lag
        cases = Cases.at(table, rows, spec if any(map(_uses_inputs, self.methods)) else _without_inputs(spec))
        medians = {name: bounded(one.predict(cases, spec.leads), spec.variables) for name, one in self.methods.items()}
        found = references.of_all_targets(medians, table, spec, rows, [(self.fitted, slice(None))], self.wet_from)
        if self.known and self.known.climatology:
            own = _without_inputs(self.known.spec)
            usual = bounded(self.known.climatology.predict(Cases.at(table, rows, own), spec.leads), own.variables)
            usual = select(usual, own.variables, spec.targets)
            np.copyto(found.forecasts["climatology"], usual, where=~np.isnan(usual))
        return References(
            variables,
            {name: select(cube[:, lag:], spec.targets, variables) for name, cube in found.forecasts.items()},
            {name: chances[:, lag:] for name, chances in found.wet_chances.items()},
        )


def _uses_inputs(method: str) -> bool:
    return method_named(method).capabilities.corrects_baseline


def _without_inputs(spec: FeatureSpec) -> FeatureSpec:
    """Inputs take most of the time and memory of cases, and the other references read only the history."""
    return structs.replace(spec, blocks=["calendar"])


def _lag(grid: Grid) -> int:
    """A forecast from finer readings is issued before its day is over, so the references start from the day before."""
    return 1 if grid.is_summarised else 0
