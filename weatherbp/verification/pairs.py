"""Matched pairs: several methods' forecasts of the same cases, beside what was then observed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from weatherbp.features.history import values_at
from weatherbp.models.forecast import Forecast
from weatherbp.models.rain import wet_steps
from weatherbp.variables import RAIN, VARIABLES, WIND_DIRECTION, WIND_SPEED
from weatherbp.verification import bootstrap, scores

# The names of two methods in reports.
OURS = "weatherbp"
GUIDANCE = "guidance"
BASELINES = ("climatology", "persistence")  # Every report has these, and gives every method's skill against them.


class References(NamedTuple):
    """By method, forecasts (case, lead, variable) of `variables`, and the chances (case, lead) of a wet step."""

    variables: list[str]
    forecasts: dict[str, np.ndarray]
    wet_chances: dict[str, np.ndarray]


@dataclass(frozen=True)
class MatchedPairs:
    """Cases are in order of issue. Arrays are (case, lead, variable) in metric units.

    `observed` is NaN wherever nothing was observed or weatherbp gave no forecast, and only there is a baseline
    absent, so methods are scored on the same values. A rival, which is raw guidance or someone else's forecast, may
    cover fewer, and the other references have no rain or direction.

    - `rows` are the issue times' positions in the record's table, and `folds` their folds, from 1, or 0 for none.
    - `forecasts` are by method. They are medians, or for rain expected amounts.
    - `quantiles` are weatherbp's, by rising level. They are NaN for rain and direction.
    - `wet_chances` (case, lead) are by method, and are the chances that a step has at least `wet_from` mm.
    - `rivals` are the methods that are rivals.
    """

    issued: pd.DatetimeIndex
    rows: np.ndarray
    folds: np.ndarray
    step: pd.Timedelta
    lead_hours: np.ndarray
    variables: list[str]
    observed: np.ndarray
    forecasts: dict[str, np.ndarray]
    quantiles: dict[float, np.ndarray]
    wet_chances: dict[str, np.ndarray] = field(default_factory=dict)
    wet_from: float = np.nan
    rivals: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, forecast: Forecast, table: pd.DataFrame, references: References, levels: Sequence[float], folds: np.ndarray
    ) -> "MatchedPairs":
        """The pairs of the references' variables. The references are for the cases and the leads of `forecast`."""
        variables = references.variables

        def cube(values: np.ndarray) -> np.ndarray:
            return select(values, forecast.variables, variables)

        ours = cube(forecast.median)
        for column, values in ((WIND_DIRECTION, forecast.direction), (RAIN, forecast.rain_amount)):
            if column in variables and values is not None:
                ours[..., variables.index(column)] = values
        forecasts = {OURS: ours} | references.forecasts
        if forecast.guidance is not None:
            forecasts[GUIDANCE] = cube(forecast.guidance)
        chance = forecast.rain_step_chance if RAIN in variables else None
        return cls(
            issued=forecast.issued,
            rows=forecast.rows,
            folds=folds,
            step=forecast.step,
            lead_hours=forecast.lead_hours,
            variables=variables,
            observed=outcomes(table, variables, forecast.rows, ours),
            forecasts=forecasts,
            quantiles={level: cube(forecast.quantile(level)) for level in sorted(levels)},
            wet_chances={} if chance is None else {OURS: chance.astype(np.float32)} | references.wet_chances,
            wet_from=forecast.shape.rain.threshold if forecast.shape.rain else np.nan,
            rivals=(GUIDANCE,) if GUIDANCE in forecasts else (),
        )

    @classmethod
    def join(cls, parts: Sequence["MatchedPairs"], variables: list[str]) -> "MatchedPairs":
        """All the parts' cases. A variable or a method that a part lacks is NaN there."""
        first = parts[0]
        rows = np.concatenate([part.rows for part in parts])
        order = np.argsort(rows, kind="stable")
        places = np.split(np.argsort(order), np.cumsum([len(part.rows) for part in parts])[:-1])

        def joined(arrays: list[np.ndarray | None], *variable_axis: int) -> np.ndarray:
            whole = np.full((len(rows), len(first.lead_hours), *variable_axis), np.nan, np.float32)
            for part, place, array in zip(parts, places, arrays, strict=True):
                if array is not None:
                    whole[place] = select(array, part.variables, variables) if variable_axis else array
            return whole

        count = len(variables)
        methods = dict.fromkeys(method for part in parts for method in part.forecasts)
        rainy = next((part for part in parts if part.wet_chances), first)
        return cls(
            issued=first.issued.append([part.issued for part in parts[1:]])[order],
            rows=rows[order],
            folds=np.concatenate([part.folds for part in parts])[order],
            step=first.step,
            lead_hours=first.lead_hours,
            variables=variables,
            observed=joined([part.observed for part in parts], count),
            forecasts={method: joined([part.forecasts.get(method) for part in parts], count) for method in methods},
            quantiles={level: joined([part.quantiles[level] for part in parts], count) for level in first.quantiles},
            wet_chances={name: joined([part.wet_chances.get(name) for part in parts]) for name in rainy.wet_chances},
            wet_from=rainy.wet_from,
            rivals=tuple(dict.fromkeys(rival for part in parts for rival in part.rivals)),
        )

    @property
    def steps_a_day(self) -> float:
        return pd.Timedelta(days=1) / self.step

    @property
    def block_starts(self) -> np.ndarray:
        """The first case of each of the bootstrap's blocks."""
        return bootstrap.block_starts(self.rows, len(self.lead_hours), self.steps_a_day)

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

    @property
    def by_rmse(self) -> np.ndarray:
        """Which variables are judged by their RMSE."""
        return np.array([main_score(column) == "rmse" for column in self.variables])

    @property
    def circular(self) -> np.ndarray:
        """Which variables are directions."""
        return np.array([VARIABLES[column].distribution == "circular" for column in self.variables])

    def take(self, cases: np.ndarray | slice, leads: slice, methods: Sequence[str]) -> "MatchedPairs":
        """A copy with some of the cases, leads and methods."""

        def part(cube: np.ndarray) -> np.ndarray:
            return cube[cases, leads].copy()

        return replace(
            self,
            issued=self.issued[cases],
            rows=self.rows[cases],
            folds=self.folds[cases],
            lead_hours=self.lead_hours[leads],
            observed=part(self.observed),
            forecasts={method: part(self.forecasts[method]) for method in methods},
            quantiles={level: part(cube) for level, cube in self.quantiles.items()},
            wet_chances={method: part(chances) for method, chances in self.wet_chances.items()},
        )

    def point_sums(self, method: str = OURS, groups: np.ndarray | None = None) -> scores.Scores:
        """`scores.point_sums`, or for a direction its circular ones."""
        forecast = self.forecasts[method]
        sums = scores.point_sums(forecast, self.observed, groups=groups)
        for index in np.flatnonzero(self.circular).tolist():
            angular = scores.circular_sums(forecast[..., index], self.observed[..., index], groups=groups)
            for name, values in angular.items():
                sums.setdefault(name, np.full_like(sums["n"], np.nan))[..., index] = values
        return sums

    def point_scores(self, method: str = OURS) -> scores.Scores:
        return scores.of_sums(self.point_sums(method))

    def wet_step_losses(self, method: str = OURS) -> np.ndarray:
        """The Brier losses (case, lead) of a method's chance of a wet step, where weatherbp gave one."""
        amounts = np.where(np.isnan(self.wet_chances[OURS]), np.nan, self.observed[..., self.variables.index(RAIN)])
        return scores.brier_loss(self.wet_chances[method], wet_steps(amounts, self.wet_from))

    def main_error(self, found: scores.Scores) -> np.ndarray:
        """Of some `point_scores`, each variable's `main_score`."""
        return np.where(self.by_rmse, found["rmse"], found["mae"])

    def errors(self, method: str = OURS, leads: slice = slice(None)) -> np.ndarray:
        """The forecast minus the observation, which for a direction goes the shorter way round."""
        errors = self.forecasts[method][:, leads] - self.observed[:, leads]
        errors[..., self.circular] = scores.turn(errors[..., self.circular])
        return errors

    def losses(self, method: str = OURS, leads: slice = slice(None)) -> np.ndarray:
        """The absolute errors, which are squared for a variable that is judged by its RMSE."""
        errors = self.errors(method, leads)
        errors[..., self.by_rmse] **= 2
        return np.abs(errors, out=errors)

    def error_of(self, mean_loss: np.ndarray) -> np.ndarray:
        """Each variable's `main_score`, from a mean (..., variable) of its `losses`."""
        return np.where(self.by_rmse, np.sqrt(np.maximum(mean_loss, 0)), mean_loss)


