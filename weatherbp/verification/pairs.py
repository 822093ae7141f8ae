"""Matched pairs: several methods' forecasts of the same cases, beside what was then observed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.features.history import values_at
from weatherbp.models.forecast import Forecast

# The names of two methods in reports.
OURS = "weatherbp"
GUIDANCE = "guidance"


@dataclass(frozen=True)
class MatchedPairs:
    """Cases are in order of issue. Arrays are (case, lead, variable) in metric units.

    `observed` is NaN wherever nothing was observed or weatherbp gave no forecast, and only there is a reference
    absent, so every method is scored on the same values. Raw guidance alone may cover fewer.

    `rows` are the issue times' positions in the record's table, and `folds` their folds, from 1, or 0 where there are
    none. `medians` are by method, weatherbp first. `quantiles` are weatherbp's, by rising level.
    """

    issued: pd.DatetimeIndex
    rows: np.ndarray
    folds: np.ndarray
    step: pd.Timedelta
    lead_hours: np.ndarray
    variables: list[str]
    observed: np.ndarray
    medians: dict[str, np.ndarray]
    quantiles: dict[float, np.ndarray]

    @classmethod
    def of(
        cls,
        forecast: Forecast,
        table: pd.DataFrame,
        references: dict[str, np.ndarray],
        levels: Sequence[float],
        folds: np.ndarray,
    ) -> "MatchedPairs":
        """`references` are for the cases of `forecast`, and include climatology."""
        medians = {OURS: forecast.median} | with_fallback(references)
        if forecast.guidance is not None:
            medians[GUIDANCE] = forecast.guidance
        return cls(
            issued=forecast.issued,
            rows=forecast.rows,
            folds=folds,
            step=forecast.step,
            lead_hours=forecast.lead_hours,
            variables=forecast.variables,
            observed=outcomes(table, forecast.variables, forecast.rows, forecast.median),
            medians={name: values.astype(np.float32, copy=False) for name, values in medians.items()},
            quantiles={level: forecast.quantile(level).astype(np.float32, copy=False) for level in sorted(levels)},
        )

    @classmethod
    def join(cls, parts: Sequence["MatchedPairs"], variables: list[str]) -> "MatchedPairs":
        """All the parts' cases. A variable or a method that a part lacks is NaN there."""
        first = parts[0]
        rows = np.concatenate([part.rows for part in parts])
        order = np.argsort(rows, kind="stable")
        places = np.split(np.argsort(order), np.cumsum([len(part.rows) for part in parts])[:-1])

        def joined(cubes: list[np.ndarray | None]) -> np.ndarray:
            whole = np.full((len(rows), len(first.lead_hours), len(variables)), np.nan, np.float32)
            for part, place, cube in zip(parts, places, cubes, strict=True):
                if cube is not None:
                    for index, variable in enumerate(part.variables):
                        whole[place, :, variables.index(variable)] = cube[..., index]
            return whole

        methods = dict.fromkeys(method for part in parts for method in part.medians)
        return cls(
            issued=first.issued.append([part.issued for part in parts[1:]])[order],
            rows=rows[order],
            folds=np.concatenate([part.folds for part in parts])[order],
            step=first.step,
            lead_hours=first.lead_hours,
            variables=variables,
            observed=joined([part.observed for part in parts]),
            medians={method: joined([part.medians.get(method) for part in parts]) for method in methods},
            quantiles={level: joined([part.quantiles[level] for part in parts]) for level in first.quantiles},
        )

    @property
    def steps_a_day(self) -> float:
        return pd.Timedelta(days=1) / self.step

    @property
    def hourly(self) -> bool:
        """Whether a day has several steps."""
        return self.step < pd.Timedelta(days=1)

    @property
    def band(self) -> tuple[float, float] | None:
        """The levels of the outermost quantiles, if there are two."""
        return (min(self.quantiles), max(self.quantiles)) if len(self.quantiles) > 1 else None

    @property
    def tomorrow(self) -> int:
        """The position of the lead nearest to 24 hours."""
        return int(np.abs(self.lead_hours - 24).argmin())

    def absolute_errors(self, method: str = OURS) -> np.ndarray:
        errors = self.medians[method] - self.observed
        return np.abs(errors, out=errors)

    def guided_errors(self, method: str = OURS) -> np.ndarray:
        """Absolute errors where there was raw guidance to compare with, and NaN elsewhere."""
        return np.where(np.isnan(self.medians[GUIDANCE]), np.nan, self.absolute_errors(method))


def outcomes(table: pd.DataFrame, variables: list[str], rows: np.ndarray, median: np.ndarray) -> np.ndarray:
    """What was observed at each of the leads that `median` has a value for."""
    values = table.reindex(columns=variables).to_numpy(np.float32)
    observed = values_at(values, rows, np.arange(1, median.shape[1] + 1))
    observed[np.isnan(median)] = np.nan
    return observed


def with_fallback(references: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Where a reference has nothing to go on, as after a sensor's long silence, it falls back on climatology."""
    for values in references.values():
        np.copyto(values, references["climatology"], where=np.isnan(values))
    return references
