"""A station's recent past, taken apart into a level, a daily cycle and a departure from both."""

from functools import cached_property

import numpy as np
import pandas as pd

from weatherbp.features.calendar import clock
from weatherbp.features.spec import CYCLE_DAYS, DAY, MEMORY_DAYS, FeatureSpec
from weatherbp.variables import DEWPOINT, HUMIDITY, TEMPERATURE, VARIABLES, dewpoint

CYCLE_DECAY = 0.93  # a day
LATE_DECAY, LATE_DAYS = 0.7, 6
FADE_DAYS = 1.5  # in which the baseline's departure falls to 1/e
# The change in an hour and in a day, at a middling station, that stands in until a history shows its own.
TYPICAL_CHANGE = {"temperature": (0.5, 2.0), "humidity": (3.0, 9.0), "pressure": (0.3, 2.5)}


class History:
    """Series with a row for each row of the table, none of which uses a later row.

    The arrays are (time, series). The series are the spec's variables, then dew point where it can be derived.
    """

    def __init__(self, table: pd.DataFrame, spec: FeatureSpec) -> None:
        self.spec, self.times, period = spec, table.index, spec.period
        self.seconds = clock(table.index, spec)
        self.table = table.reindex(columns=spec.variables + spec.drivers).reset_index(drop=True)
        series = self.table[spec.variables]
        if TEMPERATURE in series and HUMIDITY in series:
            series = series.assign(**{DEWPOINT: dewpoint(series[TEMPERATURE], series[HUMIDITY])})
        self.series, self.observed = series, series.to_numpy()
        self.count = len(spec.variables)
        seen = series.notna()

        # The daily cycle is the weighted mean, at each hour, of what the last 24 hours' mean leaves.
        self._swing = np.nan_to_num(self.observed - trailing(series, period))
        self._trust = (trailing(seen, period, total=True) / period) ** 4 * seen.to_numpy()
        self.cycle = self._mean_cycle(CYCLE_DECAY, CYCLE_DAYS)
        self._expected = earlier(self.cycle, period, 0) - trailing(self.cycle, period, total=True) / period

        month = MEMORY_DAYS * period
        weekly, monthly = trailing(series, 7 * period), trailing(series, month)
        self.level = np.where(np.isnan(weekly), monthly, (weekly + monthly) / 2)
        plain = pd.DataFrame(self.observed - self._expected)
        self.plain = plain.ffill(limit=max(period, 2)).to_numpy()  # without the daily cycle; short gaps are bridged
        self.now = np.where(np.isnan(self.plain), self.level, self.plain)

        self.step_change = plain.diff().abs()
        self.day_change = series.diff(period).abs()
        usual = np.array([TYPICAL_CHANGE[VARIABLES[column].unit.quantity] for column in series]).T
        self.step_spread = _shrunk_mean(self.step_change, 2 * period, usual[0], 0.1)
        self.day_spread = _shrunk_mean(self.day_change, month - period, usual[1], period / 2)

        position = np.arange(len(series))[:, None]
        self.age = position - np.maximum.accumulate(np.where(seen, position, -month), axis=0)
        self.age = self.age.clip(max=month - 1)  # steps since the last reading
        self.days_seen = trailing(seen, month, total=True) / period

    @cached_property
    def late_cycle(self) -> np.ndarray:
        """How the daily cycle of the last few days differs from `cycle`."""
        return self._mean_cycle(LATE_DECAY, LATE_DAYS) - self.cycle

    def _mean_cycle(self, decay: float, days: int) -> np.ndarray:
        swing, trust = by_hour(self._swing, self._trust, decay, days, self.spec.period)
        return swing / (trust + 0.1)

    def cycle_ahead(self, rows: np.ndarray, leads: np.ndarray, cycle: np.ndarray | None = None) -> np.ndarray:
        """(row, lead, variable) in float32: the daily cycle as known at `rows`, relative to its value then."""
        period, cycle = self.spec.period, self.cycle if cycle is None else cycle
        padded = np.vstack([np.zeros((period, self.count)), cycle[:, : self.count]], dtype=np.float32)
        start, end, phase = padded[rows], padded[rows + period], leads % period
        total = padded.take(rows[:, None] + phase, 0)
        total -= _over_leads(start, end - start, phase / period)
        return total

    def baseline(self, rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """(row, lead, variable) in float32: the level and the daily cycle, plus today's departure as it fades."""
        level, now, swing = (part[rows, : self.count] for part in (self.level, self.now, self._expected))
        total = self.cycle_ahead(rows, leads)
        total += _over_leads(level + swing, now - level, fading(leads, self.spec))
        return total

    def spread(self, rows: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """(row, span, series): about how much each series has lately changed over so many steps."""
        reach = np.minimum(np.log(spans) / np.log(max(self.spec.period, 2)), 1)
        day, step = np.log(self.day_spread[rows]), np.log(self.step_spread[rows])
        return np.exp(_over_leads(step, day - step, reach))


def fading(leads: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """The share of today's departure that a baseline keeps at each lead."""
    return np.exp(-leads * spec.step_seconds / (FADE_DAYS * DAY))


def trailing(series: pd.DataFrame | np.ndarray, steps: int, *, total: bool = False) -> np.ndarray:
    """The mean, or the sum, of what was observed in the last `steps` rows; NaN where nothing was."""
    window = pd.DataFrame(series).rolling(steps, min_periods=1)
    return (window.sum() if total else window.mean()).to_numpy()


def by_hour(values: np.ndarray, weights: np.ndarray, decay: float, days: int, period: int) -> list[np.ndarray]:
    """The weighted sum of `values` at each row's hour over the last `days`, and the sum of the weights.

    Each day counts `decay` times as much as the next.
    """
    both = np.hstack([values * weights, weights])
    total = both.copy()
    for day in range(1, min(days, -(-len(both) // period)) if period > 1 else 0):
        total[day * period :] += decay**day * both[: -day * period]
    return np.hsplit(total, 2)


def earlier(values: np.ndarray, steps: int, fill: float = np.nan) -> np.ndarray:
    """`values` as they were `steps` rows before."""
    return np.concatenate([np.full((steps, *values.shape[1:]), fill), values])[: len(values)]


def _over_leads(start: np.ndarray, change: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(row, lead, series) in float32: `start` plus each lead's share of `change`, both (row, series)."""
    result = np.tile(change.astype(np.float32), len(shares))  # flat, since NumPy is slow along a short last axis
    result *= shares.astype(np.float32).repeat(start.shape[1])
    result += np.tile(start.astype(np.float32), len(shares))
    return result.reshape(len(start), len(shares), start.shape[1])


def _shrunk_mean(series: pd.DataFrame, steps: int, prior: np.ndarray, weight: float) -> np.ndarray:
    """A trailing mean in which `prior` counts as `weight` readings, and which stays well above zero."""
    mean = (trailing(series.fillna(0), steps, total=True) + weight * prior) / (
        trailing(series.notna(), steps, total=True) + weight
    )
    return mean + prior / 20
