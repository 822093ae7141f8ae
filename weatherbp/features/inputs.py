"""The inputs of a forecast, in blocks that a specification names, and a pooled model's basis functions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.features import pooled
from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.history import (
    History,
    differences,
    forward_filled,
    lagged,
    same_hour_sums,
    trailing_extremes,
    trailing_mean,
    trailing_mean_at,
    values_at,
)
from weatherbp.variables import DAY, DEWPOINT, HOUR, TRANSFORMS, VARIABLES, WIND_DIRECTION, WIND_SPEED


class Group(NamedTuple):
    """Inputs (row, input), under the name by which a report gives their importance.

    The primary variables are forecast without the `secondary` groups, which come from the other targets' histories.
    """

    name: str
    values: np.ndarray
    secondary: bool = False


def build_inputs(history: History, rows: np.ndarray) -> tuple[np.ndarray, list[str], int]:
    """Inputs (row, input) in float32 with NaN for what is unknown, each one's group, and how many are not secondary."""
    groups = [
        group._replace(values=group.values.astype(np.float32))
        for block in history.spec.blocks
        for group in BLOCKS[block](history, rows)
    ]
    groups.sort(key=lambda group: group.secondary)
    names = [group.name for group in groups for _ in group.values.T]
    primary = sum(group.values.shape[1] for group in groups if not group.secondary)
    return np.hstack([group.values for group in groups]), names, primary


def wind_inputs(table: pd.DataFrame | dict[str, np.ndarray], transform: str) -> dict[str, np.ndarray]:
    """The transformed speed, and its east and north components, as far as `table` has speed and direction."""
    wind = {}
    if WIND_SPEED in table:
        wind["speed"] = TRANSFORMS[transform](np.asarray(table[WIND_SPEED]))
    if WIND_DIRECTION in table:
        angle = np.deg2rad(np.asarray(table[WIND_DIRECTION]))
        speed = wind.get("speed", 1.0)
        # A calm has components of zero, though it has no direction.
        wind["east"] = np.where(speed == 0, 0, speed * np.sin(angle))
        wind["north"] = np.where(speed == 0, 0, speed * np.cos(angle))
    return wind


def _by_series(history: History, values: np.ndarray) -> Iterator[Group]:
    """Split (row, series) or (row, input, series) into a group for each series."""
    if values.ndim == 2:
        values = values[:, None]
    for column, group in zip(history.names, values.transpose(2, 0, 1), strict=False):
        if column in history.spec.series or (column == DEWPOINT and column not in history.spec.variables):
            yield _of_series(history, column, group)


def _of_series(history: History, column: str, values: np.ndarray) -> Group:
    spec = history.spec
    return Group(VARIABLES[column].label, values, secondary=column in spec.variables[spec.primary :])


def _values(history: History, rows: np.ndarray) -> Iterator[Group]:
    """The lagged readings and their trailing means, as a textbook would use them."""
    spec = history.spec
    readings = history.observed[:, [column in spec.columns for column in history.names]]
    filled = forward_filled(readings, max(spec.period, 2))
    yield from _by_series(history, values_at(filled, rows, -np.array([0, *spec.lags])))
    for window in spec.windows:
        yield from _by_series(history, trailing_mean_at(readings, window, rows))


def _changes(history: History, rows: np.ndarray) -> Iterator[Group]:
    """Changes without the daily cycle, the shortest ones with it too, and departures from the level."""
    spec = history.spec
    lags = np.array(spec.lags, int)
    short_lags = lags[lags <= spec.hours("raw_change_hours", least=0)]
    for values, spans in ((history.adjusted, lags), (history.observed, short_lags)):
        changes = values[rows, None] - values_at(values, rows, -spans)
        yield from _by_series(history, changes / history.spread(rows, spans) if spec.normalised else changes)

    unit = history.day_spread[rows] if spec.normalised else 1
    means = [history.adjusted[rows], *(trailing_mean_at(history.observed, window, rows) for window in spec.windows)]
    for mean in means:
        yield from _by_series(history, (mean - history.level[rows]) / unit)


