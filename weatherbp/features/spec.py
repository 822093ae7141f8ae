"""The feature specification: what a model forecasts and from what. It is plain data, stored with the model."""

from datetime import timedelta
from functools import cache
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Duration, Settings
from weatherbp.variables import (
    DAY,
    DEWPOINT,
    HUMIDITY,
    PRESSURE,
    PRIMARY,
    VARIABLES,
    WIND_DIRECTION,
    WIND_GUST,
    columns_named,
    columns_used_as,
)

MAX_LEADS = 1000  # Memory grows with the leads, and no forecast from history has skill that far ahead.
LEAST_DAYS = 5  # A column with fewer days of readings is not used.
LONGEST_ANNUAL_GAP = 35  # Across more days than this with no data, annual harmonics would swing freely.
# A pooled model's first lead is measured in the mean of at least so many changes. From a handful, its interval would
# swing from day to day by chance.
LEAST_SPREAD_STEPS = 24

# The constants with which new models make their inputs. Each model stores its own copy, so a change here leaves stored
# models as they are. Spans and decays were tuned on the training years of the seven benchmark stations. A `floor` or a
# `prior` only keeps a ratio or a logarithm finite, and its exact size matters little.
CONSTANTS: dict[str, Any] = {
    # Knots lie at most a fifth of their lead apart, and there are at least six in a day.
    "knot_growth": 5,
    "knots_per_day": 6,
    # The level is midway between the means of the last week and the last month.
    "level_days": 7,
    "memory_days": 30,
    # The daily cycle is a mean over days, each of which counts `decay` times as much as the next. A day also counts by
    # a power of the share of it that was observed. With the default lags, it reaches no further back than the memory.
    "cycle_days": 25,
    "cycle_decay": 0.93,
    "cycle_coverage_power": 4,
    "cycle_prior": 0.1,
    "cycle_hours": [1, 2, 3, 5, 8, 11, 14, 17, 20, 22],
    "recent_cycle_days": 6,
    "recent_cycle_decay": 0.7,
    "recent_cycle_hours": [2, 5, 9, 14, 19],
    # The baseline's departure from the level falls to 1/e in this time.
    "fade_days": 1.5,
    # The spread is the mean absolute change in a step and in a day, drawn towards the variable's typical change.
    "step_spread_days": 2,
    "step_spread_prior": 0.1,
    "day_spread_prior_days": 0.5,
    "spread_floor": 0.05,
    # Changes over up to this long are also given with the daily cycle left in.
    "raw_change_hours": 6,
    # The last day's range and the latest changes are compared with their usual sizes.
    "range_days": 14,
    "range_floor": 0.1,
    "volatility_hours": 6,
    "volatility_days": 2,
    "volatility_floor": 0.2,
    # Covariates are given at these lags in steps, and as means over these spans.
    "covariate_lags": [0, 1, 2],
    "covariate_hours": [6, 12, 24, 72],
    "covariate_least_steps": 3,
    "covariate_fill_steps": 2,
    # The network sees only the first harmonics. The skip connection sees all, enlarged so that ridge shrinks them less.
    "network_daily_harmonics": 2,
    "network_annual_harmonics": 1,
    "harmonic_gain": 10.0,
    "intercept_gain": 1000.0,
    # The analog method compares changes over these spans, and over a day.
    "analog_change_hours": [3, 12],
    # A pooled model's regime features, basis functions, and inputs from wind and rain.
    "regime_hours": 6,
    "regime_days": 3,
    "regime_size_floor": 0.05,
    "regime_correlation_floor": 0.03,
    "basis_decay": 0.96,
    "basis_floor": 0.001,
    "basis_prior": 2,
    "basis_volatility_gain": 3,
    "basis_gain": 0.5,
    "basis_limit": 5,
    "advection_hours": 6,
    "advection_mean_hours": 3,
    "advection_penalty": 0.1,
    "wet_spell_hours": [1, 3, 6, 24, 72, 168, 720],
    # Inputs from neighbours. The limit is in standard deviations.
    "neighbour_lags": [0, 1, 2],
    "neighbour_lag_hours": [1, 3, 6, 12, 18, 24, 48],
    "neighbour_level_days": 14,
    "neighbour_contrast_days": 28,
    "neighbour_contrast_least_days": 5,
    "neighbour_contrast_hours": 12,
    "neighbour_wind_hours": 3,
    "neighbour_harmonic_gain": 3,
    "neighbour_limit": 4.0,
    # Inputs from guidance. The limit is in standard deviations.
    "guidance_annual_harmonics": 2,
    "guidance_daily_harmonics": 3,
    "guidance_short_hours": 3,
    "guidance_error_days": [1, 3, 30],
    "guidance_week_days": 7,
    "guidance_same_hour_days": 14,
    "guidance_error_size_days": 14,
    "guidance_fade_days": 2,
    "guidance_spread_floor": 0.05,
    "guidance_limit": 6.0,
}


