"""What a model forecasts and from what: the settings, resolved against one record."""

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Duration, Settings
from weatherbp.variables import HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, RAIN, TEMPERATURE, WIND_DIRECTION, WIND_SPEED

DAY = 86400
MEMORY_DAYS = 30
CYCLE_DAYS = 25  # with the default lags, the recent daily cycle reaches back no further than MEMORY_DAYS
MAX_LEADS = 1000
LEAST_DAYS = 5  # of readings, for a column to be of use
ANNUAL_DAYS = 330  # of the year's days must be covered before an annual cycle is fitted


class FeatureSpec(Struct, frozen=True):
    """Spans are in steps. A `pooled` spec has no calendar, and measures everything in the recent spread."""

    step_seconds: int
    horizon: int
    variables: list[str]  # forecast, and used as inputs
    drivers: list[str]  # only used as inputs
    lags: list[int]
    windows: list[int]
    anomalies: bool
    annual_harmonics: int
    daily_harmonics: int
    utc_offset: int | None  # seconds, of the standard time that the calendar follows; None for an unknown zone
    pooled: bool = False

    @property
    def period(self) -> int:
        """Steps in a day; 1 where the step shows no daily cycle."""
        return 1 if DAY % self.step_seconds else DAY // self.step_seconds

    @property
    def memory(self) -> int:
        """How many rows, up to and including its own, a forecast can depend on."""
        reach = (CYCLE_DAYS + 3) * self.period + max([*self.lags, 0])
        return max(MEMORY_DAYS * self.period, reach, *self.windows)

    @property
    def leads(self) -> np.ndarray:
        return np.arange(1, self.horizon + 1)

    @property
    def knots(self) -> np.ndarray:
        """The leads that have outputs of their own: every one at first, then six a day. The rest are interpolated."""
        knots = [1]
        while knots[-1] < self.horizon:
            knots.append(min(knots[-1] + max(1, min(knots[-1] // 5, self.period // 6)), self.horizon))
        return np.array(knots)


def plan(table: pd.DataFrame, step_seconds: int, settings: Settings) -> FeatureSpec:
    """The spec that `settings` ask for, with the columns and cycles that `table` has enough of."""
    features, daily = settings.features, step_seconds >= DAY
    span = settings.horizon or Duration(days=7 if daily else 3)
    horizon = -int(-span.total_seconds() // step_seconds)
    if horizon > MAX_LEADS:
        raise ConfigError(
            f"A horizon of {span} is {horizon:,} steps of {Duration(seconds=step_seconds)}, and the limit is "
            f"{MAX_LEADS:,}; set a shorter horizon or a longer step."
        )
    enough = table.columns[table.count() * step_seconds >= LEAST_DAYS * DAY]
    wanted = [TEMPERATURE, HUMIDITY, PRESSURE, *([MINIMUM, MAXIMUM] if daily else [])]
    variables = [column for column in wanted if column in enough]
    if not variables:
        raise DataError(f"The data has under {LEAST_DAYS} days of temperature, humidity and pressure; give more.")
    month = max(MEMORY_DAYS * DAY // step_seconds, 1)
    windows = {int(min(max(window.total_seconds() // step_seconds, 1), month)) for window in features.windows}
    days = np.unique(table.index[table[variables].notna().any(axis=1)].day_of_year)
    longest_gap = np.diff(days, append=days[0] + 365).max()
    return FeatureSpec(
        step_seconds=step_seconds,
        horizon=horizon,
        variables=variables,
        drivers=[column for column in (WIND_SPEED, WIND_DIRECTION, RAIN) if column in enough],
        lags=sorted({lag for lag in features.lags if lag <= month}),
        windows=sorted(windows - {1}),
        anomalies=features.anomalies,
        annual_harmonics=features.annual_harmonics if longest_gap <= 365 - ANNUAL_DAYS else 0,
        daily_harmonics=min(features.daily_harmonics, DAY // step_seconds // 2),
        utc_offset=standard_offset(table.index),
    )


def standard_offset(times: pd.DatetimeIndex) -> int | None:
    """Seconds from UTC to the zone's time without summer time, or None if `times` carry no zone."""
    if times.tz is None:
        return None
    return int((times[0].utcoffset() - (times[0].dst() or Duration())).total_seconds())


def interpolate(values: np.ndarray, knots: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """Values (n, knot, ...) at other leads: linear between knots, and level beyond the last."""
    if np.array_equal(knots, leads):
        return values
    place = np.interp(leads, knots, np.arange(len(knots)))
    before = place.astype(int)
    share = (place - before).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 2))
    return values.take(before, 1) * (1 - share) + values.take(np.minimum(before + 1, len(knots) - 1), 1) * share