def _absolute(history: History, rows: np.ndarray) -> Iterator[Group]:
    """The latest reading and the level."""
    for column in history.spec.absolute:
        index = history.names.index(column)
        yield _of_series(history, column, np.column_stack([history.observed[rows, index], history.level[rows, index]]))


def _daily_cycle(history: History, rows: np.ndarray) -> Iterator[Group]:
    """The daily cycle as seen from now, the last day's extremes, whose range tells of cloud, and its volatility."""
    spec = history.spec
    count = history.count
    if spec.period == 1 or not count:
        return
    low, high = trailing_extremes(history.observed[:, :count], spec.period, least=spec.period // 2)
    day_spread = history.day_spread[rows, :count]
    step_spread = history.step_spread[rows, :count]
    range_floor = spec.constants["range_floor"]
    usual_range = trailing_mean_at(high - low, spec.days("range_days"), rows) + range_floor * day_spread

    unit = usual_range[:, None] if spec.normalised else 1
    extremes = np.stack([high[rows], low[rows]], 1) - history.observed[rows, None, :count]
    yield from _by_series(history, history.cycle_ahead(rows, np.unique(spec.hours("cycle_hours"))) / unit)
    yield from _by_series(history, extremes / unit)

    step_volatility = trailing_mean_at(history.step_change, spec.hours("volatility_hours", least=2), rows)[:, :count]
    day_volatility = trailing_mean_at(history.day_change, spec.days("volatility_days"), rows)[:, :count]
    ratios = [
        step_spread / day_spread,
        (high - low)[rows] / usual_range + range_floor,
        step_volatility / step_spread + spec.constants["volatility_floor"],
        day_volatility / day_spread + spec.constants["volatility_floor"],
    ]
    if spec.normalised:
        ratios.append(usual_range / day_spread)
    yield from _by_series(history, np.log(np.stack(ratios, 1)))


def _covariates(history: History, rows: np.ndarray) -> Iterator[Group]:
    """Each covariate's latest values and trailing means. Wind speed and direction go together, as a vector."""
    spec = history.spec
    constants = spec.constants
    readings = {column: history.table[column].to_numpy() for column in spec.covariates}
    groups = {"wind": list(wind_inputs(readings, spec.covariates.get(WIND_SPEED, "identity")).values())}
    for column, transform in spec.covariates.items():
        if column not in (WIND_SPEED, WIND_DIRECTION):
            groups[VARIABLES[column].label] = [TRANSFORMS[transform](readings[column])]

    spans = [hours * HOUR // spec.step_seconds for hours in constants["covariate_hours"]]
    windows = sorted({max(span, constants["covariate_least_steps"]) for span in spans})
    for name, columns in groups.items():
        if not columns:
            continue
        series = np.column_stack(columns)
        filled = forward_filled(series, constants["covariate_fill_steps"])
        latest = values_at(filled, rows, -np.array(constants["covariate_lags"]))
        means = [trailing_mean_at(series, window, rows) for window in windows]
        yield Group(name, np.hstack([*latest.swapaxes(0, 1), *means]))


def _calendar(history: History, rows: np.ndarray) -> Iterator[Group]:
    """The hour and the season."""
    spec = history.spec
    seconds = history.seconds[rows]
    yield Group("hour", waves(seconds, DAY, min(spec.daily_harmonics, spec.constants["network_daily_harmonics"])))
    yield Group("season", waves(seconds, YEAR, min(spec.annual_harmonics, spec.constants["network_annual_harmonics"])))


def _regime(history: History, rows: np.ndarray) -> Iterator[Group]:
    """What kind of month it has been. A pooled model has this in place of a calendar and a station of its own."""
    spec = history.spec
    period = spec.period
    series = history.observed[:, : history.count]
    spread = history.day_spread[rows, : history.count]

    def recent_mean(values: np.ndarray) -> np.ndarray:
        return trailing_mean_at(values, spec.days("cycle_days"), rows)

    hours = np.unique(spec.hours("recent_cycle_hours"))
    yield from _by_series(history, history.cycle_ahead(rows, hours, history.recent_cycle) / spread[:, None])

    # The sizes of changes over several spans. Differencing over a day first takes out the daily cycle.
    day_change = differences(series, period)
    step_change = differences(day_change, 1)
    changes = [
        step_change,
        differences(day_change, int(spec.hours("regime_hours"))),
        trailing_mean(day_change, period),
        differences(series, spec.days("regime_days")),
    ]
    sizes = [recent_mean(np.abs(change)) / spread + spec.constants["regime_size_floor"] for change in changes]
    yield from _by_series(history, np.log(np.stack([spread, *sizes], 1)))

    # How each variable's changes correlate with its own earlier ones, and with those of the variable before it.
    # A pair is the lag in steps and the distance between the two variables. Square roots tame the outliers.
    step_pairs = [(1, 0), (2, 0), (0, 1)]
    day_pairs = [(period, 0), (period // 2, 0), (0, 1), (period // 2, 1)]
    for change, pairs in ((step_change, step_pairs), (day_change, day_pairs)):
        tamed = np.copysign(np.sqrt(np.abs(change)), change)
        size = np.sqrt(recent_mean(tamed * tamed)) + spec.constants["regime_correlation_floor"]
        products = [
            recent_mean(tamed * np.roll(lagged(tamed, lag), distance, 1)) / np.roll(size, distance, 1)
            for lag, distance in pairs
        ]
        yield from _by_series(history, np.stack(products, 1) / size[:, None])

    # How little there is to go on.
    scarcity = 1 / np.sqrt(1 + history.days_observed[rows])
    staleness = np.log1p(history.age[rows].clip(max=period))
    yield from _by_series(history, np.stack([scarcity, staleness], 1)[..., : history.count])


BLOCKS: dict[str, Callable[[History, np.ndarray], Iterator[Group]]] = {
    "values": _values,
    "changes": _changes,
    "absolute": _absolute,
    "daily_cycle": _daily_cycle,
    "covariates": _covariates,
    "calendar": _calendar,
    "regime": _regime,
    "advection": lambda history, rows: iter([Group("wind", pooled.advection(history, rows))]),
    "wet_spells": lambda history, rows: iter([Group("rain", pooled.wet_spells(history, rows))]),
    "sun": lambda history, rows: iter([Group("season", pooled.sun(history, rows))]),
}


def basis_functions(history: History, rows: np.ndarray) -> np.ndarray:
    """Ways in which the weather might depart from the baseline, as (row, basis, knot, variable) in recent spreads.

    The network says how much of each to take at each lead, and so need not learn to multiply. They are the daily
    cycle, its recent change, yesterday over again, today's departure, and the same departure at the hours that have
    been more or less volatile than this one.
    """
    spec = history.spec
    constants = spec.constants
    count = history.count
    knots = spec.knots
    unit = history.spread(rows, knots)[..., :count]
    same_hours = np.maximum(rows[:, None] - spec.steps_to_same_hour(knots), 0)

    def change_to_same_hour(values: np.ndarray) -> np.ndarray:
        """From the value now to the latest value at each knot's hour."""
        values = values[:, :count].astype(np.float32)
        return values.take(same_hours, 0) - values[rows, None]

    change = history.day_change[:, :count]
    total, weight = same_hour_sums(
        np.nan_to_num(change), ~np.isnan(change), constants["basis_decay"], constants["cycle_days"], spec.period
    )
    usual = np.nan_to_num(trailing_mean(change, spec.days("cycle_days"))) + constants["basis_floor"]
    volatility = np.log((total / usual + constants["basis_prior"]) / (weight + constants["basis_prior"]))
    departure = ((history.current - history.level)[rows] / history.day_spread[rows])[:, None, :count]

    bases = np.empty((len(rows), 5, len(knots), count), np.float32)
    bases[:, 0] = history.cycle_ahead(rows, knots) / unit
    bases[:, 1] = history.cycle_ahead(rows, knots, history.recent_cycle) / unit
    bases[:, 2] = change_to_same_hour(history.current) / unit
    bases[:, 3] = departure
    bases[:, 4] = departure * change_to_same_hour(constants["basis_volatility_gain"] * volatility)
    bases[np.isnan(bases)] = 0
    bases *= constants["basis_gain"]
    return bases.clip(-constants["basis_limit"], constants["basis_limit"], out=bases)