class FeatureSpec(Struct, frozen=True):
    """The horizon, lags and windows are in steps.

    - `variables` are forecast as a median with a width on each side. The first so many are `primary`.
    - `other_targets` are rain and wind direction, where they are forecast. They have distributions of their own.
    - `series` are the variables whose level, daily cycle and changes are inputs. They need not be forecast.
    - `covariates` give only their latest values and means as inputs, each under the transform that is named.
    - `blocks` name the kinds of input, as keys of `inputs.BLOCKS`.
    - `absolute` lists the variables whose values are inputs, beside their changes.
    - With `anomalies`, a method learns departures from the baseline, and without it the values themselves.
    - With `normalised`, inputs and targets are measured in the station's recent spread, so that one model can serve
      stations of any climate. Such a model also weighs basis functions.
    - `utc_offset` is that of the standard time which the calendar follows, in seconds, or None for an unknown zone.
    - `latitude` is the station's, where a pooled model is told it.
    """

    step_seconds: int
    horizon: int
    variables: list[str]
    primary: int
    other_targets: list[str]
    series: list[str]
    covariates: dict[str, str]
    blocks: list[str]
    absolute: list[str]
    lags: list[int]
    windows: list[int]
    anomalies: bool
    normalised: bool
    annual_harmonics: int
    daily_harmonics: int
    utc_offset: int | None
    latitude: float | None
    typical_change: dict[str, tuple[float, float]]
    constants: dict[str, Any]

    @property
    def targets(self) -> list[str]:
        """All that is forecast."""
        return self.variables + self.other_targets

    @property
    def columns(self) -> list[str]:
        """All that is forecast or is an input, with `variables` first."""
        return list(dict.fromkeys([*self.variables, *self.series, *self.other_targets, *self.covariates]))

    @property
    def period(self) -> int:
        """The steps in a day, or 1 where the step shows no daily cycle."""
        return 1 if DAY % self.step_seconds else DAY // self.step_seconds

    @property
    def memory(self) -> int:
        """How many rows, up to and including its own, a forecast can depend on."""
        # The cycle at the longest lag needs its own days, one more for the daily mean, and two to make it sum to zero.
        cycle_reach = self.days("cycle_days") + 3 * self.period + max([*self.lags, 0])
        return max(self.days("memory_days"), cycle_reach, *self.windows)

    @property
    def leads(self) -> np.ndarray:
        return np.arange(1, self.horizon + 1)

    @property
    def knots(self) -> np.ndarray:
        """The leads that have outputs of their own. The others are interpolated."""
        widest = self.period // self.constants["knots_per_day"]
        return np.array(_knots(self.horizon, widest, self.constants["knot_growth"]))

    def steps_to_same_hour(self, leads: np.ndarray) -> np.ndarray:
        """How many steps before the issue time each lead's hour of the day last occurred."""
        return -leads % self.period

    def days(self, constant: str) -> int:
        """The steps in a constant number of days."""
        return self.constants[constant] * self.period

    def hours(self, constant: str, least: int = 1) -> Any:
        """The whole steps in a constant number of hours, or in each of a list of them."""
        return np.maximum(np.array(self.constants[constant]) * self.period // 24, least)

    def first_row(self, rows: np.ndarray) -> int:
        """The earliest position in a table that forecasts issued at `rows` depend on."""
        return max(int(rows.min()) + 1 - self.memory, 0)

    def days_spanned(self, rows: np.ndarray) -> int:
        """About how many days these positions in a table cover."""
        return len(np.unique(rows // self.period))


@cache
def _knots(horizon: int, widest: int, growth: int) -> tuple[int, ...]:
    knots = [1]
    while knots[-1] < horizon:
        stride = max(1, min(knots[-1] // growth, widest))
        knots.append(min(knots[-1] + stride, horizon))
    return tuple(knots)


def plan(table: pd.DataFrame, step_seconds: int, settings: Settings) -> FeatureSpec:
    """The specification that `settings` ask for, with the columns and cycles that `table` has enough of."""
    features = settings.features
    targets, inputs = _columns(table, step_seconds, settings)
    spec = _common(targets, inputs, step_seconds, settings)
    seasonal = covers_year(table.index[table[targets].notna().any(axis=1)])
    annual_harmonics = features.annual_harmonics if seasonal else 0
    own_columns = [column for column in spec.typical_change if column not in VARIABLES]
    return structs.replace(
        spec,
        blocks=[
            *(["changes", "absolute", "daily_cycle"] if features.anomalies else ["values"]),
            "covariates",
            "calendar",
        ],
        # Without seasons, an absolute value tells a network only which weeks it is looking at. Humidity is the
        # exception, since its nearness to 100% matters.
        absolute=[column for column in spec.series if annual_harmonics or column == HUMIDITY],
        anomalies=features.anomalies,
        annual_harmonics=annual_harmonics,
        daily_harmonics=min(features.daily_harmonics, DAY // step_seconds // 2),
        utc_offset=standard_offset(table.index),
        typical_change=spec.typical_change | {column: _measured_change(table[column], spec) for column in own_columns},
    )


def plan_pooled(step_seconds: int, settings: Settings) -> FeatureSpec:
    """The specification of a pooled model, which describes the last month in place of a calendar and a station."""
    columns = list(columns_used_as("primary", "secondary", *(["daily"] if step_seconds >= DAY else [])))
    spec = _common(sorted(columns, key=lambda column: column not in PRIMARY), columns, step_seconds, settings)
    least_days = LEAST_SPREAD_STEPS // spec.period
    return structs.replace(
        spec,
        blocks=["changes", "absolute", "daily_cycle", "regime", "covariates", "advection", "wet_spells", "sun"],
        absolute=[column for column in spec.series if column != PRESSURE],  # Pressure's level only tells the altitude.
        normalised=True,
        lags=[lag for lag in spec.lags if lag <= max(2 * spec.period, 7)],
        constants=spec.constants | {"step_spread_days": max(CONSTANTS["step_spread_days"], least_days)},
    )


def _common(targets: list[str], inputs: list[str], step_seconds: int, settings: Settings) -> FeatureSpec:
    """What the two kinds of specification share, with no blocks of inputs and no calendar."""
    variables = [column for column in targets if VARIABLES[column].distribution == "two_piece"]
    series = [column for column in inputs if column in PRIMARY or column in variables]
    month = max(CONSTANTS["memory_days"] * DAY // step_seconds, 1)
    windows = {min(int(window.total_seconds() // step_seconds), month) for window in settings.features.windows}
    return FeatureSpec(
        step_seconds=step_seconds,
        horizon=_horizon(step_seconds, settings),
        variables=variables,
        primary=sum(column in PRIMARY for column in variables),
        other_targets=[column for column in targets if column not in variables],
        series=series,
        covariates={column: VARIABLES[column].transform for column in inputs if column not in PRIMARY},
        blocks=[],
        absolute=[],
        lags=sorted({lag for lag in settings.features.lags if lag <= month}),
        windows=sorted(window for window in windows if window > 1),
        anomalies=True,
        normalised=False,
        annual_harmonics=0,
        daily_harmonics=0,
        utc_offset=None,
        latitude=None,
        typical_change={column: VARIABLES[column].typical_change for column in (*variables, *series, DEWPOINT)},
        constants=dict(CONSTANTS),
    )


def covers_year(times: pd.DatetimeIndex) -> bool:
    """Whether these times cover enough of the year for an annual cycle to be learnt."""
    days = np.unique(times.day_of_year)
    return bool(np.diff(days, append=days[0] + 365).max() <= LONGEST_ANNUAL_GAP)


def steps_in(span: timedelta, step_seconds: int) -> int:
    """The steps that it takes to cover a span."""
    return ceil(span.total_seconds() / step_seconds)


def standard_offset(times: pd.DatetimeIndex) -> int | None:
    """Seconds from UTC to the zone's time without summer time, or None if `times` carry no zone."""
    if times.tz is None:
        return None
    summer_time = times[0].dst() or timedelta()
    return int((times[0].utcoffset() - summer_time).total_seconds())


def interpolate(values: np.ndarray, knots: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """Values (case, knot, ...) at other leads: linear between knots, and level beyond the last."""
    if np.array_equal(knots, leads):
        return values
    place = np.interp(leads, knots, np.arange(len(knots)))
    before = place.astype(int)
    after = np.minimum(before + 1, len(knots) - 1)
    share = (place - before).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 2))
    return values.take(before, 1) * (1 - share) + values.take(after, 1) * share


def _columns(table: pd.DataFrame, step_seconds: int, settings: Settings) -> tuple[list[str], list[str]]:
    """The targets and the inputs: those that the settings name, or else the known variables that have data enough."""
    usable = table.columns[table.count() * step_seconds >= LEAST_DAYS * DAY]
    uses = ("primary", "secondary", "optional", *(["daily"] if step_seconds >= DAY else []))
    known = [column for column in columns_used_as(*uses) if column in usable]
    for key in ("targets", "inputs"):
        for column in columns_named(getattr(settings, key)):
            is_optional_part_of_wind = "wind" in getattr(settings, key) and column in (WIND_GUST, WIND_DIRECTION)
            if column not in usable and not is_optional_part_of_wind:
                choices = ", ".join(VARIABLES[one].name for one in usable) or "nothing"
                raise DataError(
                    f"The setting {key} names {VARIABLES[column].name}, of which the data has under {LEAST_DAYS} "
                    f"days; it has enough of {choices}."
                )
    targets = [column for column in columns_named(settings.targets) if column in usable] or known
    if not targets:
        raise DataError(f"The data has under {LEAST_DAYS} days of any variable that can be forecast; give more.")
    inputs = [column for column in columns_named(settings.inputs) if column in usable]
    targets.sort(key=lambda column: column not in PRIMARY)
    return targets, inputs or columns_named([*known, *targets])


def _measured_change(readings: pd.Series, spec: FeatureSpec) -> tuple[float, float]:
    """The typical change of a user's own column, which has no known scale."""
    step, day = (readings.diff(steps).abs().mean() for steps in (1, spec.period))
    return float(step) if step > 0 else 1.0, float(day) if day > 0 else 1.0


def default_horizon(step_seconds: int) -> Duration:
    return Duration(days=7 if step_seconds >= DAY else 3)


def _horizon(step_seconds: int, settings: Settings) -> int:
    span = settings.horizon or default_horizon(step_seconds)
    horizon = steps_in(span, step_seconds)
    if horizon > MAX_LEADS:
        raise ConfigError(
            f"A horizon of {span} is {horizon:,} steps of {Duration(seconds=step_seconds)}, and the limit is "
            f"{MAX_LEADS:,}; set a shorter horizon or a longer step."
        )
    return horizon
