"""What a pooled model has in place of a calendar and a station of its own: the kind of month that it has been."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weatherbp.features.history import History, by_hour, earlier, trailing
from weatherbp.features.spec import CYCLE_DAYS


def character(history: History, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Inputs, each (row, n, variable)."""
    count, period = history.count, history.spec.period
    spread, series = history.day_spread[rows, :count], history.series.iloc[:, :count]
    daily = series.diff(period)  # which the daily cycle drops out of

    def lately(values: pd.DataFrame | np.ndarray) -> np.ndarray:
        return trailing(values, CYCLE_DAYS * period)[rows]

    # How large changes are over an hour, a quarter of a day, a day and three days.
    changes = [daily.diff(), daily.diff(max(period // 4, 1)), daily.rolling(period, min_periods=1).mean()]
    sizes = [lately(change.abs()) / spread + 0.05 for change in (*changes, series.diff(3 * period))]
    yield np.log(np.stack([spread, *sizes], 1))

    # How each variable's changes follow its own and go with another's. Square roots tame the outliers.
    slow, fast = (np.copysign(np.sqrt(change.abs()), change).to_numpy() for change in (daily, changes[0]))
    for own, pairs in (
        (fast, [(1, 0), (2, 0), (0, 1)]),
        (slow, [(period, 0), (period // 2, 0), (0, 1), (period // 2, 1)]),
    ):
        size = np.sqrt(lately(own * own)) + 0.03
        products = [
            lately(own * np.roll(earlier(own, lag), other, 1)) / np.roll(size, other, 1) for lag, other in pairs
        ]
        yield np.stack(products, 1) / size[:, None]

    yield np.stack([1 / np.sqrt(1 + history.days_seen[rows]), np.log1p(history.age[rows].clip(max=period))], 1)[
        ..., :count
    ]


def courses(history: History, rows: np.ndarray) -> np.ndarray:
    """(row, course, knot, variable): ways in which the weather might depart from the baseline, in recent spreads.

    The network says how much of each to take at each lead, and so need not learn to multiply. They are the daily
    cycle, how that has changed of late, yesterday over again, today's departure, and the same departure at the hours
    that have been more or less changeable than this one.
    """
    count, period, knots = history.count, history.spec.period, history.spec.knots
    unit, spread = history.spread(rows, knots)[..., :count], history.day_spread[:, :count]
    change = history.day_change.to_numpy()[:, :count]
    total, weight = by_hour(np.nan_to_num(change), ~np.isnan(change), 0.96, CYCLE_DAYS, period)
    same_hours = np.maximum(rows[:, None] - -knots % period, 0)

    def since(values: np.ndarray) -> np.ndarray:
        """From now to the latest value at each knot's hour."""
        values = values[:, :count].astype(np.float32)
        return values.take(same_hours, 0) - values[rows, None]

    usual = np.nan_to_num(trailing(change, CYCLE_DAYS * period)) + 1e-3
    departure = ((history.now - history.level)[rows, :count] / spread[rows])[:, None]
    found = np.empty((len(rows), 5, *unit.shape[1:]), np.float32)
    found[:, 0] = history.cycle_ahead(rows, knots) / unit
    found[:, 1] = history.cycle_ahead(rows, knots, history.late_cycle) / unit
    found[:, 2] = since(history.now) / unit
    found[:, 3] = departure
    found[:, 4] = departure * since(3 * np.log((total / usual + 2) / (weight + 2)))
    found[np.isnan(found)] = 0
    found *= 0.5
    return found.clip(-5, 5, out=found)
