"""A station's recent past, decomposed into a level, a daily cycle and a departure from both."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from weatherbp.features.calendar import standard_seconds
from weatherbp.features.spec import FeatureSpec
from weatherbp.variables import DAY, DEWPOINT, HUMIDITY, TEMPERATURE, dewpoint


class History:
    """Arrays (time, series) with a row for each row of the table, none of which uses a later row.

    The series are the `count` variables that are forecast, then the specification's other series, and then dew point
    where it can be derived. `names` lists them, and `observed` holds their readings. `table` has every column.

    - `level` is the mean of the last weeks, and `cycle` the mean daily cycle at the row's hour.
    - `current` is `adjusted`, with the level in longer gaps.
    - `age` is the steps since the last reading.

    What only the inputs need is computed on demand, so that a long record need not keep it through training.
    """

    def __init__(self, table: pd.DataFrame, spec: FeatureSpec) -> None:
        constants = spec.constants
        period = spec.period
        month = spec.days("memory_days")
        self.spec = spec
        self.count = len(spec.variables)
        self.times = table.index
        self.seconds = standard_seconds(table.index, spec)
        self.table = table.reindex(columns=spec.columns).reset_index(drop=True)
        readings = dict(zip(spec.columns, self.table.to_numpy(float).T, strict=True))
        series = {column: readings[column] for column in (*spec.variables, *spec.series)}
        if TEMPERATURE in spec.series and HUMIDITY in spec.series:
            series[DEWPOINT] = dewpoint(series[TEMPERATURE], series[HUMIDITY])
        self.names = list(series)
        self.observed = np.array(list(series.values())).reshape(len(series), len(table)).T

        self.cycle = self._mean_cycle(constants["cycle_decay"], constants["cycle_days"])
        if not spec.normalised:  # Only a pooled model has a `recent_cycle`.
            self.forget_derived()
        # The cycle at the row's hour as it was known a day before, less its mean over the last day.
        self._cycle_now = lagged(self.cycle, period, 0) - trailing_sum(self.cycle, period) / period

        weekly = trailing_mean(self.observed, spec.days("level_days"))
        monthly = trailing_mean(self.observed, month)
        self.level = np.where(np.isnan(weekly), monthly, (weekly + monthly) / 2)
        self.current = np.where(np.isnan(self.adjusted), self.level, self.adjusted)

        position = np.arange(len(table), dtype=np.int32)[:, None]
        last_seen = np.maximum.accumulate(np.where(np.isnan(self.observed), -month, position), axis=0)
        self.age = (position - last_seen).clip(max=month - 1)

    def forget_derived(self) -> None:
        """Free the arrays that are computed on demand."""
        for name, member in vars(History).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    @cached_property
    def adjusted(self) -> np.ndarray:
        """The readings without their daily cycle. Short gaps are filled with the last value."""
        return forward_filled(self.observed - self._cycle_now, max(self.spec.period, 2))

    @cached_property
    def step_change(self) -> np.ndarray:
        """The absolute change in a step, without the daily cycle."""
        return np.abs(differences(self.observed - self._cycle_now, 1))

    @cached_property
    def day_change(self) -> np.ndarray:
        """The absolute change in a day."""
        return np.abs(differences(self.observed, self.spec.period))

    @cached_property
    def step_spread(self) -> np.ndarray:
        """The recent mean of `step_change`."""
        spec = self.spec
        typical = np.array([spec.typical_change[name][0] for name in self.names])
        weight = spec.constants["step_spread_prior"]
        return self._shrunk_mean(self.step_change, spec.days("step_spread_days"), typical, weight)

    @cached_property
    def day_spread(self) -> np.ndarray:
        """The recent mean of `day_change`."""
        spec = self.spec
        typical = np.array([spec.typical_change[name][1] for name in self.names])
        weight = spec.days("day_spread_prior_days")
        return self._shrunk_mean(self.day_change, spec.days("memory_days") - spec.period, typical, weight)

    @cached_property
    def days_observed(self) -> np.ndarray:
        """The days' worth of readings in the memory."""
        return trailing_sum(~np.isnan(self.observed), self.spec.days("memory_days")) / self.spec.period

    @cached_property
    def recent_cycle(self) -> np.ndarray:
        """How the daily cycle of the last few days differs from `cycle`."""
        constants = self.spec.constants
        return self._mean_cycle(constants["recent_cycle_decay"], constants["recent_cycle_days"]) - self.cycle

    def cycle_ahead(self, rows: np.ndarray, leads: np.ndarray, cycle: np.ndarray | None = None) -> np.ndarray:
        """The daily cycle as known at `rows`, relative to its value then, as (row, lead, variable) in float32."""
        period = self.spec.period
        cycle = self.cycle if cycle is None else cycle
        phase = leads % period
        last_day = values_at(cycle[:, : self.count], rows, np.array([-period, 0]), np.float32, fill=0)
        ahead = values_at(cycle[:, : self.count], rows, phase - period, np.float32, fill=0)
        # The last day's estimates of the cycle do not close on themselves, so their drift is taken out.
        day_before = last_day[:, 0]
        drift = last_day[:, 1] - day_before
        ahead -= _ramp(day_before, drift, phase / period)
        return ahead

    def baseline(self, rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """The level and the daily cycle, plus today's departure as it fades, as (row, lead, variable) in float32."""
        level = self.level[rows, : self.count]
        departure = self.current[rows, : self.count] - level
        baseline = self.cycle_ahead(rows, leads)
        baseline += _ramp(level + self._cycle_now[rows, : self.count], departure, fading(leads, self.spec))
        return baseline

    def spread(self, rows: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """About how much each series has lately changed over so many steps, as (row, span, series).

        It is a power law from one step to one day, and level beyond.
        """
        share = np.minimum(np.log(spans) / np.log(max(self.spec.period, 2)), 1)
        log_step = np.log(self.step_spread[rows])
        log_day = np.log(self.day_spread[rows])
        return np.exp(_ramp(log_step, log_day - log_step, share))

    @cached_property
    def _deviations(self) -> tuple[np.ndarray, np.ndarray]:
        """The readings less the mean of the 24 hours before, and their weights in the daily cycle."""
        period = self.spec.period
        seen = ~np.isnan(self.observed)
        coverage = trailing_sum(seen, period) / period
        weights = coverage ** self.spec.constants["cycle_coverage_power"] * seen
        return np.nan_to_num(self.observed - trailing_mean(self.observed, period)), weights

    def _mean_cycle(self, decay: float, days: int) -> np.ndarray:
        total, weight = same_hour_sums(*self._deviations, decay, days, self.spec.period)
        return total / (weight + self.spec.constants["cycle_prior"])

    def _shrunk_mean(self, series: np.ndarray, steps: int, prior: np.ndarray, weight: float) -> np.ndarray:
        """A trailing mean in which `prior` counts as `weight` readings, and which stays well above zero."""
        total, count = _sums_and_counts(series, steps)
        return (total + weight * prior) / (count + weight) + self.spec.constants["spread_floor"] * prior


def fading(leads: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """The share of today's departure that a baseline keeps at each lead."""
    return np.exp(-leads * spec.step_seconds / (spec.constants["fade_days"] * DAY))


def trailing_mean(series: pd.DataFrame | np.ndarray, steps: int, least: int = 1) -> np.ndarray:
    """The mean of the last `steps` rows, or NaN where fewer than `least` of them have a value."""
    total, count = _sums_and_counts(series, steps)
    return total / np.where(count < max(least, 1), np.nan, count)


def trailing_mean_at(series: np.ndarray, steps: int, rows: np.ndarray, least: int = 1) -> np.ndarray:
    """`trailing_mean` at these `rows`. A live forecast has one, and sums only that window."""
    if len(rows) != 1:
        return trailing_mean(series, steps, least)[rows]
    window = series[max(rows[0] + 1 - steps, 0) : rows[0] + 1]
    known = np.isfinite(window)
    count = known.sum(0, keepdims=True)
    return np.where(known, window, 0).sum(0, float) / np.where(count < max(least, 1), np.nan, count)


def trailing_sum(series: pd.DataFrame | np.ndarray, steps: int) -> np.ndarray:
    """The sum of the last `steps` rows, or NaN where none of them has a value."""
    total, count = _sums_and_counts(series, steps)
    return np.where(count > 0, total, np.nan)


def trailing_extremes(series: np.ndarray, steps: int, least: int) -> list[np.ndarray]:
    """The lowest and highest of the last `steps` rows, or NaN where fewer than `least` of them have a value."""
    enough = _trailing_counts(~np.isnan(series), steps) >= least
    return [np.where(enough, _trailing(pick, series, steps, np.nan), np.nan) for pick in (np.fmin, np.fmax)]


def _sums_and_counts(series: pd.DataFrame | np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the number of the values in the last `steps` rows, as (time, series)."""
    values = np.asarray(series, float)
    values = values[:, None] if values.ndim == 1 else values
    known = np.isfinite(values)
    return _trailing(np.add, np.where(known, values, 0), steps, 0), _trailing_counts(known, steps)


def _trailing_counts(known: np.ndarray, steps: int) -> np.ndarray:
    counts = np.cumsum(known.T, axis=1, dtype=np.int32)
    counts[:, steps:] = counts[:, steps:] - counts[:, :-steps]
    return counts.T


def _trailing(combine: np.ufunc, values: np.ndarray, steps: int, neutral: float) -> np.ndarray:
    """The last `steps` rows of `values` (time, series), combined by a function that `neutral` does not affect.

    Time is cut into blocks of `steps`, so each window is the end of one block and the start of the next. Unlike a
    running total, that leaves no trace of a row outside the window. pandas' rolling windows would be most of the time
    of a single forecast.
    """
    length, width = values.shape
    steps = min(steps, max(length, 1))
    count = -(-length // steps)
    blocks = np.full((width, count * steps), neutral, float)
    blocks[:, :length] = values.T
    blocks = blocks.reshape(width, count, steps)
    windows = combine.accumulate(blocks, axis=2)
    ends = combine.accumulate(blocks[:, :-1, :0:-1], axis=2)[:, :, ::-1]
    combine(windows[:, 1:, :-1], ends, out=windows[:, 1:, :-1])
    return windows.reshape(width, count * steps)[:, :length].T


def forward_filled(values: np.ndarray, limit: int) -> np.ndarray:
    """`values` (time, series) with the first `limit` rows of each gap given the value before it."""
    position = np.arange(len(values))[:, None]
    last_seen = np.maximum.accumulate(np.where(np.isnan(values), 0, position), axis=0)
    return np.where(position - last_seen <= limit, np.take_along_axis(values, last_seen, 0), np.nan)


def differences(values: np.ndarray, steps: int) -> np.ndarray:
    """The change of `values` since `steps` rows before."""
    return values - lagged(values, steps)


def same_hour_sums(values: np.ndarray, weights: np.ndarray, decay: float, days: int, period: int) -> list[np.ndarray]:
    """The weighted sum of `values` at each row's hour over the last `days`, and the sum of the weights.

    Each day counts `decay` times as much as the next.
    """
    both = np.hstack([values * weights, weights])
    total = both.copy()
    if period > 1:
        for day in range(1, min(days, -(-len(both) // period))):
            total[day * period :] += decay**day * both[: -day * period]
    return np.hsplit(total, 2)


def lagged(values: np.ndarray, steps: int, fill: float = np.nan) -> np.ndarray:
    """`values` as they were `steps` rows before."""
    return np.concatenate([np.full((steps, *values.shape[1:]), fill), values])[: len(values)]


def values_at(
    values: np.ndarray, rows: np.ndarray, offsets: np.ndarray, dtype: DTypeLike | None = None, fill: float = np.nan
) -> np.ndarray:
    """`values` so many steps after each of `rows`, as (row, offset, ...) in `dtype`, with `fill` beyond either end."""
    places = (rows[:, None] + offsets).astype(np.intp, copy=False)
    if not places.size:
        return np.empty((*places.shape, *values.shape[1:]), dtype or values.dtype)
    # Only the stretch that is reached is copied, with a row of `fill` at each end for all that lies beyond.
    start = max(rows.min() + offsets.min(), 0)
    stretch = values[start : max(rows.max() + offsets.max() + 1, 0)]
    padded = np.full((len(stretch) + 2, *values.shape[1:]), fill, dtype or values.dtype)
    padded[1:-1] = stretch
    places -= start - 1
    return padded.take(places, 0, mode="clip")


def _ramp(start: np.ndarray, change: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """`start` plus each share of `change`, both (row, series), as (row, share, series) in float32."""
    # The work is done on flat rows, since NumPy is slow along a short last axis.
    result = np.tile(change.astype(np.float32), len(shares))
    result *= shares.astype(np.float32).repeat(start.shape[1])
    result += np.tile(start.astype(np.float32), len(shares))
    return result.reshape(len(start), len(shares), start.shape[1])