def main_score(column: str) -> Literal["mae", "rmse"]:
    """The score that judges a variable. A median minimises the MAE, and a mean the RMSE.

    Rain is forecast as a mean. Its MAE is least for a forecast that it never rains.
    """
    return "rmse" if VARIABLES[column].distribution == "mass_at_zero" else "mae"


def readings(table: pd.DataFrame, variables: list[str]) -> np.ndarray:
    """The values (row, variable) that can be scored. A calm has no direction, whatever the vane shows."""
    values = table.reindex(columns=variables).to_numpy(np.float32, copy=True)
    if WIND_DIRECTION in variables and WIND_SPEED in table:
        values[table[WIND_SPEED].to_numpy() == 0, variables.index(WIND_DIRECTION)] = np.nan
    return values


def outcomes(table: pd.DataFrame, variables: list[str], rows: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """What was observed at each of the leads that `forecast` has a value for."""
    observed = values_at(readings(table, variables), rows, np.arange(1, forecast.shape[1] + 1))
    observed[np.isnan(forecast)] = np.nan
    return observed


def select(cube: np.ndarray, variables: list[str], wanted: list[str]) -> np.ndarray:
    """A float32 copy of `cube` (..., variable) with the `wanted` variables, which are NaN where it lacks them."""
    chosen = np.full((*cube.shape[:-1], len(wanted)), np.nan, np.float32)
    for index, column in enumerate(wanted):
        if column in variables:
            chosen[..., index] = cube[..., variables.index(column)]
    return chosen
